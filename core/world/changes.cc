#include "core/world/changes.h"

#include <algorithm>

#include "core/world/snapshot.h"

namespace ambit::core {

Traits TraitsOf(const Snapshot& world, Slot slot) {
  const Leaves& leaves = world.tree().leaves();
  const Row row = leaves.row(slot);
  return {leaves.ids()[slot], leaves.tags(slot), world.extras().group(row),
          world.extras().phase(row), world.extras().concealment(row)};
}

void Changes::Begin(const Snapshot& world, bool redefines, bool adds) {
  everything_ = redefines || !detailed_;
  adds_ = adds;
  axes_ = world.tree().leaves().axes();
  touched_.clear();
  before_.clear();
  overwritten_.clear();
  of_level_.clear();
  removed_.clear();
}

void Changes::NoteRemoval(const Snapshot& world, Slot slot) {
  if (adds_) removed_[world.tree().leaves().ids()[slot]] = touched_.size();
  NoteTraits(world, slot);
  List(world, slot, kNone, Touched::kRemoved);
}

void Changes::NoteAddition(EntityId id, Row row) {
  const uint8_t written = detailed_ ? Touched::kMoved | Touched::kEdited : 0;
  if (const auto removed = removed_.find(id); removed != removed_.end()) {
    touched_[removed->second].row = row;
    touched_[removed->second].flags = Touched::kReplaced | written;
    Index(row, removed->second);
  } else if (detailed_) {
    Index(row, touched_.size());
    touched_.push_back({id, row, kNone, static_cast<uint8_t>(Touched::kAdded | written), 1, 0});
    std::fill_n(before_.Room(axes_), axes_, 0.0);
    before_.resize(before_.size() + axes_);
  }
}

void Changes::NoteWrite(const Snapshot& world, Slot slot, uint8_t flags) {
  if (!detailed_) return;
  const Row row = world.tree().leaves().row(slot);
  if (Find(row) != nullptr) {
    touched_[entries_[row]].flags |= flags;
  } else {
    Index(row, touched_.size());
    List(world, slot, row, flags);
  }
}

void Changes::List(const Snapshot& world, Slot slot, Row row, uint8_t flags) {
  const Row old_row = world.tree().leaves().row(slot);
  const double priority = world.extras().priority(old_row);
  touched_.push_back({world.tree().leaves().ids()[slot], row, old_row, flags,
                      static_cast<float>(priority > 1 ? priority * 1.001 : 1),
                      world.extras().visible_range(old_row)});
  const double* values = world.tree().leaves().values(slot);
  for (int axis = 0; axis < axes_; ++axis) before_.push_back(values[axis * kLanes]);
}

void Changes::Index(Row row, size_t entry) {
  while (entries_.size() <= row) entries_.push_back(kNone);
  entries_[row] = entry;
}

}  // namespace ambit::core
