#pragma once

#include <array>

#include "core/base/dimensions.h"
#include "core/base/limits.h"

namespace ambit::core {

// A quaternion w, x, y, z, of any length but 0.
using Orientation = std::array<double, 4>;

inline constexpr Orientation kUnturned = {1, 0, 0, 0};

// The turn about the world's up by a heading, given the cosine and sine of half of it.
Orientation TurnAboutUp(double cosine, double sine, const Space& space);

// A `fraction` of the shorter way between two orientations, at an even pace. Exactly `from` if they
// are equal.
Orientation Slerp(const Orientation& from, const Orientation& to, double fraction);

// A turn about the origin. The default is none, and is the only one outside 2 and 3 dimensions.
class Rotation {
 public:
  Rotation() = default;
  // Requires four values that have passed CheckValues().
  explicit Rotation(const double* orientation);

  bool turns() const { return turns_; }
  // Of its matrix.
  const std::array<double, 3>& row(int axis) const { return rows_[axis]; }

  // `out` may be `point`.
  void Apply(const double* point, int dimensions, double* out) const;

  Rotation Inverse() const;
  // Turns by `first`, and then by this.
  Rotation After(const Rotation& first) const;
  // How far this turns the world's forward, seen from above, as a turn of the plane of the two
  // ground axes. None if it points forward straight up or down.
  Rotation OnGround(const Space& space) const;

 private:
  bool turns_ = false;
  std::array<std::array<double, 3>, 3> rows_ = {{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
};

}  // namespace ambit::core
