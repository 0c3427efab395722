// A level as seen from above, in pixels.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include "core/level/level.h"
#include "core/picture/plane.h"

namespace ambit::core {

// What a pixel shows. From kDarkestGround to kLightestGround it is ground, which is the lighter the
// higher it is and the more it faces the top left of the page.
inline constexpr uint8_t kNoLevelPixel = 0;
inline constexpr uint8_t kDarkestGround = 1;
inline constexpr uint8_t kLightestGround = 253;
inline constexpr uint8_t kSolidPixel = 254;  // The inside of a solid, or a wall under a roof.
inline constexpr uint8_t kWallPixel = 255;

// On the ground axes. Empty if the level is.
Extent ExtentOf(const Level& level);

// The pixels that cover `window`, row after row from its low corner. Obstacles of every phase show,
// and so does a wall that is thinner than a pixel. Windows that adjoin leave no seam.
//
// Cost: at most two ground probes and four short rays for each pixel. Gives nothing if `give_up`,
//   which is asked every few pixels, is true.
std::optional<std::vector<uint8_t>> DrawLevel(const Level& level, const Extent& window, int columns,
                                              int rows, const std::function<bool()>& give_up = {});

}  // namespace ambit::core
