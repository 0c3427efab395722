// A world on a server, and what passes between it and files.
#pragma once

#include <chrono>
#include <span>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "ambit/client.h"
#include "client/cli/connection.h"
#include "client/cli/csv/entity_file.h"
#include "client/cli/level/saved_level.h"

namespace ambit::cli {

// A command's ticks may carry a whole world, and no frame waits on them.
inline constexpr CallOptions kPatientCall = {.timeout = std::chrono::minutes(10)};

struct Answered {
  Reply reply;  // Owns what the answers point into.
  std::vector<Answer> answers;
};

// A world that a command asks.
struct OpenWorld {
  // The world `name`, which must exist.
  static absl::StatusOr<OpenWorld> Of(absl::StatusOr<Connection> connection,
                                      const std::string& name);

  // Runs one tick, and gives the answer to each question of each query. Fails if any question does.
  absl::StatusOr<Answered> Ask(const std::vector<Query>& queries);

  absl::StatusOr<WorldInfo> Info() const;

  Connection connection;
  World world;
  // These go with the first questions, so that a command with a mistake in it changes nothing.
  std::vector<core::BodyDefinition> bodies_to_define;
  std::vector<core::TrackDefinition> tracks_to_define;
};

// Every body that the table names is among those `given` by --bodies, or is `in_world` already.
absl::Status CheckBodiesExist(const EntityTable& table, std::span<const core::BodyDefinition> given,
                              std::span<const core::BodyDefinition> in_world = {});
absl::Status DefineBodies(std::span<const core::BodyDefinition> bodies, Tick& tick);
absl::StatusOr<std::vector<core::BodyDefinition>> FetchBodies(const Client& client,
                                                              const std::string& world_name);
absl::Status DefineTracks(std::span<const core::TrackDefinition> tracks, Tick& tick);
absl::StatusOr<std::vector<core::TrackDefinition>> FetchTracks(const Client& client,
                                                               const std::string& world_name);
absl::StatusOr<SavedLevel> FetchSavedLevel(const OpenWorld& open);

// Asks for every entity by id, with every field but tracks and places, which not every moment has.
// ToTable() takes its answer, with or without those two.
Query AllEntities(int dimensions);
EntityTable ToTable(const Answer& answer, int dimensions);

}  // namespace ambit::cli
