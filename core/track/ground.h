// Arithmetic on the ground plane.
#pragma once

#include <algorithm>
#include <cmath>

#include "core/track/place.h"

namespace ambit::core {

inline double Dot(GroundPoint a, GroundPoint b) { return a.x * b.x + a.y * b.y; }
// Positive if `a` points to the right of `b`.
inline double Cross(GroundPoint a, GroundPoint b) { return a.x * b.y - a.y * b.x; }
inline double Norm(GroundPoint vector) { return std::sqrt(Dot(vector, vector)); }

// Exactly `from` if `t` is 0, or if the two are equal.
template <typename T>
T Mix(T from, T to, double t) {
  return from + (to - from) * t;
}
// Rounding never takes a width to 0.
inline TrackWidths Mix(TrackWidths from, TrackWidths to, double t) {
  return {std::max(Mix(from.left, to.left, t), std::min(from.left, to.left)),
          std::max(Mix(from.right, to.right, t), std::min(from.right, to.right))};
}

}  // namespace ambit::core
