#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "core/base/buffer.h"
#include "core/collision/pair_collector.h"
#include "core/collision/pair_filter.h"
#include "core/query/job.h"

namespace ambit::core {

// Two subtrees of one height, or one with itself, whose pairs are yet to be found.
struct LinkPair {
  Link link;
  Link other_link;
};

// Finds every touching pair once, by descending the tree against itself. Where that mostly finds
// entities in different phases, as among instances on one spot, it descends once for each phase
// instead. Reusing the object reuses its memory.
//
// Threads: one at a time for each object.
class PairJoin {
 public:
  // Returns how many pairs there are. It stops early if that passes job.limits.pairs, or if the job
  // is cancelled.
  size_t Run(const Job& job, const Pairs& pairs, LookAhead ahead);

  // What the last run found, shared out among these in no set way.
  std::span<const PairCollector> collectors() const { return collectors_; }

 private:
  void JoinAll(const Job& job, LookAhead ahead);

  PairFilter filter_;
  Buffer<LinkPair> tasks_;
  std::vector<PairCollector> collectors_;
};

}  // namespace ambit::core
