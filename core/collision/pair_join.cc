#include "core/collision/pair_join.h"

#include <atomic>
#include <bit>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/collision/pair_join.cc"
#include "hwy/foreach_target.h"

#include "core/collision/crowding-inl.h"
#include "core/collision/pair_rules-inl.h"

HWY_BEFORE_NAMESPACE();
namespace ambit::core::HWY_NAMESPACE {
namespace {

// One thread's descent, which recurses as deep as the tree is high. All leaves are at one depth, so
// the two sides go down in step.
template <typename Rule>
struct Descent {
  using Ranges = typename Rule::Ranges;
  using Entities = typename Rule::Entities;

  // A node or leaf, with the range that its parent holds for it.
  struct Subtree {
    const Ranges& siblings;
    int lane;
    uint32_t index;
  };

  // The lanes of `block` that the layers let an entity or a group with these tags pair with.
  HWY_INLINE LaneMask Allowed(uint64_t tags, const RangeBlock& block) const {
    if (!filter.has_layers()) return kAllLanes;
    const PairFilter::Partners partners = filter.PartnersOf(tags);
    if (partners.anyone) return kAllLanes;
    return kAllLanes ^ LanesWhere(kWords, [&](int lane) AMBIT_SIMD_LAMBDA {
             const auto shared =
                 hn::And(hn::Load(kWords, block.any_tags + lane), hn::Set(kWords, partners.tags));
             return shared == hn::Zero(kWords);
           });
  }

  // Which of the `wanted` lanes of `block` may be paired with lane `at` of `one`.
  template <typename One, typename Block>
  HWY_INLINE Verdict Judge(const One& one, int at, const Block& block, LaneMask wanted) const {
    if (filter.has_layers()) {
      wanted &= Allowed(one.any_tags[at], block);
      if (wanted == 0) return {};
    }
    return rule.Judge(one, at, block) & Verdict::Exactly(wanted);
  }

  HWY_INLINE Subtree Child(uint32_t node, const Ranges& children, int lane) const {
    return {children, lane, nodes.child(node * kLanes + lane)};
  }

  void Resume(LinkPair task) {
    const uint32_t node = task.link / kLanes;
    const uint32_t other_node = task.other_link / kLanes;
    if (task.link == task.other_link) return JoinWithin(nodes.child(task.link));
    BlockRoom room;
    BlockRoom other_room;
    const Ranges children = rule.Children(node, room);
    const Ranges other_children = rule.Children(other_node, other_room);
    JoinNodes(Child(node, children, task.link % kLanes),
              Child(other_node, other_children, task.other_link % kLanes));
  }

  // Finds the pairs under one node.
  HWY_NOINLINE void JoinWithin(uint32_t node) {
    BlockRoom room;
    const Ranges children = rule.Children(node, room);
    const int height = nodes.header(node).height;
    const LaneMask occupied = filter.Children(node);
    for (LaneMask lanes = height == 1 ? occupied : 0; lanes != 0; lanes &= lanes - 1) {
      leaves.Prefetch(Child(node, children, std::countr_zero(lanes)).index);
    }
    for (LaneMask lanes = occupied; lanes != 0 && !collector.ShouldStop(); lanes &= lanes - 1) {
      const int lane = std::countr_zero(lanes);
      const Subtree child = Child(node, children, lane);
      if (const LaneMask later = lanes & (lanes - 1); height > 1 && later != 0) {
        nodes.Prefetch(Child(node, children, std::countr_zero(later)).index);
      }
      const LaneMask allowed =
          Allowed(children.any_tags[lane], children) & filter.Partnered(node, lane, node);
      if ((allowed >> lane & 1) != 0) {
        if (height == 1) {
          JoinWithinLeaf(child);
        } else if (height == deferring_height) {
          deferred->push_back({node * kLanes + lane, node * kLanes + lane});
        } else {
          JoinWithin(child.index);
        }
      }
      JoinChildren(node, child, node, children, occupied & FirstLanes(lane));
    }
  }

