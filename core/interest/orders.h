#pragma once

#include <cstdint>
#include <span>

#include "core/interest/watches.h"

namespace ambit::core {

// The changes of watches in one tick, or in one request of a subscriber.
struct Orders {
  std::span<const WatchKey> drops;
  std::span<const Watches> watches;
  std::span<const WatchKey> follows;
  uint64_t writer = 0;
};

}  // namespace ambit::core
