#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "ambit/tick.h"
#include "client/cpp/src/tick/tick_outline.h"
#include "client/cpp/src/tick/writes.h"
#include "client/cpp/src/watch/watch_edits.h"
#include "proto/wire/writer.h"

namespace ambit::internal {

struct TickData {
  size_t dimensions = 0;
  Writes writes;
  std::vector<Watermark> watermarks;
  WatchEdits watch_edits;
  // Each query as a TickRequest of its own. Messages merge when their bytes are joined, so any run
  // of these can end a part.
  wire::Writer query_bytes;
  std::vector<AskedQuery> queries;
  std::optional<uint64_t> frame;
  std::optional<double> time;
};

// Each adds every row, or none. A column has a row per id, or is empty if the proto lets it be. An
// error starts with Field::one, such as "radius".
Status UpsertAll(Tick& tick, const core::Upserts& upserts);
// A bit in both `clear_tags` and `set_tags` is set. Requires that there are no `heights`.
Status PatchAll(Tick& tick, const core::Patch& patch);

// Makes teleports of the moves and places that these ids are given in this tick.
void MarkTeleports(Tick& tick, std::span<const EntityId> ids);

}  // namespace ambit::internal
