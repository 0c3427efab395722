#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "ambit/level.h"
#include "ambit/world_settings.h"
#include "client/cli/command.h"
#include "client/cli/level/saved_level.h"

namespace ambit::cli {

// What the files of LevelFlags hold.
class LevelFromFiles {
 public:
  // That of the first file. Requires that there is one.
  int dimensions() const { return parts_.front().level.dimensions; }
  size_t obstacles() const;
  bool empty() const { return parts_.empty(); }

  // Gives each file that was not saved an obstacle, with a name that no other file has. Its id is
  // the one that an earlier load gave that name, or else one that is free.
  absl::Status PlaceGeometries(std::span<const Obstacle> existing);

  // Gives up the edits of every file. Fails if a file does not suit such a world.
  absl::StatusOr<std::vector<core::LevelEdit>> TakeEdits(const WorldSettings& settings);

 private:
  friend class LevelFlags;

  struct Part {
    std::string path;
    SavedLevel level;
    // Whether it is a .level. Any other has one geometry, and suits any ground axes.
    bool saved = false;
  };

  std::vector<Part> parts_;
};

// --level, and --terrain with its --cell and --height-scale.
class LevelFlags {
 public:
  void AddTo(Usage& usage);

  // The name of one that was given, or null.
  const char* given() const;
  std::vector<std::string> paths() const;

  absl::StatusOr<LevelFromFiles> Read() const;

 private:
  std::vector<std::string> level_paths_;
  std::optional<std::string> terrain_path_;
  std::optional<double> cell_;
  std::optional<double> height_scale_;
};

}  // namespace ambit::cli
