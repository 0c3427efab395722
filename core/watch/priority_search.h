#pragma once

#include <cstddef>
#include <mutex>
#include <span>

#include "absl/base/thread_annotations.h"
#include "core/base/buffer.h"
#include "core/query/answers/ranking.h"
#include "core/watch/predicate.h"

namespace ambit::core {

// Whether so many entities have a priority that the nearest are a poor guess at whom a cap keeps.
inline bool HasManyPriorities(const Snapshot& world) {
  return world.extras().prioritized().CountAll() > world.tree().size() / 16;
}

// For each link of one version's tree, a priority that none under it is above.
//
// Threads: safe, but for Forget().
class PriorityBounds {
 public:
  // The first call since Forget() costs in proportion to the nodes, and the entities with a
  // priority.
  std::span<const double> Get(const Snapshot& world);
  void Forget() ABSL_NO_THREAD_SAFETY_ANALYSIS { by_link_.clear(); }

 private:
  std::mutex mutex_;
  Buffer<double> by_link_ ABSL_GUARDED_BY(mutex_);
};

// Finds those that a cap may keep although they are not the nearest. Reusing the object reuses its
// memory.
class PrioritySearch {
 public:
  // The arguments must outlive the searching.
  void Start(const Snapshot& world, SharedSets& sets, PriorityBounds& bounds);

  // `nearest` has some of the nearest that the predicate selects, and is not empty. Of as many with
  // the least CapKey() as outsiders, appends to `found` at least those that `nearest`
  // lacks.
  void Run(WatchPredicate& predicate, std::span<const Slot> nearest, double margin,
           Buffer<Slot>& found);
  // Whether some entity of these leaves may have a priority above 1.
  bool MayHoldRaised(std::span<const uint32_t> leaves);

 private:
  double PriorityAt(Slot slot) const {
    return world_->extras().priority(world_->tree().leaves().row(slot));
  }
  void Descend(uint32_t node);

  const Snapshot* world_ = nullptr;
  SharedSets* sets_ = nullptr;
  PriorityBounds* bounds_ = nullptr;

  WatchPredicate* predicate_ = nullptr;
  double margin_ = 0;
  std::span<const double> greatest_;
  // Whether every one of the nearest is ahead of all other entities whose priority is at most 1.
  bool skips_usual_ = false;
  Buffer<double> distances_;
  Ranking ranking_;
};

}  // namespace ambit::core
