#pragma once

#include <array>
#include <cassert>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <utility>

#include "core/base/buffer.h"
#include "core/base/prefetch.h"
#include "core/base/thread_pool.h"
#include "core/region/block.h"
#include "core/tree/layout.h"
#include "core/tree/subdivider.h"

namespace ambit::core {

// The entities, up to 16 to a leaf, as columns. A leaf's members fill its first lanes.
class Leaves {
 public:
  explicit Leaves(int dimensions) : axes_(dimensions + 1) {}

  int axes() const { return axes_; }
  // Counts freed leaves too, which are empty.
  size_t size() const { return counts_.size(); }

  int count(uint32_t leaf) const { return counts_[leaf]; }
  const uint8_t* counts() const { return counts_.data(); }
  const double* blocks() const { return values_.data(); }
  const double* columns(uint32_t leaf) const { return blocks() + size_t{leaf} * axes_ * kLanes; }
  EntityBlock block(uint32_t leaf) const {
    return {columns(leaf), tagged() ? &tags_[leaf * kLanes] : kNoTags.data()};
  }

  // The entity's value on an axis is at [axis * kLanes].
  const double* values(Slot slot) const { return columns(slot / kLanes) + slot % kLanes; }
  double* values(Slot slot) { return const_cast<double*>(std::as_const(*this).values(slot)); }
  const EntityId* ids() const { return ids_.data(); }
  // Tags take no memory or time until some entity is given one.
  bool tagged() const { return tagged_; }
  uint64_t tags(Slot slot) const { return tagged() ? tags_[slot] : 0; }
  // By slot. Requires tagged().
  const uint64_t* tags() const {
    assert(tagged());
    return tags_.data();
  }
  void SetTags(Slot slot, uint64_t tags);
  // The members of a leaf that are flagged. Flags too cost nothing until one is set.
  bool has_flags() const { return !flags_.empty(); }
  LaneMask flagged(uint32_t leaf) const;
  void SetFlag(Slot slot, bool flag);
  // An unused lane has some row that was once in use.
  const Row* rows() const { return rows_.data(); }
  const Row* rows(uint32_t leaf) const { return &rows_[leaf * kLanes]; }
  Row row(Slot slot) const { return rows_[slot]; }

  Link link(uint32_t leaf) const { return links_[leaf]; }
  void set_link(uint32_t leaf, Link link) { links_[leaf] = link; }

  // The box, in the layout of Bounds, that a member may wander in before it must find a new leaf.
  const double* fence(uint32_t leaf) const { return &fences_[size_t{leaf} * 2 * axes_]; }
  // Sets the fence a little outside `bounds`.
  void SetFence(uint32_t leaf, const Bounds& bounds);
  // Calls SetFence() only if `bounds` are near the old fence, and then returns by what share the
  // fence has grown.
  std::optional<double> CarryFence(uint32_t leaf, const Bounds& bounds);
  // Moves the fence out as far as is needed to hold the entity at `slot`.
  void StretchFence(uint32_t leaf, Slot slot);

  // Measure() and SummarizeTags() require a leaf with members.
  void Measure(uint32_t leaf, Bounds& bounds) const;
  TagSummary SummarizeTags(uint32_t leaf) const;

  // Returns an empty leaf that has no parent.
  uint32_t New();
  // Requires an empty leaf.
  void Free(uint32_t leaf);

  // Deals the members out afresh, in place, to leaves that have no parent. `order` lists them all,
  // and each of `cells` becomes a leaf. `scratch` is overwritten.
  void Rearrange(std::span<const Slot> order, std::span<const Subdivider::Cell> cells,
                 Buffer<uint64_t>& scratch, ThreadPool& pool);

  // Each adds a member to a leaf that has room: one whose values are yet to be set, or a copy.
  Slot Append(uint32_t leaf, EntityId id, Row row);
  Slot AppendCopy(uint32_t leaf, Slot source);
  // Removes a member by moving the leaf's last over it. Returns the row that moved, or kNone.
  Row Erase(Slot slot);

  void Prefetch(uint32_t leaf) const { FetchLines(columns(leaf), axes_ * kLanes); }
  void PrefetchHeader(uint32_t leaf) const {
    FetchLine(&counts_[leaf]);
    FetchLine(&links_[leaf]);
    FetchLine(fence(leaf));
  }
  // All that adding or removing a member writes.
  void PrefetchMembers(uint32_t leaf) const {
    Prefetch(leaf);
    PrefetchIds(leaf);
    FetchLine(rows(leaf));
    PrefetchTags(leaf);
  }
  void PrefetchTags(uint32_t leaf) const {
    if (tagged()) FetchLines(&tags_[leaf * kLanes], kLanes);
  }
  void PrefetchIds(uint32_t leaf) const { FetchLines(ids() + leaf * kLanes, kLanes); }

 private:
  alignas(64) static constexpr std::array<uint64_t, kLanes> kNoTags{};

  void Resize(size_t count);
  void Copy(Slot to, Slot source);

  int axes_;
  bool tagged_ = false;
  // By slot, or by column and lane.
  Buffer<double> values_;
  Buffer<EntityId> ids_;
  Buffer<uint64_t> tags_;
  Buffer<uint8_t> flags_;  // Each is 0 or 1. Empty until one is set.
  Buffer<Row> rows_;
  // By leaf.
  Buffer<uint8_t> counts_;
  Buffer<Link> links_;
  Buffer<double> fences_;

  Buffer<uint32_t> free_;
};

}  // namespace ambit::core
