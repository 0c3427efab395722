// The .level file: a world's geometries and obstacles, as the protocol's LevelFile.
#pragma once

#include <array>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "core/schema/values.h"

namespace ambit::cli {

struct SavedLevel {
  int dimensions = 3;
  std::array<int, 2> ground_axes = {0, 1};
  // They only define geometries, and upsert obstacles that have those.
  std::vector<core::LevelEdit> edits;
};

// The edits pass CheckLevelEdit().
absl::StatusOr<SavedLevel> ParseSavedLevel(std::string_view bytes);

// Bytes that ParseSavedLevel() reads back exactly.
std::string FormatSavedLevel(SavedLevel level);

}  // namespace ambit::cli
