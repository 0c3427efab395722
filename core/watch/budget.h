#pragma once

#include <cstdint>
#include <span>

#include "core/base/buffer.h"
#include "core/watch/member_list.h"
#include "core/watch/ranks.h"
#include "core/world/snapshot.h"

namespace ambit::core {

// By how much a member's score grows in a tick.
inline double ScoreGain(double distance, double priority) { return priority / (1 + distance); }

// Scores one watch after another, as `Due` in proto/ambit/v1/watch.proto states. Each thread has
// its own. Reusing the object reuses its memory.
class alignas(64) BudgetScorer {
 public:
  // Gives the members a tick's scores, and appends the ids that are due to `due`, ascending.
  // Requires a budget above 0.
  void Score(MemberList& members, uint32_t budget, const Snapshot& world, Buffer<EntityId>& due);

 private:
  Buffer<uint64_t> keys_;
  Buffer<EntityId> ids_;
  TopSelector top_;
};

}  // namespace ambit::core
