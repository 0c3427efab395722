#include "core/level/triangulate.h"

#include <algorithm>
#include <numeric>

#include "core/level/determinants.h"
#include "core/level/triangle.h"

namespace ambit::core {

Vec3 AreaVectorOf(std::span<const Vec3> corners) {
  Vec3 area{};
  for (size_t i = 2; i < corners.size(); ++i) {
    area = area + Cross(corners[i - 1] - corners[0], corners[i] - corners[0]);
  }
  return area;
}

// Cuts off one ear after another, as seen along the axis that shows the most of the polygon.
void Triangulate(std::span<const Vec3> corners, std::vector<uint32_t>& triangles) {
  const Vec3 area = AreaVectorOf(corners);
  const Vec3 sizes = Abs(area);
  const auto axis = static_cast<int>(std::ranges::max_element(sizes) - sizes.begin());
  const int facing = area[axis] < 0 ? -1 : 1;
  std::vector<uint32_t> left(corners.size());
  std::iota(left.begin(), left.end(), 0);
  const auto around = [&left](size_t i) {
    return std::array{left[(i + left.size() - 1) % left.size()], left[i],
                      left[(i + 1) % left.size()]};
  };
  const auto is_ear = [&](size_t i) {
    const auto [a, b, c] = around(i);
    const Triangle ear = {corners[a], corners[b], corners[c]};
    if (facing * SignedArea(ear[0], ear[1], ear[2], axis) <= 0) return false;
    return std::ranges::none_of(left, [&](uint32_t other) {
      return std::ranges::count(ear, corners[other]) == 0 &&
             Covers(ear, corners[other], axis, facing);
    });
  };
  for (size_t next = 1; left.size() >= 3; next %= left.size()) {
    // If a whole round finds none, what is left has no area or crosses itself.
    for (size_t tried = 0; tried < left.size() && left.size() > 3 && !is_ear(next); ++tried) {
      next = (next + 1) % left.size();
    }
    for (const uint32_t corner : around(next)) triangles.push_back(corner);
    left.erase(left.begin() + next);
  }
}

}  // namespace ambit::core
