// Each test of a region, on a block of entities or of ranges.
//
// A range is judged by running the entity's own formula on its most and its least favourable
// values. Rounding is monotone, so that verdict never contradicts the verdict on a member.
#if defined(AMBIT_REGION_TESTS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef AMBIT_REGION_TESTS_INL_H
#undef AMBIT_REGION_TESTS_INL_H
#else
#define AMBIT_REGION_TESTS_INL_H
#endif

#include <bit>

#include "core/distance/kernels-inl.h"
#include "core/region/block.h"
#include "core/region/figure_distance.h"
#include "core/region/program.h"

HWY_BEFORE_NAMESPACE();
namespace ambit::core::HWY_NAMESPACE {

// How near a centre must be to the shape's core: its radius, plus `weight` times the entity's.
struct Reach {
  HWY_INLINE Doubles operator()(int lane) const {
    return Splat(radius) + Splat(weight) * Column(radii, 0, lane);
  }

  double radius;
  double weight;
  const double* radii;
};

// Judges by `gap(axis, from, to)`, the distance along an axis by which `from` is below the shape's
// core or `to` is above it. The least gap of a range comes from its ends crossed over.
template <Kernel kKernel, typename Dimensions, typename Block, typename Gap>
HWY_INLINE Verdict JudgeByGap(Dimensions dimensions, const Step& step, Match match,
                              const Block& block, LaneMask wanted, Gap gap) {
  const bool inside = match == Match::kInside;
  const auto within = [&](const double* from, const double* to,
                          const double* radii) AMBIT_SIMD_LAMBDA {
    const Reach reach{step.radius, RadiusWeight(match), radii + dimensions * kLanes};
    const Verdict verdict = Within<kKernel>(
        dimensions,
        [&](int axis, int lane) AMBIT_SIMD_LAMBDA {
          return gap(axis, Column(from, axis, lane), Column(to, axis, lane));
        },
        reach);
    if (!inside) return verdict;
    return verdict & Verdict::Exactly(LanesWhere(kDoubles, [&](int lane) AMBIT_SIMD_LAMBDA {
             return Splat(0) <= reach(lane);
           }));
  };
  if constexpr (Block::kSingle) {
    return within(block.lo, block.lo, block.lo);
  } else {
    const LaneMask maybe = within(block.hi, block.lo, inside ? block.lo : block.hi).maybe;
    // A shape that reaches few ranges seldom holds one whole, and if so is found out a level down.
    constexpr int kSeveral = 4;
    if ((wanted & ~maybe) != 0 && std::popcount(wanted & maybe) < kSeveral) return {maybe, 0};
    return {maybe, within(block.lo, block.hi, inside ? block.hi : block.lo).sure};
  }
}

template <Kernel kKernel, typename Dimensions, typename Block>
HWY_NOINLINE Verdict JudgeSphere(Dimensions dimensions, const Step& step, const Block& block,
                                 LaneMask wanted) {
  return JudgeByGap<kKernel>(dimensions, step, step.match, block, wanted,
                             [&](int axis, Doubles from, Doubles to) AMBIT_SIMD_LAMBDA {
                               const Doubles center = Splat(step.lo[axis]);
                               if constexpr (Block::kSingle) return to - center;
                               return hn::Max(hn::Max(center - from, to - center), Splat(0));
                             });
}

// For the step's box grown by its radius. `match` is not kInside.
template <Kernel kKernel, typename Dimensions, typename Block>
HWY_NOINLINE Verdict JudgeNearBox(Dimensions dimensions, const Step& step, Match match,
                                  const Block& block, LaneMask wanted) {
  return JudgeByGap<kKernel>(
      dimensions, step, match, block, wanted,
      [&](int axis, Doubles from, Doubles to) AMBIT_SIMD_LAMBDA {
        return hn::Max(hn::Max(Splat(step.lo[axis]) - from, to - Splat(step.hi[axis])), Splat(0));
      });
}

template <typename Dimensions, typename Block>
HWY_NOINLINE Verdict JudgeInsideBox(Dimensions dimensions, const Step& step, const Block& block) {
  const auto fits = [&](const double* from, const double* to,
                        const double* radii) AMBIT_SIMD_LAMBDA {
    return LanesWhere(kDoubles, [&](int lane) AMBIT_SIMD_LAMBDA {
      const Doubles radius = Column(radii, dimensions, lane);
      auto fit = radius == radius;
      for (int axis = 0; axis < dimensions; ++axis) {
        fit = hn::And(fit, hn::And(Splat(step.lo[axis]) <= Column(from, axis, lane) - radius,
                                   Column(to, axis, lane) + radius <= Splat(step.hi[axis])));
      }
      return fit;
    });
  };
  const LaneMask sure = fits(block.lo, block.hi, block.hi);
  return {Block::kSingle ? sure : fits(block.hi, block.lo, block.lo), sure};
}

template <Kernel kKernel, typename Dimensions, typename Block>
HWY_INLINE Verdict JudgeShape(Dimensions dimensions, const Step& step, const Block& block,
                              LaneMask wanted) {
  if (step.op == Op::kSphere) return JudgeSphere<kKernel>(dimensions, step, block, wanted);
  if (step.op == Op::kBox) {
    return step.match == Match::kInside
               ? JudgeInsideBox(dimensions, step, block)
               : JudgeNearBox<kKernel>(dimensions, step, step.match, block, wanted);
  }
  // A figure is decided for the lanes that pass the box around it.
  if constexpr (Block::kSingle) {
    const Match match = step.match == Match::kTouches ? Match::kTouches : Match::kCenter;
    wanted &= JudgeNearBox<Kernel::kSquared>(dimensions, step, match, block, wanted).maybe;
    return Verdict::Exactly(wanted == 0 ? 0 : SelectByFigure(step, dimensions, block, wanted));
  } else {
    wanted &= JudgeNearBox<kKernel>(dimensions, step, Match::kTouches, block, wanted).maybe;
    if (wanted == 0) return {};
    return JudgeFigure(step, dimensions, block, wanted) & Verdict::Exactly(wanted);
  }
}

template <typename Block>
HWY_NOINLINE Verdict JudgeTags(const Step& step, const Block& block) {
  const auto mask = hn::Set(kWords, step.mask);
  const bool any = step.op == Op::kAnyTag;
  const auto passing = [&](const uint64_t* tags) AMBIT_SIMD_LAMBDA {
    const auto wanted = hn::Set(kWords, any ? 0 : step.mask);
    const LaneMask equal = LanesWhere(kWords, [&](int lane) AMBIT_SIMD_LAMBDA {
      return hn::And(hn::Load(kWords, tags + lane), mask) == wanted;
    });
    return any ? equal ^ kAllLanes : equal;
  };
  const LaneMask sure = passing(block.all_tags);
  return {Block::kSingle ? sure : passing(block.any_tags), sure};
}

}  // namespace ambit::core::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
