#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "core/base/buffer.h"
#include "core/watch/ranks.h"
#include "core/watch/watch.h"
#include "core/world/scene.h"

namespace ambit::core {

// Scores one watch after another, as `Due` in proto/ambit/v1/watch.proto states, and lists who is
// due. Each thread has its own. Reusing the object reuses its memory.
class alignas(64) BudgetScorer {
 public:
  struct Run {
    const Watch* watch;
    size_t count;
  };

  // Gives the members of a watch that has a budget a tick's scores. `known` has the first of them,
  // if any.
  void Score(Watch& watch, const Scene& scene, MeasuredMembers& known);
  void Score(Watch& watch, const Scene& scene) {
    measured_.Clear();
    Score(watch, scene, measured_);
  }

  // Each watch that has been scored, and the ids that are due, ascending within each.
  std::span<const Run> runs() const { return runs_; }
  const EntityId* ids() {
    ReadIds();
    return ids_.data();
  }
  void Clear() {
    runs_.clear();
    ids_.clear();
  }

 private:
  // Appends the ids of the last run, which have been fetched meanwhile.
  void ReadIds();

  Buffer<Run> runs_;
  Buffer<EntityId> ids_;
  Buffer<const EntityId*> unread_;

  MeasuredMembers measured_;
  Buffer<double> priorities_;
  Buffer<uint64_t> keys_;
  Buffer<EntityId> unsorted_;
  TopSelector top_;
};

}  // namespace ambit::core
