#include "core/base/buffer.h"

#include <sys/mman.h>

#include <new>

namespace ambit::core {
namespace {

constexpr std::align_val_t kCacheLine{64};
constexpr size_t kHugePage = size_t{2} << 20;

bool IsMapped([[maybe_unused]] size_t bytes) {
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
  return false;  // Sanitizers only follow the heap.
#else
  return bytes >= kHugePage / 4;
#endif
}

// The kernel puts a mapping on a huge page's boundary if its length is a multiple of one.
size_t MappedLength(size_t bytes) {
  return bytes < kHugePage ? bytes : (bytes + kHugePage - 1) / kHugePage * kHugePage;
}

void* Mapped(void* block, size_t length) {
  if (block == MAP_FAILED) throw std::bad_alloc();
  madvise(block, length, MADV_HUGEPAGE);  // Only a hint, so failure is harmless.
  return block;
}

}  // namespace

void* ResizeBlock(void* block, size_t old_bytes, size_t used_bytes, size_t new_bytes) {
  const size_t length = MappedLength(new_bytes);
  if (IsMapped(old_bytes)) {
    return Mapped(mremap(block, MappedLength(old_bytes), length, MREMAP_MAYMOVE), length);
  }
  void* grown = IsMapped(new_bytes) ? Mapped(mmap(nullptr, length, PROT_READ | PROT_WRITE,
                                                  MAP_PRIVATE | MAP_ANONYMOUS, -1, 0),
                                             length)
                                    : ::operator new(new_bytes, kCacheLine);
  if (used_bytes > 0) std::memcpy(grown, block, used_bytes);
  FreeBlock(block, old_bytes);
  return grown;
}

void FreeBlock(void* block, size_t bytes) {
  if (IsMapped(bytes)) {
    munmap(block, MappedLength(bytes));
  } else {
    ::operator delete(block, kCacheLine);
  }
}

}  // namespace ambit::core
