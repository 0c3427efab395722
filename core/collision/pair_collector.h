#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>

#include "core/base/buffer.h"
#include "core/query/job.h"
#include "core/world/motion.h"

namespace ambit::core {

// How far a question looks ahead.
struct LookAhead {
  const Motion* velocities = nullptr;  // Null if nothing moves in that time.
  double seconds = 0;
};

struct SlotPair {
  Slot slot;
  Slot other_slot;
};

// What all of a join's collectors have found.
struct PairTotals {
  std::atomic<size_t> pairs = 0;
  std::atomic<size_t> wasted = 0;  // Candidates that were in different phases.
  size_t most_wasted = SIZE_MAX;   // Beyond this the join stops.
};

// Settles the candidates that one thread of a join finds, and keeps those that touch.
class alignas(64) PairCollector {
 public:
  // The arguments must outlive the join.
  void Start(const Job& job, LookAhead ahead, PairTotals& totals);
  // Whether to keep only the pairs that have an entity of phase 0.
  void RequireCommon(bool required) { requires_common_ = required; }

  // Pairs an entity with some members of a leaf. `sure` are those whose enclosing spheres are known
  // to touch its own now.
  void Add(Slot slot, uint32_t leaf, Verdict members);

  // Whether the call was cancelled or a total has passed its limit. Call it for each small step.
  bool ShouldStop() {
    if (++work_ >= kWorkPerPoll) [[unlikely]] {
      Poll();
    }
    return stopped_;
  }
  // Brings the totals up to date.
  void Poll();

  // In no set order, and none for a count.
  std::span<const SlotPair> pairs() const { return pairs_; }
  // When pairs()[index] first touches.
  double time(size_t index) const { return ahead_.velocities == nullptr ? 0 : times_[index]; }

 private:
  static constexpr size_t kWorkPerPoll = 1024;

  std::optional<double> TimeOfTouch(Slot slot, Slot other_slot);
  void Keep(Slot slot, Slot other_slot, double time);

  const Job* job_ = nullptr;
  LookAhead ahead_;
  PairTotals* totals_ = nullptr;
  bool skips_same_group_ = false;
  bool requires_common_ = false;
  size_t wasted_ = 0;
  size_t uncounted_ = 0;
  size_t work_ = 0;
  bool stopped_ = false;
  Buffer<SlotPair> pairs_;
  Buffer<double> times_;
};

}  // namespace ambit::core
