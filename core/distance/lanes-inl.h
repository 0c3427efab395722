// Vector types and helpers for work on 16 lanes. Like every -inl.h, it is compiled once for each
// SIMD target, so its guard toggles.
#if defined(AMBIT_DISTANCE_LANES_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef AMBIT_DISTANCE_LANES_INL_H
#undef AMBIT_DISTANCE_LANES_INL_H
#else
#define AMBIT_DISTANCE_LANES_INL_H
#endif

#include <array>
#include <cstdint>

#include "core/distance/verdict.h"
#include "hwy/highway.h"

// Marks a lambda that handles vectors, which must be compiled for the target and inlined.
#define AMBIT_SIMD_LAMBDA HWY_ATTR __attribute__((always_inline))

HWY_BEFORE_NAMESPACE();
namespace ambit::core::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

inline constexpr hn::CappedTag<double, kLanes> kDoubles;
inline constexpr hn::CappedTag<float, kLanes> kFloats;
inline constexpr hn::CappedTag<int32_t, kLanes> kInts;
inline constexpr hn::CappedTag<uint32_t, kLanes> kUnsigneds;
inline constexpr hn::CappedTag<uint64_t, kLanes> kWords;

using Doubles = hn::Vec<decltype(kDoubles)>;

HWY_INLINE Doubles Splat(double value) { return hn::Set(kDoubles, value); }

// Loads from one of a block's columns, which are 16 lanes long and aligned.
HWY_INLINE Doubles Column(const double* columns, int column, int lane) {
  return hn::Load(kDoubles, columns + column * kLanes + lane);
}

// Calls `test` with the first lane of each vector, and packs the masks that it returns.
template <typename Tag, typename Test>
HWY_INLINE LaneMask LanesWhere(Tag tag, Test test) {
  constexpr int kStep = hn::MaxLanes(Tag());
  LaneMask lanes = 0;
#pragma GCC unroll 4
  for (int lane = 0; lane < kLanes; lane += kStep) {
    std::array<uint8_t, 8> bytes{};
    hn::StoreMaskBits(tag, test(lane), bytes.data());
    lanes |= static_cast<LaneMask>(bytes[0] | bytes[1] << 8) << lane;
  }
  return lanes;
}

}  // namespace ambit::core::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
