#include "core/query/filters/sight_lines.h"

#include <algorithm>
#include <array>
#include <bit>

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
  origin_ = {CenterOf(question.anchor) + Rise(ValueOrZero(test_->eye_height, question.index)),
             ValueOrZero(test_->target_height, question.index),
             FilterFor(context_.snapshot(), question.anchor, test_->obstacle_mask, question.index)};
  remembers_ = context_.lines != nullptr && context_.lines->Takes(origin_);
}

std::span<const Line> UnblockedTest::Test(std::span<const Slot> targets) {
  lines_.resize(targets.size());
  const Scene& scene = *context_.scene;
  const Leaves& leaves = scene.tree().leaves();
  const LineOrigin origin = origin_;
  const Vec3 rise = Rise(origin.target_height);
  const bool as_stored = !scene.advanced() && scene.dimensions() == 3;
  Line* line = lines_.data();
  for (const Slot slot : targets) {
    const double* const values = leaves.values(slot);
    line->ray.from = origin.eye;
    line->ray.to =
        (as_stored ? Vec3{values[0], values[kLanes], values[2 * kLanes]} : CenterOf(slot)) + rise;
    line->ray.ends = Ends::kOpen;
    line->filter = origin.filter;
    line->filter.target = leaves.ids()[slot];
    line++->blocker = {};
  }
  remembers_ ? context_.lines->FindBlockers(targets, lines_) : FindBlockers(*level_, lines_);
  return lines_;
}

Slot* UnblockedTest::Keep(Slot* begin, Slot* end, bool negated) {
  if (AllAreClear()) return negated ? begin : end;
  Slot* out = begin;
  while (begin != end) {
    for (const Line& line : Test({begin, std::min<size_t>(end - begin, Segments::kMost)})) {
      *out = *begin++;
      out += line.blocked() == negated ? 1 : 0;
    }
  }
  return out;
}

LaneMask UnblockedTest::Members(uint32_t leaf, LaneMask wanted) {
  std::array<Slot, kLanes> slots;
  Slot* end = slots.data();
  for (; wanted != 0; wanted &= wanted - 1) *end++ = leaf * kLanes + std::countr_zero(wanted);
  for (const Slot slot : std::span(slots.data(), Keep(slots.data(), end, false))) {
    wanted |= LaneMask{1} << slot % kLanes;
  }
  return wanted;
}

Vec3 UnblockedTest::CenterOf(Slot slot) const {
  Vec3 point{};
  context_.scene->ReadCenter(slot, point.data());
  return point;
}

}  // namespace ambit::core
