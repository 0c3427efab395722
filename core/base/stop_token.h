#pragma once

#include <atomic>
#include <chrono>
#include <functional>
#include <mutex>

#include "absl/status/status.h"

namespace ambit::core {

inline absl::Status CancelledError() { return absl::CancelledError("the call was cancelled"); }

// Lets long work notice that nobody wants its result any more.
//
// Threads: safe.
class StopToken {
 public:
  // `cancelled` may be empty, and must outlive the token. It is called by one thread at a time, and
  // only every few milliseconds, so it may be slow.
  explicit StopToken(const std::function<bool()>& cancelled)
      : cancelled_(cancelled), next_poll_(Clock::now() + kPollPeriod) {}

  // Reads the clock, so call it every few microseconds of work at most.
  bool Poll() {
    if (stopped() || !cancelled_) return stopped();
    const Clock::time_point now = Clock::now();
    if (now < next_poll_.load(std::memory_order_relaxed)) return false;
    const std::lock_guard lock(polling_);
    next_poll_.store(now + kPollPeriod, std::memory_order_relaxed);
    if (cancelled_()) stopped_ = true;
    return stopped();
  }

  // Whether a poll has found the work cancelled.
  bool stopped() const { return stopped_.load(std::memory_order_relaxed); }

 private:
  using Clock = std::chrono::steady_clock;
  static constexpr std::chrono::milliseconds kPollPeriod{5};

  const std::function<bool()>& cancelled_;
  std::atomic<Clock::time_point> next_poll_;
  std::atomic<bool> stopped_ = false;
  std::mutex polling_;  // Held while `cancelled_` is called.
};

}  // namespace ambit::core
