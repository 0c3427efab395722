#pragma once

#include <cassert>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "absl/hash/hash.h"
#include "core/base/buffer.h"
#include "core/base/thread_pool.h"
#include "core/tree/layout.h"

namespace ambit::core {

// Gives each id a row, in the order in which they come, reusing the rows of ids that have gone.
//
// Its hash table holds no ids, since they are kept by row anyway, and so takes a third of the
// memory of a map. While ids count up with their rows, as indexes into a game's array do, finding
// one does not read the table.
class IdIndex {
 public:
  IdIndex() { Rehash(0); }

  // kNone if the id has no row.
  Row Find(EntityId id) const { return displaced_ == 0 ? Count(id) : RowIn(cells_[CellOf(id)]); }
  // Replaces `rows` with the row of each id, or kNone, and returns whether all were found. Ids need
  // no hashing where they come much as the rows of `guess` do. Any guess is safe, however stale.
  bool FindAll(std::span<const EntityId> ids, std::span<const Row> guess, Buffer<Row>& rows,
               ThreadPool& pool) const;
  // Prefetches for later ids, in a loop over `ids` that has reached `i`.
  void PrefetchAfter(std::span<const EntityId> ids, size_t i) const;

  size_t size() const { return ids_.size() - free_.size(); }
  // Counts freed rows too.
  size_t rows() const { return ids_.size(); }
  // By row: the id that has it, or last had it.
  std::span<const EntityId> ids() const { return ids_; }
  // While ids count up with their rows: the one that row 0 would have.
  std::optional<EntityId> first_counted() const {
    return displaced_ == 0 ? std::optional(first_id_) : std::nullopt;
  }
  // Whether any id needs more than 32 bits.
  bool has_wide_ids() const { return wide_ids_ > 0; }
  bool has_free_rows() const { return !free_.empty(); }

  // Returns the id's row, and whether it is new.
  std::pair<Row, bool> Insert(EntityId id);
  // Requires a row that is in use.
  void Erase(Row row);
  void Reserve(size_t ids);

 private:
  static uint32_t Hash(EntityId id) { return static_cast<uint32_t>(absl::Hash<EntityId>()(id)); }

  Row RowIn(uint32_t cell) const { return cell == kNone ? kNone : cell & mask_; }
  // The first cell from `at` on that is empty, or agrees with `hash` above the mask.
  uint32_t Probe(uint32_t hash, uint32_t at) const {
    for (;; ++at) {
      const uint32_t cell = cells_[at & mask_];
      if ((cell ^ hash) <= mask_ || cell == kNone) return at & mask_;
    }
  }
  // The cell that has the id, or else the empty one where it belongs.
  uint32_t CellOf(EntityId id) const {
    const uint32_t hash = Hash(id);
    uint32_t at = Probe(hash, hash);
    while (cells_[at] != kNone && ids_[cells_[at] & mask_] != id) at = Probe(hash, at + 1);
    return at;
  }

  // Finds a row by subtraction. Requires that no id is displaced.
  Row Count(EntityId id) const {
    assert(displaced_ == 0);
    const uint64_t row = id - first_id_;
    return row < ids_.size() && (free_.empty() || !vacant_[row]) ? static_cast<Row>(row) : kNone;
  }
  void Tally(Row row, int change);

  // `place` is about where in `guess` the ids begin.
  void Follow(std::span<const EntityId> ids, std::span<const Row> guess, size_t place,
              Row* rows) const;
  // Finds the row of each of the ids that `wanted` picks out, which are at most kIdsPerBatch.
  void FindByHash(const EntityId* ids, std::span<const uint32_t> wanted, Row* rows) const;
  void Rehash(size_t rows);

  // Probed in a line. A cell is kNone, or has a row within `mask_` and its id's hash above it.
  Buffer<uint32_t> cells_;
  uint32_t mask_ = 0;
  // By row.
  Buffer<EntityId> ids_;
  std::vector<bool> vacant_;

  Buffer<Row> free_;
  size_t wide_ids_ = 0;
  EntityId first_id_ = 0;
  size_t displaced_ = 0;  // Ids that are not the first plus their row.
};

// Which entity each of a tick's moves is for. Games list their entities in much the same order tick
// after tick, so the last large tick's order is kept as a guess. No result depends on the guess.
class MoveRows {
 public:
  // Appends the ids that have no row to `unknown`.
  void Find(const IdIndex& index, std::span<const EntityId> ids, ThreadPool& pool,
            std::vector<EntityId>& unknown);

  // Whether there are moves for enough rows that most leaves have several.
  bool most() const { return most_; }
  // Whether each row has the one move of its own number.
  bool in_order() const { return in_order_; }

  // By move; kNone if the id is unknown.
  std::span<const Row> Rows();
  // By move; kNone if the id is unknown or has a later move.
  std::span<const Row> RowsOfLastMoves();

 private:
  size_t index_rows_ = 0;
  bool most_ = false;
  bool large_ = false;  // Whether `rows_` is worth keeping as the next guess.
  bool in_order_ = false;
  Buffer<Row> rows_;             // Filled only on demand if `in_order_`.
  Buffer<uint32_t> last_moves_;  // By row, and set only for those in `rows_`.
  Buffer<Row> guess_;
};

}  // namespace ambit::core
