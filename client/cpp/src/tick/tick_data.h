#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "ambit/tick.h"
#include "client/cpp/src/query/query_batches.h"
#include "client/cpp/src/tick/moves_loan.h"
#include "client/cpp/src/tick/tick_outline.h"
#include "client/cpp/src/tick/writes.h"
#include "client/cpp/src/watch/watch_edits.h"
#include "proto/wire/writer.h"

namespace ambit::internal {

struct TickData {
  ~TickData() { EndLoan(/*keeps_moves=*/false); }

  // Lends `writes.moves`, and takes the memory of `spare`. Null if they are few, or on loan
  // already.
  std::shared_ptr<MovesLoan> LendMoves(Writes::Moves& spare) const;
  // Must come before any change to them. Unless it `keeps_moves`, they must then be cleared.
  void EndLoan(bool keeps_moves);

  size_t dimensions = 0;
  Writes writes;
  std::vector<Watermark> watermarks;
  WatchEdits watch_edits;
  // Each query as a TickRequest of its own. Messages merge when their bytes are joined, so any run
  // of these can end a part.
  wire::Writer query_bytes;
  std::vector<AskedQuery> queries;
  QueryBatches batches;  // Each that has grown is sent in place of its first query.
  std::optional<uint64_t> frame;
  std::optional<double> time;

  // What callbacks have added since the tick was last sent, which Clear() leaves. Null if nothing.
  mutable std::unique_ptr<Tick> from_callbacks;
  bool holds_callbacks_part = false;  // It is another tick's `from_callbacks`.
  // A query that Clear() left keeps its ticket. Later ones take the lowest that are free.
  std::vector<uint32_t> kept_tickets;  // Ascending.
  uint32_t next_ticket = 0;

  mutable std::atomic<bool> on_loan = false;
  mutable std::shared_ptr<MovesLoan> loan;
};

// Each adds every row, or none. A column has a row per id, or is empty if the proto lets it be. An
// error starts with Field::one, such as "radius".
Status UpsertAll(Tick& tick, const core::Upserts& upserts);
// A bit in both `clear_tags` and `set_tags` is set. Requires that there are no `heights`.
Status PatchAll(Tick& tick, const core::Patch& patch);

// Adds an edit of the level, or nothing. Unlike Tick's own calls, it has the protocol's errors.
Status EditLevel(Tick& tick, core::LevelEdit edit);

// Makes teleports of the moves and places that these ids are given in this tick.
void MarkTeleports(Tick& tick, std::span<const EntityId> ids);

}  // namespace ambit::internal
