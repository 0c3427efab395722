#pragma once

#include <cstdint>
#include <span>

#include "absl/status/status.h"
#include "core/watch/watches.h"
#include "core/world/writer_log.h"

namespace ambit::core {

// The changes of watches in one tick, or in one request of a subscriber.
struct WatchEdits {
  std::span<const WatchKey> drops;
  std::span<const Watches> watches;
  std::span<const WatchKey> follows;
  Stamp stamp;
  // Members that a new watch starts from and keeps are reported as having moved.
  bool locate_seeds = false;
  // If it is not OK, it refuses orders that would add to the number of watches and follows.
  absl::Status no_room;
};

}  // namespace ambit::core
