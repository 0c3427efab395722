#pragma once

#include <cstdint>

#include "core/base/buffer.h"
#include "core/distance/kernel.h"
#include "core/query/job.h"
#include "core/query/plan.h"
#include "core/region/program.h"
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

  // Whether the region is the one that selects everything, so that there is no need to ask.
  bool passes_all() const { return passes_all_; }

  // Of the `wanted` children of a node: under which something may pass, and under which all does.
  Verdict Children(uint32_t node, LaneMask wanted);
  // Of the `wanted` members of a leaf, those that pass.
  LaneMask Members(uint32_t leaf, LaneMask wanted);
  bool Passes(Slot slot);

 private:
  const Scene* scene_ = nullptr;
  Kernel kernel_ = Kernel::kSquared;
  bool passes_all_ = true;
  bool varies_ = false;
  bool bound_ = false;
  Program program_;
  Buffer<Verdict> verdicts_;
};

}  // namespace ambit::core
