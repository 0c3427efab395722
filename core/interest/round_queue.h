#pragma once

#include <array>
#include <cstddef>
#include <span>

#include "core/base/buffer.h"
#include "core/interest/reviewer.h"

namespace ambit::core {

// Holds round watches back for two steps between their search and their review. They come in the
// tree's order, so each is a cache miss, and its members another: one is fetched in each step.
class alignas(64) RoundQueue {
 public:
  void Add(Watch& watch) {
    __builtin_prefetch(&watch);
    steps_[newest_].watches.push_back(&watch);
  }
  // Takes what is in the spheres of those just added, as a SlotSink does, and reviews the oldest.
  void Advance(std::span<const Slot> slots, std::span<const size_t> ends, Reviewer& reviewer) {
    steps_[newest_].slots.Append(slots);
    steps_[newest_].ends.Append(ends);
    for (const Watch* watch : steps_[(newest_ + kSteps - 1) % kSteps].watches) watch->Prefetch();

    newest_ = (newest_ + 1) % kSteps;
    Step& oldest = steps_[newest_];
    for (size_t i = 0, begin = 0; i < oldest.watches.size(); begin = oldest.ends[i++]) {
      reviewer.ReviewRound(*oldest.watches[i],
                           {oldest.slots.data() + begin, oldest.ends[i] - begin});
    }
    oldest.watches.clear();
    oldest.slots.clear();
    oldest.ends.clear();
  }
  // Reviews the rest.
  void Finish(Reviewer& reviewer) {
    for (size_t step = 1; step < kSteps; ++step) Advance({}, {}, reviewer);
  }

 private:
  static constexpr size_t kSteps = 3;

  struct Step {
    Buffer<Watch*> watches;
    Buffer<Slot> slots;
    Buffer<size_t> ends;
  };

  std::array<Step, kSteps> steps_;
  size_t newest_ = 0;
};

}  // namespace ambit::core
