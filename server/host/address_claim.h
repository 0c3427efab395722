#pragma once

#include <string>
#include <utility>

#include "absl/status/statusor.h"
#include "server/host/descriptor.h"

namespace ambit::server {

// The right to listen on an address, which no other server or program is using.
class AddressClaim {
 public:
  // `address` is "host:port" or "unix:PATH". For a path, locks PATH.lock and removes a socket that
  // nothing listens on. An error gives the cause; the caller names the address.
  static absl::StatusOr<AddressClaim> Make(const std::string& address);

  AddressClaim(AddressClaim&&) noexcept = default;
  // Removes the lock file.
  ~AddressClaim();

  bool is_unix() const { return lock_.valid(); }

 private:
  AddressClaim() = default;
  AddressClaim(std::string lock_path, Descriptor lock)
      : lock_path_(std::move(lock_path)), lock_(std::move(lock)) {}

  std::string lock_path_;
  Descriptor lock_;
};

}  // namespace ambit::server
