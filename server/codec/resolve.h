// What a request leaves for the server to work out: defaults, headings and expressions. Sizes and
// values are left to the core's checks.
#pragma once

#include <span>

#include "absl/status/status.h"
#include "core/base/dimensions.h"
#include "core/tick/tick.h"
#include "server/limits/limits.h"

namespace ambit::server {

// No SDK can check an expression, and a person may have typed it. So a mistake in a query or a
// template that has one fails that alone, and the rest of the tick applies. In a catch-up or a
// restore, any bad template fails alone. An error starts with the field, such as
// "queries[2].region".
absl::Status ResolveTick(core::Tick& tick, const core::Space& space, const ServerLimits& limits);

// For a subscriber's request, which any mistake refuses.
absl::Status ResolveWatches(std::span<core::Watches> watches, const core::Space& space,
                            const ServerLimits& limits);

}  // namespace ambit::server
