#include "core/world/move_rows.h"

#include <algorithm>
#include <atomic>
#include <functional>
#include <numeric>
#include <optional>

namespace ambit::core {
namespace {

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
