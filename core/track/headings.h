#pragma once

#include "core/track/center_line.h"

namespace ambit::core {

// Gives each rib its heading: that of the chord from some way behind it to as far ahead. So a
// straight has square ribs, and a corner's turn is spread over the stretch around it.
//
// The chord reaches about `leg`, the usual distance between the points that were given, either way.
// It reaches farther where neighbouring ribs would otherwise cross on the surface.
void SetHeadings(CenterLine& line, double leg);

}  // namespace ambit::core
