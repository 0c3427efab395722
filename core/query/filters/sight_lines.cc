#include "core/query/filters/sight_lines.h"

#include "core/region/column.h"

namespace ambit::core {

ObstacleFilter FilterFor(const Snapshot& world, Slot viewer, const std::vector<uint64_t>& masks,
                         uint32_t question) {
  ObstacleFilter filter;
  if (!masks.empty()) filter.mask = *RowOf(masks, question);
  if (viewer == kNone) return filter;
  const Leaves& leaves = world.tree().leaves();
  filter.phase = world.extras().phase(leaves.row(viewer));
  filter.viewer = leaves.ids()[viewer];
  return filter;
}

void UnblockedTest::Start(const LookupContext& context, const Unblocked& test) {
  context_ = context;
  test_ = &test;
  level_ = context.snapshot().level().get();
  up_ = level_->space().height_axis();
}

void UnblockedTest::Bind(Question question) {
  if (level_->empty()) return;
  origin_ = {Raised(question.anchor, ValueOrZero(test_->eye_height, question.index)),
             ValueOrZero(test_->target_height, question.index),
             FilterFor(context_.snapshot(), question.anchor, test_->obstacle_mask, question.index)};
  remembers_ = context_.lines != nullptr && context_.lines->Takes(origin_);
}

bool UnblockedTest::Holds(Slot slot, double /*growth*/) {
  if (level_->empty()) return true;
  const Ray ray = {origin_.eye, Raised(slot, origin_.target_height), Ends::kOpen};
  origin_.filter.target = context_.tree().leaves().ids()[slot];
  if (remembers_) return !context_.lines->IsBlocked(context_.row(slot), ray, origin_.filter);
  Blocker none;
  return !IsBlocked(*level_, ray, origin_.filter, none);
}

Vec3 UnblockedTest::Raised(Slot slot, double height) const {
  const Scene& scene = *context_.scene;
  Vec3 point{};
  if (scene.advanced()) {
    scene.ReadCenter(slot, point.data());
  } else {
    const double* const values = scene.tree().leaves().values(slot);
    point = {values[0], values[kLanes], scene.dimensions() == 3 ? values[2 * kLanes] : 0};
  }
  return point + Vec3{up_ == 0 ? height : 0, up_ == 1 ? height : 0, up_ == 2 ? height : 0};
}

}  // namespace ambit::core
