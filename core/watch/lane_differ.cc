#include "core/watch/lane_differ.h"

#include <algorithm>
#include <cassert>
#include <utility>

namespace ambit::core {

void LaneDiffer::Start(const Tree& tree, const SlotMap& slot_map, const RowChanges& row_changes) {
  tree_ = &tree;
  slot_map_ = &slot_map;
  row_changes_ = &row_changes;
}

// Which leaves and lanes matter follows no pattern, so these loops do not branch on it.
bool LaneDiffer::Review(Watch& watch, const SphereTest& test, std::span<const uint32_t> near) {
  Extend(places_, slot_map_->displaced().size());
  first_place_ += listed_.size() + 1;
  if (first_place_ > kNone / 2) {
    std::ranges::fill(places_, 0);
    first_place_ = 1;
  }
  listed_.clear();
  removed_.clear();
  slots_.clear();
  if (watch.in_lanes) {
    assert(watch.edition != slot_map_->current());
    ForEachSlot(ListUndisplaced(watch), [&](Slot earlier) {
      const Slot slot = slot_map_->destination(earlier);
      slot == kNone ? removed_.push_back(slot_map_->rows(watch.edition)[earlier])
                    : slots_.push_back(slot);
    });
  } else {
    for (const Row row : watch.members.rows()) {
      row_changes_->departed(row) ? removed_.push_back(row) : slots_.push_back(tree_->slot(row));
    }
  }
  const auto replaced = [this](Row row) { return row_changes_->departure(row).row != kNone; };
  if (std::ranges::any_of(removed_, replaced)) return false;
  if (!slots_.empty()) ListRelocated();

  const uint32_t first_place = first_place_;
  const uint32_t* const places = places_.data();
  BlockLanes* next = listed_.Room(near.size());
  for (const uint32_t leaf : near) {
    PutPair(next, leaf, 0);
    next += places[leaf] < first_place ? 1 : 0;
  }
  listed_.EndAt(next);
  watch.lane_members = TestLeaves(tree_->leaves(), test, listed_, watch.lanes, changes_);
  watch.edition = slot_map_->current();
  if (!watch.in_lanes) watch.members = {};
  watch.in_lanes = true;
  return true;
}

void LaneDiffer::Compare(std::span<const Slot> members, bool all_stay, const SphereTest& test,
                         std::span<const uint32_t> near) {
  Extend(lanes_, tree_->leaves().size());
  uint16_t* const lanes = lanes_.data();
  for (const Slot slot : members) lanes[slot / kLanes] |= 1U << slot % kLanes;
  BlockLanes* const first = displaced_.Room(near.size() + members.size() + 1);
  BlockLanes* next = first;
  for (const uint32_t leaf : near) PutPair(next++, leaf, std::exchange(lanes[leaf], 0));
  if (all_stay) {
    for (const Slot slot : members) lanes[slot / kLanes] = 0;
  } else {
    for (const Slot slot : members) {
      const LaneMask own = std::exchange(lanes[slot / kLanes], 0);
      PutPair(next, slot / kLanes, own);
      next += own != 0 ? 1 : 0;
    }
  }
  TestLeaves(tree_->leaves(), test, {first, next}, passing_, changes_);
}

inline std::span<const BlockLanes> LaneDiffer::ListUndisplaced(const Watch& watch) {
  const uint16_t* const displaced = slot_map_->displaced().data();
  const uint32_t first_place = first_place_;
  uint32_t* const places = places_.data();
  BlockLanes* const listed = listed_.Room(watch.lanes.size());
  BlockLanes* const first_moved = displaced_.Room(watch.lanes.size());
  BlockLanes* moved = first_moved;
  uint32_t count = 0;
  for (const auto [leaf, lanes] : watch.lanes) {
    const LaneMask gone = lanes & displaced[leaf];
    const auto any_left = static_cast<uint32_t>(gone != lanes);
    PutPair(moved, leaf, gone);
    moved += gone != 0 ? 1 : 0;
    PutPair(listed + count, leaf, lanes ^ gone);
    places[leaf] = (first_place + count) * any_left;
    count += any_left;
  }
  listed_.resize(count);
  return {first_moved, moved};
}

void LaneDiffer::ListRelocated() {
  const uint32_t first_place = first_place_;
  uint32_t* const places = places_.data();
  auto count = static_cast<uint32_t>(listed_.size());
  BlockLanes* const listed = listed_.Room(slots_.size()) - count;
  for (const Slot slot : slots_) {
    const uint32_t known = places[slot / kLanes];
    const uint32_t place = known < first_place ? first_place + count : known;
    PutPair(listed + count, slot / kLanes, 0);
    count += known < first_place ? 1 : 0;
    places[slot / kLanes] = place;
    listed[place - first_place].lanes |= LaneMask{1} << slot % kLanes;
  }
  listed_.resize(count);
}

}  // namespace ambit::core
