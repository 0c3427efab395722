#pragma once

#include <sys/types.h>

#include <string>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "server/host/address_claim.h"
#include "server/host/descriptor.h"

namespace ambit::server {

// Non-blocking sockets that listen on "unix:PATH", or on each address of a "host:port".
class ListeningSockets {
 public:
  struct Options {
    mode_t mode = 0600;  // Of a Unix socket, whatever the umask.
    // Makes "0.0.0.0" and "[::]" each stand for every address of either family, as gRPC does.
    bool dual_stack = false;
  };

  // An error gives the cause; the caller names the address.
  static absl::StatusOr<ListeningSockets> Open(const std::string& address, const Options& options);

  ListeningSockets(ListeningSockets&&) noexcept = default;
  ~ListeningSockets() { Close(); }

  // Stops listening and removes the socket file, but keeps other servers off its path.
  void Close();

  const std::vector<Descriptor>& sockets() const { return sockets_; }
  // With the port that was picked.
  const std::string& address() const { return address_; }

 private:
  ListeningSockets(AddressClaim claim, std::string address)
      : claim_(std::move(claim)), address_(std::move(address)) {}

  absl::Status OpenUnix(mode_t mode);
  absl::Status OpenTcp(const std::string& address);

  AddressClaim claim_;
  std::string address_;
  std::vector<Descriptor> sockets_;
};

}  // namespace ambit::server
