// Worlds' settings and descriptions, to and from messages.
#pragma once

#include <string>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "ambit/v1/ambit.pb.h"
#include "core/world/world.h"

namespace ambit::server {

// Does not check the settings' values, which the core does.
absl::StatusOr<core::WorldSettings> DecodeSettings(const v1::CreateWorldRequest& request);

// Fills in everything but the bodies and tracks.
void Describe(const std::string& name, uint64_t instance, core::World& world, v1::WorldInfo& info);

// Each fails if the world's bodies, or its tracks, come to more than kMaxDefinitionsBytes.
absl::Status DescribeBodies(core::World& world, v1::WorldInfo& info);
absl::Status DescribeTracks(core::World& world, bool whole_definitions, v1::WorldInfo& info);

}  // namespace ambit::server
