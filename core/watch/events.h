// What watches report. proto/ambit/v1/watch.proto states what each member means.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "absl/status/status.h"
#include "core/base/limits.h"
#include "core/schema/values.h"

namespace ambit::core {

// Watches that could not be set.
struct WatchFailure {
  absl::Status error;
  std::vector<uint64_t> keys;
};

// The members whose turn it is to be sent.
struct Due {
  void Clear() {
    keys.clear();
    counts.clear();
    ids.clear();
  }

  // Each watch that has any, once, and how many it has.
  std::vector<uint64_t> keys;
  std::vector<uint32_t> counts;
  std::vector<EntityId> ids;  // Ascending within each watch.
};

// Reusing the object reuses its memory.
struct Events {
  bool empty() const {
    return keys.empty() && ended.empty() && located_ids.empty() && changed.ids.empty() &&
           due.keys.empty();
  }
  void Clear();

  // Each watch that has rows, once, and how many it has.
  std::vector<uint64_t> keys;
  std::vector<uint32_t> counts;
  // One of each per row.
  std::vector<EntityId> ids;
  std::vector<Change> changes;
  std::vector<uint8_t> bands;  // Empty if every one is 0.

  std::vector<uint64_t> ended;
  absl::Status overrun;
  std::vector<WatchFailure> failures;
  std::vector<EntityId> located_ids;     // Ascending.
  std::vector<double> positions;         // A point for each of those.
  std::vector<EntityId> teleported_ids;  // Ascending.
  AnswerColumnsOf<Vector> changed;       // Ascending by id.
  Due due;
};

inline void Events::Clear() {
  keys.clear();
  counts.clear();
  ids.clear();
  changes.clear();
  bands.clear();
  ended.clear();
  overrun = {};
  failures.clear();
  located_ids.clear();
  positions.clear();
  teleported_ids.clear();
  ForEachField([](const Field& /*field*/, auto& column) { column.clear(); }, changed);
  due.Clear();
}

// What a world's watches have cost so far, so that it can be checked without a clock.
struct WatchWork {
  size_t reviews = 0;   // Of a watch in full.
  size_t searches = 0;  // Reviews that could not share a descent, because of their form.
  size_t patches = 0;   // Of one written entity against one watch.
  size_t indexed = 0;   // Times that a watch was put in the index of watches.
  size_t lines = 0;     // Lines of sight that full reviews put to the level.
};

}  // namespace ambit::core
