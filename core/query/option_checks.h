// What the checks of collision and race questions have in common.
#pragma once

#include <string_view>

#include "absl/status/status.h"
#include "core/query/query.h"

namespace ambit::core {

absl::Status RefuseIf(bool wrong, std::string_view field, std::string_view cause);

// Refuses the members of a query that only a question about a region takes. `kind` is what it asks
// instead, such as "collision".
absl::Status CheckNoRegionOptions(const Query& query, const char* kind);

}  // namespace ambit::core
