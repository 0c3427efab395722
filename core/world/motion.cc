#include "core/world/motion.h"

#include <algorithm>

#include "core/base/dimensions.h"
#include "core/tree/measure.h"

namespace ambit::core {

Motion::Motion(const Tree& tree, absl::FunctionRef<void(Slot, double*)> read)
    : block_size_(static_cast<size_t>(tree.dimensions()) * kLanes) {
  members_.assign(tree.leaves().size() * block_size_, 0);
  ranges_.assign(tree.nodes().size() * block_size_ * 2, 0);
  Fill(tree, tree.root(), read);
}

void Motion::Fill(const Tree& tree, uint32_t node, absl::FunctionRef<void(Slot, double*)> read) {
  const int dimensions = tree.dimensions();
  const NodeHeader header = tree.nodes().header(node);
  for (int lane = 0; lane < header.count; ++lane) {
    const uint32_t child = tree.nodes().child(node * kLanes + lane);
    Bounds bounds;
    if (header.height > 1) {
      Fill(tree, child, read);
      Enclose({lo(child), hi(child)}, dimensions, tree.nodes().header(child).count, bounds);
    } else {
      const int count = tree.leaves().count(child);
      for (int member = 0; member < count; ++member) {
        Coordinates vector;
        std::fill_n(vector.begin(), dimensions, 0);
        read(child * kLanes + member, vector.data());
        for (int axis = 0; axis < dimensions; ++axis) {
          members_[child * block_size_ + axis * kLanes + member] = vector[axis];
        }
      }
      Enclose({members(child), members(child)}, dimensions, count, bounds);
    }
    for (int end = 0; end < 2 * dimensions; ++end) {
      ranges_[node * block_size_ * 2 + end * kLanes + lane] = bounds[end];
    }
  }
}

}  // namespace ambit::core
