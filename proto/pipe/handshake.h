// How a call comes by a Pipe and its memory. docs/shared-memory.md has the steps.
#pragma once

#include <sys/socket.h>
#include <sys/un.h>

#include <array>
#include <optional>
#include <string>
#include <string_view>

#include "proto/descriptor.h"

namespace ambit::wire {

// The key of the call's metadata. The client gives PipeAddress::name, and the server an Offer.
inline constexpr const char* kPipeKey = "ambit-pipe-1-bin";

// Where a server takes pipes, as each end works it out from the address that it knows.
struct PipeAddress {
  // `address` is a good "unix:PATH" or "host:port". Empty if the path would be too long.
  static std::optional<PipeAddress> Beside(std::string_view address);

  const sockaddr* get() const { return reinterpret_cast<const sockaddr*>(&socket); }
  bool is_file() const { return socket.sun_path[0] != '\0'; }

  sockaddr_un socket = {.sun_family = AF_UNIX};
  socklen_t size = 0;
  // What the two ends must agree on: the port, or "file", since a path differs between containers.
  std::string name;
};

// Each end's last message over gRPC, if there is then a pipe. It is a field that no message has.
inline constexpr std::string_view kSwitchMessage = "\xF8\x7F\x01";

using Nonce = std::array<char, 16>;

struct Offer {
  Nonce ticket;  // The client sends it on the socket, once.
  Nonce proof;   // The server answers with it, which nobody else who has the address could.
};

// Each is done at once or not at all. `file` may be invalid, for none.
bool SendNonce(const Descriptor& socket, const Nonce& nonce, const Descriptor& file = Descriptor());
// Files that come with it are closed, unless `file` is there to take one.
std::optional<Nonce> ReceiveNonce(const Descriptor& socket, Descriptor* file = nullptr);

}  // namespace ambit::wire
