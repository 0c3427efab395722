#include "core/distance/shortlist.h"

#include <algorithm>
#include <limits>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/distance/shortlist.cc"
#include "hwy/foreach_target.h"

#include "core/distance/lanes-inl.h"

// For a candidate (p, r) and a sphere (q, R), "|p - q|^2 <= (R + r)^2" is rearranged as
//
//   (|p|^2 - r^2) - 2 p.q - 2 r R  <=  R^2 - |q|^2
//
// so that a test costs one multiply-add for each axis and one for the radius. Each side is widened
// by its own share of the margin, so one huge candidate does not blur the rest.
HWY_BEFORE_NAMESPACE();
namespace ambit::core::HWY_NAMESPACE {
namespace {

// The margin, as a fraction of |p|^2 + r^2 + |q|^2 + R^2.
HWY_INLINE float RelativeMargin(int dimensions) { return (dimensions + 8) * 0x1p-22f; }

// Covers what underflows in float.
constexpr double kAbsoluteMargin = 1e-30;

template <typename Dimensions>
HWY_INLINE void Fill(Dimensions dimensions, const Shortlist::Source& source,
                     Shortlist::Columns& list) {
  const size_t stride = list.stride;
  const Coordinates origin = list.origin;
  const double radius_weight = source.ignore_radii ? 0 : 1;
  float* HWY_RESTRICT values = list.values.data();
  float* radii = values + dimensions * stride;
  for (int column = 0; column <= dimensions; ++column) {
    std::fill_n(values + (column + 1) * stride - kLanes, kLanes, 0.0f);
  }
  for (size_t i = 0; i < list.count; ++i) {
    const size_t index = list.indexes[i];
    const double* sphere =
        source.blocks + index / kLanes * (dimensions + 1) * kLanes + index % kLanes;
    for (int axis = 0; axis < dimensions; ++axis) {
      values[axis * stride + i] = static_cast<float>(sphere[axis * kLanes] - origin[axis]);
    }
    radii[i] = static_cast<float>(sphere[dimensions * kLanes] * radius_weight);
  }

  const auto relative_margin = hn::Set(kFloats, RelativeMargin(dimensions));
  const auto never = hn::Set(kFloats, std::numeric_limits<float>::max());
  for (size_t i = 0; i < list.count; i += hn::Lanes(kFloats)) {
    auto length_squared = hn::Zero(kFloats);
    for (int axis = 0; axis < dimensions; ++axis) {
      const auto p = hn::Load(kFloats, values + axis * stride + i);
      length_squared = hn::MulAdd(p, p, length_squared);
    }
    const auto r = hn::Load(kFloats, radii + i);
    const auto margin = hn::MulAdd(r, r, length_squared) * relative_margin;
    const auto least = hn::NegMulAdd(r, r, length_squared) - margin;
    const auto real = hn::FirstN(kFloats, std::min<size_t>(list.count - i, kLanes));
    hn::Store(hn::IfThenElse(real, least, never), kFloats, radii + stride + i);
    hn::Store(margin + margin, kFloats, radii + 2 * stride + i);
  }
}

template <typename Dimensions>
HWY_INLINE uint32_t* Touching(Dimensions dimensions, const Shortlist::Columns& list,
                              const double* center, double radius, uint32_t skip,
                              uint32_t* HWY_RESTRICT out) {
  std::array<float, kMaxDimensions> factors;
  double length_squared = 0;
  for (int axis = 0; axis < dimensions; ++axis) {
    const double q = center[axis] - list.origin[axis];
    length_squared += q * q;
    factors[axis] = static_cast<float>(-2 * q);
  }
  const double limit = radius * radius - length_squared;
  const double margin =
      (radius * radius + length_squared) * RelativeMargin(dimensions) + kAbsoluteMargin;
  const auto maybe_limit = hn::Set(kFloats, static_cast<float>(limit + margin));
  const auto sure_limit = hn::Set(kFloats, static_cast<float>(limit - margin));
  const auto radius_factor = hn::Set(kFloats, static_cast<float>(-2 * radius));
  const auto skipped = hn::Set(kUnsigneds, skip);

  const size_t count = list.count;
  const size_t stride = list.stride;
  const uint32_t* indexes = list.indexes.data();
  const float* values = list.values.data();
  const float* radii = values + dimensions * stride;
  auto undecided = hn::FirstN(kFloats, 0);
  for (size_t i = 0; i < count; i += hn::Lanes(kFloats)) {
    auto least = hn::MulAdd(hn::Load(kFloats, radii + i), radius_factor,
                            hn::Load(kFloats, radii + stride + i));
    for (int axis = 0; axis < dimensions; ++axis) {
      least = hn::MulAdd(hn::Load(kFloats, values + axis * stride + i),
                         hn::Set(kFloats, factors[axis]), least);
    }
    const auto most = least + hn::Load(kFloats, radii + 2 * stride + i);
    const auto maybe = least <= maybe_limit;
    undecided = hn::Or(undecided, hn::And(maybe, sure_limit < most));
    const auto index = hn::Load(kUnsigneds, indexes + i);
    const LaneMask hits =
        BitsOf(kUnsigneds, hn::AndNot(index == skipped, hn::RebindMask(kUnsigneds, maybe)));
    hn::StoreU(hn::TableLookupLanes(index, hn::IndicesFromVec(kUnsigneds, SetLanes(hits))),
               kUnsigneds, out);
    out += hwy::PopCount(hits);
  }
  return hn::AllFalse(kFloats, undecided) ? out : nullptr;
}

}  // namespace

void FillShortlist(const Shortlist::Source& source, Shortlist::Columns& list) {
  WithDimensions(source.dimensions,
                 [&](auto dimensions) HWY_ATTR { Fill(dimensions, source, list); });
}

// Returns the end of the hits, or null if there is a candidate too close to call.
uint32_t* SelectTouching(const Shortlist::Columns& list, const double* center, double radius,
                         uint32_t skip, uint32_t* out) {
  return WithDimensions(list.dimensions, [&](auto dimensions) HWY_ATTR {
    return Touching(dimensions, list, center, radius, skip, out);
  });
}

}  // namespace ambit::core::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ambit::core {

HWY_EXPORT(FillShortlist);
HWY_EXPORT(SelectTouching);

void Shortlist::Fill(const Source& source, std::span<const uint32_t> indexes,
                     const Coordinates& origin) {
  columns_.dimensions = source.dimensions;
  columns_.count = indexes.size();
  columns_.stride = (indexes.size() / kLanes + 1) * kLanes;
  columns_.origin = origin;
  columns_.indexes.resize(columns_.stride);
  std::ranges::copy(indexes, columns_.indexes.data());
  columns_.values.resize((source.dimensions + 3) * columns_.stride);
  HWY_DYNAMIC_DISPATCH(FillShortlist)(source, columns_);
}

bool Shortlist::Touching(const double* center, double radius, uint32_t skip,
                         Buffer<uint32_t>& hits) const {
  hits.clear();
  const uint32_t* end = HWY_DYNAMIC_DISPATCH(SelectTouching)(columns_, center, radius, skip,
                                                             hits.Room(columns_.stride));
  if (end == nullptr) return false;
  hits.EndAt(end);
  return true;
}

}  // namespace ambit::core
#endif
