#pragma once

#include <cstdint>
#include <span>

#include "core/base/buffer.h"
#include "core/query/filters/region_filter.h"
#include "core/query/job.h"

namespace ambit::core {

// Who may be in a pair, by the query's region, and with whom, by its layers and groups.
//
// Threads: const calls may overlap each other, and nothing else.
class PairFilter {
 public:
  // Whom some tags may be paired with.
  struct Partners {
    bool anyone = false;
    uint64_t tags = 0;  // Otherwise, those with one of these bits.
  };

  // Tests the whole tree against the region once, since a join meets each leaf many times. The job
  // must outlive the filter's use.
  void Start(const Job& job, const Pairs& pairs);

  // The members of a leaf that are in the region, and the children of a node that hold any. Each
  // requires the root, or a child that was itself returned.
  LaneMask Members(uint32_t leaf) const {
    return filtered_ ? members_[leaf] : FirstLanes(tree_->leaves().count(leaf));
  }
  LaneMask Children(uint32_t node) const {
    return filtered_ ? children_[node] : FirstLanes(tree_->nodes().header(node).count);
  }

  // Each narrows the filter from what Start() left, for a join by phases: to the pairs that have an
  // entity of phase 0, and then to one other phase after another.
  void RequireCommon(const Snapshot& world);
  void KeepPhase(const Snapshot& world, uint32_t phase);

  // The children of `other_node` with which a child of `node` may have a pair.
  LaneMask Partnered(uint32_t node, int lane, uint32_t other_node) const {
    const bool free = !requires_common_ || (common_[node] >> lane & 1) != 0;
    const LaneMask in_phase = free ? kAllLanes : common_[other_node];
    return sole_groups_.empty() ? in_phase : in_phase & ~InOneGroup(node, lane, other_node);
  }

  bool has_layers() const { return !layers_.empty(); }
  // Requires layers. For the union of a group's tags, it is the union of the members' partners.
  Partners PartnersOf(uint64_t tags) const;

 private:
  // `inside` says that everything under the node is known to pass.
  LaneMask MarkPassing(uint32_t node, bool inside, StopToken& stop);
  // Fills in `sole_groups_` under a node, and returns the node's own.
  uint64_t FindSoleGroups(const EntityExtras& extras, uint32_t node);
  // The children of `other_node` that are wholly in the group that a child of `node` wholly is.
  LaneMask InOneGroup(uint32_t node, int lane, uint32_t other_node) const;

  const Tree* tree_ = nullptr;
  std::span<const Layer> layers_;
  bool filtered_ = false;
  RegionFilter filter_;
  Buffer<LaneMask> members_;   // By leaf.
  Buffer<LaneMask> children_;  // By node.

  // By link: the group of everything under it that is in the region, or 0. Empty unless pairs of
  // one group are skipped.
  Buffer<uint64_t> sole_groups_;

  bool requires_common_ = false;
  Buffer<LaneMask> common_;  // By node: the children with an entity of phase 0.
  // While one phase is kept: by leaf, the members in the region; and the leaves that it marked.
  Buffer<LaneMask> in_region_;
  Buffer<uint32_t> marked_;
};

}  // namespace ambit::core
