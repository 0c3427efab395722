#pragma once

#include <array>
#include <cstddef>

#include "core/level/triangle.h"

namespace ambit::core {

// Many segments, each with a triangle, in columns, so that a vector weighs several at once.
struct Crossings {
  static constexpr size_t kMost = 128;

  // The points are the three corners and then the segment's end, all measured from its start.
  void Set(int point, size_t i, const Vec3& value) {
    for (int axis = 0; axis < 3; ++axis) points[point][axis][i] = value[axis];
  }
  // Sets the first `count` verdicts, as WeighCrossing() gives them.
  void Weigh(size_t count);

  // The padding keeps the columns out of each other's way in the cache.
  alignas(64) std::array<std::array<std::array<double, kMost + 8>, 3>, 4> points;
  std::array<double, kMost> verdicts;
};

}  // namespace ambit::core
