// Measurements of the first `count` lanes of a block, which must be at least 1.
#pragma once

#include "core/region/block.h"
#include "core/tree/layout.h"

namespace ambit::core {

void Enclose(const RangeBlock& block, int axes, int count, Bounds& bounds);

TagSummary JoinTags(const RangeBlock& block, int count);

// Sizes and growths are sums over the axes, which unlike volumes tell flat boxes apart.
struct Place {
  int lane;
  double growth;
  double size;
};

// The lane whose range grows least by taking in a point, and the smallest of those. The point's
// value on an axis is at [axis * kLanes].
Place BestPlace(const RangeBlock& block, int axes, int count, const double* point);

// The lanes to split off from a full block: those beyond a wide gap near the middle of its longest
// axis. Each side keeps at least `fewest`.
LaneMask ChooseSplit(const RangeBlock& block, int axes, int fewest);

}  // namespace ambit::core
