#pragma once

#include <array>
#include <type_traits>

#include "core/base/limits.h"

namespace ambit::core {

// Room for a point in any world.
using Coordinates = std::array<double, kMaxDimensions>;

// The axes of a world.
struct Space {
  int dimensions = 3;
  std::array<int, 2> ground = {0, 1};

  // The first axis that is not on the ground. It exists only in 3 dimensions or more.
  constexpr int height_axis() const {
    int axis = 0;
    while (axis == ground[0] || axis == ground[1]) ++axis;
    return axis;
  }
};

// Calls `body` with the number of dimensions: as a compile-time constant for 2 and 3, so that its
// loops over axes unroll, and otherwise as an int.
template <typename Body>
decltype(auto) WithDimensions(int dimensions, Body&& body) {
  if (dimensions == 3) return body(std::integral_constant<int, 3>());
  if (dimensions == 2) return body(std::integral_constant<int, 2>());
  return body(dimensions);
}

}  // namespace ambit::core
