#include "core/body/rotation.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "absl/strings/str_cat.h"
#include "core/base/checks.h"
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
  for (double& value : row) value = std::round(value);
}

}  // namespace

absl::Status CheckOrientations(std::string_view field, std::span<const double> values,
                               int dimensions, std::span<const EntityId> ids) {
  if (values.empty()) return absl::OkStatus();
  if (dimensions != 2 && dimensions != 3) {
    return FieldError(
        field, absl::StrCat("orientations need 2 or 3 dimensions, but the world has ", dimensions));
  }
  AMBIT_RETURN_IF_ERROR(CheckReals(field, values, Sign::kAny, ids));
  for (size_t row = 0; row < values.size() / 4; ++row) {
    const auto refuse = [&](const char* cause) {
      if (ids.empty() && values.size() == 4) return FieldError(field, cause);
      return FieldError(field, ids.empty() ? absl::StrCat(cause, " (row ", row, ")")
                                           : absl::StrCat(cause, " (id ", ids[row], ")"));
    };
    const double* quaternion = &values[row * 4];
    if (LargestMagnitude(quaternion, 4) == 0) return refuse("the quaternion is zero");
    if (dimensions == 2 && (quaternion[1] != 0 || quaternion[2] != 0)) {
      return refuse("in 2 dimensions a turn must be about z, with x and y both 0");
    }
  }
  return absl::OkStatus();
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

}  // namespace ambit::core
