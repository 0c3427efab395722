#include "core/distance/shortlist.h"

#include <algorithm>
#include <cstring>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/distance/shortlist.cc"
#include "hwy/foreach_target.h"

#include "core/distance/lanes-inl.h"

// For a candidate (p, r) and a probe (q, R), the excess |p - q|^2 - (R + r)^2 is the dot product
//
//   (p, r, |p|^2 - r^2, 1) . (-2q, -2R, 1, |q|^2 - R^2)
//
// Each candidate's terms are divided by its own size, |p|^2 + r^2 plus the frame's. One margin then
// fits every candidate, and a huge one does not blur the rest.
HWY_BEFORE_NAMESPACE();
namespace ambit::core::HWY_NAMESPACE {
namespace {

HWY_INLINE float Margin(int dimensions) { return static_cast<float>(dimensions + 8) * 0x1p-22F; }

// Added to every size, so that what underflows in float is far below the margin.
constexpr double kLeastSize = 1e-25;

template <typename Dimensions>
HWY_INLINE void Fill(Dimensions dimensions, const Shortlist::Source& source,
                     Shortlist::Columns& list) {
  const size_t count = list.count;
  const size_t stride = list.stride;
  const double* origin = list.frame.origin.data();
  const double radius_weight = source.ignore_radii ? 0 : 1;
  const uint32_t* indexes = list.indexes.data();
  float* HWY_RESTRICT terms = list.terms.data();
  float* radii = terms + dimensions * stride;
  for (int column = 0; column <= dimensions; ++column) {
    std::fill_n(terms + (column + 1) * stride - kLanes, kLanes, 0.0F);
  }
  for (size_t i = 0; i < count; ++i) {
    const size_t index = indexes[i];
    const double* sphere =
        source.blocks + index / kLanes * (dimensions + 1) * kLanes + index % kLanes;
    for (int axis = 0; axis < dimensions; ++axis) {
      terms[axis * stride + i] = static_cast<float>(sphere[axis * kLanes] - origin[axis]);
    }
    radii[i] = static_cast<float>(sphere[dimensions * kLanes] * radius_weight);
  }

  const auto one = hn::Set(kFloats, 1);
  const auto frame = hn::Set(kFloats, static_cast<float>(list.frame.size_squared + kLeastSize));
  for (size_t i = 0; i < stride; i += hn::Lanes(kFloats)) {
    auto length_squared = hn::Zero(kFloats);
    for (int axis = 0; axis < dimensions; ++axis) {
      const auto p = hn::Load(kFloats, terms + axis * stride + i);
      length_squared = hn::MulAdd(p, p, length_squared);
    }
    const auto r = hn::Load(kFloats, radii + i);
    const auto real = hn::FirstN(kFloats, std::clamp<ptrdiff_t>(count - i, 0, kLanes));
    const auto scale = hn::IfThenElseZero(real, one / (hn::MulAdd(r, r, length_squared) + frame));
    for (int column = 0; column <= dimensions; ++column) {
      float* at = terms + column * stride + i;
      hn::Store(hn::Load(kFloats, at) * scale, kFloats, at);
    }
    const auto constant = hn::NegMulAdd(r, r, length_squared) * scale;
    hn::Store(hn::IfThenElse(real, constant, one), kFloats, radii + stride + i);
    hn::Store(scale, kFloats, radii + 2 * stride + i);
  }
}

// Writes a bit for each candidate that touches the probe. Returns false if one is too close to
// call.
template <bool kSkips, typename Dimensions>
HWY_INLINE bool Mark(Dimensions dimensions, const Shortlist::Columns& list,
                     const Shortlist::Probe& probe, uint16_t* HWY_RESTRICT marks) {
  std::array<float, kMaxDimensions> factors;
  double constant = -probe.radius * probe.radius;
  for (int axis = 0; axis < dimensions; ++axis) {
    const double q = probe.center[axis] - list.frame.origin[axis];
    constant += q * q;
    factors[axis] = static_cast<float>(-2 * q);
  }
  const auto constant_factor = hn::Set(kFloats, static_cast<float>(constant));
  const auto radius_factor = hn::Set(kFloats, static_cast<float>(-2 * probe.radius));
  const auto skipped = hn::Set(kUnsigneds, probe.skip);

  const size_t count = list.count;
  const size_t stride = list.stride;
  const uint32_t* indexes = list.indexes.data();
  const float* terms = list.terms.data();
  const float* radii = terms + dimensions * stride;
  auto closest_call = hn::Set(kFloats, 1);
  for (size_t block = 0; block < count; block += kLanes) {
    *marks++ = LanesWhere(kUnsigneds, [&](int lane) AMBIT_SIMD_LAMBDA {
      const size_t i = block + lane;
      auto excess = hn::MulAdd(hn::Load(kFloats, radii + i), radius_factor,
                               hn::Load(kFloats, radii + stride + i));
      for (int axis = 0; axis < dimensions; ++axis) {
        excess = hn::MulAdd(hn::Load(kFloats, terms + axis * stride + i),
                            hn::Set(kFloats, factors[axis]), excess);
      }
      excess = hn::MulAdd(hn::Load(kFloats, radii + 2 * stride + i), constant_factor, excess);
      closest_call = hn::Min(closest_call, hn::Abs(excess));
      const auto touching = hn::RebindMask(kUnsigneds, excess < hn::Zero(kFloats));
      if constexpr (!kSkips) return touching;
      return hn::AndNot(hn::Load(kUnsigneds, indexes + i) == skipped, touching);
    });
  }
  return hn::AllTrue(kFloats, hn::Set(kFloats, Margin(dimensions)) < closest_call);
}

// Writes the indexes of the marked candidates, and returns their end.
HWY_INLINE uint32_t* Collect(const uint32_t* indexes, size_t count, const uint16_t* marks,
                             uint32_t* HWY_RESTRICT out) {
  constexpr int kStep = hn::MaxLanes(kUnsigneds);
  for (size_t first = 0; first < count; first += 64) {
    uint64_t word;
    std::memcpy(&word, marks + first / kLanes, sizeof(word));
    for (size_t block = first; block < std::min(count, first + 64); block += kLanes) {
      for (int lane = 0; lane < kLanes; lane += kStep, word >>= kStep) {
        const LaneMask hits = word & FirstLanes(kStep);
        hn::StoreU(hn::TableLookupLanes(hn::Load(kUnsigneds, indexes + block + lane),
                                        hn::IndicesFromVec(kUnsigneds, SetLanes(hits))),
                   kUnsigneds, out);
        out += hwy::PopCount(hits);
      }
    }
  }
  return out;
}

}  // namespace

void FillShortlist(const Shortlist::Source& source, Shortlist::Columns& list) {
  WithDimensions(source.dimensions,
                 [&](auto dimensions) HWY_ATTR { Fill(dimensions, source, list); });
}

// All probes are marked before any is collected. Where a hit is stored depends on the tests before
// it, and a CPU that may not speculate past stores would otherwise run those tests one at a time.
void SelectTouching(Shortlist::Columns& list, std::span<const Shortlist::Probe> probes,
                    Buffer<uint32_t>& hits, Buffer<size_t>& ends) {
  const size_t blocks = list.stride / kLanes;
  list.marks.resize(probes.size() * blocks + sizeof(uint64_t));
  uint16_t* marks = list.marks.data();
  size_t decided = 0;
  WithDimensions(list.dimensions, [&](auto dimensions) HWY_ATTR {
    for (const Shortlist::Probe& probe : probes) {
      uint16_t* own = marks + decided * blocks;
      if (probe.skip == UINT32_MAX ? !Mark<false>(dimensions, list, probe, own)
                                   : !Mark<true>(dimensions, list, probe, own)) {
        return;
      }
      ++decided;
    }
  });

  uint32_t* out = hits.Room(decided * list.stride);
  size_t* end = ends.Room(decided);
  const uint32_t* const begin = hits.data();
  const uint32_t* const indexes = list.indexes.data();
  const size_t count = list.count;
  for (size_t probe = 0; probe < decided; ++probe) {
    out = Collect(indexes, count, marks + probe * blocks, out);
    *end++ = out - begin;
  }
  hits.EndAt(out);
  ends.EndAt(end);
}

}  // namespace ambit::core::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ambit::core {

HWY_EXPORT(FillShortlist);
HWY_EXPORT(SelectTouching);

void Shortlist::Fill(const Source& source, std::span<const uint32_t> indexes, const Frame& frame) {
  columns_.dimensions = source.dimensions;
  columns_.count = indexes.size();
  columns_.stride = (indexes.size() / kLanes + 1) * kLanes;
  columns_.frame = frame;
  columns_.indexes.resize(columns_.stride);
  std::ranges::copy(indexes, columns_.indexes.data());
  columns_.terms.resize((source.dimensions + 3) * columns_.stride);
  HWY_DYNAMIC_DISPATCH(FillShortlist)(source, columns_);
}

void Shortlist::Touching(std::span<const Probe> probes, Buffer<uint32_t>& hits,
                         Buffer<size_t>& ends) {
  HWY_DYNAMIC_DISPATCH(SelectTouching)(columns_, probes, hits, ends);
}

}  // namespace ambit::core
#endif
