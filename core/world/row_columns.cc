#include "core/world/row_columns.h"

namespace ambit::core {

RowLists::List RowLists::Find(uint64_t key) const {
  const auto found = lists_.find(key);
  return found == lists_.end() ? List() : found->second;
}

void RowLists::Relink(Row row, uint64_t key) {
  if (const Links old = links_[row]; old.key != 0) {
    List& list = lists_[old.key];
    (old.previous == kNone ? list.first : links_.Edit(old.previous).next) = old.next;
    (old.next == kNone ? list.last : links_.Edit(old.next).previous) = old.previous;
    if (--list.count == 0) lists_.erase(old.key);
  }
  links_.Edit(row) = {key, kNone, kNone};
  if (key == 0) return;
  List& list = lists_[key];
  links_.Edit(row).previous = list.last;
  (list.last == kNone ? list.first : links_.Edit(list.last).next) = row;
  list.last = row;
  ++list.count;
}

}  // namespace ambit::core
