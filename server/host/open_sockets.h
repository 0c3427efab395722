#pragma once

#include <sys/types.h>

#include <chrono>
#include <cstddef>
#include <mutex>
#include <unordered_map>

#include "absl/base/thread_annotations.h"

namespace ambit::server {

// Counts sockets that were given to a library which does not say when it closes them.
//
// Threads: safe.
class OpenSockets {
 public:
  // Call it while the socket is still ours.
  void Add(int socket);

  // Asks the kernel about each socket. To bound that cost, one that was closed may still count for
  // 5 microseconds times their number.
  size_t Count() const;
  // Count() >= limit, but free of cost while the sockets that were added are fewer.
  bool Reaches(size_t limit) const;

 private:
  mutable std::mutex mutex_;
  // By descriptor. The inode tells a socket from a later file that has its number.
  mutable std::unordered_map<int, ino_t> inodes_ ABSL_GUARDED_BY(mutex_);
  mutable std::chrono::steady_clock::time_point next_check_ ABSL_GUARDED_BY(mutex_);
};

// Raises the process's limit on descriptors as far as it may, and returns it.
size_t RaiseDescriptorLimit();

}  // namespace ambit::server
