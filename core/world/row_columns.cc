#include "core/world/row_columns.h"

#include <utility>

namespace ambit::core {

RowLists::List RowLists::Find(uint64_t key) const {
  const auto found = lists_.find(key);
  return found == lists_.end() ? List() : found->second;
}

void RowLists::Relink(Row row, uint64_t key) {
  if (const uint64_t old_key = std::exchange(keys_.Edit(row), key); old_key != 0) {
    const Links old = links_[row];
    List& list = lists_[old_key];
    (old.previous == kNone ? list.first : links_.Edit(old.previous).next) = old.next;
    (old.next == kNone ? list.last : links_.Edit(old.next).previous) = old.previous;
    --listed_;
    if (--list.count == 0) lists_.erase(old_key);
  }
  links_.Edit(row) = {};
  if (key == 0) return;
  List& list = lists_[key];
  links_.Edit(row).previous = list.last;
  (list.last == kNone ? list.first : links_.Edit(list.last).next) = row;
  list.last = row;
  ++list.count;
  ++listed_;
}

}  // namespace ambit::core
