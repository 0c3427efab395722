// The descent of searches that look for the first few of something, such as the nearest entities or
// the earliest hits. It takes the most promising child first, so that the rest can be skipped.
#if defined(AMBIT_QUERY_BEST_FIRST_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef AMBIT_QUERY_BEST_FIRST_INL_H
#undef AMBIT_QUERY_BEST_FIRST_INL_H
#else
#define AMBIT_QUERY_BEST_FIRST_INL_H
#endif

#include <array>
#include <bit>
#include <cstdint>

#include "core/distance/kernels-inl.h"
#include "core/query/filters/region_filter.h"
#include "core/world/scene.h"

HWY_BEFORE_NAMESPACE();
namespace ambit::core::HWY_NAMESPACE {

// The lanes that a kernel chosen at run time cannot rule out.
template <typename Dimensions, typename Gap, typename Reach>
HWY_INLINE LaneMask MaybeWithin(Kernel kernel, Dimensions dimensions, Gap gap, Reach reach) {
  if (kernel == Kernel::kSquared) return WithinSquared(dimensions, gap, reach);
  return WithinSorted(dimensions, gap, reach).maybe;
}

// How far each lane's centres are, along an axis, from the span between `lo` and `hi`.
HWY_INLINE Doubles GapTo(const RangeBlock& block, int axis, int lane, double lo, double hi) {
  const Doubles below = Splat(lo) - Column(block.hi, axis, lane);
  return hn::Max(hn::Max(below, Column(block.lo, axis, lane) - Splat(hi)), Splat(0));
}

// How far off a centre can be with its surface within `distance`, however either is rounded.
HWY_INLINE Doubles ReachOf(const RangeBlock& block, int dimensions, int lane, double distance) {
  const Doubles reach = Splat(distance) + Column(block.hi, dimensions, lane);
  return hn::MulAdd(reach, Splat(1 + 0x1p-40), Splat(1e-150));
}

// The one of some lanes that has the least key.
template <typename Key>
HWY_INLINE int LeastLane(const Key* keys, LaneMask lanes) {
  int best = std::countr_zero(lanes);
  while ((lanes &= lanes - 1) != 0) {
    const int lane = std::countr_zero(lanes);
    best = keys[lane] < keys[best] ? lane : best;
  }
  return best;
}

// Shows a visitor the entities that pass a region filter and that it cannot rule out. A Visitor
// gives each entity a key, such as its distance, and has:
//
//   static constexpr bool kBestFirst;  // Whether the order of visits is worth choosing.
//   double bound();                    // The highest key still wanted. It may fall.
//   // The children worth entering. Writes for each a key that nothing under it is below.
//   LaneMask Children(uint32_t node, const RangeBlock& children, double* least);
//   // The members whose keys may be within the bound.
//   LaneMask Members(uint32_t leaf, const EntityBlock& members);
//   void Visit(uint32_t leaf, const EntityBlock& members, LaneMask lanes);
//   // Optional. Of the `left` children with keys in `least`, the one to enter, or -1 for none.
//   int Choose(uint32_t node, const double* least, LaneMask left);
template <typename Visitor>
class BestFirstSearch {
 public:
  BestFirstSearch(const Scene& scene, RegionFilter& filter, Visitor& visitor)
      : scene_(scene), filter_(filter), visitor_(visitor) {}

  void Run() { Enter(scene_.tree().root(), filter_.passes_all()); }

 private:
  using Keys = std::array<double, kLanes>;

  HWY_NOINLINE void Enter(uint32_t node, bool all_pass) {
    const Nodes& nodes = scene_.tree().nodes();
    const NodeHeader header = nodes.header(node);
    HWY_ALIGN Keys least;
    LaneMask left = visitor_.Children(node, scene_.Children(node, room_), least.data());
    left &= FirstLanes(header.count);
    if (left == 0) return;
    const Verdict passing = all_pass ? Verdict::Exactly(left) : filter_.Children(node, left);
    left &= passing.maybe;

    while (left != 0) {
      const int lane = Choose(node, least, left);
      if (lane < 0) return;
      const uint32_t child = nodes.child(node * kLanes + lane);
      const bool sure = (passing.sure >> lane & 1) != 0;
      if (header.height > 1) {
        Enter(child, sure);
      } else {
        EnterLeaf(child, sure);
      }
      left &= ~(LaneMask{1} << lane) & Wanted(least);
    }
  }

  HWY_INLINE void EnterLeaf(uint32_t leaf, bool all_pass) {
    const EntityBlock members = scene_.Members(leaf, room_);
    LaneMask lanes = visitor_.Members(leaf, members);
    lanes &= FirstLanes(scene_.tree().leaves().count(leaf));
    if (lanes != 0 && !all_pass) lanes &= filter_.Members(leaf, lanes);
    visitor_.Visit(leaf, members, lanes);
  }

  HWY_INLINE LaneMask Wanted(const Keys& least) const {
    const Doubles bound = Splat(visitor_.bound());
    return LanesWhere(kDoubles, [&](int lane) AMBIT_SIMD_LAMBDA {
      return Column(least.data(), 0, lane) <= bound;
    });
  }

  HWY_INLINE int Choose(uint32_t node, const Keys& least, LaneMask left) const {
    if constexpr (requires { visitor_.Choose(node, least.data(), left); }) {
      return visitor_.Choose(node, least.data(), left);
    }
    return Visitor::kBestFirst ? LeastLane(least.data(), left) : std::countr_zero(left);
  }

  const Scene& scene_;
  RegionFilter& filter_;
  Visitor& visitor_;
  BlockRoom room_;  // One is enough: a node's block is done with before any child is entered.
};

}  // namespace ambit::core::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
