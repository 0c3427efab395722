#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "core/base/buffer.h"
#include "core/query/search/sphere_scan.h"
#include "core/watch/row_changes.h"
#include "core/watch/slot_map.h"
#include "core/watch/watch.h"

namespace ambit::core {

// Reviews a plain round watch after a large tick, holding its members as lanes of leaves. A leaf is
// then tested and compared at once, and no list of members is made. Reusing the object reuses its
// memory.
class LaneDiffer {
 public:
  // The arguments must outlive the reviewing, and for Review(), `slot_map` must have been advanced
  // to `tree`.
  void Start(const Tree& tree, const SlotMap& slot_map, const RowChanges& row_changes);

  // `near` has every leaf that the test's smaller radius touches. Returns false, having done
  // nothing, if a member was replaced.
  bool Review(Watch& watch, const SphereTest& test, std::span<const uint32_t> near);
  // The test that Review() makes, for members that stay in a list. It needs no slot map. If
  // `all_stay`, members beyond the `near` leaves are taken to pass.
  void Compare(std::span<const Slot> members, bool all_stay, const SphereTest& test,
               std::span<const uint32_t> near);

  // What the last review found: the rows that removed members had, and who else came or went.
  std::span<const Row> removed() const { return removed_; }
  std::span<const LaneChanges> changes() const { return changes_; }

 private:
  // Lists the members that are still in their lanes, and returns those that are not.
  std::span<const BlockLanes> ListUndisplaced(const Watch& watch);
  // Marks each of `slots_` as a member.
  void ListRelocated();

  const Tree* tree_ = nullptr;
  const SlotMap* slot_map_ = nullptr;
  const RowChanges* row_changes_ = nullptr;

  Buffer<BlockLanes> listed_;  // The leaves to test, with their members so far.
  // By leaf: `first_place_` plus its index in `listed_`, or anything less if it is not there.
  Buffer<uint32_t> places_;
  uint32_t first_place_ = 1;
  Buffer<BlockLanes> displaced_;
  Buffer<Slot> slots_;
  Buffer<Row> removed_;
  Buffer<BlockLanes> passing_;
  Buffer<uint16_t> lanes_;  // By leaf, and all clear between watches.
  Buffer<LaneChanges> changes_;
};

}  // namespace ambit::core
