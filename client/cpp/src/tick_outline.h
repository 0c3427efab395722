#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "ambit/point.h"

namespace ambit::internal {

// What must be remembered of a tick that was sent, in order to read its reply.
struct TickOutline {
  uint64_t sequence = 0;
  size_t dimensions = 0;
  std::vector<size_t> questions;      // By query.
  std::vector<EntityId> short_lived;  // Upserted and then removed. Ascending.
};

}  // namespace ambit::internal
