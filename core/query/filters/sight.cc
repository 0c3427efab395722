#include "core/query/filters/sight.h"

#include <algorithm>
#include <cassert>

#include "core/body/vectors.h"
#include "core/region/selects.h"

namespace ambit::core {

void SightTest::Start(const LookupContext& context, const Step& step, double growth) {
  context_ = context;
  step_ = &step;
  growth_ = growth;
  ranges_ = {};
}

bool SightTest::Holds(Slot slot, double growth) const {
  assert(growth_ == 0);
  const double range = std::max(step_->radius, context_.extras().visible_range(context_.row(slot)));
  return SharesPhase(slot) &&
         SelectsAtRadius(*step_, context_.scene->SolidAt(slot), range + growth);
}

Verdict SightTest::Children(uint32_t node, const RangeBlock& children, LaneMask wanted,
                            Verdict in_sight) {
  if (context_.extras().has_visible_ranges()) {
    in_sight.maybe |= MembersWhere(node, wanted & ~in_sight.maybe, [&](Link link) {
      return Reaches(children, link % kLanes, RangeUnder(link));
    });
  }
  return {in_sight.maybe, phase_ == 0 ? in_sight.sure : 0};
}

Verdict SightTest::Members(uint32_t leaf, const EntityBlock& members, LaneMask wanted,
                           Verdict in_sight) {
  const Scene& scene = *context_.scene;
  if (context_.extras().has_visible_ranges() &&
      RangeUnder(scene.tree().leaves().link(leaf)) + growth_ > step_->radius) {
    const LaneMask from_afar = MembersWhere(leaf, wanted & ~in_sight.sure, [&](Slot slot) {
      const double range = context_.extras().visible_range(context_.row(slot));
      return Reaches(members, slot % kLanes, range) &&
             (!scene.has_bodies() || SelectsAtRadius(*step_, scene.SolidAt(slot), range + growth_));
    });
    in_sight = in_sight | Verdict::Exactly(from_afar);
  }
  if (phase_ == 0) return in_sight;
  return in_sight & Verdict::Exactly(MembersWhere(leaf, wanted & in_sight.maybe,
                                                  [this](Slot slot) { return SharesPhase(slot); }));
}

double SightTest::RangeUnder(Link link) {
  if (ranges_.empty()) ranges_ = context_.sets->VisibleRanges(context_.snapshot());
  return ranges_[link];
}

// The exact rule on the lane's most favourable values. The step is a box if it has been widened.
bool SightTest::Reaches(const RangeBlock& block, int lane, double range) const {
  range += growth_;
  if (range <= step_->radius) return false;
  const int dimensions = context_.scene->dimensions();
  const Coordinates& hi = step_->op == Op::kSphere ? step_->lo : step_->hi;
  const double reach = range + block.hi[dimensions * kLanes + lane];
  return SumOfSquares(dimensions, [&](int axis) {
           const int at = axis * kLanes + lane;
           return std::max({step_->lo[axis] - block.hi[at], block.lo[at] - hi[axis], 0.0});
         }) <= reach * reach;
}

}  // namespace ambit::core
