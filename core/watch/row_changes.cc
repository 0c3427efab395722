#include "core/watch/row_changes.h"

#include <algorithm>

namespace ambit::core {

void RowChanges::Note(const Snapshot& world, const Changes& changes) {
  for (const Touched& touched : changes.touched()) {
    if ((touched.flags & (Touched::kRemoved | Touched::kReplaced)) == 0) continue;
    Set(world, touched.old_row, kDeparted);
    Extend(generations_, world.rows());
    ++generations_[touched.old_row];
    departures_.emplace(touched.old_row, &touched);
    if (touched.row != kNone) replaced_.insert(touched.id);
  }
  // Newest first, so that what an id had before its first write stands.
  const std::span<const Traits> overwritten = changes.overwritten();
  for (auto traits = overwritten.rbegin(); traits != overwritten.rend(); ++traits) {
    const Slot slot = world.Find(traits->id);
    if (slot != kNone && TraitsOf(world, slot) == *traits) {
      earlier_traits_.erase(traits->id);
    } else {
      earlier_traits_[traits->id] = *traits;
    }
  }
}

void RowChanges::NoteMoves(const Snapshot& world, const Changes& changes) {
  const Tree& tree = world.tree();
  for (size_t i = 0; i < changes.touched().size(); ++i) {
    const Touched& touched = changes.touched()[i];
    if (touched.old_row == kNone || departed(touched.old_row)) continue;
    Coordinates center;
    tree.ReadCenter(tree.slot(touched.row), center.data());
    if (!std::equal(center.begin(), center.begin() + tree.dimensions(), changes.before(i))) {
      Set(world, touched.row, kMoved);
    }
  }
}

void RowChanges::NoteFields(const Snapshot& world, Row row, FieldBits fields) {
  if (Has(row, kEdited)) {
    edited_fields_[row] |= fields;
    return;
  }
  Extend(edited_fields_, world.rows());
  edited_fields_[row] = fields;
  Set(world, row, kEdited);
}

void RowChanges::Forget() {
  earlier_traits_.clear();
  for (const Row row : flagged_) flags_[row] = 0;
  flagged_.clear();
  departures_.clear();
  replaced_.clear();
}

void RowChanges::Set(const Snapshot& world, Row row, Flag flag) {
  Extend(flags_, world.rows());
  flags_[row] |= flag;
  flagged_.push_back(row);
}

}  // namespace ambit::core
