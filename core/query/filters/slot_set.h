#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "absl/container/flat_hash_map.h"
#include "core/tree/tree.h"

namespace ambit::core {

// Some of a tree's entities, with the links above them marked, so that a descent goes only where
// they are. Its memory is in proportion to the leaves that hold any.
class SlotSet {
 public:
  void Clear() {
    leaves_.clear();
    nodes_.clear();
  }

  void Add(const Tree& tree, Slot slot) { Add(tree, slot / kLanes, LaneMask{1} << slot % kLanes); }
  // Fastest if a leaf's members come together, as a search finds them.
  void AddAll(const Tree& tree, std::span<const Slot> slots);

  // Under which of a node's children something is in the set, and under which all is.
  Verdict Children(uint32_t node) const {
    const auto found = nodes_.find(node);
    return found == nodes_.end() ? Verdict{} : found->second;
  }
  LaneMask Members(uint32_t leaf) const {
    const auto found = leaves_.find(leaf);
    return found == leaves_.end() ? 0 : found->second;
  }
  bool Contains(Slot slot) const { return (Members(slot / kLanes) >> slot % kLanes & 1) != 0; }

  // Roughly how much memory the set holds.
  size_t bytes() const { return sizeof(*this) + 16 * (leaves_.capacity() + nodes_.capacity()); }

 private:
  void Add(const Tree& tree, uint32_t leaf, LaneMask members);

  absl::flat_hash_map<uint32_t, LaneMask> leaves_;
  absl::flat_hash_map<uint32_t, Verdict> nodes_;
};

}  // namespace ambit::core
