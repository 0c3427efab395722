// The excesses that coefficients.h describes, for any float filter.
#if defined(AMBIT_FLOAT_FILTER_EXCESS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef AMBIT_FLOAT_FILTER_EXCESS_INL_H
#undef AMBIT_FLOAT_FILTER_EXCESS_INL_H
#else
#define AMBIT_FLOAT_FILTER_EXCESS_INL_H
#endif

#include <cmath>
#include <span>
#include <type_traits>
#include <utility>

#include "core/float_filter/candidates.h"
#include "core/float_filter/coefficients.h"
#include "core/float_filter/sphere-inl.h"

HWY_BEFORE_NAMESPACE();
namespace ambit::core::HWY_NAMESPACE {

// Works out one question's excess for some blocks of candidates that have been sized. It takes a
// part or two at a time, since a CPU overlaps the turns of a short loop best.
//
// "All of" gives an excess that is positive if any operand's is, and no further from 0 than those
// of its sign. "Not" changes the sign. That is three-valued logic, with the margin as third value.
template <typename Dimensions, bool kRadii>
struct ExcessFinder {
  // Returns the column in which it leaves a clause's excess, block after block.
  HWY_NOINLINE const float* AllOf(size_t index) const {
    const FilterCoefficients::Clause clause = coefficients.clauses[index];
    Column column{excess[index]};
    for (size_t step = clause.first; step < clause.boxes_end; ++step) {
      if (!coefficients.steps[step].rounded) {
        Box<false>(step, column);
      } else if (kRadii || !PaddedBox(step, column)) {
        Box<true>(step, column);
      }
    }
    size_t step = clause.boxes_end;
    if constexpr (!kRadii && kRoomFor<Dimensions> <= 3) {
      while (step + 2 <= clause.spheres_end && TwoSpheres(step, column)) step += 2;
    }
    for (; step < clause.spheres_end; ++step) Sphere(step, column);
    for (; step < clause.end; ++step) {
      const FloatFilter::Part& part = float_filter.parts()[coefficients.steps[step].part];
      const Floats sign = Spread(coefficients.steps[step].sign);
      if (part.test != FloatFilter::Test::kAllOf) {
        Tags(part, sign, column);
        continue;
      }
      const float* inner = AllOf(coefficients.steps[step].clause);
      Conjoin(column, [&](size_t /*first*/) AMBIT_SIMD_LAMBDA {
        return hn::Load(kFloats, std::exchange(inner, inner + kFloatStep)) * sign;
      });
    }
    if (!column.begun) {
      Conjoin(column, [](size_t /*first*/) AMBIT_SIMD_LAMBDA { return Spread(-kCertain); });
    }
    return column.values;
  }

  // Beyond the margin of any candidate.
  static constexpr float kCertain = 1e36F;

  struct Column {
    float* values;
    bool begun = false;
  };

  // `excess_at(first)` gives an operand's for the vector of candidates that starts there.
  template <typename ExcessAt>
  HWY_INLINE void Conjoin(Column& column, ExcessAt excess_at) const {
    const auto each = [&](auto combine) AMBIT_SIMD_LAMBDA {
      float* out = column.values;
      for (const size_t block : blocks) {
        for (size_t lane = 0; lane < kLanes; lane += kFloatStep, out += kFloatStep) {
          hn::Store(combine(excess_at(block * kLanes + lane), out), kFloats, out);
        }
      }
    };
    if (!std::exchange(column.begun, true)) {
      return each([](Floats own, const float* /*so_far*/) AMBIT_SIMD_LAMBDA { return own; });
    }
    each([](Floats own, const float* so_far)
             AMBIT_SIMD_LAMBDA { return PositiveOrGreater(own, hn::Load(kFloats, so_far)); });
  }

  HWY_INLINE const float* FactorsOf(size_t step) const {
    return &coefficients
                .factors[coefficients.PlaceOfFactors(question - coefficients.questions.first) +
                         step * FactorsPerStep(dimensions) * kLanes];
  }

  // Conjoins one sphere, whose sign is in its factors.
  HWY_INLINE void Sphere(size_t step, Column& column) const {
    FloatSphere<Dimensions, kRadii> sphere;
    sphere.Load(dimensions, FactorsOf(step), coefficients.steps[step].weight);
    ConjoinBalls(column, [&](const auto& balls) AMBIT_SIMD_LAMBDA {
      return hn::MulAdd(sphere.Sum(dimensions, balls), sphere.scale, sphere.constant);
    });
  }

  // Conjoins two spheres at once, or returns false if either is scaled down. Their factors just fit
  // in the registers.
  HWY_INLINE bool TwoSpheres(size_t step, Column& column) const {
    FloatSphere<Dimensions, kRadii> spheres[2];
    Floats signs[2];
    for (size_t i = 0; i < 2; ++i) {
      if (std::abs(FactorsOf(step + i)[(dimensions + kScaleFactor) * kLanes]) != 1) return false;
      spheres[i].Load(dimensions, FactorsOf(step + i), coefficients.steps[step + i].weight);
      signs[i] = hn::And(spheres[i].scale, hn::SignBit(kFloats));
    }
    ConjoinBalls(column, [&](const auto& balls) AMBIT_SIMD_LAMBDA {
      const auto excess_for = [&](size_t i) AMBIT_SIMD_LAMBDA {
        return hn::Xor(spheres[i].Sum(dimensions, balls), signs[i]) + spheres[i].constant;
      };
      return PositiveOrGreater(excess_for(0), excess_for(1));
    });
    return true;
  }

