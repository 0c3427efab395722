#include "core/world/id_index.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cassert>

#include "core/base/prefetch.h"

namespace ambit::core {
namespace {

// This many ids are hashed together, so that their cache misses overlap.
constexpr size_t kIdsPerBatch = 64;
constexpr size_t kPrefetchIds = 16;

// Keeps the table at most five eighths full.
size_t CellsFor(size_t rows) { return rows + rows * 3 / 5 + 2; }

}  // namespace

bool IdIndex::FindAll(std::span<const EntityId> ids, Row* rows, RowOrder guess) const {
  if (displaced_ == 0) {
    std::ranges::transform(ids, rows, [this](EntityId id) { return Count(id); });
    return std::count(rows, rows + ids.size(), kNone) == 0;
  }
  // A short batch picks up the order again after a break. Where there is no order, the batches
  // grow.
  size_t batch = 1;
  bool all = true;
  for (size_t i = 0; i < ids.size();) {
    const size_t count = std::min(batch, ids.size() - i);
    all &= FindByHash(ids.subspan(i, count), rows + i);
    const size_t start = i += count;
    if (const size_t last = rows[i - 1]; guess.rows.empty()) {
      for (size_t row = last + 1; i < ids.size() && Holds(row, ids[i]); ++row) rows[i++] = row;
    } else if (last < guess.places.size()) {
      for (size_t place = size_t{guess.places[last]} + 1;
           i < ids.size() && place < guess.rows.size() && Holds(guess.rows[place], ids[i]);
           ++place) {
        rows[i++] = guess.rows[place];
      }
    }
    batch = i > start ? 1 : std::min(2 * batch, kIdsPerBatch);
  }
  return all;
}

bool IdIndex::FindByHash(std::span<const EntityId> ids, Row* rows) const {
  std::array<uint32_t, kIdsPerBatch> hashes;
  for (size_t i = 0; i < ids.size(); ++i) {
    hashes[i] = Hash(ids[i]);
    FetchLine(&cells_[hashes[i] & mask_]);
  }
  for (size_t i = 0; i < ids.size(); ++i) {
    rows[i] = RowIn(cells_[Probe(hashes[i], hashes[i])]);
    if (rows[i] != kNone) FetchLine(&ids_[rows[i]]);
  }
  for (size_t i = 0; i < ids.size(); ++i) {
    if (rows[i] != kNone && ids_[rows[i]] != ids[i]) rows[i] = Find(ids[i]);
  }
  return std::count(rows, rows + ids.size(), kNone) == 0;
}

void IdIndex::PrefetchAfter(std::span<const EntityId> ids, size_t i) const {
  if (i + kPrefetchIds >= ids.size()) return;
  FetchLine(&cells_[Hash(ids[i + kPrefetchIds]) & mask_]);
  const uint32_t hash = Hash(ids[i + kPrefetchIds / 2]);
  if (const Row row = RowIn(cells_[Probe(hash, hash)]); row != kNone) {
    FetchLine(&ids_[row]);
  }
}

std::pair<Row, bool> IdIndex::Insert(EntityId id) {
  if (free_.empty()) Reserve(rows() + 1);
  uint32_t& cell = cells_[CellOf(id)];
  if (cell != kNone) return {RowIn(cell), false};

  auto row = static_cast<Row>(rows());
  if (free_.empty()) {
    if (row == 0) first_id_ = id;
    ids_.push_back(id);
    vacant_.push_back(false);
  } else {
    row = free_.back();
    free_.pop_back();
    ids_[row] = id;
    vacant_[row] = false;
  }
  cell = (Hash(id) & ~mask_) | row;
  Tally(row, 1);
  return {row, true};
}

void IdIndex::Erase(Row row) {
  assert(row < rows() && !vacant_[row]);
  free_.push_back(row);
  vacant_[row] = true;
  Tally(row, -1);
  // Each later cell of the cluster moves into the gap, unless that is before where it belongs.
  uint32_t gap = CellOf(ids_[row]);
  for (uint32_t at = (gap + 1) & mask_; cells_[at] != kNone; at = (at + 1) & mask_) {
    const uint32_t displacement = (at - Hash(ids_[RowIn(cells_[at])])) & mask_;
    if (displacement >= ((at - gap) & mask_)) cells_[std::exchange(gap, at)] = cells_[at];
  }
  cells_[gap] = kNone;
}

void IdIndex::Tally(Row row, int change) {
  if (ids_[row] > UINT32_MAX) wide_ids_ += change;
  if (ids_[row] != first_id_ + row) displaced_ += change;
}

void IdIndex::Reserve(size_t ids) {
  if (CellsFor(ids) > cells_.size()) Rehash(ids);
}

void IdIndex::Rehash(size_t rows) {
  cells_.assign(std::bit_ceil(CellsFor(rows)), kNone);
  mask_ = cells_.size() - 1;
  for (Row row = 0; row < ids_.size(); ++row) {
    PrefetchAfter(ids_, row);
    if (!vacant_[row]) cells_[CellOf(ids_[row])] = (Hash(ids_[row]) & ~mask_) | row;
  }
}

}  // namespace ambit::core
