#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "client/cli/command.h"
#include "client/cli/csv/file_context.h"
#include "client/cli/entities.h"
#include "client/cli/flags/axes_flags.h"

namespace ambit::cli {

struct Loaded {
  World world;
  size_t entities = 0;
};

// The flags that go with an entity file, wherever it is loaded.
struct LoadFlags {
  void AddTo(Usage& usage, std::string bodies_help);

  // Reads the entity file and those that the flags name, and then loads them as one tick. A world
  // that exists keeps each setting that no flag gives.
  absl::StatusOr<Loaded> Load(const Client& client, const std::string& world_name,
                              const std::string& path) const;

  // For a command with no entity file. Empty without --bodies.
  absl::StatusOr<std::vector<core::BodyDefinition>> ReadBodiesAlone(int dimensions) const;

  std::string bodies_path;
  bool bodies_given = false;
  std::vector<std::string> track_paths;
  AxesFlags axes;
  FileContext files;
  std::optional<uint64_t> history;
  core::Clock clock;
};

}  // namespace ambit::cli
