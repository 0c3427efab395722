#include "core/tree/measure.h"

#include <algorithm>
#include <bit>
#include <limits>
#include <numeric>
#include <tuple>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/tree/measure.cc"
#include "hwy/foreach_target.h"

#include "core/tree/measure-inl.h"

HWY_BEFORE_NAMESPACE();
namespace ambit::core::HWY_NAMESPACE {

void EncloseLanes(const RangeBlock& block, int axes, int count, Bounds& bounds) {
  for (int axis = 0; axis < axes; ++axis) {
    std::tie(bounds[axis], bounds[axes + axis]) =
        Extremes(block.lo + axis * kLanes, block.hi + axis * kLanes, count);
  }
}

Place BestPlaceLane(const RangeBlock& block, int axes, int count, const double* point) {
  constexpr int kStep = hn::MaxLanes(kDoubles);
  // Lets size break ties between ranges that need not grow, and little else.
  const Doubles size_weight = Splat(1.0 / 64);
  const Doubles unused = Splat(std::numeric_limits<double>::max());
  HWY_ALIGN double growths[kLanes];
  HWY_ALIGN double sizes[kLanes];
  HWY_ALIGN double costs[kLanes];
  Doubles least = unused;
  for (int lane = 0; lane < kLanes; lane += kStep) {
    Doubles growth = Splat(0);
    Doubles size = Splat(0);
    for (int axis = 0; axis < axes; ++axis) {
      const Doubles value = Splat(point[axis * kLanes]);
      const Doubles lo = Column(block.lo, axis, lane);
      const Doubles hi = Column(block.hi, axis, lane);
      growth = growth + hn::Max(hn::Max(lo - value, value - hi), Splat(0));
      size = size + (hi - lo);
    }
    const Doubles cost = hn::IfThenElse(InUse(lane, count), growth + size * size_weight, unused);
    hn::Store(growth, kDoubles, growths + lane);
    hn::Store(size, kDoubles, sizes + lane);
    hn::Store(cost, kDoubles, costs + lane);
    least = hn::Min(least, cost);
  }
  least = hn::MinOfLanes(kDoubles, least);
  const int best = std::countr_zero(LanesWhere(
      kDoubles, [&](int lane) AMBIT_SIMD_LAMBDA { return Column(costs, 0, lane) == least; }));
  return {best, growths[best], sizes[best]};
}

}  // namespace ambit::core::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ambit::core {

HWY_EXPORT(EncloseLanes);
HWY_EXPORT(BestPlaceLane);

void Enclose(const RangeBlock& block, int axes, int count, Bounds& bounds) {
  HWY_DYNAMIC_DISPATCH(EncloseLanes)(block, axes, count, bounds);
}

TagSummary JoinTags(const RangeBlock& block, int count) {
  TagSummary tags;
  // Counts follow no pattern, so the last lane is repeated in place of a branch.
  for (int lane = 0; lane < kLanes; ++lane) {
    tags.any |= block.any_tags[std::min(lane, count - 1)];
    tags.all &= block.all_tags[std::min(lane, count - 1)];
  }
  return tags;
}

Place BestPlace(const RangeBlock& block, int axes, int count, const double* point) {
  return HWY_DYNAMIC_DISPATCH(BestPlaceLane)(block, axes, count, point);
}

LaneMask ChooseSplit(const RangeBlock& block, int axes, int fewest) {
  Bounds bounds;
  Enclose(block, axes, kLanes, bounds);
  const auto extent = [&](int axis) { return bounds[axes + axis] - bounds[axis]; };
  int longest = 0;
  for (int axis = 1; axis < axes; ++axis) {
    if (extent(axis) > extent(longest)) longest = axis;
  }

  const auto middle = [&](int lane) {
    return block.lo[longest * kLanes + lane] + block.hi[longest * kLanes + lane];
  };
  std::array<int, kLanes> order;
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, middle);

  const auto merit = [&](int cut) {
    const double balance = cut * (kLanes - cut);
    return (middle(order[cut]) - middle(order[cut - 1])) * balance * balance * balance;
  };
  int best = kLanes / 2;
  for (int cut = fewest; cut <= kLanes - fewest; ++cut) {
    if (merit(cut) > merit(best)) best = cut;
  }
  LaneMask beyond = 0;
  for (int i = best; i < kLanes; ++i) beyond |= LaneMask{1} << order[i];
  return beyond;
}

}  // namespace ambit::core
#endif