  // Finds the pairs between one child of `node` and the `wanted` children of `other_node`.
  HWY_INLINE void JoinChildren(uint32_t node, const Subtree& child, uint32_t other_node,
                               const Ranges& others, LaneMask wanted) {
    const int height = nodes.header(node).height;
    wanted &= filter.Partnered(node, child.lane, other_node);
    for (LaneMask lanes = Judge(child.siblings, child.lane, others, wanted).maybe;
         lanes != 0 && !collector.ShouldStop(); lanes &= lanes - 1) {
      const Subtree other = Child(other_node, others, std::countr_zero(lanes));
      if (height == 1) {
        JoinLeaves(child, other);
      } else if (height == deferring_height) {
        deferred->push_back({node * kLanes + child.lane, other_node * kLanes + other.lane});
      } else {
        JoinNodes(child, other);
      }
    }
  }

  // Neighbours mostly overlap at an edge, so each side is first cut down to what is near the other.
  HWY_NOINLINE void JoinNodes(const Subtree& a, const Subtree& b) {
    BlockRoom a_room;
    BlockRoom b_room;
    const Ranges a_children = rule.Children(a.index, a_room);
    const Ranges b_children = rule.Children(b.index, b_room);
    const LaneMask a_near = Judge(b.siblings, b.lane, a_children, filter.Children(a.index)).maybe;
    const LaneMask b_near = Judge(a.siblings, a.lane, b_children, filter.Children(b.index)).maybe;
    for (LaneMask lanes = b_near == 0 ? 0 : a_near; lanes != 0; lanes &= lanes - 1) {
      JoinChildren(a.index, Child(a.index, a_children, std::countr_zero(lanes)), b.index,
                   b_children, b_near);
    }
  }

  HWY_NOINLINE void JoinLeaves(const Subtree& a, const Subtree& b) {
    BlockRoom a_room;
    BlockRoom b_room;
    const Entities a_members = rule.Members(a.index, a_room);
    const Entities b_members = rule.Members(b.index, b_room);
    const LaneMask a_near = Judge(b.siblings, b.lane, a_members, filter.Members(a.index)).maybe;
    const LaneMask b_near = Judge(a.siblings, a.lane, b_members, filter.Members(b.index)).maybe;
    const bool a_has_fewer = std::popcount(a_near) < std::popcount(b_near);
    const Entities few = a_has_fewer ? a_members : b_members;
    const Entities many = a_has_fewer ? b_members : a_members;
    for (LaneMask lanes = a_has_fewer ? a_near : b_near; lanes != 0; lanes &= lanes - 1) {
      const int lane = std::countr_zero(lanes);
      const Verdict verdict = Judge(few, lane, many, a_has_fewer ? b_near : a_near);
      if (verdict.maybe == 0) continue;
      collector.Add((a_has_fewer ? a : b).index * kLanes + lane, (a_has_fewer ? b : a).index,
                    verdict);
    }
  }

  HWY_NOINLINE void JoinWithinLeaf(const Subtree& child) {
    const uint32_t leaf = child.index;
    const double reach = rule.Reach(child.siblings, child.lane);
    BlockRoom room;
    const Entities members = rule.Members(leaf, room);
    const LaneMask crowded = CrowdedLanes(rule.center_axes(), members, filter.Members(leaf),
                                          child.siblings, child.lane, reach);
    for (LaneMask lanes = crowded & (crowded - 1); lanes != 0; lanes &= lanes - 1) {
      const int lane = std::countr_zero(lanes);
      const Verdict verdict = Judge(members, lane, members, crowded & FirstLanes(lane));
      if (verdict.maybe != 0) collector.Add(leaf * kLanes + lane, leaf, verdict);
    }
  }

