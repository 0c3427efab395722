// Tracks, and what refers to them. Sizes and values are left to the core.
#pragma once

#include "ambit/v1/query.pb.h"
#include "ambit/v1/track.pb.h"
#include "core/schema/query.h"
#include "core/world/writes.h"

namespace ambit::server {

core::TrackDefinition DecodeTrack(const v1::Track& track);

core::Placings DecodePlacings(const v1::Placings& placings);

// The race question of `query`, if it has one.
core::Race DecodeRace(const v1::Query& query);

}  // namespace ambit::server
