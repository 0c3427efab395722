// A query in a few words, for the log.
#pragma once

#include <string>

#include "core/schema/query.h"

namespace ambit::server {

// Such as "region", "nearest", "cast" or "standings".
const char* KindOf(const core::Query& query);

// The region of the first question as an EXPR, cut short with "..." after some 200 bytes.
std::string RegionText(const core::Query& query, int dimensions);

}  // namespace ambit::server
