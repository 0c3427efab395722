#pragma once

#include <cassert>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "core/base/buffer.h"
#include "core/base/thread_pool.h"
#include "core/world/id_index.h"

namespace ambit::core {

// Which entity each of a tick's moves is for. Games list their entities in much the same order tick
// after tick, so the last large tick's order is kept as a guess. No result depends on the guess.
class MoveRows {
 public:
  // Appends the ids that have no row to `unknown`.
  void Find(const IdIndex& index, std::span<const EntityId> ids, ThreadPool& pool,
            std::vector<EntityId>& unknown);

  // Whether there are moves for most rows.
  bool most() const { return most_; }
  // Requires most(). By row, its last move or kNone; null if each row's has the row's own number.
  const uint32_t* by_row() const {
    assert(most());
    return in_order_ ? nullptr : known_places_.data();
  }

  // By move; kNone if the id is unknown.
  std::span<const Row> Rows();
  // By move; kNone if the id is unknown or has a later move.
  std::span<const Row> RowsOfLastMoves();

 private:
  void Learn(ThreadPool& pool);

  size_t index_rows_ = 0;
  bool most_ = false;
  bool in_order_ = false;
  Buffer<Row> rows_;             // Filled only on demand if `in_order_`.
  Buffer<uint32_t> last_moves_;  // By row, and set only for those in `rows_`.
  // The last large tick's order, as a RowOrder has it.
  Buffer<Row> known_rows_;
  Buffer<uint32_t> known_places_;
};

}  // namespace ambit::core
