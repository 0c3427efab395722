// Whether a thread is running a watch's callback, which a Tick must know: see Tick::Clear().
#pragma once

#include <atomic>

namespace ambit::internal {

class CallbackScope {
 public:
  // Scopes may nest. An End() with no Begin() does nothing.
  static void Begin() {
    if (depth_++ == 0) ++threads_;
  }
  static void End() {
    if (depth_ > 0 && --depth_ == 0) --threads_;
  }

  static bool may_be_active() { return threads_.load(std::memory_order_relaxed) > 0; }
  static bool active() { return may_be_active() && depth_ > 0; }

 private:
  // Spares most writes the look-up of `depth_`, which in a shared library is a call.
  static inline std::atomic<int> threads_ = 0;
  static inline thread_local int depth_ = 0;
};

}  // namespace ambit::internal
