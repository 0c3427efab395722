#include "core/collision/pair_filter.h"

#include <bit>
#include <cassert>
#include <optional>
#include <utility>

namespace ambit::core {
namespace {

// Sets, in each node above a leaf, the lane that leads to it.
void MarkAbove(const Tree& tree, uint32_t leaf, Buffer<LaneMask>& by_node) {
  for (Link link = tree.leaves().link(leaf); link != kNone;
       link = tree.nodes().header(link / kLanes).link) {
    LaneMask& lanes = by_node[link / kLanes];
    if (std::exchange(lanes, lanes | LaneMask{1} << link % kLanes) != 0) return;
  }
}

}  // namespace

void PairFilter::Start(const Job& job, const Pairs& pairs) {
  tree_ = &job.scene.tree();
  layers_ = pairs.layers;
  requires_common_ = false;
  in_region_.clear();
  filter_.Start(job);
  filter_.Bind({.index = 0, .anchor = kNone});
  filtered_ = !filter_.passes_all();
  if (filtered_) {
    members_.assign(tree_->leaves().size(), 0);
    MarkPassing(tree_->root(), /*inside=*/false, job.stop);
  }
  const EntityExtras& extras = job.scene.snapshot().extras();
  const bool skips_groups = pairs.skip_same_group && !extras.groups().empty();
  sole_groups_.assign(skips_groups ? tree_->nodes().size() * kLanes : 0, 0);
  if (skips_groups) FindSoleGroups(extras, tree_->root());
}

uint64_t PairFilter::FindSoleGroups(const EntityExtras& extras, uint32_t node) {
  const auto sole_among = [](uint32_t block, LaneMask lanes, auto group_at) {
    std::optional<uint64_t> sole;
    for (; lanes != 0; lanes &= lanes - 1) {
      const uint64_t group = group_at(block * kLanes + std::countr_zero(lanes));
      sole = sole.value_or(group) == group ? group : 0;
    }
    return sole.value_or(0);
  };
  const auto group_of = [&](Slot slot) { return extras.group(tree_->leaves().row(slot)); };
  const bool above_leaves = tree_->nodes().header(node).height == 1;
  return sole_among(node, Children(node), [&](Link link) {
    const uint32_t child = tree_->nodes().child(link);
    return sole_groups_[link] = above_leaves ? sole_among(child, Members(child), group_of)
                                             : FindSoleGroups(extras, child);
  });
}

LaneMask PairFilter::InOneGroup(uint32_t node, int lane, uint32_t other_node) const {
  const uint64_t group = sole_groups_[node * kLanes + lane];
  return MembersWhere(other_node, group == 0 ? 0 : kAllLanes,
                      [&](Link link) { return sole_groups_[link] == group; });
}

void PairFilter::RequireCommon(const Snapshot& world) {
  requires_common_ = true;
  common_.assign(tree_->nodes().size(), 0);
  for (Row row = 0; row < world.rows(); ++row) {
    const Slot slot = tree_->slot(row);
    if (slot != kNone && world.extras().phase(row) == 0) MarkAbove(*tree_, slot / kLanes, common_);
  }
}

void PairFilter::KeepPhase(const Snapshot& world, uint32_t phase) {
  requires_common_ = false;
  if (in_region_.empty()) {
    in_region_.assign(tree_->leaves().size(), kAllLanes);
    if (std::exchange(filtered_, true)) in_region_ = members_;
    members_.assign(tree_->leaves().size(), 0);
    children_.assign(tree_->nodes().size(), 0);
    marked_.clear();
  }
  for (const uint32_t leaf : marked_) {
    members_[leaf] = 0;
    for (Link link = tree_->leaves().link(leaf);
         link != kNone && std::exchange(children_[link / kLanes], 0) != 0;) {
      link = tree_->nodes().header(link / kLanes).link;
    }
  }
  marked_.clear();
  world.extras().phases().ForEach(phase, [&](Row row) {
    const Slot slot = tree_->slot(row);
    const LaneMask lane = in_region_[slot / kLanes] & LaneMask{1} << slot % kLanes;
    if (lane == 0) return;
    members_[slot / kLanes] |= lane;
    marked_.push_back(slot / kLanes);
    MarkAbove(*tree_, slot / kLanes, children_);
  });
}

PairFilter::Partners PairFilter::PartnersOf(uint64_t tags) const {
  assert(has_layers());
  Partners partners;
  const auto add = [&](uint64_t own, uint64_t other) {
    if (own != 0 && (own & tags) == 0) return;
    partners.anyone |= other == 0;
    partners.tags |= other;
  };
  for (const Layer& layer : layers_) {
    add(layer.tags, layer.other_tags);
    add(layer.other_tags, layer.tags);
  }
  return partners;
}

LaneMask PairFilter::MarkPassing(uint32_t node, bool inside, StopToken& stop) {
  const NodeHeader header = tree_->nodes().header(node);
  const LaneMask all = stop.Poll() ? 0 : FirstLanes(header.count);
  const Verdict verdict = inside ? Verdict::Exactly(all) : filter_.Children(node, all);
  LaneMask occupied = 0;
  for (LaneMask lanes = verdict.maybe & all; lanes != 0; lanes &= lanes - 1) {
    const int lane = std::countr_zero(lanes);
    const uint32_t child = tree_->nodes().child(node * kLanes + lane);
    const bool sure = (verdict.sure >> lane & 1) != 0;
    LaneMask passing = 0;
    if (header.height > 1) {
      passing = MarkPassing(child, sure, stop);
    } else {
      const LaneMask members = FirstLanes(tree_->leaves().count(child));
      passing = members_[child] = sure ? members : filter_.Members(child, members);
    }
    if (passing != 0) occupied |= LaneMask{1} << lane;
  }
  if (node >= children_.size()) children_.resize(node + 1);
  return children_[node] = occupied;
}

}  // namespace ambit::core
