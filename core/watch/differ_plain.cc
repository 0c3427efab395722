// Reviewing a plain watch, whose members only enter and leave.
#include <algorithm>
#include <cstring>
#include <optional>
#include <utility>

#include "core/watch/differ.h"

namespace ambit::core {
namespace {

// Lists are compared this many rows at a time.
constexpr size_t kStride = 4;

bool SameStride(const Row* a, const Row* b) {
  return std::memcmp(a, b, kStride * sizeof(Row)) == 0;
}

}  // namespace

// Members are kept in the order in which they were last selected. That is the tree's, which changes
// little from tick to tick, so the two lists mostly start and end alike.
void WatchDiffer::Compare(Watch& watch, std::span<Row> selected) {
  Begin(watch);
  if (const Row excluded = watch.excluded(); excluded != kNone) {
    const auto anchor = std::ranges::find(selected, excluded);
    if (anchor != selected.end()) {
      selected = {selected.begin(), std::copy(anchor + 1, selected.end(), anchor)};
    }
  }
  const std::span<const Row> members = watch.members.rows();
  const size_t alike = std::min(members.size(), selected.size());
  size_t head = 0;
  while (head + kStride <= alike && SameStride(&members[head], &selected[head])) head += kStride;
  size_t tail = 0;
  while (head + tail + kStride <= alike &&
         SameStride(&members[members.size() - tail - kStride],
                    &selected[selected.size() - tail - kStride])) {
    tail += kStride;
  }

  if (head < std::max(members.size(), selected.size())) {
    member_rows_.clear();
    NoteDifference(watch, members.subspan(head, members.size() - head - tail),
                   selected.subspan(head, selected.size() - head - tail));
    watch.members.Replace(head, selected.subspan(head));
    for (const Row row : member_rows_) watch.members.Add(row);
  }
  Finish(watch);
}

void WatchDiffer::NoteDifference(const Watch& watch, std::span<const Row> before,
                                 std::span<const Row> now) {
  Extend(marks_, world_->rows());
  Mark* const marks = marks_.data();
  // Marks those of before, and clears those of now, so that the rest are left marked.
  for (const Row row : before) marks[row] = Mark::kSet;
  Row* const changed = picked_.Room(before.size() + now.size() + 1);
  size_t count = 0;
  for (const Row row : now) {
    changed[count] = row;
    count += 1 - static_cast<size_t>(std::exchange(marks[row], Mark::kClear));
  }
  const size_t entering = count;
  const size_t changes = before.size() - (now.size() - entering) + entering;
  for (const Row* row = before.data(); count < changes; ++row) {
    changed[count] = *row;
    count += static_cast<size_t>(std::exchange(marks[*row], Mark::kClear));
  }

  const std::optional<EntityId> first_id = world_->first_of_counted_ids();
  for (size_t i = 0; i < changes; ++i) {
    const Row row = changed[i];
    if (watch.lenient && i >= entering && predicate_.Keeps(world_->tree().slot(row))) {
      member_rows_.push_back(row);
      continue;
    }
    if (!first_id) {
      world_->PrefetchId(row);
      rows_without_id_.push_back(findings_.rows.size());
    }
    Note(first_id.value_or(0) + row, row, i < entering ? Change::kEntered : Change::kLeftUnmatched);
  }
}

void WatchDiffer::PatchPlainly(Watch& watch, const Touched& touched) {
  const Row row = touched.row;
  const Slot slot = world_->tree().slot(row);
  const uint32_t place = watch.members.Find(row);
  const bool selected = row != watch.excluded() && predicate_.Selects(slot);
  if (selected == (place != kNone)) return;
  if (selected) {
    Note(touched.id, row, Change::kEntered);
    watch.members.Add(row);
  } else if (!predicate_.Keeps(slot)) {
    Note(touched.id, row, Change::kLeftUnmatched);
    watch.members.Erase(place);
  }
}

}  // namespace ambit::core
