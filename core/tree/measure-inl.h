// Measurements of the first `count` lanes of a column.
#if defined(AMBIT_TREE_MEASURE_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef AMBIT_TREE_MEASURE_INL_H
#undef AMBIT_TREE_MEASURE_INL_H
#else
#define AMBIT_TREE_MEASURE_INL_H
#endif

#include <utility>

#include "core/distance/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace ambit::core::HWY_NAMESPACE {

// Which lanes are in use, of the vector that starts at `lane`.
HWY_INLINE auto InUse(int lane, int count) {
  HWY_ALIGN static constexpr double kNumbers[kLanes] = {0, 1, 2,  3,  4,  5,  6,  7,
                                                        8, 9, 10, 11, 12, 13, 14, 15};
  return Column(kNumbers, 0, lane) < Splat(count);
}

// The least of `lows` and the greatest of `highs`. The first lane always counts, and if `kEvery`,
// all do.
template <bool kEvery = false>
HWY_INLINE std::pair<double, double> Extremes(const double* lows, const double* highs, int count) {
  constexpr int kStep = hn::MaxLanes(kDoubles);
  const auto counted = [count](const double* column, int lane) AMBIT_SIMD_LAMBDA {
    const Doubles values = Column(column, 0, lane);
    return kEvery ? values : hn::IfThenElse(InUse(lane, count), values, Splat(column[0]));
  };
  Doubles lo = counted(lows, 0);
  Doubles hi = counted(highs, 0);
  for (int lane = kStep; lane < kLanes; lane += kStep) {
    lo = hn::Min(lo, counted(lows, lane));
    hi = hn::Max(hi, counted(highs, lane));
  }
  return {hn::GetLane(hn::MinOfLanes(kDoubles, lo)), hn::GetLane(hn::MaxOfLanes(kDoubles, hi))};
}

}  // namespace ambit::core::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
