#pragma once

#include <chrono>
#include <condition_variable>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <mutex>
#include <optional>

#include "absl/base/thread_annotations.h"
#include "ambit/reply.h"
#include "ambit/status.h"
#include "ambit/wakeup.h"
#include "client/cpp/src/tick/tick_outline.h"

namespace ambit::internal {

using Clock = std::chrono::steady_clock;

// The ticks whose results the game has yet to take, oldest first. A tick with no result by its
// deadline has the result kDeadlineExceeded, whatever comes later.
//
// Threads: safe. The lock is never held over I/O or decoding.
class Inbox {
 public:
  enum class End : uint8_t { kOldest, kNewest };

  void Expect(TickOutline outline, Clock::time_point deadline);

  // Hands over a tick's outline, unless its reply is no longer wanted.
  std::optional<TickOutline> Claim(uint64_t sequence);
  // Returns whether it was still wanted.
  bool Deliver(uint64_t sequence, Result<Reply> result);
  // Gives `error` to every tick with no result.
  void FailAll(const Status& error);

  void SetWakeup(Wakeup wakeup);

  size_t size() const;
  // The sequence number of the oldest tick, or the highest there is if there is none.
  uint64_t oldest() const;

  // Poll() and Wait() take the result at one end. They require size() > 0.
  std::optional<Result<Reply>> Poll(End end);
  Result<Reply> Wait(End end);

 private:
  struct Slot {
    bool open() const { return !result && Clock::now() < deadline; }

    uint64_t sequence;
    TickOutline outline;
    Clock::time_point deadline;
    std::optional<Result<Reply>> result;
  };

  Slot* FindOpen(uint64_t sequence) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  Slot& At(End end) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_) {
    return end == End::kOldest ? slots_.front() : slots_.back();
  }
  Result<Reply> Take(End end) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  void Wake() const ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);

  mutable std::mutex mutex_;
  std::condition_variable delivered_;
  std::deque<Slot> slots_ ABSL_GUARDED_BY(mutex_);
  Wakeup wakeup_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace ambit::internal
