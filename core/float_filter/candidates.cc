#include "core/float_filter/candidates.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "core/float_filter/coefficients.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/float_filter/candidates.cc"
#include "hwy/foreach_target.h"

#include "core/float_filter/floats-inl.h"

HWY_BEFORE_NAMESPACE();
namespace ambit::core::HWY_NAMESPACE {
namespace {

template <bool kHigh>
HWY_INLINE Unsigneds HalvesOf(const uint64_t* words) {
#if HWY_TARGET == HWY_SCALAR
  return hn::Set(kUnsigneds, static_cast<uint32_t>(*words >> (kHigh ? 32 : 0)));
#else
  static_assert(std::endian::native == std::endian::little);
  const Unsigneds first = hn::BitCast(kUnsigneds, hn::Load(kWords, words));
  const Unsigneds second = hn::BitCast(kUnsigneds, hn::Load(kWords, words + kFloatStep / 2));
  return kHigh ? hn::ConcatOdd(kUnsigneds, second, first)
               : hn::ConcatEven(kUnsigneds, second, first);
#endif
}

// The part of `lanes` that covers the vector that starts at `lane`, as a mask.
HWY_INLINE auto MaskOf(LaneMask lanes, size_t lane) {
  HWY_ALIGN static constexpr uint32_t kBits[kLanes] = {0x1,    0x2,    0x4,    0x8,   0x10,  0x20,
                                                       0x40,   0x80,   0x100,  0x200, 0x400, 0x800,
                                                       0x1000, 0x2000, 0x4000, 0x8000};
  return hn::RebindMask(
      kFloats, hn::TestBit(hn::Set(kUnsigneds, lanes), hn::Load(kUnsigneds, kBits + lane)));
}

template <typename Dimensions>
HWY_INLINE void GatherSpheres(Dimensions dimensions, const Leaves& leaves,
                              std::span<const BlockLanes> members, const Coordinates& origin,
                              Candidates& out) {
  double from[kMaxDimensions];
  for (int axis = 0; axis < dimensions; ++axis) from[axis] = origin[axis];
  const double* const blocks = leaves.blocks();
  const size_t stride = out.spheres.stride();
  const bool has_radii = out.has_radii;
  float* to = out.spheres[0];
  LaneMask* present = out.present.data();
  for (const auto [leaf, lanes] : members) {
    *present++ = lanes;
    const double* const values = blocks + size_t{leaf} * (dimensions + 1) * kLanes;
    for (size_t lane = 0; lane < kLanes; lane += kFloatStep, to += kFloatStep) {
      const auto wanted = MaskOf(lanes, lane);
      const Floats first = FloatsFrom(values + lane, from[0]);
      hn::Store(hn::IfThenElse(wanted, first, Spread(Candidates::kFarOff)), kFloats, to);
      for (int axis = 1; axis < dimensions; ++axis) {
        hn::Store(FloatsFrom(values + axis * kLanes + lane, from[axis]), kFloats,
                  to + axis * stride);
      }
      if (!has_radii) continue;
      hn::Store(FloatsFrom(values + dimensions * kLanes + lane, 0), kFloats,
                to + dimensions * stride);
    }
  }
}

// `words_at(slot)` gives the words of the vector that starts there.
template <typename WordsAt>
HWY_INLINE void GatherWords(std::span<const BlockLanes> members, WordsAt words_at, uint32_t* to) {
  for (const BlockLanes each : members) {
    for (size_t lane = 0; lane < kLanes; lane += kFloatStep, to += kFloatStep) {
      hn::Store(words_at(size_t{each.block} * kLanes + lane), kUnsigneds, to);
    }
  }
}

template <bool kHigh>
HWY_INLINE void GatherHalves(std::span<const BlockLanes> members, const uint64_t* by_slot,
                             uint32_t* to) {
  GatherWords(
      members, [=](size_t slot) AMBIT_SIMD_LAMBDA { return HalvesOf<kHigh>(by_slot + slot); }, to);
}

HWY_INLINE void GatherNames(const Leaves& leaves, std::span<const BlockLanes> members,
                            Naming naming, uint32_t* to) {
  const auto slots = [](size_t slot) AMBIT_SIMD_LAMBDA {
    return hn::Iota(kUnsigneds, 0) + hn::Set(kUnsigneds, slot);
  };
  const auto rows = [all = leaves.rows(), first = naming.first_row](size_t slot) AMBIT_SIMD_LAMBDA {
    return hn::Load(kUnsigneds, all + slot) + hn::Set(kUnsigneds, first);
  };
  if (naming.source == Naming::Source::kSlot) return GatherWords(members, slots, to);
  if (naming.source == Naming::Source::kRow) return GatherWords(members, rows, to);
  GatherHalves<false>(members, leaves.ids(), to);
}

}  // namespace

void Gather(const Leaves& leaves, std::span<const BlockLanes> members, const Coordinates& origin,
            Naming naming, Candidates& out) {
  WithDimensions(out.dimensions, [&](auto dimensions) HWY_ATTR {
    GatherSpheres(dimensions, leaves, members, origin, out);
  });
  GatherNames(leaves, members, naming, out.words[Candidates::kName]);
  if (!out.has_tags) return;
  if (leaves.tagged()) {
    GatherHalves<false>(members, leaves.tags(), out.words[Candidates::kLowTags]);
    GatherHalves<true>(members, leaves.tags(), out.words[Candidates::kHighTags]);
  } else {
    std::fill_n(out.words[Candidates::kLowTags], 2 * out.words.stride(), 0);
  }
}

float Measure(Candidates& candidates) {
  return WithDimensions(candidates.dimensions, [&](auto dimensions) HWY_ATTR {
    const size_t stride = candidates.spheres.stride();
    const bool has_radii = candidates.has_radii;
    Floats greatest = Spread(0);
    float* at = candidates.spheres[0];
    for (const float* end = at + candidates.blocks() * kLanes; at < end; at += kFloatStep) {
      const auto column = [&](int index)
                              AMBIT_SIMD_LAMBDA { return hn::Load(kFloats, at + index * stride); };
      const auto absent = column(0) == Spread(Candidates::kFarOff);
      Floats length = column(0) * column(0);
      for (int axis = 1; axis < dimensions; ++axis) {
        length = hn::MulAdd(column(axis), column(axis), length);
      }
      hn::Store(length, kFloats, at + (dimensions + Candidates::kSquaredLength) * stride);
      if (has_radii) length = hn::MulAdd(column(dimensions), column(dimensions), length);
      greatest = hn::Max(greatest, hn::IfThenZeroElse(absent, length));
    }
    return hn::GetLane(hn::MaxOfLanes(kFloats, greatest));
  });
}

void Size(float hull_size, float common_radius, Candidates& candidates) {
  const size_t stride = candidates.spheres.stride();
  const bool has_radii = candidates.has_radii;
  const Floats margin = Spread(MarginFor(candidates.dimensions));
  float* at = candidates.spheres[candidates.dimensions];
  for (const float* end = at + candidates.blocks() * kLanes; at < end; at += kFloatStep) {
    const Floats radius = has_radii ? hn::Load(kFloats, at) : Spread(common_radius);
    const Floats length = hn::Load(kFloats, at + Candidates::kSquaredLength * stride);
    const Floats size = hn::MulAdd(radius, radius, length + Spread(hull_size));
    const Floats root = hn::Sqrt(size);
    hn::Store(root, kFloats, at + Candidates::kRootOfSize * stride);
    hn::Store(Spread(1) / size, kFloats, at + Candidates::kInverseOfSize * stride);
    hn::Store(root / hn::Max(radius, root * margin), kFloats, at + Candidates::kRimScale * stride);
  }
}

}  // namespace ambit::core::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ambit::core {

