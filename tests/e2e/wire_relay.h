#pragma once

#include <poll.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <stdexcept>
#include <string>
#include <thread>

#include "proto/descriptor.h"
#include "tests/harness/temp_dir.h"

namespace ambit::test {

// Carries one connection to a server on a Unix socket, so that a test can play its client's death.
class Relay {
 public:
  explicit Relay(const std::string& server_address) {
    const sockaddr_un own = SocketAddress(address());
    const sockaddr_un target = SocketAddress(server_address);
    if (bind(listener_.get(), reinterpret_cast<const sockaddr*>(&own), sizeof own) != 0 ||
        listen(listener_.get(), 1) != 0 ||
        connect(server_.get(), reinterpret_cast<const sockaddr*>(&target), sizeof target) != 0) {
      throw std::runtime_error("cannot relay to " + server_address);
    }
    thread_ = std::jthread([this] { Carry(); });
  }
  ~Relay() { Kill(); }
  Relay(const Relay&) = delete;
  Relay& operator=(const Relay&) = delete;

  std::string address() const { return "unix:" + directory_.File("relay.sock"); }

  // As when the client's process is killed: the connection closes with no farewell.
  void Kill() {
    shutdown(listener_.get(), SHUT_RDWR);
    shutdown(server_.get(), SHUT_RDWR);
  }

  // As when its host dies: the connection stays open, and nothing crosses it.
  void Silence() { silent_ = true; }

 private:
  static sockaddr_un SocketAddress(const std::string& address) {
    sockaddr_un out{.sun_family = AF_UNIX, .sun_path = {}};
    address.copy(out.sun_path, sizeof out.sun_path - 1, address.find(':') + 1);
    return out;
  }

  void Carry() {
    const wire::Descriptor client(accept4(listener_.get(), nullptr, nullptr, SOCK_CLOEXEC));
    std::array<pollfd, 2> ends = {{{client.get(), POLLIN, 0}, {server_.get(), POLLIN, 0}}};
    std::array<char, 4096> bytes;
    while (true) {
      if (poll(ends.data(), ends.size(), -1) < 0) continue;
      const size_t from = ends[0].revents != 0 ? 0 : 1;
      const ssize_t size = read(ends[from].fd, bytes.data(), bytes.size());
      if (size <= 0) return;
      if (!silent_ && send(ends[1 - from].fd, bytes.data(), size, MSG_NOSIGNAL) != size) return;
    }
  }

  TempDir directory_;
  wire::Descriptor listener_{socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0)};
  wire::Descriptor server_{socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0)};
  std::atomic<bool> silent_ = false;
  std::jthread thread_;
};

}  // namespace ambit::test
