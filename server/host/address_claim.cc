#include "server/host/address_claim.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>

#include <cerrno>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "core/base/checks.h"
#include "proto/socket_path.h"
#include "server/host/resolve.h"

namespace ambit::server {
namespace {

constexpr absl::string_view kLockSuffix = ".lock";

absl::Status InUse() { return absl::AlreadyExistsError("the address is already in use"); }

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
absl::Status RemoveStaleSocket(const std::string& path) {
  struct stat file;
  if (lstat(path.c_str(), &file) != 0) return absl::OkStatus();
  if (!S_ISSOCK(file.st_mode)) {
    return absl::FailedPreconditionError("the path exists, and is not a socket");
  }
  sockaddr_un address{.sun_family = AF_UNIX};
  path.copy(address.sun_path, sizeof(address.sun_path) - 1);
  const Descriptor probe(socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0));
  if (connect(probe.get(), reinterpret_cast<const sockaddr*>(&address), sizeof(address)) == 0 ||
      errno == EAGAIN || errno == EPROTOTYPE) {
    return InUse();
  }
  if (errno == ECONNREFUSED && unlink(path.c_str()) == 0) return absl::OkStatus();
  return absl::ErrnoToStatus(errno, "cannot replace the socket at that path");
}

absl::Status TryBind(const addrinfo& address) {
  const Descriptor probe(socket(address.ai_family, SOCK_STREAM | SOCK_CLOEXEC, 0));
  const int on = 1;
  if (probe.valid() && setsockopt(probe.get(), SOL_SOCKET, SO_REUSEADDR, &on, sizeof(on)) == 0 &&
      bind(probe.get(), address.ai_addr, address.ai_addrlen) == 0) {
    return absl::OkStatus();
  }
  return errno == EADDRINUSE ? InUse() : absl::ErrnoToStatus(errno, "cannot bind");
}

absl::Status CheckPortIsFree(const std::string& address) {
  const absl::StatusOr<AddressList> list = Resolve(address);
  AMBIT_RETURN_IF_ERROR(list.status());
  // Listening settles for any of a name's addresses, which would let two servers share "localhost".
  absl::Status best = absl::NotFoundError("the host has no address");
  for (const addrinfo* candidate = list->get(); candidate != nullptr;
       candidate = candidate->ai_next) {
    absl::Status status = TryBind(*candidate);
    if (absl::IsAlreadyExists(status)) return status;
    if (!best.ok()) best = status;
  }
  return best;
}

}  // namespace

absl::StatusOr<AddressClaim> AddressClaim::Make(const std::string& address) {
  if (!absl::StartsWith(address, kUnixPrefix)) {
    AMBIT_RETURN_IF_ERROR(CheckPortIsFree(address));
    return AddressClaim();
  }
  const std::string path = address.substr(kUnixPrefix.size());
  if (path.empty()) return MalformedAddress();
  AMBIT_RETURN_IF_ERROR(v1::CheckSocketPath(path));
  const std::string lock_path = absl::StrCat(path, kLockSuffix);
  absl::StatusOr<Descriptor> lock = Lock(lock_path);
  if (!lock.ok()) return lock.status();
  AddressClaim claim(lock_path, *std::move(lock));
  AMBIT_RETURN_IF_ERROR(RemoveStaleSocket(path));
  return claim;
}

AddressClaim::~AddressClaim() {
  // A file with contents is someone else's, which happened to have the name.
  struct stat file;
  if (lock_.valid() && fstat(lock_.get(), &file) == 0 && file.st_size == 0) {
    unlink(lock_path_.c_str());
  }
}

}  // namespace ambit::server
