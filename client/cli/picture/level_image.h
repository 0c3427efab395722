// The level in a picture.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>

#include "absl/status/statusor.h"
#include "ambit/client.h"
#include "core/base/dimensions.h"
#include "core/level/level.h"

namespace ambit::cli {

inline constexpr const char* kWallColor = "#4a4036";

// A copy of the world's level that can be drawn.
absl::StatusOr<std::shared_ptr<const core::Level>> FetchLevelToDraw(const Client& client,
                                                                    const std::string& world,
                                                                    const core::Space& space);

// A PNG file of what core::DrawLevel() gave, which is clear where there is no level. Its first row
// is at the bottom, unless it is `mirrored`.
std::string LevelPng(std::span<const uint8_t> pixels, int columns, bool mirrored);

}  // namespace ambit::cli
