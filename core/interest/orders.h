#pragma once

#include <cstdint>
#include <span>

#include "core/interest/watches.h"
#include "core/world/writer_log.h"

namespace ambit::core {

// The changes of watches in one tick, or in one request of a subscriber.
struct Orders {
  std::span<const WatchKey> drops;
  std::span<const Watches> watches;
  std::span<const WatchKey> follows;
  Stamp stamp;
  // Members that a new watch starts from and keeps are reported as having moved.
  bool locate_seeds = false;
};

}  // namespace ambit::core
