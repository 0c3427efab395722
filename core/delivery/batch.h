#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "absl/status/status.h"
#include "core/delivery/entity_values.h"
#include "core/watch/event_runs.h"
#include "core/watch/events.h"
#include "core/world/writes.h"

namespace ambit::core {

// Which version, and which request, some events lead up to.
struct BatchHeader {
  uint64_t epoch = 0;
  uint64_t version = 0;
  Clock clock;
  uint64_t sequence = 0;
  bool answers = false;  // It answers a request, and so is delivered even with no events.
  absl::Status error;
  absl::Status overrun = {};                                          // As in Events.
  std::shared_ptr<const std::vector<WatchKey>> awaited_follows = {};  // As in Update.
};

inline void AppendDue(WatchKey key, std::span<const EntityId> ids, Due& due) {
  due.keys.push_back(key);
  due.counts.push_back(ids.size());
  due.ids.insert(due.ids.end(), ids.begin(), ids.end());
}

// One consumer's events for one version, or their net effect over several. Reusing the object
// reuses its memory.
struct Batch : EventRuns {
  // Keeps the memory, unless little of it was used.
  void Clear();

  // Its rows, and the ids that are due.
  size_t size() const { return rows.size() + due.ids.size(); }

  // Takes `due` away. Requires that no key is repeated.
  void Encode(const Interest& interest, Events& events);

  BatchHeader header;
  uint64_t first_version = 0;  // The earliest whose writes it may show.
  // Of each entity that has news in the rows. May be null if there are none.
  std::unique_ptr<EntityValues> values;
  Due due;  // As of after the rows.
  // Some key may have several runs, which must be merged before the batch is encoded.
  bool repeats_keys = false;
};

}  // namespace ambit::core
