#pragma once

#include <cstdint>
#include <span>

#include "core/query/filters/lookup.h"
#include "core/region/block.h"

namespace ambit::core {

// The test of what is visible from the anchor; lookup.h states what each member does. Its step is
// the sphere of the anchor's sight. To what that selects it adds the entities whose own visible
// range reaches farther, and from it takes those in another phase.
class SightTest {
 public:
  // `growth`, 0 or more, is added to visible ranges in blocks, as it must have been to the sight.
  void Start(const LookupContext& context, const Step& step, double growth = 0);
  void Bind(Question question) { phase_ = context_.extras().phase(context_.row(question.anchor)); }
  // Until the next Bind().
  void IgnorePhases() { phase_ = 0; }

  // Requires no growth in Start().
  bool Holds(Slot slot, double growth = 0) const;
  Verdict Children(uint32_t node, const RangeBlock& children, LaneMask wanted, Verdict in_sight);
  Verdict Members(uint32_t leaf, const EntityBlock& members, LaneMask wanted, Verdict in_sight);

  bool SharesPhase(Slot slot) const {
    return phase_ == 0 || SharePhase(phase_, context_.extras().phase(context_.row(slot)));
  }

 private:
  // The greatest visible range under a link.
  double RangeUnder(Link link);
  // Whether a visible range is beyond the sight, and reaches from a lane to the anchor.
  bool Reaches(const RangeBlock& block, int lane, double range) const;

  LookupContext context_;
  const Step* step_ = nullptr;
  double growth_ = 0;
  uint32_t phase_ = 0;
  std::span<const double> ranges_;  // By link, once it is needed.
};

}  // namespace ambit::core
