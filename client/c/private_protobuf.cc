// Lets a libprotobuf.a that was compiled for programs go into a shared library, where nothing else
// in the process can see it or replace it. Such code differs from position-independent code in two
// ways, and each that is not dealt with here fails the link, never a run.
#include <cstdio>
#include <cstdlib>

#include "google/protobuf/arena.h"

// 1. It reaches other libraries' data by a fixed offset, so that data must be in this library too.
// private_protobuf.cmake links in libstdc++'s constants, and --wrap gives it this copy of stderr.
extern "C" {
extern FILE* __real_stderr;
FILE* __wrap_stderr = __real_stderr;
}

// 2. The one object that defines a thread-local variable takes it to be in the program. That is the
// arena allocator. The SDK makes no arena, so these definitions keep that object out.
namespace google::protobuf {

void* Arena::AllocateAlignedWithHook(size_t, const std::type_info*) { std::abort(); }
void* Arena::AllocateAlignedWithHookForArray(size_t, const std::type_info*) { std::abort(); }
std::pair<void*, internal::SerialArena::CleanupNode*> Arena::AllocateAlignedWithCleanup(
    size_t, const std::type_info*) {
  std::abort();
}

namespace internal {

__thread ThreadSafeArena::ThreadCache ThreadSafeArena::thread_cache_ = {};
void ThreadSafeArena::AddCleanup(void*, void (*)(void*)) { std::abort(); }
uint64_t ThreadSafeArena::SpaceAllocated() const { std::abort(); }
uint64_t ThreadSafeArena::SpaceUsed() const { std::abort(); }
ThreadSafeArena::~ThreadSafeArena() { std::abort(); }

}  // namespace internal
}  // namespace google::protobuf
