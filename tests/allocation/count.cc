#include "tests/allocation/count.h"

#include <algorithm>
#include <cstdlib>
#include <new>

namespace {

void* Allocate(size_t bytes, size_t alignment) {
  ++ambit::test::allocations;
  ++ambit::test::this_thread_allocations;
  void* block = nullptr;
  if (posix_memalign(&block, std::max(alignment, alignof(std::max_align_t)), bytes) != 0) {
    throw std::bad_alloc();
  }
  return block;
}

}  // namespace

// NOLINTBEGIN: the language and the linker fix these names and forms.
void* operator new(size_t bytes) { return Allocate(bytes, 1); }
void* operator new(size_t bytes, std::align_val_t alignment) {
  return Allocate(bytes, static_cast<size_t>(alignment));
}
// If it can see the free(), GCC calls it a mismatch.
[[gnu::noinline]] void operator delete(void* block) noexcept { std::free(block); }
[[gnu::noinline]] void operator delete(void* block, size_t) noexcept { std::free(block); }
[[gnu::noinline]] void operator delete(void* block, std::align_val_t) noexcept { std::free(block); }
[[gnu::noinline]] void operator delete(void* block, size_t, std::align_val_t) noexcept {
  std::free(block);
}

// A large Buffer advises the kernel about each block that it maps or grows.
extern "C" int __real_madvise(void* block, size_t bytes, int advice);
extern "C" int __wrap_madvise(void* block, size_t bytes, int advice) {
  ++ambit::test::allocations;
  return __real_madvise(block, bytes, advice);
}
// NOLINTEND
