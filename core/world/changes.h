#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "absl/container/flat_hash_map.h"
#include "core/base/buffer.h"
#include "core/level/vec3.h"
#include "core/tree/layout.h"

namespace ambit::core {

class Snapshot;

// An entity that a tick wrote to. A write counts even if it left the value as it was.
struct Touched {
  enum Flag : uint8_t {
    // At most one of kAdded, kRemoved and kReplaced is set. An upsert of an id that exists is none
    // of them.
    kAdded = 1,
    kRemoved = 2,
    kReplaced = 4,  // Removed and added again.
    kMoved = 8,     // Its centre was written.
    kEdited = 16,   // Another field was, or its place on a track was set.
  };

  EntityId id;
  Row row;      // Now; kNone if it was removed.
  Row old_row;  // Before the tick; kNone if it was added.
  uint8_t flags;
  float old_priority;  // Rounded up.
  double old_visible_range;
};

// What decides, apart from where it is, whether a watch gives an entity its leave margin.
struct Traits {
  EntityId id = 0;
  uint64_t tags = 0;
  uint64_t group = 0;
  uint32_t phase = 0;
  double concealment = 0;

  bool operator==(const Traits&) const = default;
};

Traits TraitsOf(const Snapshot& world, Slot slot);

// What one Snapshot::Apply() touched. Reuse it, so that it keeps its memory.
class Changes {
 public:
  // Whether to list the writes of the ticks that follow, which is not worth it if they are many.
  void set_detailed(bool detailed) { detailed_ = detailed; }

  // Without detail, only those removed or replaced are listed, with that flag alone.
  bool detailed() const { return detailed_; }
  // Entities that are not listed may have changed: there is no detail, or a body or a track that is
  // in use was defined anew.
  bool everything() const { return everything_; }

  // Each id once, in no set order.
  std::span<const Touched> touched() const { return touched_; }
  // The bounding sphere that touched()[i] had before the tick: its centre, then its radius. It
  // means nothing for one that was added.
  const double* before(size_t i) const { return &before_[i * axes_]; }
  // The entry of the entity that now has `row`, or null.
  const Touched* Find(Row row) const {
    const bool listed = row < entries_.size() && entries_[row] < touched_.size() &&
                        touched_[entries_[row]].row == row;
    return listed ? &touched_[entries_[row]] : nullptr;
  }

  // With or without detail: an entity's traits before each write that may have changed them, oldest
  // first.
  std::span<const Traits> overwritten() const { return overwritten_; }

  // With or without detail: boxes that hold all that changed in the level.
  std::span<const Box3> of_level() const { return of_level_; }
  void NoteLevel(std::span<const Box3> changed) { of_level_.Append(changed); }

 private:
  friend class Snapshot;

  void Begin(const Snapshot& world, bool redefines, bool adds);
  // Each Note call comes before the write that it notes. Removals come before all others.
  void NoteRemoval(const Snapshot& world, Slot slot);
  void NoteAddition(EntityId id, Row row);
  void NoteWrite(const Snapshot& world, Slot slot, uint8_t flags);
  void NoteTraits(const Snapshot& world, Slot slot) {
    overwritten_.push_back(TraitsOf(world, slot));
  }

  void List(const Snapshot& world, Slot slot, Row row, uint8_t flags);
  void Index(Row row, size_t entry);

  bool detailed_ = true;
  bool everything_ = false;
  bool adds_ = false;
  int axes_ = 0;
  Buffer<Touched> touched_;
  Buffer<double> before_;
  Buffer<Traits> overwritten_;
  Buffer<Box3> of_level_;
  // By row. It is never cleared: a value counts only if that entry has the row.
  Buffer<uint32_t> entries_;
  absl::flat_hash_map<EntityId, uint32_t> removed_;  // Only in a tick that adds.
};

}  // namespace ambit::core
