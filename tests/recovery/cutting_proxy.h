#pragma once

#include <poll.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <chrono>
#include <cstddef>
#include <stdexcept>
#include <string>
#include <thread>
#include <utility>
#include <vector>

#include "proto/descriptor.h"
#include "tests/generators/random.h"
#include "tests/harness/temp_dir.h"

namespace ambit::test {

// Carries connections to a server on a Unix socket, and cuts each after a random number of bytes.
// Half the time, the client's last bytes still reach the server, long after the cut.
class CuttingProxy {
 public:
  explicit CuttingProxy(std::string server_address) : server_address_(std::move(server_address)) {
    const sockaddr_un own = SocketAddress(address());
    if (bind(listener_.get(), reinterpret_cast<const sockaddr*>(&own), sizeof own) != 0 ||
        listen(listener_.get(), SOMAXCONN) != 0) {
      throw std::runtime_error("cannot listen on " + address());
    }
    acceptor_ = std::jthread([this] { Accept(); });
  }
  ~CuttingProxy() {
    Block();
    shutdown(listener_.get(), SHUT_RDWR);
  }
  CuttingProxy(const CuttingProxy&) = delete;
  CuttingProxy& operator=(const CuttingProxy&) = delete;

  std::string address() const { return "unix:" + directory_.File("p"); }
  int cuts() const { return cuts_; }

  // For the connections that are made from now on. 0 is never.
  void CutWithin(size_t bytes) { most_bytes_ = bytes; }
  // Cuts every connection, and turns new ones away.
  void Block() {
    blocked_ = true;
    while (open_ > 0) std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  void Unblock() { blocked_ = false; }
  // While it is held, it carries nothing and cuts nothing, as if its clients were paused.
  void Hold(bool held) { held_ = held; }

 private:
  static sockaddr_un SocketAddress(const std::string& address) {
    sockaddr_un out{.sun_family = AF_UNIX, .sun_path = {}};
    address.copy(out.sun_path, sizeof out.sun_path - 1, address.find(':') + 1);
    return out;
  }

  void Accept() {
    Random random(3);
    std::vector<std::jthread> connections;
    for (int client = 0;
         (client = accept4(listener_.get(), nullptr, nullptr, SOCK_CLOEXEC)) >= 0;) {
      const size_t most = most_bytes_;
      ++open_;
      connections.emplace_back([this, client, bytes = most == 0 ? SIZE_MAX : random.Below(most),
                                straggles = random.OneIn(2)] {
        Carry(wire::Descriptor(client), bytes, straggles);
        --open_;
      });
    }
  }

  void Carry(const wire::Descriptor& client, size_t budget, bool straggles) {
    const wire::Descriptor server(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0));
    const sockaddr_un target = SocketAddress(server_address_);
    if (connect(server.get(), reinterpret_cast<const sockaddr*>(&target), sizeof target) != 0)
      return;
    std::array<pollfd, 2> ends = {{{client.get(), POLLIN, 0}, {server.get(), POLLIN, 0}}};
    std::array<char, 65'536> bytes;
    while (budget > 0) {
      if (blocked_) return;
      if (held_) std::this_thread::sleep_for(std::chrono::milliseconds(1));
      if (held_ || poll(ends.data(), ends.size(), 5) <= 0 || held_) continue;
      const size_t from = ends[0].revents != 0 ? 0 : 1;
      const ssize_t size = read(ends[from].fd, bytes.data(), std::min(budget, bytes.size()));
      if (size <= 0 || send(ends[1 - from].fd, bytes.data(), size, MSG_NOSIGNAL) != size) return;
      budget -= size;
    }
    ++cuts_;
    if (!straggles) return;
    poll(ends.data(), 1, 5);
    const ssize_t size = recv(client.get(), bytes.data(), bytes.size(), MSG_DONTWAIT);
    shutdown(client.get(), SHUT_RDWR);
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
    if (size > 0) send(server.get(), bytes.data(), size, MSG_NOSIGNAL);
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }

  const std::string server_address_;
  const TempDir directory_;
  const wire::Descriptor listener_{socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0)};
  std::atomic<size_t> most_bytes_ = 0;
  std::atomic<bool> blocked_ = false;
  std::atomic<bool> held_ = false;
  std::atomic<int> open_ = 0;
  std::atomic<int> cuts_ = 0;
  std::jthread acceptor_;
};

}  // namespace ambit::test