  const Rule rule;
  const Nodes& nodes;
  const Leaves& leaves;
  const PairFilter& filter;
  PairCollector& collector;
  // The children of nodes of this height are not entered, but listed as tasks.
  const int deferring_height;
  Buffer<LinkPair>* const deferred;
};

}  // namespace

// Carries out `tasks`, or the whole join if there are none. If `deferred` is not null, it goes only
// two levels down, and lists there what is left.
void Join(const Job& job, const PairFilter& filter, LookAhead ahead,
          std::span<const LinkPair> tasks, Buffer<LinkPair>* deferred, PairCollector& collector) {
  const Tree& tree = job.scene.tree();
  const auto run = [&]<typename Rule>(const Rule& rule) HWY_ATTR {
    const int deferring_height = deferred == nullptr ? 0 : tree.height() - 1;
    Descent<Rule> descent{rule,      tree.nodes(),     tree.leaves(), filter,
                          collector, deferring_height, deferred};
    if (tasks.empty()) descent.JoinWithin(tree.root());
    for (const LinkPair task : tasks) descent.Resume(task);
  };
  const auto choose_rule = [&]<Kernel kKernel, typename Dimensions>(
                               const TouchingNow<kKernel, Dimensions>& now) HWY_ATTR {
    if (ahead.velocities == nullptr) return run(now);
    run(TouchingSoon<kKernel, Dimensions>{now, ahead});
  };
  if (job.kernel == Kernel::kSorted) {
    return choose_rule(TouchingNow<Kernel::kSorted, int>{job.scene, tree.dimensions()});
  }
  WithDimensions(tree.dimensions(), [&](auto dimensions) HWY_ATTR {
    choose_rule(TouchingNow<Kernel::kSquared, decltype(dimensions)>{job.scene, dimensions});
  });
}

}  // namespace ambit::core::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ambit::core {

HWY_EXPORT(Join);

size_t PairJoin::Run(const Job& job, std::span<const Layer> layers, LookAhead ahead) {
  // Joining phase by phase costs about as much as passing over this many pairs for each entity.
  constexpr size_t kWastePerEntity = 16;

  filter_.Start(job, layers);
  const Snapshot& world = job.scene.snapshot();
  PairTotals totals{.most_wasted = kWastePerEntity * world.tree().size()};
  collectors_.resize(job.pool.threads());
  for (PairCollector& collector : collectors_) collector.Start(job, ahead, totals);
  JoinAll(job, ahead);
  if (totals.wasted <= totals.most_wasted) return totals.pairs;

  PairTotals again;
  for (PairCollector& collector : collectors_) {
    collector.Start(job, ahead, again);
    collector.RequireCommon(true);
  }
  filter_.RequireCommon(world);
  JoinAll(job, ahead);
  PairCollector& collector = collectors_.front();
  collector.RequireCommon(false);
  world.extras().phases().ForEachKey([&](uint64_t phase) {
    if (collector.ShouldStop()) return;
    filter_.KeepPhase(world, phase);
    HWY_DYNAMIC_DISPATCH(Join)(job, filter_, ahead, {}, nullptr, collector);
  });
  collector.Poll();
  return again.pairs;
}

void PairJoin::JoinAll(const Job& job, LookAhead ahead) {
  // A join of fewer entities is over before a helper has woken.
  constexpr size_t kParallelEntities = 4096;

  const auto join = HWY_DYNAMIC_DISPATCH(Join);
  const bool parallel = job.pool.threads() > 1 && job.scene.tree().size() > kParallelEntities;
  tasks_.clear();
  join(job, filter_, ahead, {}, parallel ? &tasks_ : nullptr, collectors_.front());
  job.pool.ParallelFor(tasks_.size(), 1, [&](size_t begin, size_t end, int worker) {
    join(job, filter_, ahead, {&tasks_[begin], end - begin}, nullptr, collectors_[worker]);
  });
  for (PairCollector& collector : collectors_) collector.Poll();
}

}  // namespace ambit::core
#endif
