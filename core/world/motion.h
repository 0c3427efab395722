#pragma once

#include <cstddef>
#include <cstdint>

#include "absl/functional/function_ref.h"
#include "core/base/buffer.h"
#include "core/tree/tree.h"

namespace ambit::core {

// A vector for each entity of one tree, such as its velocity, laid out as the tree is. With the
// range of those vectors under each child of a node, the tree prunes at any time. Immutable.
class Motion {
 public:
  // `read` writes the vector of the entity at a slot, or leaves it 0.
  Motion(const Tree& tree, absl::FunctionRef<void(Slot, double*)> read);

  // Each is an aligned column of 16 for each axis: the vectors of a leaf's members, and the least
  // and greatest values under each of a node's children. Unused lanes are 0.
  const double* members(uint32_t leaf) const { return &members_[leaf * block_size_]; }
  const double* lo(uint32_t node) const { return &ranges_[node * block_size_ * 2]; }
  const double* hi(uint32_t node) const { return lo(node) + block_size_; }

  // The entity's value on an axis is at [axis * kLanes].
  const double* values(Slot slot) const { return members(slot / kLanes) + slot % kLanes; }

 private:
  void Fill(const Tree& tree, uint32_t node, absl::FunctionRef<void(Slot, double*)> read);

  size_t block_size_;
  Buffer<double> members_;
  Buffer<double> ranges_;
};

}  // namespace ambit::core
