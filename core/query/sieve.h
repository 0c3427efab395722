#pragma once

#include <cstdint>

#include "core/base/buffer.h"
#include "core/distance/kernel.h"
#include "core/query/job.h"
#include "core/query/membership.h"
#include "core/query/plan.h"
#include "core/world/scene.h"

namespace ambit::core {

// A query's region as a filter, for descents that choose their own way through the tree. It is
// always exact. Each thread has its own.
class Sieve {
 public:
  // The job must outlive the use of the sieve.
  void Start(const Job& job);

  // Fills in the region for a question. Cheap if it is the same for all.
  void Bind(Question question);

  // Passes only those that share this phase, until the next Bind().
  void RequirePhase(uint32_t phase) { phase_ = phase; }

  // Whether everything passes, so that there is no need to ask.
  bool passes_all() const { return selects_all_ && phase_ == 0; }

  // Of the `wanted` children of a node: under which something may pass, and under which all does.
  Verdict Children(uint32_t node, LaneMask wanted);
  // Of the `wanted` members of a leaf, those that pass.
  LaneMask Members(uint32_t leaf, LaneMask wanted);
  bool Passes(Slot slot);

 private:
  bool SharesPhase(Slot slot) const;

  const Scene* scene_ = nullptr;
  Kernel kernel_ = Kernel::kSquared;
  bool selects_all_ = true;
  bool varies_ = false;
  bool bound_ = false;
  uint32_t phase_ = 0;
  Membership membership_;
  Buffer<Verdict> verdicts_;
};

}  // namespace ambit::core
