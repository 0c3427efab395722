#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>

#include "core/base/buffer.h"
#include "core/float_filter/candidates.h"
#include "core/float_filter/float_filter.h"
#include "core/query/filters/region_filter.h"
#include "core/tree/tree.h"

namespace ambit::core {

// Finds the leaves from which shortlists are filled. It descends for all its hulls at once, a level
// at a time, so that their waits for memory overlap. Reusing the object reuses its memory.
class LeafLister {
 public:
  // Further leaves would push the first out of the cache.
  static constexpr size_t kMostToPrefetch = 512;
  // Marks the lanes of a leaf whose members have yet to meet the region filter.
  static constexpr LaneMask kUnfiltered = kAllLanes + 1;

  // A node that is yet to be entered.
  struct PendingNode {
    uint32_t node;
    uint16_t hull;
    bool all_pass;
  };

  // What is to be tested, and what the shortlists will read, which is fetched meanwhile.
  struct Needs {
    void Prefetch(const Leaves& leaves, uint32_t leaf) const {
      FetchLines(leaves.columns(leaf), (leaves.axes() - (common_radius ? 1 : 0)) * kLanes);
      naming.source == Naming::Source::kRow ? FetchLine(leaves.rows(leaf))
                                            : leaves.PrefetchIds(leaf);
    }

    AxisList axes;
    std::optional<double> common_radius;  // As for a float filter.
    Naming naming;
    Kernel kernel;
  };

  // Lists the leaves that may hold something that touches each hull, with their members that pass
  // the region filter. Gives up, and returns false, once there look to be over `most` in all.
  bool List(const Tree& tree, std::span<const Hull> hulls, Needs needs, RegionFilter& filter,
            size_t most);

  std::span<BlockLanes> leaves(size_t hull) {
    return {leaves_.data() + (hull == 0 ? 0 : ends_[hull - 1]), leaves_.data() + ends_[hull]};
  }

  // How many leaves have been listed in all, so that sharing can be checked without a clock.
  size_t listed() const { return listed_; }

 private:
  // Narrows the listed leaves to the members that pass, and fetches what will be read of them.
  void Filter(const Tree& tree, const Needs& needs, RegionFilter& filter);

  Buffer<PendingNode> pending_;
  Buffer<BlockLanes> leaves_;
  Buffer<size_t> ends_;  // By hull.
  size_t listed_ = 0;
};

}  // namespace ambit::core
