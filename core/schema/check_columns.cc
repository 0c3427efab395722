#include <algorithm>
#include <cmath>
#include <numbers>

#include "absl/strings/str_cat.h"
#include "core/schema/checks.h"

namespace ambit::core {
namespace {

double Largest(std::span<const double> values) {
  double largest = 0;
  for (const double value : values) largest = std::max(largest, std::abs(value));
  return largest;
}

// Null if a row of usable reals holds what it should.
const char* RowProblem(Holds holds, std::span<const double> row, int dimensions) {
  switch (holds) {
    case Holds::kDirection:
    case Holds::kGroundDirection:
      return Largest(row) == 0 ? "is zero" : nullptr;
    case Holds::kHalfAngle:
      return row[0] > std::numbers::pi + kFloatRounding ? "is above pi; angles are radians"
                                                        : nullptr;
    case Holds::kWeight:
      return row[0] <= 0                  ? "must be above 0"
             : row[0] < 1 / kMaxMagnitude ? "is too near 0"
                                          : nullptr;
    case Holds::kRange:
    case Holds::kHeight:
      return row[0] > row[1] ? "low is above high" : nullptr;
    case Holds::kOrientation:
      if (Largest(row) == 0) return "the quaternion is zero";
      return dimensions == 2 && Largest(row.subspan(1, 2)) > kFloatRounding * Largest(row)
                 ? "in 2 dimensions a turn must be about z, with x and y both 0"
                 : nullptr;
    default:
      return nullptr;
  }
}

}  // namespace

absl::Status CheckSize(const Field& field, size_t size, const ColumnUse& use, bool fixed) {
  if (size == 0 && field.rows != Rows::kEach && (field.rows != Rows::kEachIfFixed || !fixed)) {
    return absl::OkStatus();
  }
  if (field.holds == Holds::kHeight && use.dimensions < 3) {
    return FieldError(field.name, "needs 3 dimensions or more");
  }
  const size_t width = field.Width(use.dimensions);
  const size_t rows = use.ids ? use.ids->size() : use.questions;
  if (field.rows == Rows::kList ? size % width == 0
                                : size == rows * width || (size == width && !use.ids)) {
    return absl::OkStatus();
  }
  const std::string has = absl::StrCat("has ", size, " values, but ");
  if (field.rows == Rows::kList) {
    return FieldError(field.name, absl::StrCat(has, "needs ", width, " for each point"));
  }
  const std::string in =
      field.in_space() && width > 1 ? absl::StrCat(" in ", width, " dimensions") : "";
  if (use.ids) {
    return FieldError(field.name, absl::StrCat(has, rows, " ids", in, " need ", rows * width));
  }
  const std::string each = absl::StrCat(", or ", rows * width, " for ", rows, " questions");
  return FieldError(field.name, absl::StrCat(has, "needs ", width, in, rows == 1 ? "" : each));
}

absl::Status CheckValues(const Field& field, std::span<const double> values, int dimensions,
                         std::span<const EntityId> ids) {
  if (values.empty()) return absl::OkStatus();
  const Holds holds = field.holds;
  if (holds == Holds::kOrientation && dimensions != 2 && dimensions != 3) {
    return FieldError(field.name, absl::StrCat("orientations need 2 or 3 dimensions, but the world "
                                               "has ",
                                               dimensions));
  }
  const bool is_size =
      holds == Holds::kLength || holds == Holds::kHalfAngle || holds == Holds::kExtents;
  AMBIT_RETURN_IF_ERROR(
      CheckReals(field.name, values, is_size ? Sign::kNonNegative : Sign::kAny, ids));
  if (holds == Holds::kAny || holds == Holds::kLength || holds == Holds::kPoint) {
    return absl::OkStatus();
  }
  const size_t width = field.Width(dimensions);
  for (size_t row = 0; row * width < values.size(); ++row) {
    const char* problem = RowProblem(holds, values.subspan(row * width, width), dimensions);
    if (problem == nullptr) continue;
    return FieldError(field.name, !ids.empty() ? absl::StrCat(problem, " (id ", ids[row], ")")
                                  : values.size() > width
                                      ? absl::StrCat(problem, " (question ", row, ")")
                                      : problem);
  }
  return absl::OkStatus();
}

}  // namespace ambit::core
