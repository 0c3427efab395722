#include "server/host/listening_sockets.h"

#include <arpa/inet.h>
#include <fcntl.h>
#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/file.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>

#include <cerrno>
#include <cstdint>
#include <memory>

#include "absl/algorithm/container.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "core/base/checks.h"
#include "proto/pipe/handshake.h"
#include "proto/socket_path.h"

namespace ambit::server {
namespace {

using AddressList = std::unique_ptr<addrinfo, void (*)(addrinfo*)>;

constexpr int kSocketType = SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC;

absl::Status InUse() { return absl::AlreadyExistsError("the address is already in use"); }

absl::Status CannotBind() {
  return errno == EADDRINUSE ? InUse() : absl::ErrnoToStatus(errno, "cannot bind");
}

absl::Status MalformedAddress() {
  return absl::InvalidArgumentError(
      "an address is host:port, with a port from 0 to 65535, or unix:PATH");
}

// The result points to the first address of a list that is never empty.
absl::StatusOr<AddressList> Resolve(const std::string& address) {
  const size_t colon = address.rfind(':');
  if (colon == std::string::npos || colon == 0) return MalformedAddress();
  std::string host = address.substr(0, colon);
  const std::string port = address.substr(colon + 1);
  uint32_t number = 0;
  if (!absl::c_all_of(port, absl::ascii_isdigit) || !absl::SimpleAtoi(port, &number) ||
      number > UINT16_MAX) {
    return MalformedAddress();
  }
  if (host.starts_with('[') && host.ends_with(']')) {
    host = host.substr(1, host.size() - 2);
  } else if (absl::StrContains(host, ':')) {
    return MalformedAddress();
  }

  const addrinfo hints{.ai_flags = AI_NUMERICSERV, .ai_socktype = SOCK_STREAM};
  addrinfo* first = nullptr;
  if (const int error = getaddrinfo(host.c_str(), port.c_str(), &hints, &first); error != 0) {
    return absl::NotFoundError(absl::StrCat("cannot resolve the host: ", gai_strerror(error)));
  }
  return AddressList(first, freeaddrinfo);
}

bool IsLoopback(const addrinfo& address) {
  if (address.ai_family == AF_INET) {
    const in_addr ip = reinterpret_cast<const sockaddr_in*>(address.ai_addr)->sin_addr;
    return ntohl(ip.s_addr) >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET;
  }
  if (address.ai_family != AF_INET6) return false;
  const in6_addr& ip = reinterpret_cast<const sockaddr_in6*>(address.ai_addr)->sin6_addr;
  return IN6_IS_ADDR_LOOPBACK(&ip) ||
         (IN6_IS_ADDR_V4MAPPED(&ip) && ip.s6_addr[12] == IN_LOOPBACKNET);
}

in_port_t& PortOf(sockaddr* address) {
  return address->sa_family == AF_INET6 ? reinterpret_cast<sockaddr_in6*>(address)->sin6_port
                                        : reinterpret_cast<sockaddr_in*>(address)->sin_port;
}

absl::StatusOr<Descriptor> Bind(const addrinfo& address) {
  Descriptor bound(socket(address.ai_family, kSocketType, 0));
  if (!bound.valid()) return CannotBind();
  const int on = 1;
  const int off = 0;
  setsockopt(bound.get(), SOL_SOCKET, SO_REUSEADDR, &on, sizeof(on));
  setsockopt(bound.get(), IPPROTO_TCP, TCP_NODELAY, &on, sizeof(on));  // Inherited.
  setsockopt(bound.get(), IPPROTO_IPV6, IPV6_V6ONLY, &off, sizeof(off));
  if (bind(bound.get(), address.ai_addr, address.ai_addrlen) != 0) return CannotBind();
  return bound;
}

absl::StatusOr<Descriptor> Lock(const std::string& path) {
  while (true) {
    Descriptor file(open(path.c_str(), O_RDONLY | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0644));
    if (!file.valid()) {
      if (errno == ENOENT) return absl::NotFoundError("the directory does not exist");
      return absl::ErrnoToStatus(errno, "cannot create a lock file beside the socket");
    }
    if (flock(file.get(), LOCK_EX | LOCK_NB) != 0) {
      return errno == EWOULDBLOCK ? InUse() : absl::ErrnoToStatus(errno, "cannot lock the socket");
    }
    // A server that was stopping may have removed the file between the two calls.
    struct stat locked;
    if (fstat(file.get(), &locked) != 0 || locked.st_nlink > 0) return file;
  }
}

// The lock keeps out other ambit servers; this protects other programs' files.
absl::Status RemoveStaleSocket(const sockaddr_un& address) {
  struct stat file;
  if (lstat(address.sun_path, &file) != 0) return absl::OkStatus();
  if (!S_ISSOCK(file.st_mode)) {
    return absl::FailedPreconditionError("the path exists, and is not a socket");
  }
  const Descriptor probe(socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0));
  if (connect(probe.get(), reinterpret_cast<const sockaddr*>(&address), sizeof(address)) == 0 ||
      errno == EAGAIN || errno == EPROTOTYPE) {
    return InUse();
  }
  if (errno == ECONNREFUSED && unlink(address.sun_path) == 0) return absl::OkStatus();
  return absl::ErrnoToStatus(errno, "cannot replace the socket at that path");
}

// A name that starts with a null character is no file, and has no mode.
absl::StatusOr<Descriptor> ListenOnUnix(const sockaddr_un& name, socklen_t size, mode_t mode) {
  const bool is_file = name.sun_path[0] != '\0';
  AMBIT_RETURN_IF_ERROR(is_file ? RemoveStaleSocket(name) : absl::OkStatus());
  Descriptor bound(socket(AF_UNIX, kSocketType, 0));
  if (!bound.valid()) return CannotBind();
  // The file is made with the socket's own mode less the umask, so it is never wider than `mode`.
  fchmod(bound.get(), mode);
  if (bind(bound.get(), reinterpret_cast<const sockaddr*>(&name), size) != 0) return CannotBind();
  absl::Status failure;
  if (is_file && chmod(name.sun_path, mode) != 0) {
    failure = absl::ErrnoToStatus(errno, "cannot set the socket's mode");
  } else if (listen(bound.get(), SOMAXCONN) != 0) {
    failure = CannotBind();
  }
  if (failure.ok()) return bound;
  unlink(name.sun_path);
  return failure;
}

}  // namespace

