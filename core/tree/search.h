#pragma once

#include <cstddef>

#include "core/base/buffer.h"
#include "core/distance/kernel.h"
#include "core/region/program.h"
#include "core/tree/tree.h"

namespace ambit::core {

struct SearchOptions {
  Kernel kernel = Kernel::kSquared;
  // Accepts the entities that the kernel leaves undecided.
  bool conservative = false;
};

// Finds the entities that a region selects. Each child of a node is disjoint, and skipped;
// contained, and taken whole without a test; or partial, and entered.
//
// Threads: one at a time for each object. Any number may search one tree.
class Search {
 public:
  // How much work the searches so far have done, so that pruning can be checked without a clock.
  struct Visits {
    size_t nodes = 0;
    size_t leaves = 0;
  };

  // Appends to `found` the slots of those selected, other than `skip`, in no set order.
  // Requires a settled tree and a bound program. Allocates only to grow its buffers.
  void Run(const Tree& tree, const Program& program, SearchOptions options, Slot skip,
           Buffer<Slot>& found);

  const Visits& visits() const { return visits_; }

 private:
  Buffer<Verdict> verdicts_;  // For each level of the tree, by step.
  Visits visits_;
};

}  // namespace ambit::core
