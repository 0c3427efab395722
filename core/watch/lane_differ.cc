#include "core/watch/lane_differ.h"

#include <algorithm>
#include <cassert>

namespace ambit::core {

void LaneDiffer::Start(const Tree& tree, const SlotMap& slot_map, const RowChanges& row_changes) {
  tree_ = &tree;
  slot_map_ = &slot_map;
  row_changes_ = &row_changes;
  Extend(places_, slot_map.displaced().size());
}

// Which leaves and lanes matter follows no pattern, so these loops do not branch on it.
bool LaneDiffer::Review(Watch& watch, const SphereTest& test, std::span<const uint32_t> near) {
  first_place_ += listed_.size() + 1;
  if (first_place_ > kNone / 2) {
    std::ranges::fill(places_, 0);
    first_place_ = 1;
  }
  listed_.clear();
  removed_.clear();
  const uint32_t first_place = first_place_;
  uint32_t* const places = places_.data();

  if (watch.in_lanes) {
    assert(watch.edition != slot_map_->current());
    const uint16_t* const displaced = slot_map_->displaced().data();
    BlockLanes* const listed = listed_.Room(watch.lanes.size());
    BlockLanes* const first_moved = displaced_.Room(watch.lanes.size());
    BlockLanes* moved = first_moved;
    uint32_t count = 0;
    for (const auto [leaf, lanes] : watch.lanes) {
      const LaneMask gone = lanes & displaced[leaf];
      const auto any_left = static_cast<uint32_t>(gone != lanes);
      *moved = {leaf, gone};
      moved += gone != 0 ? 1 : 0;
      listed[count] = {leaf, lanes ^ gone};
      places[leaf] = (first_place + count) * any_left;
      count += any_left;
    }
    listed_.resize(count);
    bool comparable = true;
    slot_map_->ForEachRow({first_moved, moved}, watch.edition,
                          [&](Row row) { comparable &= Relocate(row); });
    if (!comparable) return false;
  } else if (!std::ranges::all_of(watch.members.rows(), [&](Row row) { return Relocate(row); })) {
    return false;
  }

  BlockLanes* next = listed_.Room(near.size());
  for (const uint32_t leaf : near) {
    *next = {leaf, 0};
    next += places[leaf] < first_place ? 1 : 0;
  }
  listed_.EndAt(next);
  watch.lane_members = TestLeaves(tree_->leaves(), test, listed_, watch.lanes, changes_);
  watch.edition = slot_map_->current();
  if (!watch.in_lanes) watch.members = {};
  watch.in_lanes = true;
  return true;
}

inline bool LaneDiffer::Relocate(Row row) {
  if (row_changes_->departed(row)) [[unlikely]] {
    removed_.push_back(row);
    return row_changes_->departure(row).row == kNone;
  }
  const Slot slot = tree_->slot(row);
  uint32_t& place = places_[slot / kLanes];
  const auto end = static_cast<uint32_t>(listed_.size());
  const bool listed = place >= first_place_;
  BlockLanes* const spare = listed_.Room(1);
  *spare = {slot / kLanes, 0};
  place = listed ? place : first_place_ + end;
  listed_[place - first_place_].lanes |= LaneMask{1} << slot % kLanes;
  listed_.EndAt(spare + (listed ? 0 : 1));
  return true;
}

}  // namespace ambit::core
