#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "absl/status/status.h"
#include "core/base/buffer.h"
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

// One consumer's events for one version, or their net effect over several. Reusing the object
// reuses its memory.
struct Batch : EventRuns {
  // Keeps the memory, unless little of it was used.
  void Clear();

  // Requires that no key is repeated. `width` is the number of values in a position, or 0 if the
  // consumer wants none.
  void Encode(int width, Events& events) const;

  BatchHeader header;
  // If the consumer wants them: a point for each row that is located.
  Buffer<double> positions;
  // Some key may have several runs, which must be merged before the batch is encoded.
  bool repeats_keys = false;
};

}  // namespace ambit::core
