// Vector types and helpers for work on 16 lanes. Like every -inl.h, it is compiled once for each
// SIMD target, so its guard toggles.
#if defined(AMBIT_DISTANCE_LANES_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef AMBIT_DISTANCE_LANES_INL_H
#undef AMBIT_DISTANCE_LANES_INL_H
#else
#define AMBIT_DISTANCE_LANES_INL_H
#endif

#include <array>
#include <bit>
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
using Ints = hn::Vec<decltype(kInts)>;

HWY_INLINE Doubles Splat(double value) { return hn::Set(kDoubles, value); }

// Loads from one of a block's columns, which are 16 lanes long and aligned.
HWY_INLINE Doubles Column(const double* columns, int column, int lane) {
  return hn::Load(kDoubles, columns + column * kLanes + lane);
}

template <typename Tag>
HWY_INLINE LaneMask BitsOf(Tag tag, hn::Mask<Tag> mask) {
  std::array<uint8_t, 8> bytes{};
  hn::StoreMaskBits(tag, mask, bytes.data());
  return bytes[0] | bytes[1] << 8;
}

// Calls `test` with the first lane of each vector, and packs the masks that it returns.
template <typename Tag, typename Test>
HWY_INLINE LaneMask LanesWhere(Tag tag, Test test) {
  constexpr int kStep = hn::MaxLanes(Tag());
  LaneMask lanes = 0;
#pragma GCC unroll 4
  for (int lane = 0; lane < kLanes; lane += kStep) {
    lanes |= BitsOf(tag, test(lane)) << lane;
  }
  return lanes;
}

// The numbers of the lanes set in `lanes`, which covers one vector, packed into its first lanes.
// Highway 1.0.3 has Compress for this, but below AVX-512 GCC copies its table on every call.
HWY_INLINE hn::Vec<decltype(kUnsigneds)> SetLanes(LaneMask lanes) {
#if HWY_MAX_BYTES >= 64
  const auto bytes = std::bit_cast<std::array<uint8_t, 8>>(uint64_t{lanes});
  return hn::CompressBits(hn::Iota(kUnsigneds, 0), bytes.data());
#else
  const hn::Rebind<uint8_t, decltype(kUnsigneds)> bytes;
  return hn::PromoteTo(kUnsigneds, hn::LoadU(bytes, kSetLanes[lanes].data()));
#endif
}

// Writes `first` plus the number of each lane that is set, and returns their end. Requires room for
// 16 at `out`.
HWY_INLINE uint32_t* StoreSetLanes(uint32_t first, LaneMask lanes, uint32_t* out) {
  constexpr int kStep = hn::MaxLanes(kUnsigneds);
  for (int lane = 0; lane < kLanes; lane += kStep) {
    const LaneMask taken = lanes >> lane & FirstLanes(kStep);
    hn::StoreU(hn::Set(kUnsigneds, first + lane) + SetLanes(taken), kUnsigneds, out);
    out += hwy::PopCount(taken);
  }
  return out;
}

// Writes those of 16 aligned values whose lanes are set, and returns their end. Requires room for
// 16 at `out`.
HWY_INLINE uint32_t* StoreLanes(const uint32_t* values, LaneMask lanes, uint32_t* out) {
  constexpr int kStep = hn::MaxLanes(kUnsigneds);
  for (int lane = 0; lane < kLanes; lane += kStep) {
    const LaneMask taken = lanes >> lane & FirstLanes(kStep);
    const auto order = hn::IndicesFromVec(kUnsigneds, SetLanes(taken));
    hn::StoreU(hn::TableLookupLanes(hn::Load(kUnsigneds, values + lane), order), kUnsigneds, out);
    out += hwy::PopCount(taken);
  }
  return out;
}

}  // namespace ambit::core::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