absl::StatusOr<bool> IsLoopbackOnly(const std::string& address) {
  const absl::StatusOr<AddressList> list = Resolve(address);
  AMBIT_RETURN_IF_ERROR(list.status());
  for (const addrinfo* each = list->get(); each != nullptr; each = each->ai_next) {
    if (!IsLoopback(*each)) return false;
  }
  return true;
}

absl::StatusOr<ListeningSockets> ListeningSockets::Open(const std::string& address,
                                                        const Options& options) {
  ListeningSockets opened(address);
  if (address.starts_with(kUnixPrefix)) {
    AMBIT_RETURN_IF_ERROR(opened.OpenUnix(options.mode));
  } else if (!options.dual_stack || !address.starts_with("0.0.0.0:") ||
             !opened.OpenTcp("[::]" + address.substr(address.find(':'))).ok()) {
    AMBIT_RETURN_IF_ERROR(opened.OpenTcp(address));
  }
  return opened;
}

ListeningSockets::~ListeningSockets() {
  Close();
  // A file with contents is someone else's, which happened to have the name.
  struct stat file;
  if (lock_ && fstat(lock_->get(), &file) == 0 && file.st_size == 0) {
    unlink((path() + ".lock").c_str());
  }
}

void ListeningSockets::Close() {
  if (lock_ && !sockets_.empty()) {
    unlink(path().c_str());
    unlink(pipes_file_.c_str());
  }
  sockets_.clear();
}

absl::Status ListeningSockets::OpenUnix(mode_t mode) {
  if (path().empty()) return MalformedAddress();
  AMBIT_RETURN_IF_ERROR(v1::CheckSocketPath(path()));
  absl::StatusOr<Descriptor> lock = Lock(path() + ".lock");
  AMBIT_RETURN_IF_ERROR(lock.status());
  lock_.emplace(*std::move(lock));
  sockaddr_un name{.sun_family = AF_UNIX};
  path().copy(name.sun_path, sizeof(name.sun_path) - 1);
  absl::StatusOr<Descriptor> socket = ListenOnUnix(name, sizeof(name), mode);
  AMBIT_RETURN_IF_ERROR(socket.status());
  sockets_.push_back(*std::move(socket));
  return absl::OkStatus();
}

absl::StatusOr<Descriptor> ListeningSockets::OpenForPipes(mode_t mode) {
  const std::optional<wire::PipeAddress> beside = wire::PipeAddress::Beside(address_);
  if (!beside) return absl::InvalidArgumentError("the socket's path is too long");
  absl::StatusOr<Descriptor> socket = ListenOnUnix(beside->socket, beside->size, mode);
  AMBIT_RETURN_IF_ERROR(core::Prefixed("its socket: ", socket.status()));
  pipes_file_ = beside->socket.sun_path;
  return socket;
}

// "localhost" may stand for two addresses, of which the host may have only one.
absl::Status ListeningSockets::OpenTcp(const std::string& address) {
  const absl::StatusOr<AddressList> list = Resolve(address);
  AMBIT_RETURN_IF_ERROR(list.status());
  // Settling for whichever is free would let two servers share the name.
  for (const addrinfo* each = list->get(); each != nullptr; each = each->ai_next) {
    if (absl::IsAlreadyExists(Bind(*each).status())) return InUse();
  }
  absl::Status failure;
  in_port_t port = PortOf((*list)->ai_addr);
  for (addrinfo* each = list->get(); each != nullptr; each = each->ai_next) {
    PortOf(each->ai_addr) = port;
    absl::StatusOr<Descriptor> socket = Bind(*each);
    failure = socket.ok() && listen(socket->get(), SOMAXCONN) != 0 ? CannotBind() : socket.status();
    if (!failure.ok()) continue;
    getsockname(socket->get(), each->ai_addr, &each->ai_addrlen);
    port = PortOf(each->ai_addr);
    sockets_.push_back(*std::move(socket));
  }
  if (sockets_.empty()) return failure;
  address_ = absl::StrCat(address_.substr(0, address_.rfind(':') + 1), ntohs(port));
  return absl::OkStatus();
}

}  // namespace ambit::server
