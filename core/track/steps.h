// Rounding a length to steps of `distance`.
#pragma once

#include "core/track/place.h"

namespace ambit::core {

// A projection within this many steps of the start of one is put exactly there. So rounding does
// not take the start line, or a point that was located, into the step before.
inline constexpr double kSnap = 1e-6;

inline double StepsOf(double along, double lap_length) { return along / lap_length * kStepsPerLap; }

}  // namespace ambit::core
