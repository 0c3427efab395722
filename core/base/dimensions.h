#pragma once

#include <array>
#include <type_traits>

#include "core/base/limits.h"

namespace ambit::core {

// Room for a point in any world.
using Coordinates = std::array<double, kMaxDimensions>;

// Calls `body` with the number of dimensions: as a compile-time constant for 2 and 3, so that its
// loops over axes unroll, and otherwise as an int.
template <typename Body>
decltype(auto) WithDimensions(int dimensions, Body&& body) {
  if (dimensions == 3) return body(std::integral_constant<int, 3>());
  if (dimensions == 2) return body(std::integral_constant<int, 2>());
  return body(dimensions);
}

}  // namespace ambit::core
