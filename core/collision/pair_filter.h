#pragma once

#include <cstdint>
#include <span>

#include "core/base/buffer.h"
#include "core/query/filters/region_filter.h"
#include "core/query/job.h"

namespace ambit::core {

// Who may be in a pair, by the query's region, and with whom, by its layers.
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
  void Start(const Job& job, std::span<const Layer> layers);

  // The members of a leaf that are in the region, and the children of a node that hold any. Each
  // requires the root, or a child that was itself returned.
  LaneMask Members(uint32_t leaf) const {
    return filtered_ ? members_[leaf] : FirstLanes(tree_->leaves().count(leaf));
  }
  LaneMask Children(uint32_t node) const {
    return filtered_ ? children_[node] : FirstLanes(tree_->nodes().header(node).count);
  }

  bool has_layers() const { return !layers_.empty(); }
  // Requires layers. For the union of a group's tags, it is the union of the members' partners.
  Partners PartnersOf(uint64_t tags) const;

 private:
  // `inside` says that everything under the node is known to pass.
  LaneMask MarkPassing(uint32_t node, bool inside, StopToken& stop);

  const Tree* tree_ = nullptr;
  std::span<const Layer> layers_;
  bool filtered_ = false;
  RegionFilter filter_;
  Buffer<LaneMask> members_;   // By leaf.
  Buffer<LaneMask> children_;  // By node.
};

}  // namespace ambit::core
