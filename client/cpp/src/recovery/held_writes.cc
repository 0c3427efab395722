#include "client/cpp/src/recovery/held_writes.h"

#include <algorithm>
#include <cstddef>
#include <span>
#include <utility>
#include <vector>

namespace ambit::internal {
namespace {

struct RowRange {
  size_t begin;
  size_t end;
};

size_t CommonPrefix(std::span<const EntityId> a, std::span<const EntityId> b) {
  constexpr size_t kBlock = 8;
  const size_t most = std::min(a.size(), b.size());
  size_t same = 0;
  for (; same + kBlock <= most; same += kBlock) {
    EntityId difference = 0;
    for (size_t i = 0; i < kBlock; ++i) difference |= a[same + i] ^ b[same + i];
    if (difference != 0) break;
  }
  while (same < most && a[same] == b[same]) ++same;
  return same;
}

// Ascending ranges that include every row of `older` whose id is not in `newer`.
std::vector<RowRange> UnmatchedRows(std::span<const EntityId> older,
                                    std::span<const EntityId> newer) {
  constexpr size_t kLeastLookAhead = 12;
  std::vector<RowRange> ranges;
  size_t begin = 0;  // Of the rows since the last match.
  for (size_t row = 0; row < older.size() && !newer.empty();) {
    // Looking further as misses mount gets past any run of new ids, and trying fewer rows keeps
    // the cost linear.
    const size_t misses = row - begin;
    const auto ahead = newer.first(std::min(newer.size(), kLeastLookAhead + 2 * misses));
    const size_t skipped = std::ranges::find(ahead, older[row]) - ahead.begin();
    if (skipped == ahead.size()) {
      row += 1 + misses / 2;
      continue;
    }
    if (misses > 0) ranges.push_back({begin, row});
    const size_t same = CommonPrefix(older.subspan(row), newer.subspan(skipped));
    newer = newer.subspan(skipped + same);
    begin = row += same;
  }
  if (begin < older.size()) ranges.push_back({begin, older.size()});
  return ranges;
}

void DropMatched(std::span<const EntityId> newer, auto& table) {
  const size_t rows = table.ids.size();
  if (rows == 0) return;
  const std::vector<RowRange> ranges = UnmatchedRows(table.ids, newer);
  size_t kept = 0;
  for (const auto [begin, end] : ranges) kept += end - begin;
  // Closing a few gaps would cost more than applying their rows.
  if (kept >= rows - rows / 8) return;
  const auto close_gaps = [&](const core::Field& /*field*/, auto& column) {
    if (column.empty()) return;
    const size_t width = column.size() / rows;
    size_t size = 0;
    for (const auto [begin, end] : ranges) {
      for (size_t i = begin * width; i < end * width; ++i) std::swap(column[size++], column[i]);
    }
    column.resize(size);
  };
  core::ForEachField(close_gaps, table);
}

}  // namespace

bool SetsNoField(const Writes& writes) {
  return writes.moves.ids.empty() && writes.upserts.ids.empty() && writes.placings.ids.empty() &&
         std::ranges::all_of(writes.patches,
                             [](const core::Patch& patch) { return patch.ids.empty(); });
}

void HoldBack(Writes& writes, bool with_moves, Writes& held) {
  if (with_moves) std::swap(writes.moves, held.moves);
  for (size_t i = 0; i < writes.patches.size(); ++i) {
    if (i == Writes::kTags || i == Writes::kHeights || writes.patches[i].ids.empty()) continue;
    std::swap(writes.patches[i], held.PatchOf(i));
  }
}

void DropOverwritten(const Writes& newer, Writes& held) {
  DropMatched(newer.moves.ids, held.moves);
  for (size_t i = 0; i < std::min(newer.patches.size(), held.patches.size()); ++i) {
    DropMatched(newer.patches[i].ids, held.patches[i]);
  }
}

}  // namespace ambit::internal
