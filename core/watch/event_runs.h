// Events as the engine makes them, which say enough about the state before them to be merged.
#pragma once

#include <cstdint>

#include "core/base/buffer.h"
#include "core/schema/values.h"
#include "core/tree/layout.h"
#include "core/watch/events.h"

namespace ambit::core {

// A watch's number in its world, for as long as it exists.
using WatchId = uint32_t;

// What became of one entity in one watch.
struct EventRow {
  bool leaves() const { return change >= Change::kLeftEnded; }
  // A member that only moved has a row too, as a change to the same band.
  bool is_event() const { return change != Change::kBand || band != band_before; }

  EntityId id;
  // The pair of `row` and `generation` changes whenever the id has been removed in between. In a
  // leave they are as they were before it, and the row is kNone if the id has been removed since.
  Row row;
  uint32_t generation;
  Change change;
  uint8_t band;
  uint8_t band_before;
  // It is a member, and has entered or been replaced, or RowChanges::altered() is true of it.
  bool located;
  uint8_t news = 0;  // Set in a subscriber's copy of the row, as Interest::NewsOf() gives it.
};

// One watch's rows, which follow those of the run before it, ascending by id.
struct EventRun {
  WatchKey key;
  uint32_t count;
  bool ended;
  bool seeded;  // The rows start from members that the client gave, and not from earlier rows.
};

struct EventRuns {
  void ClearRuns() {
    runs.clear();
    rows.clear();
  }

  Buffer<EventRun> runs;
  Buffer<EventRow> rows;
};

}  // namespace ambit::core
