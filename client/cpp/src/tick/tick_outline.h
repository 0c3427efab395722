#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "ambit/point.h"

namespace ambit::internal {

struct AskedQuery {
  size_t bytes = 0;
  size_t questions = 0;
  bool asks_if_clear = false;  // It is a LineOfSight or a Fit.
  uint32_t ticket = 0;         // Its index in the tick, unless Clear() has kept a query.
  bool joined = false;         // Each of its questions has a ticket of its own instead.
};

// What must be remembered of a tick that was sent, in order to read its reply.
struct TickOutline {
  uint64_t sequence = 0;
  size_t dimensions = 0;
  std::vector<AskedQuery> queries;
  std::vector<uint32_t> joined_tickets;  // By question of the joined queries.
  std::vector<EntityId> short_lived;     // Upserted and then removed. Ascending.
};

}  // namespace ambit::internal