HWY_EXPORT(Gather);
HWY_EXPORT(Measure);
HWY_EXPORT(Size);

void GatherCandidates(const Leaves& leaves, std::span<const BlockLanes> members,
                      const FloatFilter& float_filter, const Coordinates& origin, Naming naming,
                      Candidates& out) {
  out.dimensions = float_filter.dimensions();
  out.has_radii = !float_filter.common_radius();
  out.has_tags = float_filter.reads_tags();
  out.spheres.Reset(out.dimensions + Candidates::kColumns, members.size() * kLanes);
  out.words.Reset(Candidates::kWords, members.size() * kLanes);
  out.present.resize(members.size());
  HWY_DYNAMIC_DISPATCH(Gather)(leaves, members, origin, naming, out);
  for (int axis = 0; axis < out.dimensions; ++axis) {
    if (!float_filter.ignores(axis)) continue;
    float* const column = out.spheres[axis];
    for (size_t i = 0; i < members.size() * kLanes; ++i) {
      column[i] = column[i] == Candidates::kFarOff ? Candidates::kFarOff : 0;
    }
  }
}

float MeasureCandidates(Candidates& candidates) {
  return HWY_DYNAMIC_DISPATCH(Measure)(candidates);
}

void SizeEach(float hull_size, float radius, Candidates& candidates) {
  candidates.size_mask = SIZE_MAX;
  HWY_DYNAMIC_DISPATCH(Size)(hull_size, radius, candidates);
}

void SizeAlike(float size, float radius, Candidates& candidates) {
  candidates.size_mask = 0;
  const auto fill = [&](int column, float value) {
    std::fill_n(candidates.spheres[candidates.dimensions + column], kLanes, value);
  };
  const float root = std::sqrt(size);
  fill(Candidates::kRootOfSize, root);
  fill(Candidates::kInverseOfSize, 1 / size);
  fill(Candidates::kRimScale, root / std::max(radius, root * MarginFor(candidates.dimensions)));
}

}  // namespace ambit::core
#endif
