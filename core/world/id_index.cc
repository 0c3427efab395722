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
// Looking up fewer ids is not worth sharing between threads.
constexpr size_t kParallelIds = 32'768;

// A guess is picked up again after up to this many of its rows have dropped out.
constexpr size_t kMostSkipped = 3;
// After this many ids in a row that the guess lacks, its place is sought within kSeekRange rows.
constexpr size_t kMissesToSeek = 8;
constexpr size_t kSeekRange = 512;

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

}  // namespace

bool IdIndex::FindAll(std::span<const EntityId> ids, std::span<const Row> guess, Buffer<Row>& rows,
                      ThreadPool& pool) const {
  rows.resize(ids.size());
  std::atomic<bool> all = true;
  pool.ParallelFor(ids.size(), kParallelIds, [&](size_t begin, size_t end, int /*worker*/) {
    const std::span<const EntityId> own = ids.subspan(begin, end - begin);
    Row* const found = &rows[begin];
    if (displaced_ == 0) {
      std::ranges::transform(own, found, [this](EntityId id) { return Count(id); });
    } else {
      Follow(own, guess, begin * guess.size() / ids.size(), found);
      // A vacant row still has the id that it last had.
      for (size_t i = 0; !free_.empty() && i < own.size(); ++i) {
        if (found[i] != kNone && vacant_[found[i]]) found[i] = Find(own[i]);
      }
    }
    Row highest = 0;
    for (size_t i = 0; i < own.size(); ++i) highest = std::max(highest, found[i]);
    if (highest == kNone) all = false;
  });
  return all;
}

void IdIndex::Follow(std::span<const EntityId> ids, std::span<const Row> guess, size_t place,
                     Row* rows) const {
  const EntityId* const by_row = ids_.data();
  const auto last_row = static_cast<Row>(ids_.size() - 1);
  const auto guessed = [&](size_t at) { return std::min(guess[at], last_row); };
  std::array<uint32_t, kIdsPerBatch> missed;
  size_t waiting = 0;
  const auto hash_waiting = [&] {
    FindByHash(ids.data(), {missed.data(), std::exchange(waiting, 0)}, rows);
  };
  const auto miss = [&](size_t i) {
    missed[waiting++] = i;
    if (waiting == missed.size()) hash_waiting();
  };

  size_t misses = 0;  // Since the last match.
  for (size_t i = 0; i < ids.size();) {
    const size_t reach = std::min(guess.size(), place + kMostSkipped + 1);
    size_t next = place;
    while (next < reach && by_row[guessed(next)] != ids[i]) ++next;
    if (next < reach) {
      const size_t end = std::min(ids.size(), i + guess.size() - next);
      for (; i < end && by_row[guessed(next)] == ids[i]; ++i) rows[i] = guessed(next++);
      place = next;
      misses = 0;
    } else if (++misses < kMissesToSeek) {
      miss(i++);
    } else {
      // Where there is no order, the stretches that are hashed without trying the guess double.
      for (const size_t end = std::min(ids.size(), i + misses); i < end; ++i) miss(i);
      misses *= 2;
      hash_waiting();
      const auto last = guess.begin() + std::min(guess.size(), place + misses + kSeekRange);
      const auto found =
          std::find(guess.begin() + (place - std::min(place, kSeekRange)), last, rows[i - 1]);
      if (found != last) place = found - guess.begin() + 1;
    }
  }
  hash_waiting();
}

void IdIndex::FindByHash(const EntityId* ids, std::span<const uint32_t> wanted, Row* rows) const {
  std::array<uint32_t, kIdsPerBatch> hashes;
  for (size_t i = 0; i < wanted.size(); ++i) {
    hashes[i] = Hash(ids[wanted[i]]);
    FetchLine(&cells_[hashes[i] & mask_]);
  }
  for (size_t i = 0; i < wanted.size(); ++i) {
    const Row row = rows[wanted[i]] = RowIn(cells_[Probe(hashes[i], hashes[i])]);
    if (row != kNone) FetchLine(&ids_[row]);
  }
  for (const uint32_t at : wanted) {
    if (rows[at] != kNone && ids_[rows[at]] != ids[at]) rows[at] = Find(ids[at]);
  }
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
  if (std::exchange(large_, false)) guess_.swap(rows_);
  index_rows_ = index.rows();
  most_ = ids.size() > index.size() / 3;
  in_order_ = most_ && !index.has_free_rows() && AreInOrder(index, ids, pool);
  if (in_order_) return;

  const bool all = index.FindAll(ids, guess_, rows_, pool);
  large_ = ids.size() > guess_.size() / 4;
  for (size_t move = 0; !all && move < ids.size(); ++move) {
    if (rows_[move] == kNone) unknown.push_back(ids[move]);
  }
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
  last_moves_.resize(index_rows_);
  for (uint32_t move = 0; move < rows_.size(); ++move) {
    if (rows_[move] != kNone) last_moves_[rows_[move]] = move;
  }
  for (uint32_t move = 0; move < rows_.size(); ++move) {
    if (rows_[move] != kNone && last_moves_[rows_[move]] != move) rows_[move] = kNone;
  }
  return rows_;
}

}  // namespace ambit::core
