// Whole worlds, to and from a server.
#pragma once

#include <chrono>
#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "ambit/client.h"
#include "client/cli/csv/entity_file.h"
#include "core/world/writes.h"

namespace ambit::cli {

// A command's ticks may carry a whole world, and no frame waits on them.
inline constexpr CallOptions kPatientCall = {.timeout = std::chrono::minutes(10)};

struct LoadOptions {
  std::vector<core::BodyDefinition> bodies;
  std::vector<core::TrackDefinition> tracks;
  core::Clock clock;
  WorldSettings settings;  // The table gives the dimensions.
};

// Creates the world if need be, and then defines the bodies and tracks and upserts every row in one
// tick.
absl::StatusOr<World> LoadEntities(const Client& client, const std::string& world_name,
                                   const EntityTable& table, const LoadOptions& options = {});

// All of a row but its place on a track.
Entity EntityAt(const EntityTable& table, size_t row);

// Every body that the table names is among those `given` by --bodies, or is `in_world` already.
absl::Status CheckBodiesExist(const EntityTable& table, std::span<const core::BodyDefinition> given,
                              std::span<const core::BodyDefinition> in_world = {});
absl::Status DefineBodies(std::span<const core::BodyDefinition> bodies, Tick& tick);
absl::StatusOr<std::vector<core::BodyDefinition>> FetchBodies(const Client& client,
                                                              const std::string& world_name);

// Asks for every entity by id, with every field but tracks and places, which not every moment has.
// ToTable() takes its answer, with or without those two.
Query AllEntities(int dimensions);
EntityTable ToTable(const Answer& answer, int dimensions);

}  // namespace ambit::cli
