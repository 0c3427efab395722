// What the float kernels of this folder share.
//
// They test in one loop and pack in another. Where a CPU may not load ahead of a store whose
// address is unknown, as on many virtual machines, one loop that did both would wait for every
// test.
#if defined(AMBIT_FLOAT_FILTER_FLOATS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef AMBIT_FLOAT_FILTER_FLOATS_INL_H
#undef AMBIT_FLOAT_FILTER_FLOATS_INL_H
#else
#define AMBIT_FLOAT_FILTER_FLOATS_INL_H
#endif

#include <cstddef>
#include <type_traits>

#include "core/base/dimensions.h"
#include "core/distance/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace ambit::core::HWY_NAMESPACE {

using Floats = hn::Vec<decltype(kFloats)>;
using Unsigneds = hn::Vec<decltype(kUnsigneds)>;

inline constexpr size_t kFloatStep = hn::MaxLanes(kFloats);

HWY_INLINE Floats Spread(float value) { return hn::Set(kFloats, value); }

// Calls `body` with the dimensions, as WithDimensions() does, and with `has_radii` as a constant.
template <typename Body>
HWY_INLINE void WithLayout(int dimensions, bool has_radii, Body body) {
  WithDimensions(dimensions, [&](auto axes) HWY_ATTR {
    has_radii ? body(axes, std::true_type()) : body(axes, std::false_type());
  });
}

// PositiveOrGreater(), PositivePart() and NegativePart() compare floats as integers, which leaves
// the units that multiply free to do so.

// The greater of two negative values; and otherwise one that is not negative, the lesser if both.
HWY_INLINE Floats PositiveOrGreater(Floats a, Floats b) {
  return hn::BitCast(kFloats, hn::Min(hn::BitCast(kUnsigneds, a), hn::BitCast(kUnsigneds, b)));
}

HWY_INLINE Floats PositivePart(Floats values) {
  return hn::BitCast(kFloats, hn::Max(hn::BitCast(kInts, values), hn::Zero(kInts)));
}

HWY_INLINE Floats NegativePart(Floats values) {
  return hn::BitCast(kFloats, hn::Min(hn::BitCast(kInts, values), hn::Zero(kInts)));
}

// The lanes whose sign bits are set.
HWY_INLINE LaneMask SignsOf(Floats values) {
#if HWY_TARGET == HWY_AVX2 || HWY_TARGET == HWY_SSE4
  // These read only the sign bits of a mask.
  return BitsOf(kFloats, hn::MaskFromVec(values));
#else
  return BitsOf(kInts, hn::BitCast(kInts, values) < hn::Zero(kInts));
#endif
}

// A vector of `values` less `origin`, subtracted in double and then rounded.
HWY_INLINE Floats FloatsFrom(const double* values, double origin) {
#if HWY_TARGET == HWY_SCALAR
  return hn::DemoteTo(kFloats, hn::LoadU(kDoubles, values) - Splat(origin));
#else
  const hn::Half<decltype(kFloats)> half;
  return hn::Combine(
      kFloats, hn::DemoteTo(half, hn::LoadU(kDoubles, values + kFloatStep / 2) - Splat(origin)),
      hn::DemoteTo(half, hn::LoadU(kDoubles, values) - Splat(origin)));
#endif
}

// Moves some lanes of vector after vector to the front.
class Packer {
 public:
  HWY_INLINE explicit Packer(LaneMask lanes) : order_(SetLanes(lanes)) {}

  // Overwrites the rest of a vector at `out`.
  template <typename Tag, typename Value>
  HWY_INLINE void Store(hn::Vec<Tag> values, Tag tag, Value* out) const {
    hn::StoreU(hn::TableLookupLanes(values, hn::IndicesFromVec(tag, order_)), tag, out);
  }

 private:
  Unsigneds order_;
};

}  // namespace ambit::core::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
