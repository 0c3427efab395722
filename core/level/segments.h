#pragma once

#include <array>
#include <cstddef>

#include "core/level/vec3.h"

namespace ambit::core {

// Some rays in a geometry's own coordinates, as a column for each axis.
struct Segments {
  static constexpr size_t kMost = 256;
  // The padding keeps the columns out of each other's way in the cache.
  template <typename T>
  using Columns = std::array<std::array<T, kMost + 64 / sizeof(T)>, 3>;

  Beam beam(size_t i) const {
    return Beam::Along({from[0][i], from[1][i], from[2][i]}, {to[0][i], to[1][i], to[2][i]}, error);
  }

  size_t size;
  Box3 area;     // Holds them all.
  double error;  // More than any coordinate is out by.
  alignas(64) Columns<double> from;
  Columns<double> to;
};

}  // namespace ambit::core
