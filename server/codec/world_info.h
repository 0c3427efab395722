// Worlds' settings and descriptions, to and from messages.
#pragma once

#include <string>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "core/world/world.h"
#include "proto/wire/messages.h"
#include "proto/wire/writer.h"

namespace ambit::server {

// Does not check the settings' values, which the core does.
absl::StatusOr<core::WorldSettings> DecodeSettings(const wire::CreateWorldRequest& request);

// Everything but the bodies and tracks.
wire::WorldInfo Describe(const std::string& name, uint64_t instance, core::World& world);

// The size of a message on the wire.
template <core::Message M>
size_t EncodedBytes(const M& message) {
  wire::Writer writer;
  writer.PutFields(message);
  return writer.size();
}

// Each fails if the world's bodies, or its tracks, come to more than kMaxDefinitionsBytes.
absl::Status DescribeBodies(core::World& world, wire::WorldInfo& info);
absl::Status DescribeLevel(core::World& world, wire::WorldInfo& info);
absl::Status DescribeTracks(core::World& world, bool whole_definitions, wire::WorldInfo& info);

}  // namespace ambit::server
