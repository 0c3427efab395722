#pragma once

#include "client/cli/command.h"
#include "server/limits/limits.h"

namespace ambit::cli {

// Adds a --max-* flag for each limit. They store into `limits`, which must outlive `usage`.
void AddLimitFlags(Usage& usage, server::ServerLimits& limits);

}  // namespace ambit::cli
