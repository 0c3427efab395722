#pragma once

#include <cstddef>

#include "absl/functional/function_ref.h"
#include "ambit/query_spec.h"
#include "ambit/status.h"
#include "client/cpp/src/tick/tick_outline.h"
#include "core/schema/query.h"
#include "proto/wire/writer.h"

namespace ambit::internal {

// Checks a query, and appends it to `out` as one of a TickRequest's `queries`, unless `joins` takes
// it. It then has no bytes. Appends nothing on an error.
Result<AskedQuery> AppendQuery(const QuerySpec& spec, size_t dimensions, wire::Writer& out,
                               absl::FunctionRef<bool(const core::Query&)> joins);

}  // namespace ambit::internal
