// The flags' limits on regions, which may be lower than the core's own.
#pragma once

#include <span>

#include "absl/status/status.h"
#include "core/schema/query.h"
#include "core/schema/values.h"
#include "server/limits/limits.h"

namespace ambit::server {

// An error starts with the field, such as "queries[2].region".
absl::Status CheckExtents(std::span<const core::Query> queries, const ServerLimits& limits);
absl::Status CheckExtents(std::span<const core::Watches> watches, const ServerLimits& limits);

}  // namespace ambit::server
