#pragma once

#include <span>
#include <string_view>

#include "ambit/status.h"

namespace ambit::internal {

// Checks the number of corners, given flat, and that the outline does not cross or touch itself.
// Requires values that have passed CheckCoordinates().
Status CheckPolygon(std::string_view field, std::span<const double> values);

}  // namespace ambit::internal
