// A sphere's excess, as coefficients.h describes it.
#if defined(AMBIT_FLOAT_FILTER_SPHERE_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef AMBIT_FLOAT_FILTER_SPHERE_INL_H
#undef AMBIT_FLOAT_FILTER_SPHERE_INL_H
#else
#define AMBIT_FLOAT_FILTER_SPHERE_INL_H
#endif

#include <cstddef>
#include <type_traits>

#include "core/float_filter/candidates.h"
#include "core/float_filter/coefficients.h"
#include "core/float_filter/floats-inl.h"

HWY_BEFORE_NAMESPACE();
namespace ambit::core::HWY_NAMESPACE {

// A vector for each axis. They are held in registers if the dimensions are a constant, and
// otherwise read when they are needed.
template <typename Dimensions, Floats (*kRead)(const float*)>
class AxisVectors {
 public:
  // These constructors are written out so that they are compiled for the target, as NEON requires.
  HWY_INLINE AxisVectors() {}

  HWY_INLINE void Load(Dimensions dimensions, const float* first, size_t stride) {
    first_ = first;
    stride_ = stride;
    for (int axis = 0; kHeld && axis < dimensions; ++axis)
      held_[axis] = kRead(first + axis * stride);
  }
  HWY_INLINE Floats operator[](int axis) const {
    return kHeld ? held_[axis] : kRead(first_ + axis * stride_);
  }

 private:
  static constexpr bool kHeld = !std::is_same_v<Dimensions, int>;

  const float* first_;
  size_t stride_;
  Floats held_[kHeld ? kRoomFor<Dimensions> : 1];
};

HWY_INLINE Floats ReadEach(const float* values) { return hn::Load(kFloats, values); }
HWY_INLINE Floats ReadOne(const float* value) { return Spread(*value); }

// What a sphere reads of a vector of candidates.
template <typename Dimensions, bool kRadii>
struct Balls {
  HWY_INLINE Balls() {}

  // `first` is in the first column of some candidates' spheres.
  HWY_INLINE void Load(Dimensions dimensions, const float* first, size_t stride) {
    center.Load(dimensions, first, stride);
    if constexpr (kRadii) radius = ReadEach(first + dimensions * stride);
    length = ReadEach(first + (dimensions + Candidates::kSquaredLength) * stride);
  }

  AxisVectors<Dimensions, ReadEach> center;
  Floats radius;
  Floats length;
};

// One question's sphere, in every lane.
template <typename Dimensions, bool kRadii>
struct FloatSphere {
  HWY_INLINE FloatSphere() {}

  HWY_INLINE void Load(Dimensions dimensions, const float* factors, float radius_weight) {
    center.Load(dimensions, factors, kLanes);
    factors += dimensions * kLanes;
    scale = Spread(factors[kScaleFactor * kLanes]);
    constant = Spread(factors[kConstantFactor * kLanes]);
    radius = Spread(factors[kRadiusFactor * kLanes]);
    weight = Spread(radius_weight);
  }

  // The excess without its constant, and unscaled.
  HWY_INLINE Floats Sum(Dimensions dimensions, const Balls<Dimensions, kRadii>& balls) const {
    Floats sum = balls.length;
    for (int axis = 0; axis < dimensions; ++axis) {
      sum = hn::MulAdd(balls.center[axis], center[axis], sum);
    }
    if constexpr (!kRadii) return sum;
    const Floats reach = hn::MulAdd(balls.radius, weight, radius);
    return hn::NegMulAdd(reach, hn::Abs(reach), sum);
  }

  AxisVectors<Dimensions, ReadOne> center;
  Floats scale;
  Floats constant;
  Floats radius;
  Floats weight;
};

}  // namespace ambit::core::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
