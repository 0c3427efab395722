#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/level/vec3.h"

namespace ambit::core {

// Appends three indexes into `corners` for each of the n - 2 triangles of a polygon, wound as it
// is. The polygon may be concave, and need not be flat. A convex one becomes a fan about its first
// corner. One that crosses itself is split somehow. Cost: quadratic, or cubic at worst.
void Triangulate(std::span<const Vec3> corners, std::vector<uint32_t>& triangles);

// Twice the polygon's area, times its normal.
Vec3 AreaVectorOf(std::span<const Vec3> corners);

}  // namespace ambit::core
