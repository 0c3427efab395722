#pragma once

#include <cstddef>
#include <mutex>
#include <span>

#include "absl/base/thread_annotations.h"
#include "core/base/buffer.h"
#include "core/query/answers/ranking.h"
#include "core/watch/predicate.h"

namespace ambit::core {

// The greatest priority under each link of one version's tree.
//
// Threads: safe, but for Forget().
class PriorityBounds {
 public:
  // The first call since Forget() reads every entity.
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

 private:
  double KeyOf(Slot slot) const;
  void Descend(uint32_t node);

  const Snapshot* world_ = nullptr;
  SharedSets* sets_ = nullptr;
  PriorityBounds* bounds_ = nullptr;

  WatchPredicate* predicate_ = nullptr;
  double margin_ = 0;
  std::span<const double> greatest_;
  // Whether every one of the nearest is ahead of all other entities whose priority is at most 1.
  bool skips_usual_ = false;
  Ranking ranking_;
};

}  // namespace ambit::core
