// Tells ThreadSanitizer the one thing that it cannot see inside Debian's gRPC: that starting an
// operation happens before its completion. Suppressing gRPC's frames would also hide our own races.
#include <dlfcn.h>
#include <grpc/grpc.h>

// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming)
extern "C" void __tsan_acquire(void* address);
extern "C" void __tsan_release(void* address);

// gRPC's own calls of memcpy and free are ordered by locks that cannot be seen either.
extern "C" const char* __tsan_default_options() {
  return "halt_on_error=1 ignore_interceptors_accesses=1";
}
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)

namespace {

template <auto kFunction>
decltype(kFunction) Original(const char* name) {
  static const auto original = reinterpret_cast<decltype(kFunction)>(dlsym(RTLD_NEXT, name));
  return original;
}

grpc_event Completed(grpc_event event) {
  if (event.type == GRPC_OP_COMPLETE) __tsan_acquire(event.tag);
  return event;
}

}  // namespace

grpc_call_error grpc_call_start_batch(grpc_call* call, const grpc_op* ops, size_t nops, void* tag,
                                      void* reserved) {
  __tsan_release(tag);
  return Original<grpc_call_start_batch>(__func__)(call, ops, nops, tag, reserved);
}

grpc_event grpc_completion_queue_next(grpc_completion_queue* cq, gpr_timespec deadline,
                                      void* reserved) {
  return Completed(Original<grpc_completion_queue_next>(__func__)(cq, deadline, reserved));
}
