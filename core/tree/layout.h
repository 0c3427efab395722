// How the tree's parts name each other.
#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <limits>
#include <span>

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

// Some lanes of a block, such as members of a leaf.
struct BlockLanes {
  uint32_t block;
  LaneMask lanes;
};

// Writes a struct of two 32-bit halves. GCC would otherwise pass them through a vector register.
template <typename Pair>
void PutPair(Pair* to, uint32_t first, uint32_t second) {
  static_assert(std::endian::native == std::endian::little && sizeof(Pair) == sizeof(uint64_t));
  const uint64_t both = uint64_t{second} << 32 | first;
  std::memcpy(to, &both, sizeof both);
}

template <typename Visit>
void ForEachSlot(std::span<const BlockLanes> leaves, Visit visit) {
  for (const BlockLanes each : leaves) {
    for (LaneMask lanes = each.lanes; lanes != 0; lanes &= lanes - 1) {
      visit(Slot{each.block * kLanes + std::countr_zero(lanes)});
    }
  }
}

// Some axes; at least one.
struct AxisList {
  std::array<uint8_t, kMaxDimensions> list{};
  int count = 0;
};

// The axes that pass `test`, or else the first.
template <typename Test>
AxisList AxesWhere(int dimensions, Test test) {
  AxisList axes;
  for (int axis = 0; axis < dimensions; ++axis) {
    if (test(axis)) axes.list[axes.count++] = axis;
  }
  if (axes.count == 0) axes.count = 1;
  return axes;
}

struct TagSummary {
  uint64_t any = 0;
  uint64_t all = ~uint64_t{0};
};

}  // namespace ambit::core
