#pragma once

#include <vector>

#include "absl/status/statusor.h"
#include "ambit/client.h"
#include "client/cli/connection.h"
#include "core/world/writes.h"

namespace ambit::cli {

struct Answered {
  Reply reply;  // Owns what the answers point into.
  std::vector<Answer> answers;
};

// A world that a command asks.
struct OpenWorld {
  // Runs one tick of queries that each ask one question. Fails if any of them does.
  absl::StatusOr<Answered> Ask(const std::vector<Query>& queries);

  absl::StatusOr<WorldInfo> Info() const;

  Connection connection;
  World world;
  // These go with the first questions, so that a command with a mistake in it changes nothing.
  std::vector<core::BodyDefinition> bodies_to_define;
  std::vector<core::TrackDefinition> tracks_to_define;
};

}  // namespace ambit::cli
