// Determinants whose signs are exact, unless products underflow. Each is computed in double, and
// again without rounding if that may have been out by more than `tolerance`, relative.
#pragma once

#include "core/level/vec3.h"

namespace ambit::core {

// Tolerances: for the sign alone, and for a value.
inline constexpr double kSignOnly = 1;
inline constexpr double kPrecise = 0x1p-40;

// ((b - a) x (c - a)) . (point - a): positive on the side that the triangle's normal points to.
double SignedVolume(const Vec3& a, const Vec3& b, const Vec3& c, const Vec3& point,
                    double tolerance = kSignOnly);

// The value of (b - a) x (c - a) on one axis: twice the triangle's area as seen along that.
double SignedArea(const Vec3& a, const Vec3& b, const Vec3& c, int axis,
                  double tolerance = kSignOnly);

inline int SignOf(double value) {
  return static_cast<int>(value > 0) - static_cast<int>(value < 0);
}

}  // namespace ambit::core
