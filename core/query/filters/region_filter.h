#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>

#include "core/base/buffer.h"
#include "core/distance/kernel.h"
#include "core/query/filters/field_lookups.h"
#include "core/query/filters/lookup.h"
#include "core/query/filters/membership.h"
#include "core/query/job.h"
#include "core/query/plan/plan.h"
#include "core/world/scene.h"

namespace ambit::core {

// A query's region as a filter, for descents that choose their own way through the tree. It is
// always exact. Each thread has its own.
//
// Under fog, a whole team may ask for the few that pass every part of one region, where each part
// alone prunes little. So once testing blocks has cost as much as a search of the whole tree, it
// lists what passes, for all the questions whose regions are alike.
class RegionFilter {
 public:
  // The job must outlive the use of the region filter.
  void Start(const Job& job) { Start(job.scene, job.query.region, job.sets, job.kernel); }
  // Nothing passes once `stop`, if there is one, has stopped.
  void Start(const Scene& scene, const Region& region, SharedSets& sets, Kernel kernel,
             StopToken* stop = nullptr, LineMemory* lines = nullptr);

  // Fills in the region for a question. Cheap if it is the same for all.
  void Bind(Question question);

  // Passes only those that share this phase, until the next Bind().
  void RequirePhase(uint32_t phase) { phase_.Bind(phase); }

  // Waive() makes steps select everything, and Widen() is Membership::Widen(). Both last until the
  // next Start(). Bind() comes before them, and not again.
  void Waive(std::span<const uint32_t> steps);
  void Widen(uint32_t step, const Coordinates& lo, const Coordinates& hi, double radius);

  // Whether everything passes, so that there is no need to ask.
  bool passes_all() const { return selects_all_ && phase_.passes_all(); }

  // Of the `wanted` children of a node: under which something may pass, and under which all does.
  Verdict Children(uint32_t node, LaneMask wanted);
  // Of the `wanted` members of a leaf, those that pass.
  LaneMask Members(uint32_t leaf, LaneMask wanted);
  bool Passes(Slot slot);
  // As Membership::FindInList(), for all that pass.
  bool FindInList(size_t most, Buffer<Slot>& found) {
    return phase_.passes_all() && membership_.FindInList(most, kNone, found);
  }

 private:
  void List();

  const Scene* scene_ = nullptr;
  const Region* region_ = nullptr;
  SharedSets* sets_ = nullptr;
  Kernel kernel_ = Kernel::kSquared;
  bool selects_all_ = true;
  bool varies_ = false;
  bool bound_ = false;
  StopToken* stop_ = nullptr;
  PhaseFilter phase_;
  Membership membership_;
  Buffer<Verdict> verdicts_;

  bool may_list_ = false;
  size_t blocks_judged_ = 0;  // Since the last listing.
  SetKey key_;
  std::shared_ptr<const SlotSet> listed_;
  Buffer<Slot> found_;
};

}  // namespace ambit::core
