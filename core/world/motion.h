#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>

#include "absl/functional/function_ref.h"
#include "core/base/buffer.h"
#include "core/tree/tree.h"

namespace ambit::core {

// A vector for each entity of one tree, such as its velocity, laid out as the tree is. With the
// range of those vectors under each child of a node, the tree prunes at any time. Immutable.
class Motion {
 public:
  using Read = absl::FunctionRef<void(Slot, double*)>;

  // `read` writes the vector of the entity at a slot, or leaves it 0. If `moving` is given, every
  // other is 0, and the cost is in proportion to those.
  Motion(const Tree& tree, Read read, std::optional<std::span<const Slot>> moving = std::nullopt);

  // Each is an aligned column of 16 for each axis: the vectors of a leaf's members, and the least
  // and greatest values under each of a node's children. Unused lanes are 0.
  const double* members(uint32_t leaf) const { return &members_[leaf_blocks_[leaf] * block_size_]; }
  const double* lo(uint32_t node) const { return &ranges_[node_blocks_[node] * block_size_ * 2]; }
  const double* hi(uint32_t node) const { return lo(node) + block_size_; }

  // The entity's value on an axis is at [axis * kLanes].
  const double* values(Slot slot) const { return members(slot / kLanes) + slot % kLanes; }

 private:
  void Fill(const Tree& tree, uint32_t node, Read read, std::span<const uint16_t> moving);

  size_t block_size_;
  // Which block each has. Those under which nothing moves share block 0.
  Buffer<uint32_t> leaf_blocks_;
  Buffer<uint32_t> node_blocks_;
  Buffer<double> members_;
  Buffer<double> ranges_;
};

}  // namespace ambit::core
