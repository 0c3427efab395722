#pragma once

#include <array>
#include <cstdint>
#include <limits>
#include <vector>

#include "core/base/buffer.h"
#include "core/base/thread_pool.h"
#include "core/delivery/batch.h"
#include "core/delivery/entity_values.h"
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
  void Add(const Interest& interest) { Count(interest, 1); }
  void Remove(const Interest& interest) { Count(interest, -1); }

  // Remembers the chosen fields of the entities that `writes` may change.
  void BeforeWrite(const Snapshot& world, const Writes& writes);
  // Adds what the last BeforeWrite()'s writes changed to `changes`, which has noted their version.
  void AfterWrite(const Snapshot& world, RowChanges& changes);

  // Gives the batch the values of each entity that has news in its rows.
  void ReadValues(const Snapshot& world, const Interest& interest, Batch& batch);

 private:
  void Count(const Interest& interest, int step);
  // Adds an entity to `slots_` unless it is there, and returns its index.
  uint32_t ListOnce(const Snapshot& world, Row row);
  // Replaces `out` with the ids and the `fields` of the entities in `slots_`.
  void Read(const Snapshot& world, FieldBits fields, AnswerColumns& out);
  void NoteTeleports(const Snapshot& world, const RowChanges& changes);

  // How many subscribers want each field, and those that any does.
  std::array<int, std::numeric_limits<FieldBits>::digits> takers_{};
  FieldBits wanted_ = 0;

  // Of the write in progress.
  Buffer<Row> written_;
  AnswerColumns before_;  // A row for each of `written_`.
  AnswerColumns after_;
  std::vector<EntityId> teleports_;

  // By row.
  Buffer<uint64_t> teleported_at_;  // As in EntityValues.
  Buffer<uint32_t>
      entries_;  // Never cleared: it counts only if that entry of `slots_` is the row's.

  Buffer<Slot> slots_;
  Buffer<uint32_t> survivors_;  // Indexes of `written_`.
  ThreadPool one_thread_{1};
};

}  // namespace ambit::core
