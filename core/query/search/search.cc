#include "core/query/search/search.h"

#include <algorithm>
#include <bit>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/query/search/search.cc"
#include "hwy/foreach_target.h"

#include "core/region/judge-inl.h"

HWY_BEFORE_NAMESPACE();
namespace ambit::core::HWY_NAMESPACE {
namespace {

// Runs a program on the blocks of a scene.
template <Kernel kKernel, typename Dimensions>
class BlockJudge {
 public:
  BlockJudge(Dimensions dimensions, const Scene& scene, const Program& program, bool conservative)
      : scene_(scene),
        rules_{dimensions, program.steps().data(), conservative, scene.has_bodies(),
               program.lookups()} {}

  HWY_INLINE Verdict Children(uint32_t node, LaneMask wanted, Inherited above, Verdict* verdicts) {
    const Judge<kKernel, Dimensions, RangeBlock> judge{rules_, scene_.Children(node, room_), node,
                                                       above, verdicts};
    return judge.Run(wanted) & Verdict::Exactly(wanted);
  }

  HWY_INLINE LaneMask Members(uint32_t leaf, LaneMask wanted, Inherited above) {
    const auto solid_at = [this, leaf](int lane) { return scene_.SolidAt(leaf * kLanes + lane); };
    const BodyLanes bodies{rules_.has_bodies ? scene_.BodyLanes(leaf) : 0, solid_at};
    const Judge<kKernel, Dimensions, EntityBlock> judge{
        rules_, scene_.Members(leaf, room_), leaf, above, nullptr, &bodies};
    return judge.Run(wanted).maybe & wanted;
  }

 private:
  const Scene& scene_;
  const Rules<Dimensions> rules_;
  BlockRoom room_;
};

template <typename Body>
HWY_INLINE auto WithBlockJudge(const Scene& scene, const Program& program, SearchOptions options,
                               Body body) {
  if (options.kernel == Kernel::kSorted) {
    BlockJudge<Kernel::kSorted, int> block_judge(scene.dimensions(), scene, program,
                                                 options.conservative);
    return body(block_judge);
  }
  return WithDimensions(scene.dimensions(), [&](auto dimensions) HWY_ATTR {
    BlockJudge<Kernel::kSquared, decltype(dimensions)> block_judge(dimensions, scene, program,
                                                                   false);
    return body(block_judge);
  });
}

// One descent. It recurses as deep as the tree is high, and so has no fixed stack to fill.
template <typename SomeJudge>
struct Descent {
  // `above` is followed in memory by room for this node's verdicts.
  HWY_NOINLINE void Enter(uint32_t node, Verdict* above, int lane_above) {
    if (stop != nullptr && stop->Poll()) return;
    ++visits.nodes;
    nodes.PrefetchChildren(node);
    const NodeHeader header = nodes.header(node);
    Verdict* verdicts = above + steps;
    const Verdict verdict =
        block_judge.Children(node, FirstLanes(header.count), {above, lane_above}, verdicts);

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

    for (LaneMask lanes = verdict.maybe; lanes != 0; lanes &= lanes - 1) {
      const uint32_t leaf = nodes.child(node * kLanes + std::countr_zero(lanes));
      leaves.Prefetch(leaf);
      leaves.PrefetchIds(leaf);
    }
    Slot* out = found.Room(kLanes * kLanes);
    for (LaneMask lanes = verdict.maybe; lanes != 0; lanes &= lanes - 1) {
      const int lane = std::countr_zero(lanes);
      const uint32_t leaf = nodes.child(node * kLanes + lane);
      LaneMask members = FirstLanes(leaves.count(leaf));
      if ((verdict.sure >> lane & 1) == 0)
        members = block_judge.Members(leaf, members, {verdicts, lane});
      out = Take(leaf, members, out);
    }
    found.EndAt(out);
    visits.leaves += std::popcount(verdict.undecided());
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
    members &= ~(LaneMask{skip / kLanes == leaf} << skip % kLanes);
    return StoreSetLanes(leaf * kLanes, members, out);
  }

