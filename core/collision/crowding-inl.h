// Which members of a leaf are near another. Most leaves have none, and a byte for each coordinate
// is enough to find that out.
#if defined(AMBIT_COLLISION_CROWDING_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef AMBIT_COLLISION_CROWDING_INL_H
#undef AMBIT_COLLISION_CROWDING_INL_H
#else
#define AMBIT_COLLISION_CROWDING_INL_H
#endif

#include <algorithm>
#include <cstdint>

#include "core/base/dimensions.h"
#include "core/distance/lanes-inl.h"
#include "core/region/block.h"

HWY_BEFORE_NAMESPACE();
namespace ambit::core::HWY_NAMESPACE {

#if HWY_TARGET != HWY_SCALAR
// How many whole steps each of the first lanes of `column` is above `origin`, from 0 to 255.
template <typename Tag>
HWY_INLINE hn::Vec<Tag> StepsAbove(Tag tag, const double* column, double origin, double scale) {
  constexpr size_t kWidth = hn::MaxLanes(Tag());
  if constexpr (kWidth == hn::MaxLanes(kDoubles)) {
    const Doubles steps = (Column(column, 0, 0) - Splat(origin)) * Splat(scale);
    return hn::DemoteTo(tag, hn::DemoteTo(hn::Rebind<int32_t, Tag>(), steps));
  } else {
    const hn::Half<Tag> half;
    return hn::Combine(tag, StepsAbove(half, column + kWidth / 2, origin, scale),
                       StepsAbove(half, column, origin, scale));
  }
}
#endif

// The lanes that follow `lane`, round the end if need be, so that of any two just one follows the
// other.
constexpr LaneMask LanesAfter(int lane) {
  const LaneMask after = FirstLanes(lane < kLanes / 2 ? kLanes / 2 : kLanes / 2 - 1) << (lane + 1);
  return (after | after >> kLanes) & kAllLanes;
}

// Of the `wanted` members, at least those that are within `gap` of one in LanesAfter() them. Their
// range is lane `at` of `ranges`.
template <typename Dimensions>
HWY_INLINE LaneMask CrowdedLanes([[maybe_unused]] Dimensions dimensions,
                                 [[maybe_unused]] const EntityBlock& members, LaneMask wanted,
                                 [[maybe_unused]] const RangeBlock& ranges, [[maybe_unused]] int at,
                                 [[maybe_unused]] double gap) {
#if HWY_TARGET == HWY_SCALAR
  return wanted;
#else
  // Gaps below this have squares that underflow, and so count as touching.
  constexpr double kLeastGap = 1e-150;
  // A whole step for rounding down, and a little for the rounding of the doubles.
  constexpr double kSpareSteps = 1.001;
  constexpr hn::FixedTag<uint8_t, kLanes> kBytes;

  gap = std::max(gap, kLeastGap);
  double extent = 4 * (2 * ranges.hi[dimensions * kLanes + at] + gap);
  for (int i = at; i < dimensions * kLanes; i += kLanes) {
    extent = std::max(extent, ranges.hi[i] - ranges.lo[i]);
  }
  const double scale = 255 / extent;
  const auto radii = StepsAbove(kBytes, members.lo + dimensions * kLanes,
                                -(gap / 2 + extent * (kSpareSteps / 255)), scale);
  hn::Vec<decltype(kBytes)> steps[kRoomFor<Dimensions>];
  for (int axis = 0; axis < dimensions; ++axis) {
    steps[axis] =
        StepsAbove(kBytes, members.lo + axis * kLanes, ranges.lo[axis * kLanes + at], scale);
  }

  // Turning the lanes by 1 to 8 sets each against those after it.
  const LaneMask wanted_twice = wanted | wanted << kLanes;
  LaneMask crowded = 0;
#pragma GCC unroll 8
  for (int turn = 1; turn <= kLanes / 2; ++turn) {
    HWY_ALIGN static constexpr uint8_t kTwice[2 * kLanes] = {
        0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 0, 1, 2, 3, 4, 5, 6, 7};
    const auto turning = hn::LoadU(kBytes, kTwice + turn);
    const auto reach = hn::Add(radii, hn::TableLookupBytes(radii, turning));
    // A difference within the reach either way is, once raised by it, at most twice it.
    auto most = hn::Zero(kBytes);
    for (int axis = 0; axis < dimensions; ++axis) {
      most = hn::Max(
          most, hn::Sub(hn::Add(steps[axis], reach), hn::TableLookupBytes(steps[axis], turning)));
    }
    const auto excess = hn::SaturatedSub(most, hn::Add(reach, reach));
    crowded |= BitsOf(kBytes, hn::Eq(excess, hn::Zero(kBytes))) & wanted_twice >> turn;
  }
  return crowded & wanted;
#endif
}

}  // namespace ambit::core::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
