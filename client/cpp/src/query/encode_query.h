#pragma once

#include <cstddef>

#include "ambit/query_spec.h"
#include "ambit/status.h"
#include "client/cpp/src/tick/tick_outline.h"
#include "proto/wire/writer.h"

namespace ambit::internal {

// Checks a query, and appends it to `out` as one of a TickRequest's `queries`. Appends nothing on
// an error.
Result<AskedQuery> AppendQuery(const QuerySpec& spec, size_t dimensions, wire::Writer& out);

}  // namespace ambit::internal