  SomeJudge& block_judge;
  const Nodes& nodes;
  const Leaves& leaves;
  const size_t steps;
  const Slot skip;
  Buffer<Slot>& found;
  Search::Visits& visits;
  StopToken* const stop;
};

}  // namespace

void Descend(const Scene& scene, const Program& program, SearchOptions options, Slot skip,
             Verdict* verdicts, Buffer<Slot>& found, Search::Visits& visits) {
  const Tree& tree = scene.tree();
  WithBlockJudge(scene, program, options, [&]<typename SomeJudge>(SomeJudge& block_judge) HWY_ATTR {
    Descent<SomeJudge>{block_judge, tree.nodes(), tree.leaves(), program.steps().size(),
                       skip,        found,        visits,        options.stop}
        .Enter(tree.root(), verdicts, 0);
  });
}

Verdict JudgeOneNode(const Scene& scene, const Program& program, Kernel kernel, uint32_t node,
                     LaneMask wanted, Verdict* verdicts) {
  return WithBlockJudge(scene, program, {kernel}, [&](auto& block_judge) HWY_ATTR {
    return block_judge.Children(node, wanted, {verdicts, 0}, verdicts + program.steps().size());
  });
}

LaneMask JudgeOneLeaf(const Scene& scene, const Program& program, Kernel kernel, uint32_t leaf,
                      LaneMask wanted, Verdict* verdicts) {
  return WithBlockJudge(scene, program, {kernel}, [&](auto& block_judge) HWY_ATTR {
    return block_judge.Members(leaf, wanted, {verdicts, 0});
  });
}

LaneMask JudgeOneShape(const Step& shape, int dimensions, const EntityBlock& block,
                       LaneMask wanted) {
  return WithDimensions(dimensions, [&](auto axes) HWY_ATTR {
    return JudgeShape<Kernel::kSquared>(axes, shape, block, wanted).maybe & wanted;
  });
}

}  // namespace ambit::core::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ambit::core {
namespace {

// Makes room for `levels` of verdicts, after a level in which nothing is decided.
Verdict* Undecided(const Program& program, int levels, Buffer<Verdict>& verdicts) {
  const size_t steps = program.steps().size();
  verdicts.resize(steps * (levels + 1));
  std::fill_n(verdicts.begin(), steps, Verdict{.maybe = kAllLanes});
  return verdicts.data();
}

}  // namespace

HWY_EXPORT(Descend);
HWY_EXPORT(JudgeOneNode);
HWY_EXPORT(JudgeOneLeaf);
HWY_EXPORT(JudgeOneShape);

void Search::Run(const Scene& scene, const Program& program, SearchOptions options, Slot skip,
                 Buffer<Slot>& found) {
  const auto descend = HWY_DYNAMIC_DISPATCH(Descend);
  descend(scene, program, options, skip, Undecided(program, scene.tree().height(), verdicts_),
          found, visits_);
}

Verdict JudgeChildren(const Scene& scene, const Program& program, Kernel kernel, uint32_t node,
                      LaneMask wanted, Buffer<Verdict>& verdicts) {
  return HWY_DYNAMIC_DISPATCH(JudgeOneNode)(scene, program, kernel, node, wanted,
                                            Undecided(program, 1, verdicts));
}

LaneMask JudgeMembers(const Scene& scene, const Program& program, Kernel kernel, uint32_t leaf,
                      LaneMask wanted, Buffer<Verdict>& verdicts) {
  return HWY_DYNAMIC_DISPATCH(JudgeOneLeaf)(scene, program, kernel, leaf, wanted,
                                            Undecided(program, 0, verdicts));
}

LaneMask SelectByShape(const Step& shape, int dimensions, const EntityBlock& block,
                       LaneMask wanted) {
  return HWY_DYNAMIC_DISPATCH(JudgeOneShape)(shape, dimensions, block, wanted);
}

}  // namespace ambit::core
#endif
