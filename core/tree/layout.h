// How the tree's parts name each other.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <limits>

#include "core/base/limits.h"
#include "core/distance/verdict.h"

namespace ambit::core {

// An entity's number for as long as it exists, by which optional fields can be kept in columns.
using Row = uint32_t;
// Where an entity is at present: its leaf times 16, plus its lane.
using Slot = uint32_t;
// Where a leaf or node is attached: its parent times 16, plus its lane.
using Link = uint32_t;

// No row, slot or link.
inline constexpr uint32_t kNone = std::numeric_limits<uint32_t>::max();

// The tree sees a sphere as a point with one more axis, its radius. So spheres of very different
// sizes are parted like distant ones, and a huge one does not inflate the reach of small ones.
inline constexpr int kMaxAxes = kMaxDimensions + 1;

// A loop over fewer leaves is not worth sharing between threads.
inline constexpr size_t kParallelLeaves = 1024;

// A box over the axes in use: the low ends, directly followed by the high ends.
using Bounds = std::array<double, 2 * kMaxAxes>;

struct TagSummary {
  uint64_t any = 0;
  uint64_t all = ~uint64_t{0};
};

}  // namespace ambit::core
