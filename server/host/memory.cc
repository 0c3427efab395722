#include "server/host/memory.h"

#include <fcntl.h>
#include <malloc.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <charconv>

namespace ambit::server {

size_t ResidentMemory() {
  // Kept open, so that it still works when descriptors have run out.
  static const int kStatm = open("/proc/self/statm", O_RDONLY | O_CLOEXEC);
  std::array<char, 64> text;
  const ssize_t size = pread(kStatm, text.data(), text.size(), 0);
  if (size <= 0) return 0;
  // The second number in statm is the resident pages.
  const char* const begin = text.data();
  const char* const space = std::find(begin, begin + size - 1, ' ');
  size_t pages = 0;
  std::from_chars(space + 1, begin + size, pages);
  return pages * static_cast<size_t>(sysconf(_SC_PAGESIZE));
}

void ReturnFreeMemory() {
#ifdef __GLIBC__
  malloc_trim(0);
#endif
}

// Each further arena of glibc's keeps up to 64 MiB at its end, which trimming does not touch. A
// steady tick allocates little, so threads seldom wait for the one.
void ShareOneHeap() {
#ifdef __GLIBC__
  mallopt(M_ARENA_MAX, 1);
#endif
}

void LimitFreeMemory([[maybe_unused]] size_t limit) {
#ifdef __GLIBC__
  constexpr size_t kOwnThreshold = size_t{32} << 20;
  const size_t threshold = limit / 128;
  if (threshold >= kOwnThreshold) return;
  mallopt(M_MMAP_THRESHOLD, static_cast<int>(threshold));
  mallopt(M_TRIM_THRESHOLD, static_cast<int>(2 * threshold));
#endif
}

}  // namespace ambit::server
