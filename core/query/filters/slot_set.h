#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "absl/container/flat_hash_map.h"
#include "core/base/buffer.h"
#include "core/tree/tree.h"

namespace ambit::core {

// Some of a tree's entities, with the links above them marked, so that a descent goes only where
// they are. Its memory is in proportion to the leaves that hold any.
class SlotSet {
 public:
  void Clear() {
    leaves_.Clear();
    nodes_.Clear();
  }

  void Add(const Tree& tree, Slot slot) {
    Add(tree, {slot / kLanes, LaneMask{1} << slot % kLanes});
  }
  // Requires some lanes.
  void Add(const Tree& tree, BlockLanes members);
  // Fastest if a leaf's members come together, as a search finds them.
  void AddAll(const Tree& tree, std::span<const Slot> slots);

  // Under which of a node's children something is in the set, and under which all is.
  Verdict Children(uint32_t node) const { return nodes_.Get(node); }
  LaneMask Members(uint32_t leaf) const { return leaves_.Get(leaf); }
  bool Contains(Slot slot) const { return (Members(slot / kLanes) >> slot % kLanes & 1) != 0; }

  // Roughly how much memory the set holds.
  size_t bytes() const { return sizeof(*this) + leaves_.bytes() + nodes_.bytes(); }

 private:
  // A value for each index below some size: in a hash table while few have one, then in an array.
  template <typename T>
  class Table {
   public:
    T Get(uint32_t index) const {
      if (!dense_.empty()) return dense_[index];
      const auto found = sparse_.find(index);
      return found == sparse_.end() ? T() : found->second;
    }
    T& Edit(uint32_t index, size_t size) {
      constexpr size_t kSparseness = 32;
      if (dense_.empty() && sparse_.size() * kSparseness >= size) {
        dense_.assign(size, T());
        for (const auto& [at, value] : sparse_) dense_[at] = value;
        sparse_.clear();
      }
      return dense_.empty() ? sparse_[index] : dense_[index];
    }
    void Clear() {
      sparse_.clear();
      dense_.clear();
    }
    size_t bytes() const { return 16 * sparse_.capacity() + sizeof(T) * dense_.capacity(); }

   private:
    absl::flat_hash_map<uint32_t, T> sparse_;
    Buffer<T> dense_;
  };

  Table<uint16_t> leaves_;
  Table<Verdict> nodes_;
};

}  // namespace ambit::core
