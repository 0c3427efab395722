// Lets a libprotobuf.a that was compiled for programs go into a shared library, where nothing else
// in the process can see it or replace it. Such code differs from position-independent code in two
// ways, and each that is not dealt with here fails the link, never a run.
#include <cstdio>
#include <cstdlib>

#include "google/protobuf/arena.h"

// 1. It reaches other libraries' data by a fixed offset, so that data must be in this library too.
// The linker's --wrap gives it this copy of stderr.
extern "C" {
extern FILE* __real_stderr;
FILE* __wrap_stderr = __real_stderr;
}

// A hidden reference takes a constant from libstdc++.a. The rest, operator new above all, stays
// shared with the process.
#define AMBIT_LINK_STATICALLY(symbol) asm(".globl " symbol "\n.hidden " symbol)
AMBIT_LINK_STATICALLY("_ZSt7nothrow");
AMBIT_LINK_STATICALLY("_ZTIi");  // Its object has the typeinfo of every fundamental type.
AMBIT_LINK_STATICALLY("_ZTVSt9basic_iosIcSt11char_traitsIcEE");
AMBIT_LINK_STATICALLY("_ZTVSt15basic_streambufIcSt11char_traitsIcEE");
AMBIT_LINK_STATICALLY("_ZTVNSt7__cxx1115basic_stringbufIcSt11char_traitsIcESaIcEEE");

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
