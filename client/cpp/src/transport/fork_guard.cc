// gRPC does not say which sockets are its own, so they are known by what they are connected to.
#include "client/cpp/src/transport/fork_guard.h"

#include <arpa/inet.h>
#include <fcntl.h>
#include <pthread.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <array>
#include <cstdlib>
#include <filesystem>
#include <mutex>
#include <set>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"

namespace ambit::internal {
namespace {

constexpr std::string_view kUnixScheme = "unix:";

// What a socket is connected to: for TCP, as gRPC writes it. Empty for anything else.
std::string PeerOf(int descriptor) {
  union {
    sockaddr any;
    sockaddr_un local;
    sockaddr_in v4;
    sockaddr_in6 v6;
    std::array<char, sizeof(sockaddr_un) + 1> room = {};
  } peer;
  socklen_t size = sizeof(sockaddr_un);
  if (getpeername(descriptor, &peer.any, &size) != 0) return "";
  if (peer.any.sa_family == AF_UNIX) {
    // An abstract name starts with a null character.
    const char* name = peer.local.sun_path + (peer.local.sun_path[0] == 0 ? 1 : 0);
    return *name == 0 ? ""
                      : absl::StrCat(name == peer.local.sun_path ? "file:" : "abstract:", name);
  }
  std::array<char, INET6_ADDRSTRLEN> host = {};
  const bool is_v6 = peer.any.sa_family == AF_INET6;
  if (is_v6 && !IN6_IS_ADDR_V4MAPPED(&peer.v6.sin6_addr)) {
    inet_ntop(AF_INET6, &peer.v6.sin6_addr, host.data(), host.size());
    return absl::StrCat("ipv6:[", host.data(), "]:", ntohs(peer.v6.sin6_port));
  }
  if (!is_v6 && peer.any.sa_family != AF_INET) return "";
  const void* ip = is_v6 ? static_cast<void*>(&peer.v6.sin6_addr.s6_addr[12]) : &peer.v4.sin_addr;
  inet_ntop(AF_INET, ip, host.data(), host.size());
  return absl::StrCat("ipv4:", host.data(), ":", ntohs(peer.v4.sin_port));
}

// A Unix socket's peer has the path that the server bound, which in another container is not the
// one that was dialled. Only connecting shows it.
std::string PeerAt(std::string_view path) {
  sockaddr_un address = {.sun_family = AF_UNIX};
  path.copy(address.sun_path, sizeof(address.sun_path) - 1);
  const int probe = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
  const bool connected =
      connect(probe, reinterpret_cast<sockaddr*>(&address), sizeof(address)) == 0;
  std::string peer = connected ? PeerOf(probe) : "";
  close(probe);
  return peer;
}

class ForkGuard {
 public:
  // Never destroyed, since gRPC's threads outlive main().
  static ForkGuard& Get() {
    static auto* const guard = new ForkGuard;
    return *guard;
  }

  void Add(const std::string& server) {
    const std::lock_guard lock(mutex_);
    servers_.insert(server);
  }

 private:
  ForkGuard() {
    pthread_atfork([] { Get().ListSockets(); }, [] { Get().mutex_.unlock(); },
                   [] { Get().CloseInChild(); });
  }

  // Runs in the parent, where it may allocate, and leaves the mutex locked.
  void ListSockets() {
    mutex_.lock();
    std::set<std::string> peers;
    for (const std::string& server : servers_) {
      peers.insert(server.starts_with(kUnixScheme) ? PeerAt(server.substr(kUnixScheme.size()))
                                                   : server);
    }
    peers.erase("");
    sockets_.clear();
    std::error_code error;
    for (std::filesystem::directory_iterator file("/proc/self/fd", error), end;
         !error && file != end; file.increment(error)) {
      const int descriptor =
          static_cast<int>(std::strtol(file->path().filename().c_str(), nullptr, 10));
      if (peers.contains(PeerOf(descriptor))) sockets_.push_back(descriptor);
    }
  }

  // Makes only calls that are safe after a fork. An unconnected socket takes each one's number, so
  // that an inherited object cannot close a file that the child has opened.
  void CloseInChild() {
    const int blank = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    for (const int descriptor : sockets_) {
      if (dup3(blank, descriptor, O_CLOEXEC) < 0) close(descriptor);
    }
    close(blank);
    mutex_.unlock();
  }

  std::mutex mutex_;
  std::set<std::string> servers_;
  std::vector<int> sockets_;
};

}  // namespace

void CloseSocketsInForkedChildren(const std::string& address, const std::string& peer) {
  ForkGuard::Get().Add(address.starts_with(kUnixScheme)
                           ? address
                           : absl::StrReplaceAll(peer, {{"%5B", "["}, {"%5D", "]"}}));
}

void CloseSocketsInForkedChildren(int socket) { ForkGuard::Get().Add(PeerOf(socket)); }

}  // namespace ambit::internal
