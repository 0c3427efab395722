#include "core/body/rotation.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <tuple>
#include <utility>

#include "core/body/vectors.h"

namespace ambit::core {
namespace {

// A right angle made from a sine and a cosine is off by a few ulps, which is enough to make what
// merely touches overlap. Only an entry alone in its row becomes 1 or -1: a slight turn has a
// cosine that is as near to 1, and is real.
void SnapToAxes(std::array<double, 3>& row) {
  constexpr double kRounding = 4 * std::numeric_limits<double>::epsilon();
  for (double& value : row) {
    if (std::abs(value) <= kRounding) value = 0;
  }
  if (std::ranges::count(row, 0.0) != 2) return;
  for (double& value : row) value = value == 0 ? 0 : std::copysign(1.0, value);
}

}  // namespace

Orientation TurnAboutUp(double cosine, double sine, const Space& space) {
  auto [first, second] = space.ground;
  // With z up, a heading turns x toward y in whichever order the ground axes are given.
  if (space.dimensions < 3 || first + second == 1 || std::max(first, second) > 2) {
    std::tie(first, second) = std::pair(0, 1);
  }
  const bool right_handed = (second == (first + 1) % 3) != space.mirrored();
  Orientation turn = {cosine, 0, 0, 0};
  turn[4 - first - second] = right_handed ? sine : -sine;
  return turn;
}

Orientation Slerp(const Orientation& from, const Orientation& to, double fraction) {
  if (from == to) return from;
  Orientation start;
  Orientation end;
  Normalize(from.data(), 4, start.data());
  Normalize(to.data(), 4, end.data());
  const double sign = Dot(start.data(), end.data(), 4) < 0 ? -1 : 1;
  for (double& value : end) value *= sign;
  // An arc cosine would lose half the digits of a small angle.
  const double angle =
      2 * std::atan2(std::sqrt(SumOfSquares(4, [&](int i) { return start[i] - end[i]; })),
                     std::sqrt(SumOfSquares(4, [&](int i) { return start[i] + end[i]; })));
  if (angle == 0) return from;
  const double of_start = std::sin((1 - fraction) * angle) / std::sin(angle);
  const double of_end = std::sin(fraction * angle) / std::sin(angle);
  for (int i = 0; i < 4; ++i) start[i] = of_start * start[i] + of_end * end[i];
  return start;
}

Rotation::Rotation(const double* orientation)
    : turns_(orientation[1] != 0 || orientation[2] != 0 || orientation[3] != 0) {
  if (!turns_) return;
  // With the largest value made 1, no length underflows, and as no square root is taken, quarter
  // and half turns are exact.
  const double largest = LargestMagnitude(orientation, 4);
  const double w = orientation[0] / largest;
  const double x = orientation[1] / largest;
  const double y = orientation[2] / largest;
  const double z = orientation[3] / largest;
  rows_ = {{{(w * w + x * x) - (y * y + z * z), 2 * (x * y - w * z), 2 * (x * z + w * y)},
            {2 * (x * y + w * z), (w * w + y * y) - (x * x + z * z), 2 * (y * z - w * x)},
            {2 * (x * z - w * y), 2 * (y * z + w * x), (w * w + z * z) - (x * x + y * y)}}};
  const double norm = (w * w + x * x) + (y * y + z * z);
  for (auto& row : rows_) {
    for (double& value : row) value /= norm;
    SnapToAxes(row);
  }
}

void Rotation::Apply(const double* point, int dimensions, double* out) const {
  if (!turns_) {
    for (int axis = 0; axis < dimensions; ++axis) out[axis] = point[axis];
    return;
  }
  const std::array<double, 3> given = {point[0], point[1], dimensions == 3 ? point[2] : 0};
  out[0] = Dot(rows_[0].data(), given.data(), 3);
  out[1] = Dot(rows_[1].data(), given.data(), 3);
  if (dimensions == 3) out[2] = Dot(rows_[2].data(), given.data(), 3);
}

Rotation Rotation::Inverse() const {
  Rotation inverse = *this;
  for (int row = 0; row < 3; ++row) {
    for (int column = 0; column < 3; ++column) inverse.rows_[row][column] = rows_[column][row];
  }
  return inverse;
}

Rotation Rotation::After(const Rotation& first) const {
  if (!turns_) return first;
  Rotation both = *this;
  const Rotation undo = first.Inverse();
  for (auto& row : both.rows_) {
    undo.Apply(row.data(), 3, row.data());
    SnapToAxes(row);
  }
  return both;
}

Rotation Rotation::OnGround(const Space& space) const {
  if (!turns_) return {};
  // The cosine and sine by which each ground axis is turned, times its length seen from above.
  const auto [first, second] = space.ground;
  const std::array by_first = {rows_[first][first], rows_[second][first]};
  const std::array by_second = {rows_[second][second], -rows_[first][second]};

  bool goes_by_second =
      space.convention == Convention::kUnity || space.convention == Convention::kGodot;
  if (space.convention == Convention::kUnnamed && first == 0 && second == 2) {
    // With y up and no engine named, forward is z, unless rolling about x has reversed that. The
    // mean of the two directions is the turn about up, which no pure roll or pitch changes.
    const std::array mean = {by_first[0] + by_second[0], by_first[1] + by_second[1]};
    goes_by_second = Dot(by_second.data(), by_second.data(), 2) > Slack(1) &&
                     Dot(by_second.data(), mean.data(), 2) > -Slack(1);
  }
  const auto [x, y] = goes_by_second ? by_second : by_first;
  const double length = std::sqrt(x * x + y * y);
  if (length <= Slack(1)) return {};
  // Two forms of the half angle's tangent, each free of cancellation on its own side.
  const Orientation heading =
      x >= 0 ? Orientation{length + x, 0, 0, y} : Orientation{y, 0, 0, length - x};
  return Rotation(heading.data());
}

}  // namespace ambit::core
