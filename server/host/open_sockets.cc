#include "server/host/open_sockets.h"

#include <sys/resource.h>
#include <sys/stat.h>

namespace ambit::server {
namespace {

constexpr std::chrono::microseconds kPausePerSocket(5);

// 0 unless the descriptor is an open socket.
ino_t SocketInode(int descriptor) {
  struct stat file;
  return fstat(descriptor, &file) == 0 && S_ISSOCK(file.st_mode) ? file.st_ino : 0;
}

}  // namespace

void OpenSockets::Add(int socket) {
  const std::lock_guard lock(mutex_);
  inodes_[socket] = SocketInode(socket);
}

size_t OpenSockets::Count() const {
  const std::lock_guard lock(mutex_);
  if (const auto now = std::chrono::steady_clock::now(); now >= next_check_) {
    std::erase_if(inodes_, [](const auto& each) { return SocketInode(each.first) != each.second; });
    next_check_ = now + kPausePerSocket * inodes_.size();
  }
  return inodes_.size();
}

bool OpenSockets::Reaches(size_t limit) const {
  if (const std::lock_guard lock(mutex_); inodes_.size() < limit) return false;
  return Count() >= limit;
}

size_t RaiseDescriptorLimit() {
  rlimit limit{};
  getrlimit(RLIMIT_NOFILE, &limit);
  const rlimit raised{.rlim_cur = limit.rlim_max, .rlim_max = limit.rlim_max};
  return setrlimit(RLIMIT_NOFILE, &raised) == 0 ? raised.rlim_cur : limit.rlim_cur;
}

}  // namespace ambit::server
