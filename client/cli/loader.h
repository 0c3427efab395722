#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "ambit/client.h"
#include "client/cli/command.h"
#include "client/cli/file_reader.h"
#include "client/cli/flags/axes_flags.h"
#include "client/cli/flags/level_flags.h"

namespace ambit::cli {

struct Loaded {
  World world;
  size_t entities = 0;
  size_t obstacles = 0;
};

// Puts an entity file and a level into a world, as the flags that go with them say.
struct Loader {
  void AddTo(Usage& usage, std::string bodies_help);
  // Adds the flags of `history`, `frame` and `time`.
  void AddTickFlags(Usage& usage);

  // Reads the entity file and those that the flags name, and then loads them as one tick. The world
  // is created if need be. One that exists keeps each setting that no flag gives. Requires a
  // `path`, or that a flag of `level` was given.
  absl::StatusOr<Loaded> Load(const Client& client, const std::string& world_name,
                              const std::optional<std::string>& path);

  std::optional<std::string> bodies_path;
  std::vector<std::string> track_paths;
  LevelFlags level;
  AxesFlags axes;
  FileReader files;
  std::optional<uint64_t> history;
  std::optional<uint64_t> frame;
  std::optional<double> time;
};

}  // namespace ambit::cli
