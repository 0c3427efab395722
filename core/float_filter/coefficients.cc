#include "core/float_filter/coefficients.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/region/program.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/float_filter/coefficients.cc"
#include "hwy/foreach_target.h"

#include "core/float_filter/floats-inl.h"

HWY_BEFORE_NAMESPACE();
namespace ambit::core::HWY_NAMESPACE {
namespace {

// Works on one vector of questions.
template <typename Dimensions>
struct FactorWriter {
  HWY_INLINE Floats Value(const FloatFilter::Part& shape, int column, double origin) const {
    return FloatsFrom(float_filter.values(shape, column) + coefficients.questions.first + first,
                      origin);
  }

  HWY_INLINE void SetSphere(const FloatFilter::Part& sphere, float* factors) const {
    Floats length = Spread(0);
    for (int axis = 0; axis < dimensions; ++axis) {
      const Floats center = Value(sphere, axis, coefficients.origin[axis]);
      length = hn::MulAdd(center, center, length);
      hn::Store(center * Spread(-2), kFloats, factors + axis * kLanes);
    }
    const Floats reach = Value(sphere, dimensions, -RadiusWeight(sphere.match) * common_radius);
    const Floats size = Spread(1.01F * coefficients.size);
    Floats scale = size / hn::Max(size, hn::MulAdd(reach, reach, length));
    if (sphere.negated) scale = hn::Neg(scale);
    const Floats constant =
        float_filter.common_radius() ? hn::NegMulAdd(reach, hn::Abs(reach), length) : length;
    factors += dimensions * kLanes;
    hn::Store(scale, kFloats, factors + kScaleFactor * kLanes);
    hn::Store(constant * scale, kFloats, factors + kConstantFactor * kLanes);
    hn::Store(reach, kFloats, factors + kRadiusFactor * kLanes);
  }

  HWY_INLINE void SetBox(const FloatFilter::Part& box, float* factors) const {
    for (int axis = 0; axis < dimensions; ++axis) {
      for (const int end : {axis, dimensions + axis}) {
        hn::Store(Value(box, end, coefficients.origin[axis]), kFloats, factors + end * kLanes);
      }
    }
  }

  // Makes the hulls hold a shape, and unless it is the `only` one so far, what they held.
  HWY_INLINE void Enclose(const FloatFilter::Part& shape, const float* factors, bool only,
                          float growth) const {
    const size_t stride = coefficients.hulls.stride();
    float* const hulls = coefficients.hulls[0] + first;
    const auto raise = [&](int column, Floats high) AMBIT_SIMD_LAMBDA {
      float* const at = hulls + column * stride;
      hn::Store(only ? high : hn::Max(high, hn::Load(kFloats, at)), kFloats, at);
    };
    const bool box = shape.test == FloatFilter::Test::kBox;
    const int axes = coefficients.axes.count;
    for (int i = 0; i < axes; ++i) {
      const int axis = coefficients.axes.list[i];
      const Floats low = hn::Load(kFloats, factors + axis * kLanes) * Spread(box ? 1 : -0.5F);
      float* const at = hulls + i * stride;
      hn::Store(only ? low : hn::Min(low, hn::Load(kFloats, at)), kFloats, at);
      raise(axes + i, box ? hn::Load(kFloats, factors + (dimensions + axis) * kLanes) : low);
    }
    const Floats radius =
        box ? Spread(static_cast<float>(common_radius)) : Value(shape, dimensions, -common_radius);
    raise(2 * axes, radius + Spread(growth));
  }

