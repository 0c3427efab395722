#pragma once

#include "absl/status/status.h"
#include "ambit/v1/tick.pb.h"
#include "core/tick/tick.h"
#include "server/limits/limits.h"

namespace ambit::server {

// Empties `tick`, and gives it what only a first part has, apart from the recovery.
void BeginTick(const v1::TickRequest& first, core::Tick& tick);

// Appends a part's writes, watches and queries. The last part must last until the tick has been
// run.
absl::Status AppendToTick(const v1::TickRequest& part, const core::Space& space,
                          const ServerLimits& limits, core::Tick& tick);

}  // namespace ambit::server
