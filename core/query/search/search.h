#pragma once

#include <cstddef>

#include "core/base/buffer.h"
#include "core/base/stop_token.h"
#include "core/distance/kernel.h"
#include "core/region/program.h"
#include "core/world/scene.h"

namespace ambit::core {

struct SearchOptions {
  Kernel kernel = Kernel::kSquared;
  // Accepts the entities that the kernel leaves undecided.
  bool conservative = false;
  StopToken* stop = nullptr;  // Once it has stopped, what is found is incomplete.
};

// Finds the entities that a region selects. Each child of a node is disjoint, and skipped;
// contained, and taken whole without a test; or partial, and entered.
//
// Threads: one at a time for each object. Any number may search one scene.
class Search {
 public:
  // How much work the searches so far have done, so that pruning can be checked without a clock.
  struct Visits {
    size_t nodes = 0;
    size_t leaves = 0;
  };

  // Appends to `found` the slots of those selected, other than `skip`, in no set order. Requires a
  // bound program. Allocates only to grow its buffers.
  void Run(const Scene& scene, const Program& program, SearchOptions options, Slot skip,
           Buffer<Slot>& found);

  const Visits& visits() const { return visits_; }

 private:
  Buffer<Verdict> verdicts_;  // For each level of the tree, by step.
  Visits visits_;
};

// For descents that choose their own way: the exact verdict on the `wanted` children of a node, or
// members of a leaf. `verdicts` is working memory.
Verdict JudgeChildren(const Scene& scene, const Program& program, Kernel kernel, uint32_t node,
                      LaneMask wanted, Buffer<Verdict>& verdicts);
LaneMask JudgeMembers(const Scene& scene, const Program& program, Kernel kernel, uint32_t leaf,
                      LaneMask wanted, Buffer<Verdict>& verdicts);

// The `wanted` entities of any block that one shape selects, taking them as plain spheres.
LaneMask SelectByShape(const Step& shape, int dimensions, const EntityBlock& block,
                       LaneMask wanted);

}  // namespace ambit::core
