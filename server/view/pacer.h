#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <functional>
#include <mutex>
#include <string_view>

#include "absl/base/thread_annotations.h"
#include "absl/functional/function_ref.h"

namespace ambit::server {

// Decides when the view may work: for one request at a time, for a tenth of one core in all, and
// if possible just after a tick of the world that it will read.
//
// Threads: safe.
class ViewPacer {
 public:
  // `out_of_time` says whether the work has had as much processor time as one request may.
  using Work = absl::FunctionRef<void(const std::function<bool()>& out_of_time)>;

  // Does not call `work` if too many are waiting or the wait would be long.
  // `world` is empty if the work reads none.
  void Run(std::string_view world, Work work);

  void OnTick(std::string_view world);

 private:
  using Clock = std::chrono::steady_clock;

  std::mutex mutex_;
  std::condition_variable changed_;
  int waiting_ ABSL_GUARDED_BY(mutex_) = 0;
  bool working_ ABSL_GUARDED_BY(mutex_) = false;
  Clock::time_point rested_at_ ABSL_GUARDED_BY(mutex_);
  // Empty unless a request is waiting for its next tick.
  std::string_view awaited_world_ ABSL_GUARDED_BY(mutex_);
  std::atomic<bool> awaits_tick_ = false;
};

}  // namespace ambit::server
