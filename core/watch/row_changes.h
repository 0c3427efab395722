#pragma once

#include <cassert>
#include <cstddef>
#include <cstdint>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "core/base/buffer.h"
#include "core/base/prefetch.h"
#include "core/world/changes.h"
#include "core/world/snapshot.h"

namespace ambit::core {

// A set of the members of Fields, each as the bit of its number.
using FieldBits = uint64_t;
constexpr FieldBits BitOf(uint32_t number) { return FieldBits{1} << number; }
inline constexpr FieldBits kPositionBit = BitOf(schema::Fields::kPositions.number);

// What the latest version did to the entities that watches know by row.
class RowChanges {
 public:
  // `changes` made `world`, and must last until Forget().
  void Note(const Snapshot& world, const Changes& changes);
  // Notes which entities have another centre. Requires `changes` as for Note(), and detailed.
  void NoteMoves(const Snapshot& world, const Changes& changes);
  // Notes that some fields of the entity that now has `row` have other values than they had.
  void NoteFields(const Snapshot& world, Row row, FieldBits fields);
  void Forget();

  bool any_departed() const { return !departures_.empty(); }
  // Whether the entity that had `row` before this version was removed, even if it was added again.
  bool departed(Row row) const { return Has(row, kDeparted); }
  // What became of the entity that had `row`. Requires departed(row).
  const Touched& departure(Row row) const {
    assert(departed(row));
    return *departures_.find(row)->second;
  }
  // By the row that each had.
  const auto& departures() const { return departures_; }
  bool replaced(EntityId id) const { return replaced_.contains(id); }
  // Whether the entity that now has `row` has another centre than it had, or another value of a
  // field that some subscriber chose.
  bool altered(Row row) const { return Has(row, kMoved | kEdited); }
  FieldBits changed_fields(Row row) const {
    return (Has(row, kMoved) ? kPositionBit : 0) | (Has(row, kEdited) ? edited_fields_[row] : 0);
  }

  bool any_earlier_traits() const { return !earlier_traits_.empty(); }
  // The traits that an id had before this version. Requires that it existed then.
  Traits TraitsBefore(const Snapshot& world, EntityId id) const {
    const Slot slot = world.Find(id);
    return TraitsBefore(slot == kNone ? Traits{id} : TraitsOf(world, slot));
  }
  Traits TraitsBefore(const Traits& now) const {
    const auto found = earlier_traits_.find(now.id);
    return found == earlier_traits_.end() ? now : found->second;
  }

  // Rises each time that the row is freed.
  uint32_t generation(Row row) const { return row < generations_.size() ? generations_[row] : 0; }
  void PrefetchGeneration(Row row) const {
    if (row < generations_.size()) FetchLine(&generations_[row]);
  }

 private:
  enum Flag : uint8_t { kDeparted = 1, kMoved = 2, kEdited = 4 };

  bool Has(Row row, int flags) const { return row < flags_.size() && (flags_[row] & flags) != 0; }
  void Set(const Snapshot& world, Row row, Flag flag);

  // By row.
  Buffer<uint8_t> flags_;
  Buffer<uint32_t> generations_;
  Buffer<FieldBits> edited_fields_;  // Counts only with kEdited.

  Buffer<Row> flagged_;
  absl::flat_hash_map<Row, const Touched*> departures_;
  absl::flat_hash_set<EntityId> replaced_;
  absl::flat_hash_map<EntityId, Traits> earlier_traits_;
};

}  // namespace ambit::core
