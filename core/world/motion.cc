#include "core/world/motion.h"

#include <algorithm>
#include <bit>

#include "core/base/dimensions.h"
#include "core/tree/measure.h"

namespace ambit::core {

Motion::Motion(const Tree& tree, Read read, std::optional<std::span<const Slot>> moving)
    : block_size_(static_cast<size_t>(tree.dimensions()) * kLanes) {
  const Leaves& leaves = tree.leaves();
  leaf_blocks_.assign(leaves.size(), 0);
  node_blocks_.assign(tree.nodes().size(), 0);
  uint32_t leaf_blocks = 1;
  uint32_t node_blocks = 1;
  Buffer<uint16_t> lanes;  // By leaf's block.
  lanes.push_back(0);
  const auto add = [&](uint32_t leaf, LaneMask members) {
    if (leaf_blocks_[leaf] == 0) {
      leaf_blocks_[leaf] = leaf_blocks++;
      lanes.push_back(0);
    }
    lanes[leaf_blocks_[leaf]] |= members;
    for (Link link = leaves.link(leaf); link != kNone && node_blocks_[link / kLanes] == 0;
         link = tree.nodes().header(link / kLanes).link) {
      node_blocks_[link / kLanes] = node_blocks++;
    }
  };
  if (moving) {
    for (const Slot slot : *moving) add(slot / kLanes, LaneMask{1} << slot % kLanes);
  } else {
    for (uint32_t leaf = 0; leaf < leaves.size(); ++leaf) add(leaf, FirstLanes(leaves.count(leaf)));
  }
  members_.assign(leaf_blocks * block_size_, 0);
  ranges_.assign(node_blocks * block_size_ * 2, 0);
  Fill(tree, tree.root(), read, lanes);
}

void Motion::Fill(const Tree& tree, uint32_t node, Read read, std::span<const uint16_t> moving) {
  const int dimensions = tree.dimensions();
  const NodeHeader header = tree.nodes().header(node);
  for (int lane = 0; lane < header.count; ++lane) {
    const uint32_t child = tree.nodes().child(node * kLanes + lane);
    const uint32_t block = (header.height > 1 ? node_blocks_ : leaf_blocks_)[child];
    if (block == 0) continue;
    Bounds bounds;
    if (header.height > 1) {
      Fill(tree, child, read, moving);
      Enclose({lo(child), hi(child)}, dimensions, tree.nodes().header(child).count, bounds);
    } else {
      const int count = tree.leaves().count(child);
      for (LaneMask lanes = moving[block]; lanes != 0; lanes &= lanes - 1) {
        const int member = std::countr_zero(lanes);
        Coordinates vector;
        std::fill_n(vector.begin(), dimensions, 0);
        read(child * kLanes + member, vector.data());
        for (int axis = 0; axis < dimensions; ++axis) {
          members_[block * block_size_ + axis * kLanes + member] = vector[axis];
        }
      }
      Enclose({members(child), members(child)}, dimensions, count, bounds);
    }
    for (int end = 0; end < 2 * dimensions; ++end) {
      ranges_[node_blocks_[node] * block_size_ * 2 + end * kLanes + lane] = bounds[end];
    }
  }
}

}  // namespace ambit::core