  const Dimensions dimensions;
  const FloatFilter& float_filter;
  FilterCoefficients& coefficients;
  const size_t first;
  const double common_radius = float_filter.common_radius().value_or(0);
};

}  // namespace

void SetFactors(const FloatFilter& float_filter, float growth, FilterCoefficients& coefficients) {
  WithDimensions(float_filter.dimensions(), [&](auto dimensions) HWY_ATTR {
    const size_t count = coefficients.questions.count;
    const size_t per_step = FactorsPerStep(dimensions) * kLanes;
    coefficients.factors_per_block = coefficients.steps.size() * per_step;
    coefficients.factors.resize((count + kLanes - 1) / kLanes * coefficients.factors_per_block);
    coefficients.hulls.Reset(2 * dimensions + 1, count);
    for (size_t first = 0; first < count; first += kFloatStep) {
      const FactorWriter<decltype(dimensions)> writer{dimensions, float_filter, coefficients,
                                                      first};
      float* factors = &coefficients.factors[coefficients.PlaceOfFactors(first)];
      bool enclosed = false;
      for (const FilterCoefficients::Step& step : coefficients.steps) {
        const FloatFilter::Part part = float_filter.parts()[step.part];
        if (part.test == FloatFilter::Test::kSphere) writer.SetSphere(part, factors);
        if (part.test == FloatFilter::Test::kBox) writer.SetBox(part, factors);
        if (part.bounds && count > 1) {
          writer.Enclose(part, factors, !std::exchange(enclosed, true), growth);
        }
        factors += per_step;
      }
    }
  });
}

}  // namespace ambit::core::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ambit::core {
namespace {

// Added to the hull's size, so that what underflows in float is far below the margin.
constexpr double kLeastSize = 1e-25;

// Adds the clause of an "all of", and returns its index. `trust` scales "inside" a box.
size_t AddClause(const FloatFilter& float_filter, size_t all_of, double trust,
                 FilterCoefficients& coefficients) {
  const std::span<const FloatFilter::Part> parts = float_filter.parts();
  const auto add = [&](auto wanted) {
    for (size_t index = all_of + 1; index < parts[all_of].end; index = parts[index].end) {
      const FloatFilter::Part& part = parts[index];
      if (!wanted(part)) continue;
      const double weight = RadiusWeight(part.match);
      const double scale = part.match == Match::kInside ? trust : 1;
      coefficients.steps.push_back(
          {.part = static_cast<uint8_t>(index),
           .rounded = weight > 0 && float_filter.common_radius() != 0,
           .weight = static_cast<float>(weight),
           .growth = static_cast<float>(weight * float_filter.common_radius().value_or(0)),
           .sign = static_cast<float>(part.negated ? -scale : scale)});
    }
    return static_cast<uint32_t>(coefficients.steps.size());
  };
  const FilterCoefficients::Clause clause{
      .first = static_cast<uint32_t>(coefficients.steps.size()),
      .boxes_end =
          add([](const FloatFilter::Part& part) { return part.test == FloatFilter::Test::kBox; }),
      .spheres_end = add(
          [](const FloatFilter::Part& part) { return part.test == FloatFilter::Test::kSphere; }),
      .end = add([](const FloatFilter::Part& part) { return !part.is_shape(); })};
  const size_t index = coefficients.clauses.size();
  coefficients.clauses.push_back(clause);
  for (size_t step = clause.spheres_end; step < clause.end; ++step) {
    if (const size_t part = coefficients.steps[step].part;
        parts[part].test == FloatFilter::Test::kAllOf) {
      const size_t inner = AddClause(float_filter, part, trust, coefficients);
      coefficients.steps[step].clause = inner;
    }
  }
  return index;
}

}  // namespace

HWY_EXPORT(SetFactors);

void SetCoefficients(const FloatFilter& float_filter, QuestionRun questions, const Hull& hull,
                     const AxisList& axes, FilterCoefficients& coefficients) {
  const double common_radius = float_filter.common_radius().value_or(0);
  const double radius = hull.radius + common_radius;
  double size = radius * radius + kLeastSize;
  double span = radius;
  double remoteness = 0;
  for (int axis = 0; axis < float_filter.dimensions(); ++axis) {
    const double middle = coefficients.origin[axis] = (hull.lo[axis] + hull.hi[axis]) / 2;
    const double half = std::max(hull.hi[axis] - middle, middle - hull.lo[axis]);
    coefficients.world_lo[axis] = static_cast<float>(float_filter.world().lo[axis] - middle);
    coefficients.world_hi[axis] = static_cast<float>(float_filter.world().hi[axis] - middle);
    size += half * half;
    span += 2 * half;
    remoteness = std::max(remoteness, std::abs(middle));
  }
  coefficients.questions = questions;
  coefficients.kernel = float_filter.kernel();
  if (questions.count > 1) coefficients.axes = axes;
  coefficients.size = static_cast<float>(size);

  coefficients.steps.clear();
  coefficients.clauses.clear();
  // The exact rule for "inside" a box rounds at the size of the coordinates themselves.
  const double reach = std::sqrt(size);
  AddClause(float_filter, 0, reach / std::max(reach, 0x1p-29 * remoteness), coefficients);
  HWY_DYNAMIC_DISPATCH(SetFactors)(float_filter, static_cast<float>(kHullGrowth * span + 1e-18),
                                   coefficients);
}

}  // namespace ambit::core
#endif
