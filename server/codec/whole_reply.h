#pragma once

#include "absl/status/status.h"
#include "core/tick/tick.h"

namespace ambit::server {

// Refuses a TickOnce whose reply could not hold its unknown ids, and an error for each query.
absl::Status CheckReplyFits(core::World& world, const core::Tick& tick);

}  // namespace ambit::server
