#pragma once

#include <condition_variable>
#include <cstddef>
#include <cstdint>
#include <mutex>
#include <thread>
#include <vector>

#include "absl/base/thread_annotations.h"
#include "absl/functional/function_ref.h"

namespace ambit::core {

// Splits loops between the calling thread and helpers that sleep when there is no work.
//
// Threads: any number may call at once. The helpers serve one loop at a time, and other callers
// run theirs alone rather than wait.
class ThreadPool {
 public:
  // Runs items [begin, end). `worker` is below threads(), and no two calls in progress for one loop
  // share it.
  using Body = absl::FunctionRef<void(size_t begin, size_t end, int worker)>;

  // `threads` counts the caller, so 1 starts no helper.
  explicit ThreadPool(int threads);
  ~ThreadPool();
  ThreadPool(const ThreadPool&) = delete;
  ThreadPool& operator=(const ThreadPool&) = delete;

  int threads() const { return static_cast<int>(helpers_.size()) + 1; }

  // Covers [0, count) with calls of `body`, and returns when all have. A loop of at most `grain`
  // items is not worth waking a helper for. Rethrows an exception thrown by `body`.
  void ParallelFor(size_t count, size_t grain, Body body);

 private:
  struct Loop;

  void Help(int worker);

  std::mutex mutex_;
  std::condition_variable loop_started_;
  std::condition_variable helper_left_;
  Loop* loop_ ABSL_GUARDED_BY(mutex_) = nullptr;
  uint64_t loops_started_ ABSL_GUARDED_BY(mutex_) = 0;
  bool stopping_ ABSL_GUARDED_BY(mutex_) = false;
  std::vector<std::thread> helpers_;
};

}  // namespace ambit::core
