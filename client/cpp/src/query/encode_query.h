#pragma once

#include <cstddef>
#include <string>

#include "ambit/query_spec.h"
#include "ambit/status.h"

namespace ambit::internal {

// Checks a query, appends it to `bytes` as a TickRequest that holds nothing else, and returns the
// number of questions. Appends nothing on an error.
Result<size_t> AppendQuery(const QuerySpec& query, size_t dimensions, std::string& bytes);

}  // namespace ambit::internal
