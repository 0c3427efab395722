// The two distance kernels, 16 lanes at a time. docs/distance.md has the proofs.
//
// Each decides whether a vector is no longer than a reach. `gap(axis, lane)` gives the vectors'
// components, of either sign, and `reach(lane)` the reaches. Neither kernel ever contradicts the
// exact rule, and both are monotone: a smaller gap or a longer reach never makes a verdict less
// certain to be yes. So a test on the extremes of a node holds for everything in it.
#if defined(AMBIT_DISTANCE_KERNELS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef AMBIT_DISTANCE_KERNELS_INL_H
#undef AMBIT_DISTANCE_KERNELS_INL_H
#else
#define AMBIT_DISTANCE_KERNELS_INL_H
#endif

#include "core/base/dimensions.h"
#include "core/base/limits.h"
#include "core/distance/kernel.h"
#include "core/distance/lanes-inl.h"
#include "core/distance/sorted_distance.h"

HWY_BEFORE_NAMESPACE();
namespace ambit::core::HWY_NAMESPACE {

// The exact rule itself: squares summed in order, in double, with nothing fused.
template <typename Dimensions, typename Gap, typename Reach>
HWY_INLINE LaneMask WithinSquared(Dimensions dimensions, Gap gap, Reach reach) {
  return LanesWhere(kDoubles, [&](int lane) AMBIT_SIMD_LAMBDA {
    const Doubles first = gap(0, lane);
    Doubles sum = first * first;
    for (int axis = 1; axis < dimensions; ++axis) {
      const Doubles next = gap(axis, lane);
      sum = sum + next * next;
    }
    const Doubles limit = reach(lane);
    return sum <= limit * limit;
  });
}

// The sorted kernel measures in integer steps, of which a lane's reach is this many.
inline constexpr int32_t kStepsPerReach = 1 << 20;

// Sorts each lane's magnitudes, largest first, and returns their weighted sum.
template <typename Dimensions, typename Magnitude>
HWY_INLINE Ints SumSorted(Dimensions dimensions, Magnitude magnitude) {
  Ints ranked[kRoomFor<Dimensions>];
  for (int axis = 0; axis < dimensions; ++axis) {
    Ints sinking = magnitude(axis);
    for (int rank = 0; rank < axis; ++rank) {
      const Ints placed = ranked[rank];
      ranked[rank] = hn::Max(placed, sinking);
      sinking = hn::Min(placed, sinking);
    }
    ranked[axis] = sinking;
  }
  Ints sum = hn::Zero(kInts);
  for (int rank = 0; rank < dimensions; ++rank) {
    for (int shift = 0; shift <= sorted::kMaxShift; ++shift) {
      if ((sorted::kCoarseWeights[dimensions][rank] >> shift & 1) == 0) continue;
      sum = sum + hn::ShiftRightSame(ranked[rank], shift);
    }
  }
  return sum;
}

// A sum of steps that is not below this is surely beyond the reach.
inline constexpr int32_t kStepsBeyondReach = kStepsPerReach + 2;

template <typename Dimensions, typename Gap, typename Reach>
HWY_INLINE Verdict WithinSorted(Dimensions dimensions, Gap gap, Reach reach) {
  // Below this, squares underflow and the exact rule departs from geometry.
  const Doubles least_reach = Splat(1e-150);
  // More than the steps lost by rounding every magnitude and every shift down.
  constexpr int32_t kRoundingSteps = 512;

  const hn::Rebind<int32_t, decltype(kDoubles)> narrow;
  HWY_ALIGN int32_t steps[kMaxDimensions][kLanes];
  const LaneMask no_gap = LanesWhere(kDoubles, [&](int lane) AMBIT_SIMD_LAMBDA {
    const Doubles scale = Splat(kStepsPerReach) / hn::Max(reach(lane), least_reach);
    Doubles widest = Splat(0);
    for (int axis = 0; axis < dimensions; ++axis) {
      const Doubles magnitude = hn::Abs(gap(axis, lane));
      widest = hn::Max(widest, magnitude);
      // Two reaches along one axis are enough to answer no.
      const Doubles scaled = hn::Min(magnitude * scale, Splat(2 * kStepsPerReach));
      hn::Store(hn::DemoteTo(narrow, scaled), narrow, steps[axis] + lane);
    }
    return widest == Splat(0);
  });
  for (size_t lane = 0; lane < kLanes; lane += hn::Lanes(kInts)) {
    const auto column = [&](int axis)
                            AMBIT_SIMD_LAMBDA { return hn::Load(kInts, steps[axis] + lane); };
    hn::Store(SumSorted(dimensions, column), kInts, steps[0] + lane);
  }

  const auto bound_below = [&](int32_t limit) AMBIT_SIMD_LAMBDA {
    return LanesWhere(kInts, [&](int lane) AMBIT_SIMD_LAMBDA {
      return hn::Load(kInts, steps[0] + lane) < hn::Set(kInts, limit);
    });
  };
  const LaneMask measurable =
      LanesWhere(kDoubles, [&](int lane) AMBIT_SIMD_LAMBDA { return least_reach <= reach(lane); });
  const auto surely_within =
      static_cast<int32_t>(sorted::kCoarseRatio[dimensions] * kStepsPerReach) - kRoundingSteps;
  return {bound_below(kStepsBeyondReach), (bound_below(surely_within) & measurable) | no_gap};
}

template <Kernel kKernel, typename Dimensions, typename Gap, typename Reach>
HWY_INLINE Verdict Within(Dimensions dimensions, Gap gap, Reach reach) {
  if constexpr (kKernel == Kernel::kSorted) {
    return WithinSorted(dimensions, gap, reach);
  } else {
    return Verdict::Exactly(WithinSquared(dimensions, gap, reach));
  }
}

}  // namespace ambit::core::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
