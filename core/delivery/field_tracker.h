#pragma once

#include <array>
#include <chrono>
#include <cstdint>
#include <vector>

#include "core/base/buffer.h"
#include "core/delivery/batch.h"
#include "core/delivery/consumer.h"
#include "core/delivery/entity_values.h"
#include "core/delivery/field_differ.h"
#include "core/watch/row_changes.h"
#include "core/world/snapshot.h"
#include "core/world/writes.h"

namespace ambit::core {

// Finds which of the fields that subscribers chose each version changes, and whom it teleports, and
// reads the values that they are to be sent. A version costs it in proportion to its writes.
//
// Threads: one at a time.
class FieldTracker {
 public:
  // Counts a subscriber's interest, or no longer.
  void Add(const Consumer& subscriber) { Count(subscriber, 1); }
  void Remove(const Consumer& subscriber) { Count(subscriber, -1); }

  // Remembers the chosen fields that `writes` may change, but only if some watch is `located`.
  void BeforeWrite(const Snapshot& world, const Writes& writes, bool located);
  // Adds what the last BeforeWrite()'s writes changed to `changes`, which has noted `written`.
  void AfterWrite(const Snapshot& world, const Changes& written, RowChanges& changes);
  // Whether that AfterWrite() needs `written` to be detailed.
  bool compares_positions() const {
    return ((game_.differ.compared() | readers_.differ.compared()) & kPositionBit) != 0;
  }
  // The fields that the last write had compared for read-only clients alone, and how long it took.
  FieldBits compared_for_readers() const { return readers_.differ.compared(); }
  std::chrono::nanoseconds readers_time() const { return readers_time_; }

  // Gives the batch the values of each entity that has news in its rows.
  void ReadValues(const Snapshot& world, const Interest& interest, Batch& batch);

 private:
  struct Tier {
    // How many subscribers want each field, and those that any does.
    std::array<int, kFieldNumbers> takers{};
    FieldBits wanted = 0;
    FieldDiffer differ;
  };

  void Count(const Consumer& subscriber, int step);
  // Adds an entity to `rows_` unless it is there, and returns its index.
  uint32_t ListOnce(const Snapshot& world, Row row);
  void NoteTeleports(const Snapshot& world, const RowChanges& changes);

  Tier game_;
  Tier readers_;

  // Of the write in progress.
  std::chrono::nanoseconds readers_time_{};
  std::vector<EntityId> teleports_;

  // By row.
  Buffer<uint64_t> teleported_at_;  // As in EntityValues.
  Buffer<uint32_t> entries_;  // Never cleared: it counts only if that entry of `rows_` is the row.

  Buffer<Row> rows_;
};

}  // namespace ambit::core
