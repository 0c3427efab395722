// A slow tick's line in the log.
#pragma once

#include <cstdint>
#include <string>

#include "core/schema/query.h"
#include "server/session/observer.h"

namespace ambit::server {

// Says where the time went. `unlogged` is how many of the world's slow ticks had no line since the
// last that did.
void LogSlowTick(const TickReport& report, int dimensions, uint64_t unlogged);

// Such as "region", "nearest", "cast" or "standings".
const char* KindOf(const core::Query& query);

// The region of the first question as an EXPR, cut short with "..." after some 200 bytes.
std::string RegionText(const core::Query& query, int dimensions);

}  // namespace ambit::server
