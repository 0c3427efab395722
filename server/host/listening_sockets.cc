#include "server/host/listening_sockets.h"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>

#include <cerrno>

#include "absl/strings/str_cat.h"
#include "core/base/checks.h"
#include "server/host/resolve.h"

namespace ambit::server {
namespace {

constexpr int kSocketType = SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC;

absl::Status CannotBind() { return absl::ErrnoToStatus(errno, "cannot bind"); }

absl::StatusOr<Descriptor> ListenAt(const addrinfo& address) {
  Descriptor listening(socket(address.ai_family, kSocketType, 0));
  if (!listening.valid()) return CannotBind();
  const int on = 1;
  const int off = 0;
  setsockopt(listening.get(), SOL_SOCKET, SO_REUSEADDR, &on, sizeof(on));
  setsockopt(listening.get(), IPPROTO_TCP, TCP_NODELAY, &on, sizeof(on));  // Inherited.
  setsockopt(listening.get(), IPPROTO_IPV6, IPV6_V6ONLY, &off, sizeof(off));
  if (bind(listening.get(), address.ai_addr, address.ai_addrlen) != 0 ||
      listen(listening.get(), SOMAXCONN) != 0) {
    return CannotBind();
  }
  return listening;
}

in_port_t& PortOf(sockaddr* address) {
  return address->sa_family == AF_INET6 ? reinterpret_cast<sockaddr_in6*>(address)->sin6_port
                                        : reinterpret_cast<sockaddr_in*>(address)->sin_port;
}

}  // namespace

absl::StatusOr<ListeningSockets> ListeningSockets::Open(const std::string& address,
                                                        const Options& options) {
  absl::StatusOr<AddressClaim> claim = AddressClaim::Make(address);
  AMBIT_RETURN_IF_ERROR(claim.status());
  ListeningSockets opened(*std::move(claim), address);
  if (opened.claim_.is_unix()) {
    AMBIT_RETURN_IF_ERROR(opened.OpenUnix(options.mode));
  } else if (options.dual_stack &&
             (address.starts_with("0.0.0.0:") || address.starts_with("[::]:"))) {
    const std::string port = address.substr(address.rfind(':'));
    if (!opened.OpenTcp("[::]" + port).ok()) {
      AMBIT_RETURN_IF_ERROR(opened.OpenTcp("0.0.0.0" + port));
    }
  } else {
    AMBIT_RETURN_IF_ERROR(opened.OpenTcp(address));
  }
  return opened;
}

void ListeningSockets::Close() {
  if (claim_.is_unix() && !sockets_.empty()) unlink(address_.c_str() + kUnixPrefix.size());
  sockets_.clear();
}

// The file is made with the socket's own mode less the umask, so it is never wider than `mode`.
absl::Status ListeningSockets::OpenUnix(mode_t mode) {
  sockaddr_un path{.sun_family = AF_UNIX};
  address_.copy(path.sun_path, sizeof(path.sun_path) - 1, kUnixPrefix.size());
  Descriptor bound(socket(AF_UNIX, kSocketType, 0));
  if (!bound.valid()) return CannotBind();
  fchmod(bound.get(), mode);
  if (bind(bound.get(), reinterpret_cast<sockaddr*>(&path), sizeof(path)) != 0) return CannotBind();
  sockets_.push_back(std::move(bound));
  if (chmod(path.sun_path, mode) != 0) {
    return absl::ErrnoToStatus(errno, "cannot set the socket's mode");
  }
  return listen(sockets_.back().get(), SOMAXCONN) == 0 ? absl::OkStatus() : CannotBind();
}

// "localhost" may stand for two addresses, of which the host may have only one.
absl::Status ListeningSockets::OpenTcp(const std::string& address) {
  const absl::StatusOr<AddressList> list = Resolve(address);
  AMBIT_RETURN_IF_ERROR(list.status());
  absl::Status failure;
  in_port_t port = PortOf((*list)->ai_addr);
  for (addrinfo* each = list->get(); each != nullptr; each = each->ai_next) {
    PortOf(each->ai_addr) = port;
    absl::StatusOr<Descriptor> socket = ListenAt(*each);
    failure.Update(socket.status());
    if (!socket.ok()) continue;
    getsockname(socket->get(), each->ai_addr, &each->ai_addrlen);
    port = PortOf(each->ai_addr);
    sockets_.push_back(*std::move(socket));
  }
  if (sockets_.empty()) return failure;
  address_ = absl::StrCat(address_.substr(0, address_.rfind(':') + 1), ntohs(port));
  return absl::OkStatus();
}

}  // namespace ambit::server