  template <typename ExcessOf>
  HWY_INLINE void ConjoinBalls(Column& column, ExcessOf excess_of) const {
    const float* const all = candidates.spheres[0];
    const size_t stride = candidates.spheres.stride();
    Conjoin(column, [&](size_t first) AMBIT_SIMD_LAMBDA {
      Balls<Dimensions, kRadii> balls;
      balls.Load(dimensions, all + first, stride);
      return excess_of(balls);
    });
  }

  // Conjoins a rounded box with less arithmetic than Box(), and on fewer axes. Returns false unless
  // the
  // common radius alone takes every candidate within the box past the margin.
  HWY_INLINE bool PaddedBox(size_t index, Column& column) const {
    const FilterCoefficients::Step step = coefficients.steps[index];
    const float root = *candidates.spheres[dimensions + Candidates::kRootOfSize];
    if (candidates.size_mask != 0 || step.growth < 2 * MarginFor(dimensions) * root) return false;
    const Floats scale =
        Spread(step.sign * *candidates.spheres[dimensions + Candidates::kRimScale]);
    // A box that is taller than the world, say, has no gap in height.
    const float* const ends = FactorsOf(index);
    Floats lo[kRoomFor<Dimensions>];
    Floats hi[kRoomFor<Dimensions>];
    const float* centers[kRoomFor<Dimensions>];
    int axes = 0;
    for (int axis = 0; axis < dimensions; ++axis) {
      const float low = ends[axis * kLanes];
      const float high = ends[(dimensions + axis) * kLanes];
      lo[axes] = Spread(low);
      hi[axes] = Spread(high);
      centers[axes] = candidates.spheres[axis];
      axes += low <= coefficients.world_lo[axis] && coefficients.world_hi[axis] <= high ? 0 : 1;
    }
    const auto conjoin = [&](auto count) AMBIT_SIMD_LAMBDA {
      Conjoin(column, [&](size_t first) AMBIT_SIMD_LAMBDA {
        Floats rim = Spread(-step.growth * step.growth);
        for (int i = 0; i < count; ++i) {
          const Floats center = hn::Load(kFloats, centers[i] + first);
          const Floats gap = center - hn::Min(hn::Max(center, lo[i]), hi[i]);
          rim = hn::MulAdd(gap, gap, rim);
        }
        return rim * scale;
      });
    };
    axes == 2 ? conjoin(std::integral_constant<int, 2>()) : conjoin(axes);
    return true;
  }

  template <bool kRounded>
  HWY_INLINE void Box(size_t index, Column& column) const {
    Floats ends[2 * kRoomFor<Dimensions>];
    for (int end = 0; end < 2 * dimensions; ++end)
      ends[end] = Spread(FactorsOf(index)[end * kLanes]);
    const FilterCoefficients::Step step = coefficients.steps[index];
    const float* const roots = candidates.spheres[dimensions + Candidates::kRootOfSize];
    const float* const rim_scales = candidates.spheres[dimensions + Candidates::kRimScale];
    Conjoin(column, [&, all = candidates.spheres[0], stride = candidates.spheres.stride(),
                     sized = candidates.size_mask](size_t first) AMBIT_SIMD_LAMBDA {
      const auto value = [&](int axis) AMBIT_SIMD_LAMBDA {
        return hn::Load(kFloats, all + axis * stride + first);
      };
      const auto gap_on = [&](int axis) AMBIT_SIMD_LAMBDA {
        const Floats center = value(axis);
        return PositiveOrGreater(ends[axis] - center, center - ends[dimensions + axis]);
      };
      const Floats growth = kRadii ? value(dimensions) * Spread(step.weight) : Spread(step.growth);
      Floats widest = gap_on(0);
      // The square of the distance from the box, less that of the radius.
      Floats rim = hn::MulSub(PositivePart(widest), PositivePart(widest), growth * growth);
      for (int axis = 1; axis < dimensions; ++axis) {
        const Floats gap = gap_on(axis);
        widest = PositiveOrGreater(widest, gap);
        rim = hn::MulAdd(PositivePart(gap), PositivePart(gap), rim);
      }
      const Floats root = hn::Load(kFloats, roots + (first & sized));
      if constexpr (!kRounded) return (widest - growth) * (root * Spread(step.sign));
      return hn::MulAdd(rim, hn::Load(kFloats, rim_scales + (first & sized)),
                        NegativePart(widest) * root) *
             Spread(step.sign);
    });
  }

  HWY_INLINE void Tags(const FloatFilter::Part& part, Floats sign, Column& column) const {
    const uint64_t mask = float_filter.masks(part)[question];
    const Unsigneds low = hn::Set(kUnsigneds, static_cast<uint32_t>(mask));
    const Unsigneds high = hn::Set(kUnsigneds, mask >> 32);
    // To have all of some tags is to lack none of them.
    const bool all = part.test == FloatFilter::Test::kAllTags;
    const Unsigneds flip = hn::Set(kUnsigneds, all ? UINT32_MAX : 0);
    const Floats if_none = sign * Spread(all ? -kCertain : kCertain);
    Conjoin(column,
            [&, lows = candidates.words[Candidates::kLowTags],
             highs = candidates.words[Candidates::kHighTags]](size_t first) AMBIT_SIMD_LAMBDA {
              const Unsigneds some =
                  hn::Or(hn::And(hn::Xor(hn::Load(kUnsigneds, lows + first), flip), low),
                         hn::And(hn::Xor(hn::Load(kUnsigneds, highs + first), flip), high));
              return hn::IfThenElse(hn::RebindMask(kFloats, some == hn::Zero(kUnsigneds)), if_none,
                                    hn::Neg(if_none));
            });
  }

  const Dimensions dimensions;
  const FloatFilter& float_filter;
  const FilterCoefficients& coefficients;
  const Candidates& candidates;
  const size_t question;
  const std::span<const uint32_t> blocks;
  Columns<float>& excess;  // By clause.
};

}  // namespace ambit::core::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
