#pragma once

#include <sys/types.h>

#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "proto/descriptor.h"

namespace ambit::server {

using wire::Descriptor;

inline constexpr std::string_view kUnixPrefix = "unix:";

// Whether "host:port" stands only for loopback addresses. An error gives the cause; the caller
// names the address.
absl::StatusOr<bool> IsLoopbackOnly(const std::string& address);

// Non-blocking sockets that listen on "unix:PATH", or on each address of a "host:port".
class ListeningSockets {
 public:
  struct Options {
    mode_t mode = 0600;  // Of a Unix socket, whatever the umask.
    // Makes "0.0.0.0" stand, like "[::]", for every address of either family, as gRPC does.
    bool dual_stack = false;
  };

  // Refuses an address that another server or program is using. For a path, locks PATH.lock and
  // removes a socket that nothing listens on. An error gives the cause; the caller names the
  // address.
  static absl::StatusOr<ListeningSockets> Open(const std::string& address, const Options& options);

  ListeningSockets(ListeningSockets&&) noexcept = default;
  ~ListeningSockets();

  // Starts listening where wire::PipeAddress says too, and returns that socket. Close() removes its
  // file. `mode` is as in Options.
  absl::StatusOr<Descriptor> OpenForPipes(mode_t mode);

  // Stops listening and removes the socket file, but keeps other servers off its path.
  void Close();

  const std::vector<Descriptor>& sockets() const { return sockets_; }
  // With the port that was picked.
  const std::string& address() const { return address_; }

 private:
  explicit ListeningSockets(std::string address) : address_(std::move(address)) {}

  std::string path() const { return address_.substr(kUnixPrefix.size()); }
  absl::Status OpenUnix(mode_t mode);
  absl::Status OpenTcp(const std::string& address);

  std::optional<Descriptor> lock_;  // Of a Unix socket.
  std::string address_;
  std::string pipes_file_;  // Empty for none.
  std::vector<Descriptor> sockets_;
};

}  // namespace ambit::server
