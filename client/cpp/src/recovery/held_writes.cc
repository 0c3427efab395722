#include "client/cpp/src/recovery/held_writes.h"

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "client/cpp/src/hash.h"

namespace ambit::internal {
namespace {

using Ids = std::span<const EntityId>;
using RowList = std::vector<uint32_t>;

// Looking an id up in the copy costs about as much as matching this many by their hashes.
constexpr size_t kMatchesPerLookUp = 8;

size_t CommonPrefix(Ids a, Ids b) {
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

// The rows of `older` that a walk along both lists does not find in `newer`, or nothing if there
// are too many to look up.
std::optional<RowList> UnmatchedInOrder(Ids older, Ids newer) {
  constexpr size_t kLeastLookAhead = 12;
  RowList rows;
  if (std::equal(older.begin(), older.end(), newer.begin(), newer.end())) return rows;
  size_t misses = 0;  // Since the last match.
  for (size_t row = 0; row < older.size();) {
    // Looking further as misses mount gets past any run of new ids, and trying fewer rows keeps
    // the cost linear.
    const Ids ahead = newer.first(std::min(newer.size(), kLeastLookAhead + 2 * misses));
    const size_t skipped = std::ranges::find(ahead, older[row]) - ahead.begin();
    if (skipped < ahead.size()) {
      const size_t same = CommonPrefix(older.subspan(row), newer.subspan(skipped));
      newer = newer.subspan(skipped + same);
      row += same;
      misses = 0;
      continue;
    }
    const size_t end = std::min(older.size(), row + 1 + misses / 2);
    if (rows.size() + (end - row) > older.size() / kMatchesPerLookUp) return std::nullopt;
    for (; row < end; ++row, ++misses) rows.push_back(row);
  }
  return rows;
}

// The rows of `older` whose ids are not in `newer`, and about one in a hundred that are. No step
// branches on an id, and ids that collide only leave more rows. Requires that `newer` has an id.
RowList UnmatchedByHash(Ids older, Ids newer) {
  constexpr int kChainSteps = 3;
  const int bits = std::bit_width(newer.size());
  const auto bucket = [bits](EntityId id) { return HashToBits(id ^ id >> 32, bits); };
  // Chains of indexes into `newer`. They all end at 0, which is as good a guess as any.
  RowList heads(size_t{1} << bits);
  const auto links = std::make_unique_for_overwrite<uint32_t[]>(newer.size());
  for (size_t i = 0; i < newer.size(); ++i) links[i] = std::exchange(heads[bucket(newer[i])], i);

  struct Guess {
    uint32_t row;
    uint32_t index;
  };
  const auto wrong = std::make_unique_for_overwrite<Guess[]>(older.size());
  size_t count = 0;
  const auto test = [&](Guess guess) {
    wrong[count] = guess;
    count += older[guess.row] != newer[guess.index] ? 1 : 0;
  };
  for (uint32_t row = 0; row < older.size(); ++row) test({row, heads[bucket(older[row])]});
  for (int step = 1; step < kChainSteps; ++step) {
    for (const Guess last : std::span(wrong.get(), std::exchange(count, 0))) {
      test({last.row, links[last.index]});
    }
  }
  RowList rows(count);
  for (size_t i = 0; i < count; ++i) rows[i] = wrong[i].row;
  return rows;
}

void DropMatched(Ids newer, auto& table) {
  const size_t rows = table.ids.size();
  if (rows == 0 || newer.size() <= rows / kMatchesPerLookUp || rows > UINT32_MAX) return;
  std::optional<RowList> kept = UnmatchedInOrder(table.ids, newer);
  if (!kept) kept = UnmatchedByHash(table.ids, newer);
  const auto close_gaps = [&](const core::Field& /*field*/, auto& column) {
    if (column.empty()) return;
    const size_t width = column.size() / rows;
    size_t size = 0;
    for (const size_t row : *kept) {
      for (size_t i = row * width; i < (row + 1) * width; ++i) std::swap(column[size++], column[i]);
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
