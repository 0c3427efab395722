// Whether one lane of a block may touch each lane of another: now, or while both move.
//
// A range is judged by the entities' own formula on its most favourable values. Rounding is
// monotone, so that never rules out a pair of its members.
#if defined(AMBIT_COLLISION_PAIR_RULES_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef AMBIT_COLLISION_PAIR_RULES_INL_H
#undef AMBIT_COLLISION_PAIR_RULES_INL_H
#else
#define AMBIT_COLLISION_PAIR_RULES_INL_H
#endif

#include <cmath>

#include "core/collision/pair_collector.h"
#include "core/distance/kernels-inl.h"
#include "core/region/block.h"
#include "core/world/scene.h"

HWY_BEFORE_NAMESPACE();
namespace ambit::core::HWY_NAMESPACE {

// Touching at the scene's moment.
template <Kernel kKernel, typename Dimensions>
struct TouchingNow {
  using Ranges = RangeBlock;
  using Entities = EntityBlock;

  Dimensions center_axes() const { return dimensions; }
  Ranges Children(uint32_t node, BlockRoom& room) const { return scene.Children(node, room); }
  Entities Members(uint32_t leaf, BlockRoom& room) const { return scene.Members(leaf, room); }

  // `sure` means something only between entities.
  template <typename One, typename Block>
  HWY_INLINE Verdict Judge(const One& one, int at, const Block& block) const {
    return Within<kKernel>(
        dimensions,
        [&](int axis, int lane) AMBIT_SIMD_LAMBDA {
          const Doubles below = Splat(one.lo[axis * kLanes + at]) - Column(block.hi, axis, lane);
          if constexpr (One::kSingle && Block::kSingle) return below;
          const Doubles above = Column(block.lo, axis, lane) - Splat(one.hi[axis * kLanes + at]);
          return hn::Max(hn::Max(below, above), Splat(0));
        },
        [&](int lane) AMBIT_SIMD_LAMBDA {
          return Splat(one.hi[dimensions * kLanes + at]) + Column(block.hi, dimensions, lane);
        });
  }

  // No two members of a child touch unless they are now this near.
  double Gap(const Ranges& /*children*/, int /*lane*/) const { return 0; }

  const Scene& scene;
  const Dimensions dimensions;
};

// A block, with the least and greatest velocities in each lane.
template <typename Block>
struct Moving : Block {
  const double* slowest;
  const double* fastest;
};

// Touching at any time in the look-ahead. Only relative motion counts, so a crowd that moves
// together is pruned as well as one that stands.
template <Kernel kKernel, typename Dimensions>
struct TouchingSoon {
  using Ranges = Moving<RangeBlock>;
  using Entities = Moving<EntityBlock>;

  // Far more than the rounding here and in FirstTouch(), relative to the lengths involved, and than
  // the lengths whose squares underflow.
  static constexpr double kRelativeSlack = 1e-7;
  static constexpr double kLeastSlack = 1e-150;

  Dimensions center_axes() const { return now.dimensions; }
  Ranges Children(uint32_t node, BlockRoom& room) const {
    return {now.Children(node, room), ahead.velocities->lo(node), ahead.velocities->hi(node)};
  }
  Entities Members(uint32_t leaf, BlockRoom& room) const {
    const double* velocities = ahead.velocities->members(leaf);
    return {now.Members(leaf, room), velocities, velocities};
  }

  template <typename One, typename Block>
  HWY_INLINE Verdict Judge(const One& one, int at, const Block& block) const {
    const LaneMask maybe = MayMeet({one, one.slowest, one.fastest}, at,  //
                                   {block, block.slowest, block.fastest});
    if (!One::kSingle || !Block::kSingle || maybe == 0) return {.maybe = maybe};
    return {maybe, now.Judge(one, at, block).sure};
  }

  double Gap(const Ranges& children, int lane) const {
    double sum = 0;
    for (int i = lane; i < now.dimensions * kLanes; i += kLanes) {
      const double travel = (children.fastest[i] - children.slowest[i]) * ahead.seconds;
      sum += travel * travel;
    }
    const double radii = 2 * children.hi[now.dimensions * kLanes + lane];
    return std::sqrt(sum) * (1 + kRelativeSlack) + radii * kRelativeSlack + kLeastSlack;
  }

  HWY_NOINLINE LaneMask MayMeet(const Ranges& one, int at, const Ranges& block) const {
    const Doubles zero = Splat(0);
    const Dimensions dimensions = now.dimensions;

    // On each side of each axis: the gap now, and the least that it grows by in the whole time.
    struct Side {
      Doubles gap;
      Doubles growth;
    };
    const auto sides = [&](int axis, int lane, Side& below, Side& above) AMBIT_SIMD_LAMBDA {
      const int own = axis * kLanes + at;
      const Doubles seconds = Splat(ahead.seconds);
      below = {Splat(one.lo[own]) - Column(block.hi, axis, lane),
               (Splat(one.slowest[own]) - Column(block.fastest, axis, lane)) * seconds};
      above = {Column(block.lo, axis, lane) - Splat(one.hi[own]),
               (Column(block.slowest, axis, lane) - Splat(one.fastest[own])) * seconds};
    };

    HWY_ALIGN double least_gaps[kMaxDimensions * kLanes];
    HWY_ALIGN double reaches[kLanes];
    Side below{zero, zero};
    Side above{zero, zero};
    for (size_t lane = 0; lane < kLanes; lane += hn::Lanes(kDoubles)) {
      const Doubles reach =
          Splat(one.hi[dimensions * kLanes + at]) + Column(block.hi, dimensions, lane);
      Doubles lengths = reach;
      for (int axis = 0; axis < dimensions; ++axis) {
        sides(axis, lane, below, above);
        const Doubles least = hn::Max(below.gap + hn::Min(below.growth, zero),
                                      above.gap + hn::Min(above.growth, zero));
        hn::Store(hn::Max(least, zero), kDoubles, least_gaps + axis * kLanes + lane);
        lengths = lengths - hn::Min(below.growth, above.growth);
      }
      hn::Store(reach + (lengths * Splat(kRelativeSlack) + Splat(kLeastSlack)), kDoubles,
                reaches + lane);
    }
    const Verdict swept = Within<kKernel>(
        dimensions,
        [&](int axis, int lane) AMBIT_SIMD_LAMBDA { return Column(least_gaps, axis, lane); },
        [&](int lane) AMBIT_SIMD_LAMBDA { return Column(reaches, 0, lane); });
    if (swept.maybe == 0) return 0;

    // Every axis must be within reach at the same time, or a long diagonal path would be a
    // candidate for everything in its box.
    return swept.maybe & LanesWhere(kDoubles, [&](int lane) AMBIT_SIMD_LAMBDA {
             Doubles earliest = zero;
             Doubles latest = Splat(1);
             const auto narrow = [&](const Side& side) AMBIT_SIMD_LAMBDA {
               const Doubles crossing = (Column(reaches, 0, lane) - side.gap) / side.growth;
               earliest = hn::IfThenElse(side.growth < zero, hn::Max(earliest, crossing), earliest);
               latest = hn::IfThenElse(zero < side.growth, hn::Min(latest, crossing), latest);
             };
             for (int axis = 0; axis < dimensions; ++axis) {
               sides(axis, lane, below, above);
               narrow(below);
               narrow(above);
             }
             return earliest <= latest;
           });
  }

  const TouchingNow<kKernel, Dimensions> now;
  const LookAhead ahead;
};

}  // namespace ambit::core::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
