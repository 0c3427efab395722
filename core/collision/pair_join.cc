#include "core/collision/pair_join.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <span>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/collision/pair_join.cc"
#include "hwy/foreach_target.h"

#include "core/collision/crowding-inl.h"
#include "core/collision/pair_rules-inl.h"

HWY_BEFORE_NAMESPACE();
namespace ambit::core::HWY_NAMESPACE {
namespace {

constexpr size_t kProbesPerBatch = 64;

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
    if (task.link == task.other_link)
      return JoinWithin(nodes.child(task.link), nodes.child(task.link));
    BlockRoom room;
    BlockRoom other_room;
    const Ranges children = rule.Children(node, room);
    const Ranges other_children = rule.Children(other_node, other_room);
    JoinNodes(Child(node, children, task.link % kLanes),
              Child(other_node, other_children, task.other_link % kLanes));
  }

  // Finds the pairs under one node. The leaves of `next`, a node of its height, are fetched
  // meanwhile.
  HWY_NOINLINE void JoinWithin(uint32_t node, uint32_t next) {
    BlockRoom room;
    const Ranges children = rule.Children(node, room);
    const int height = nodes.header(node).height;
    const LaneMask occupied = filter.Children(node);
    LaneMask unfetched = height == 1 && next != node ? filter.Children(next) : 0;
    const auto fetch_leaf = [&]() AMBIT_SIMD_LAMBDA {
      leaves.Prefetch(nodes.child(next * kLanes + std::countr_zero(unfetched)));
      unfetched &= unfetched - 1;
    };
    if (unfetched != 0) nodes.Prefetch(next);
    for (LaneMask lanes = occupied; lanes != 0 && !collector.ShouldStop(); lanes &= lanes - 1) {
      const int lane = std::countr_zero(lanes);
      const Subtree child = Child(node, children, lane);
      if (unfetched != 0) fetch_leaf();
      const LaneMask allowed =
          Allowed(children.any_tags[lane], children) & filter.Partnered(node, lane, node);
      if ((allowed >> lane & 1) == 0) continue;
      if (height == 1) {
        JoinWithinLeaf(child);
      } else if (height == deferring_height) {
        deferred->push_back({node * kLanes + lane, node * kLanes + lane});
      } else {
        const LaneMask later = lanes & (lanes - 1);
        JoinWithin(child.index,
                   Child(node, children, std::countr_zero(later == 0 ? lanes : later)).index);
      }
    }
    while (unfetched != 0) fetch_leaf();
    JoinChildren(node, children, occupied, node, children, occupied);
  }

  // Finds the pairs between the `wanted` children of two nodes, or between two of one node's.
  HWY_NOINLINE void JoinChildren(uint32_t node, const Ranges& children, LaneMask wanted,
                                 uint32_t other_node, const Ranges& others, LaneMask other_wanted) {
    // Each is a lane times 16, plus the other's.
    std::array<uint32_t, (kLanes + 1) * kLanes> near;
    uint32_t* last = near.data();
    for (; wanted != 0; wanted &= wanted - 1) {
      const int lane = std::countr_zero(wanted);
      const LaneMask partners = other_wanted & filter.Partnered(node, lane, other_node) &
                                FirstLanes(node == other_node ? lane : kLanes);
      last = StoreSetLanes(lane * kLanes, Judge(children, lane, others, partners).maybe, last);
    }
    const int height = nodes.header(node).height;
    for (const uint32_t lanes : std::span(near.data(), last)) {
      if (collector.ShouldStop()) return;
      const Subtree child = Child(node, children, lanes / kLanes);
      const Subtree other = Child(other_node, others, lanes % kLanes);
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
    if (b_near != 0) JoinChildren(a.index, a_children, a_near, b.index, b_children, b_near);
  }

  HWY_INLINE void JoinLeaves(const Subtree& a, const Subtree& b) {
    BlockRoom room;
    const auto near = [&](const Subtree& one, const Subtree& other) AMBIT_SIMD_LAMBDA {
      const Entities members = rule.Members(one.index, room);
      return BlockLanes{
          one.index, Judge(other.siblings, other.lane, members, filter.Members(one.index)).maybe};
    };
    const std::array<BlockLanes, 2> sides = {near(a, b), near(b, a)};
    const int fewer = std::popcount(sides[0].lanes) < std::popcount(sides[1].lanes) ? 0 : 1;
    AddProbes(sides[fewer], sides[1 - fewer]);
  }

  HWY_INLINE void JoinWithinLeaf(const Subtree& child) {
    BlockRoom room;
    const LaneMask wanted = filter.Members(child.index);
    const LaneMask crowded =
        CrowdedLanes(rule.center_axes(), rule.Members(child.index, room), wanted, child.siblings,
                     child.lane, rule.Gap(child.siblings, child.lane));
    AddProbes({child.index, crowded}, {child.index, wanted});
  }

  // Which entities are near others follows no pattern, so they are listed without a branch, and
  // tested later in one loop.
  HWY_INLINE void AddProbes(BlockLanes entities, BlockLanes others) {
    Slot* const first = &probes[probe_count];
    std::fill_n(&targets[probe_count], kLanes, others);
    probe_count += StoreSetLanes(entities.block * kLanes, entities.lanes, first) - first;
    if (probe_count >= kProbesPerBatch) TestProbes();
  }

  HWY_NOINLINE void TestProbes() {
    std::array<Verdict, kProbesPerBatch + kLanes> verdicts;
    size_t hits = 0;
    for (size_t i = 0; i < probe_count; ++i) {
      const Slot slot = probes[i];
      const auto [leaf, lanes] = targets[i];
      BlockRoom room;
      BlockRoom other_room;
      const LaneMask wanted =
          lanes & (slot / kLanes == leaf ? LanesAfter(slot % kLanes) : kAllLanes);
      verdicts[hits] = Judge(rule.Members(slot / kLanes, room), slot % kLanes,
                             rule.Members(leaf, other_room), wanted);
      probes[hits] = slot;
      targets[hits].block = leaf;
      hits += verdicts[hits].maybe != 0 ? 1 : 0;
    }
    for (size_t i = 0; i < hits; ++i) collector.Add(probes[i], targets[i].block, verdicts[i]);
    probe_count = 0;
  }

  const Rule rule;
  const Nodes& nodes;
  const Leaves& leaves;
  const PairFilter& filter;
  PairCollector& collector;
  // The children of nodes of this height are not entered, but listed as tasks.
  const int deferring_height;
  Buffer<LinkPair>* const deferred;

  // Entities that are yet to be tested, each against some members of a leaf.
  std::array<Slot, kProbesPerBatch + 2 * kLanes> probes = {};
  std::array<BlockLanes, kProbesPerBatch + kLanes> targets = {};
  size_t probe_count = 0;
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
    if (tasks.empty()) descent.JoinWithin(tree.root(), tree.root());
    for (const LinkPair task : tasks) descent.Resume(task);
    descent.TestProbes();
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

size_t PairJoin::Run(const Job& job, const Pairs& pairs, LookAhead ahead) {
  // Joining phase by phase costs about as much as passing over this many pairs for each entity.
  constexpr size_t kWastePerEntity = 16;

  filter_.Start(job, pairs);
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
