#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "core/base/limits.h"
#include "core/level/level.h"

namespace ambit::core {

struct EditedLevel {
  std::shared_ptr<const Level> level;
  std::vector<Box3> changed;      // They hold all that differs from the level before.
  std::vector<EntityId> unknown;  // Ids that named no obstacle.
  std::vector<std::string> left_out;
};

struct EditOptions {
  // Starts from no level, rather than from the one given.
  bool replaces = false;
  // Leaves out each part that does not suit the level, and says why, rather than refuse them all. A
  // limit still refuses them, but only if their result passes it.
  bool lenient = false;
};

// Applies edits that have passed CheckLevelEdit(). An error starts with such as "level[2].".
absl::StatusOr<EditedLevel> EditLevel(const Level& level, std::span<const LevelEdit> edits,
                                      const Limits& limits, EditOptions options = {});

}  // namespace ambit::core
