#include "core/world/id_index.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <cassert>
#include <numeric>
#include <optional>

#include "core/base/prefetch.h"

namespace ambit::core {
namespace {

// This many ids are hashed together, so that their cache misses overlap.
constexpr size_t kIdsPerBatch = 64;
constexpr size_t kPrefetchIds = 16;

// Keeps the table at most five eighths full.
size_t CellsFor(size_t rows) { return rows + rows * 3 / 5 + 2; }

// Comparing fewer values is over before a helper has woken.
constexpr size_t kParallelComparisons = 1 << 17;

template <typename T>
bool Equal(std::span<const T> a, std::span<const T> b, ThreadPool& pool) {
  std::atomic<bool> equal = a.size() == b.size();
  pool.ParallelFor(equal ? a.size() : 0, kParallelComparisons,
                   [&](size_t begin, size_t end, int /*worker*/) {
                     if (equal && !std::equal(&a[begin], a.data() + end, &b[begin])) equal = false;
                   });
  return equal;
}

bool AreInOrder(const IdIndex& index, std::span<const EntityId> ids, ThreadPool& pool) {
  const std::optional<EntityId> first = index.first_counted();
  if (!first || ids.size() != index.rows()) return Equal(ids, index.ids(), pool);
  std::atomic<bool> equal = true;
  pool.ParallelFor(ids.size(), kParallelComparisons, [&](size_t begin, size_t end, int /*worker*/) {
    uint64_t difference = 0;
    for (size_t row = begin; row < end; ++row) difference |= ids[row] ^ (*first + row);
    if (difference != 0) equal = false;
  });
  return equal;
}

// Sets the last move of each row that has one.
void NoteLastMoves(std::span<const Row> rows, Buffer<uint32_t>& by_row) {
  for (uint32_t move = 0; move < rows.size(); ++move) {
    if (rows[move] != kNone) by_row[rows[move]] = move;
  }
}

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

void MoveRows::Find(const IdIndex& index, std::span<const EntityId> ids, ThreadPool& pool,
                    std::vector<EntityId>& unknown) {
  index_rows_ = index.rows();
  most_ = ids.size() > index.size() / 2;
  in_order_ = most_ && !index.has_free_rows() && AreInOrder(index, ids, pool);
  if (in_order_) return;

  rows_.resize(ids.size());
  const RowOrder guess = most_ ? RowOrder{known_rows_, known_places_} : RowOrder{};
  std::atomic<bool> any_unknown = false;
  pool.ParallelFor(ids.size(), kParallelIds, [&](size_t begin, size_t end, int /*worker*/) {
    if (!index.FindAll(ids.subspan(begin, end - begin), &rows_[begin], guess)) any_unknown = true;
  });
  for (size_t move = 0; any_unknown && move < ids.size(); ++move) {
    if (rows_[move] == kNone) unknown.push_back(ids[move]);
  }
  if (most_) Learn(pool);
}

void MoveRows::Learn(ThreadPool& pool) {
  if (known_places_.size() == index_rows_ && Equal<Row>(rows_, known_rows_, pool)) return;
  // In this order, so that running out of memory leaves no places that seem to match.
  known_places_.clear();
  known_rows_ = rows_;
  known_places_.assign(index_rows_, kNone);
  NoteLastMoves(rows_, known_places_);
}

std::span<const Row> MoveRows::Rows() {
  if (in_order_) {
    rows_.resize(index_rows_);
    std::iota(rows_.begin(), rows_.end(), 0);
  }
  return rows_;
}

std::span<const Row> MoveRows::RowsOfLastMoves() {
  if (in_order_) return Rows();
  if (std::ranges::adjacent_find(rows_, std::greater_equal()) == rows_.end()) return rows_;
  if (!most_) {
    last_moves_.resize(index_rows_);
    NoteLastMoves(rows_, last_moves_);
  }
  const Buffer<uint32_t>& last = most_ ? known_places_ : last_moves_;
  for (uint32_t move = 0; move < rows_.size(); ++move) {
    if (rows_[move] != kNone && last[rows_[move]] != move) rows_[move] = kNone;
  }
  return rows_;
}

}  // namespace ambit::core
