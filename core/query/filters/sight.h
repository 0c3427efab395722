#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>

#include "core/query/filters/field_lookups.h"
#include "core/query/filters/lookup.h"
#include "core/query/filters/shared_sets.h"
#include "core/region/block.h"

namespace ambit::core {

// The radius about a viewer within which it sees a target, grown by a leave margin. Nothing if the
// target's concealment takes it below 0, whatever the margin.
inline std::optional<double> RangeOfSight(const EntityExtras& extras, Row viewer, Row target,
                                          double growth) {
  const double range = std::max(extras.sight(viewer), extras.visible_range(target)) -
                       std::max(0.0, extras.concealment(target) - extras.detection(viewer));
  if (range < 0) return std::nullopt;
  return range + growth;
}

// Which members of a leaf have any concealment. It remembers recent leaves, since neighbouring
// viewers meet the same ones, and looking an entity up misses the cache.
class ConcealedLanes {
 public:
  void Start(const Snapshot& world);
  // Requires a world that has_concealments().
  LaneMask Of(uint32_t leaf);

 private:
  const Snapshot* world_ = nullptr;
  Buffer<BlockLanes> recent_;  // By the leaf's low bits.
};

// The test of what is visible from the anchor; lookup.h states what each member does. Its step is
// the shape of the anchor's sight. To what that selects it adds the entities whose own visible
// range reaches farther, and from it takes those in another phase, and those concealed.
class SightTest {
 public:
  // `growth`, 0 or more, is added to ranges in blocks, as it must have been to the step's sight.
  void Start(const LookupContext& context, const Step& step, double growth = 0);
  void Bind(Question question) {
    viewer_ = context_.row(question.anchor);
    tests_concealment_ = context_.extras().has_concealments();
    phase_.Bind(context_.extras().phase(viewer_));
  }
  // Makes blocks pass whatever their phase and concealment, until the next Bind().
  void SeeThroughAll() {
    tests_concealment_ = false;
    phase_.Bind(0);
  }

  bool Holds(Slot slot, double growth = 0) const {
    return SharesPhase(slot) && InRange(slot, growth);
  }
  Verdict Children(uint32_t node, const RangeBlock& children, LaneMask wanted, Verdict in_sight);
  Verdict Members(uint32_t leaf, const EntityBlock& members, LaneMask wanted, Verdict in_sight);

  bool SharesPhase(Slot slot) const { return phase_.passes_all() || phase_.Holds(slot); }
  // Whether its concealment is above the viewer's detection.
  bool IsConcealed(Slot slot) const {
    return context_.extras().concealment(context_.row(slot)) > context_.extras().detection(viewer_);
  }
  // Those of a leaf's `lanes` whose concealment puts them out of range.
  LaneMask Hidden(uint32_t leaf, LaneMask lanes);

 private:
  bool InRange(Slot slot, double growth) const;
  // The greatest visible range under a link.
  double RangeUnder(Link link);
  // Whether a visible range is beyond the sight, and reaches from a lane to the anchor.
  bool Reaches(const RangeBlock& block, int lane, double range) const;

  LookupContext context_;
  const Step* step_ = nullptr;
  double growth_ = 0;
  Row viewer_ = kNone;
  bool tests_concealment_ = false;
  ConcealedLanes concealed_;
  PhaseFilter phase_;
  std::span<const double> ranges_;  // By link, once it is needed.
};

// The test of what any of some viewers can see; lookup.h states what each member does. What they
// see is worked out when it is first needed, and shared by all who choose their viewers alike.
class FogTest {
 public:
  FogTest();
  FogTest(FogTest&& other) noexcept;
  FogTest& operator=(FogTest&& other) noexcept;
  ~FogTest();

  void Start(const LookupContext& context, const Step& step);
  void Bind(Question question) {
    question_ = question;
    stale_ |= varies_;
  }

  bool Holds(Slot slot, double growth = 0) { return Seen(growth).Contains(slot); }
  Verdict Children(uint32_t node, LaneMask /*wanted*/) { return Seen(0).Children(node); }
  LaneMask Members(uint32_t leaf, LaneMask /*wanted*/) { return Seen(0).Members(leaf); }

 private:
  class Builder;

  const SlotSet& Seen(double growth) {
    if (stale_ || growth != growth_) Refresh(growth);
    return *seen_;
  }
  void Refresh(double growth);

  LookupContext context_;
  const Region* fog_ = nullptr;  // A SeenBy.
  bool varies_ = false;
  Question question_{};

  bool stale_ = true;
  double growth_ = 0;
  std::shared_ptr<const SlotSet> seen_;
  SetKey key_;
  SetKey seen_key_;
  std::unique_ptr<Builder> builder_;
};

// The lanes of a block's column of tags that have a bit of the mask.
inline LaneMask LanesWithAnyTag(const uint64_t* tags, uint64_t mask) {
  LaneMask lanes = 0;
  for (int lane = 0; lane < kLanes; ++lane) lanes |= LaneMask{(tags[lane] & mask) != 0} << lane;
  return lanes;
}

// The members of a leaf that can be seen from further off than `range`.
LaneMask BeaconsBeyond(const Snapshot& world, uint32_t leaf, double range);

}  // namespace ambit::core
