#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "core/base/buffer.h"
#include "core/tree/tree.h"
#include "core/watch/row_changes.h"

namespace ambit::core {

// Who was in each slot of the tree at the last two large ticks. Members that are held as lanes of
// leaves are read through it, since entities change slots as the tree is repaired.
class SlotMap {
 public:
  // Which of the two a watch's lanes go by.
  using Edition = uint8_t;

  // Records the tree as the current edition, in place of the one before the last.
  void Advance(const Tree& tree, const RowChanges& row_changes);

  Edition current() const { return current_; }
  // By slot; kNone where there was nobody.
  const Row* rows(Edition edition) const { return rows_[edition].data(); }
  template <typename Visit>
  void ForEachRow(std::span<const BlockLanes> leaves, Edition edition, Visit visit) const {
    ForEachSlot(leaves, [&](Slot slot) { visit(rows_[edition][slot]); });
  }
  // For each leaf of either edition: the lanes whose entity is not the one that it was.
  std::span<const uint16_t> displaced() const { return displaced_; }
  // Lists the index of each row whose entity may not be in its slot, in this edition as in the
  // last. `unsure` needs room for all. Returns its end.
  uint32_t* ListUnsure(std::span<const Row> rows, const Slot* slots, uint32_t* unsure) const;
  // Where the entity of a displaced lane now is. kNone if it was removed, even if it was added
  // again.
  Slot destination(Slot earlier) const { return destinations_[earlier]; }

 private:
  Edition current_ = 0;
  std::array<Buffer<Row>, 2> rows_;
  Buffer<uint16_t> displaced_;
  Buffer<Slot> destinations_;
};

}  // namespace ambit::core
