#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <utility>

#include "core/base/buffer.h"
#include "core/region/block.h"
#include "core/tree/layout.h"

namespace ambit::core {

// The entities, up to 16 to a leaf, as columns. A leaf's members fill its first lanes.
class Leaves {
 public:
  explicit Leaves(int dimensions) : axes_(dimensions + 1) {}

  int axes() const { return axes_; }
  // Counts freed leaves too, which are empty.
  size_t size() const { return counts_.size(); }

  int count(uint32_t leaf) const { return counts_[leaf]; }
  const double* blocks() const { return values_.data(); }
  const double* columns(uint32_t leaf) const { return blocks() + size_t{leaf} * axes_ * kLanes; }
  EntityBlock block(uint32_t leaf) const { return {columns(leaf), &tags_[leaf * kLanes]}; }

  // The entity's value on an axis is at [axis * kLanes].
  const double* values(Slot slot) const { return columns(slot / kLanes) + slot % kLanes; }
  double* values(Slot slot) { return const_cast<double*>(std::as_const(*this).values(slot)); }
  const EntityId* ids() const { return ids_.data(); }
  uint64_t tags(Slot slot) const { return tags_[slot]; }
  void set_tags(Slot slot, uint64_t tags) { tags_[slot] = tags; }
  Row row(Slot slot) const { return rows_[slot]; }

  Link link(uint32_t leaf) const { return links_[leaf]; }
  void set_link(uint32_t leaf, Link link) { links_[leaf] = link; }

  // The box, in the layout of Bounds, that a member may wander in before it must find a new leaf.
  const double* fence(uint32_t leaf) const { return &fences_[size_t{leaf} * 2 * axes_]; }
  // Sets the fence a little outside `bounds`.
  void SetFence(uint32_t leaf, const Bounds& bounds);
  // Does so only if they are near the old fence, and then returns by what share it has grown.
  std::optional<double> CarryFence(uint32_t leaf, const Bounds& bounds);
  // Moves the fence out as far as is needed to hold the entity at `slot`.
  void StretchFence(uint32_t leaf, Slot slot);

  // Both require a leaf with members.
  void Measure(uint32_t leaf, Bounds& bounds) const;
  TagSummary SummarizeTags(uint32_t leaf) const;

  // Returns an empty leaf that hangs nowhere.
  uint32_t New();
  // Requires an empty leaf.
  void Free(uint32_t leaf);

  // Discards everything and makes room for `count` leaves, each to be given to Wipe().
  void Reset(size_t count);
  void Wipe(uint32_t leaf);

  // Each adds a member to a leaf that has room: one whose values are yet to be set, or a copy.
  Slot Append(uint32_t leaf, EntityId id, Row row);
  Slot AppendCopy(uint32_t leaf, const Leaves& from, Slot source);
  // Removes a member by moving the leaf's last over it. Returns the row that moved, or kNone.
  Row Erase(Slot slot);

  void Prefetch(uint32_t leaf) const {
    const double* first = columns(leaf);
    for (int i = 0; i < axes_ * kLanes; i += kLanes / 2) __builtin_prefetch(first + i);
  }
  void PrefetchRow(Slot slot) const { __builtin_prefetch(&rows_[slot]); }
  void PrefetchIds(uint32_t leaf) const {
    __builtin_prefetch(ids() + leaf * kLanes);
    __builtin_prefetch(ids() + leaf * kLanes + kLanes / 2);
  }

 private:
  void Resize(size_t count);
  void Copy(Slot to, const Leaves& from, Slot source);

  int axes_;
  // By slot, or by column and lane.
  Buffer<double> values_;
  Buffer<EntityId> ids_;
  Buffer<uint64_t> tags_;
  Buffer<Row> rows_;
  // By leaf.
  Buffer<uint8_t> counts_;
  Buffer<Link> links_;
  Buffer<double> fences_;

  Buffer<uint32_t> free_;
};

}  // namespace ambit::core
