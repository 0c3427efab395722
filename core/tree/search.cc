#include "core/tree/search.h"

#include <algorithm>
#include <bit>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/tree/search.cc"
#include "hwy/foreach_target.h"

#include "core/region/judge-inl.h"

HWY_BEFORE_NAMESPACE();
namespace ambit::core::HWY_NAMESPACE {
namespace {

// One descent. It recurses as deep as the tree is high, and so has no fixed stack to fill.
template <Kernel kKernel, typename Dimensions>
struct Descent {
  // `above` is followed in memory by room for this node's verdicts.
  HWY_NOINLINE void Enter(uint32_t node, Verdict* above, int lane_above) {
    ++visits.nodes;
    nodes.PrefetchChildren(node);
    const NodeHeader header = nodes.header(node);
    Verdict* verdicts = above + steps.size();
    const LaneMask children = FirstLanes(header.count);
    const Verdict verdict =
        Judge<kKernel, Dimensions, RangeBlock>(dimensions, steps.data(), conservative,
                                               nodes.block(node), {above, lane_above}, verdicts)
            .Run(children) &
        Verdict::Exactly(children);

    if (header.height > 1) {
      for (LaneMask lanes = verdict.maybe; lanes != 0; lanes &= lanes - 1) {
        const int lane = std::countr_zero(lanes);
        const uint32_t child = nodes.child(node * kLanes + lane);
        if ((verdict.sure >> lane & 1) != 0) {
          TakeWhole(child);
        } else {
          Enter(child, verdicts, lane);
        }
      }
      return;
    }

    // Every leaf is judged before any hit is stored, so that the tests can overlap.
    std::array<uint32_t, kLanes> reached;
    std::array<LaneMask, kLanes> selected;
    const int count = std::popcount(verdict.maybe);
    LaneMask lanes = verdict.maybe;
    for (int i = 0; i < count; ++i, lanes &= lanes - 1) {
      const int lane = std::countr_zero(lanes);
      const uint32_t leaf = reached[i] = nodes.child(node * kLanes + lane);
      __builtin_prefetch(leaves.ids() + leaf * kLanes);
      __builtin_prefetch(leaves.ids() + leaf * kLanes + kLanes / 2);
      LaneMask members = FirstLanes(leaves.count(leaf));
      if ((verdict.sure >> lane & 1) == 0) {
        members &=
            Judge<kKernel, Dimensions, EntityBlock>(dimensions, steps.data(), conservative,
                                                    leaves.block(leaf), {verdicts, lane}, nullptr)
                .Run(members)
                .maybe;
      }
      selected[i] = members;
    }
    visits.leaves += std::popcount(verdict.undecided());
    Slot* out = found.Room(kLanes * kLanes);
    for (int i = 0; i < count; ++i) out = Take(reached[i], selected[i], out);
    found.EndAt(out);
  }

  HWY_NOINLINE void TakeWhole(uint32_t node) {
    const NodeHeader header = nodes.header(node);
    for (Link link = node * kLanes; link < node * kLanes + header.count; ++link) {
      const uint32_t child = nodes.child(link);
      if (header.height > 1) {
        TakeWhole(child);
      } else {
        found.EndAt(Take(child, FirstLanes(leaves.count(child)), found.Room(kLanes)));
      }
    }
  }

  // Requires room for 16 at `out`.
  HWY_INLINE Slot* Take(uint32_t leaf, LaneMask members, Slot* out) const {
    constexpr int kStep = hn::MaxLanes(kUnsigneds);
    members &= ~(LaneMask{skip / kLanes == leaf} << skip % kLanes);
    for (int lane = 0; lane < kLanes; lane += kStep) {
      const LaneMask taken = members >> lane & FirstLanes(kStep);
      hn::StoreU(hn::Set(kUnsigneds, leaf * kLanes + lane) + SetLanes(taken), kUnsigneds, out);
      out += hwy::PopCount(taken);
    }
    return out;
  }

  const Dimensions dimensions;
  const Nodes& nodes;
  const Leaves& leaves;
  const std::span<const Step> steps;
  const bool conservative;
  const Slot skip;
  Buffer<Slot>& found;
  Search::Visits& visits;
};

}  // namespace

void Descend(const Tree& tree, std::span<const Step> steps, SearchOptions options, Slot skip,
             Verdict* verdicts, Buffer<Slot>& found, Search::Visits& visits) {
  const auto run = [&]<Kernel kKernel>(auto dimensions) HWY_ATTR {
    Descent<kKernel, decltype(dimensions)>{
        dimensions, tree.nodes(), tree.leaves(), steps, options.conservative, skip, found, visits}
        .Enter(tree.root(), verdicts, 0);
  };
  if (options.kernel == Kernel::kSorted) {
    return run.template operator()<Kernel::kSorted>(tree.dimensions());
  }
  WithDimensions(tree.dimensions(), [&](auto dimensions) HWY_ATTR {
    run.template operator()<Kernel::kSquared>(dimensions);
  });
}

}  // namespace ambit::core::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ambit::core {

HWY_EXPORT(Descend);

void Search::Run(const Tree& tree, const Program& program, SearchOptions options, Slot skip,
                 Buffer<Slot>& found) {
  const size_t steps = program.steps().size();
  verdicts_.resize(steps * (tree.height() + 1));
  // Above the root, nothing is decided.
  std::fill_n(verdicts_.begin(), steps, Verdict{.maybe = kAllLanes});
  const auto descend = HWY_DYNAMIC_DISPATCH(Descend);
  descend(tree, program.steps(), options, skip, verdicts_.data(), found, visits_);
}

}  // namespace ambit::core
#endif
