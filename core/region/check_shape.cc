#include "core/region/check_shape.h"

#include <algorithm>
#include <numbers>
#include <string>

#include "absl/strings/str_cat.h"
#include "core/base/checks.h"
#include "core/body/rotation.h"
#include "core/body/vectors.h"
#include "core/region/column.h"
#include "core/region/outline.h"
#include "core/region/shape_columns.h"

namespace ambit::core {
namespace {

absl::Status RowError(const char* field, const std::string& cause, size_t row, size_t rows) {
  return FieldError(field, rows > 1 ? absl::StrCat(cause, " (question ", row, ")") : cause);
}

// Null if a row of usable reals suits its role.
const char* RowProblem(Role role, const double* row, int width) {
  if (role == Role::kDirection && LargestMagnitude(row, width) == 0) return "is zero";
  if (role == Role::kAngle && row[0] > std::numbers::pi) return "is above pi; angles are radians";
  if (role == Role::kHeight && row[0] > row[1]) return "low is above high";
  return nullptr;
}

absl::Status CheckCorners(const char* field, const std::vector<double>& corners) {
  if (corners.size() % 2 != 0) {
    return FieldError(field, absl::StrCat("has ", corners.size(), " values, but needs 2 a corner"));
  }
  AMBIT_RETURN_IF_ERROR(CheckReals(field, corners, Sign::kAny));
  std::vector<GroundPoint> outline;
  ReadOutline(corners, outline);
  const std::string problem = OutlineProblem(outline);
  return problem.empty() ? absl::OkStatus() : FieldError(field, problem);
}

absl::Status CheckSize(const ShapeColumn& column, int width, const RegionUse& use) {
  const size_t size = column.values->size();
  absl::Status status = CheckTemplateSize(column.name, size, use.questions, width);
  if (status.ok() || width == 1 || width == use.dimensions) return status;
  // That message would take the width for the world's dimensions.
  return FieldError(column.name,
                    absl::StrCat("has ", size, " values, but needs ", width,
                                 use.questions > 1 ? ", or that for each question" : ""));
}

absl::Status CheckColumn(const ShapeColumns& shape, const ShapeColumn& column,
                         const RegionUse& use) {
  const auto& [field, role, values] = column;
  if (role == Role::kCorners) return CheckCorners(field, *values);
  const bool optional = role == Role::kOrientation || role == Role::kHeight ||
                        (role == Role::kCenter && shape.placement != Placement::kFixed);
  if (optional && values->empty()) return absl::OkStatus();
  if (role == Role::kHeight && use.dimensions < 3) {
    return FieldError(field, "needs 3 dimensions or more");
  }
  const int width = shape.Width(column, use.dimensions);
  AMBIT_RETURN_IF_ERROR(CheckSize(column, width, use));
  if (role == Role::kOrientation) return CheckOrientations(field, *values, use.dimensions);

  const bool is_size = role == Role::kExtents || role == Role::kLength || role == Role::kAngle;
  AMBIT_RETURN_IF_ERROR(CheckReals(field, *values, is_size ? Sign::kNonNegative : Sign::kAny));
  const size_t rows = values->size() / width;
  for (size_t row = 0; row < rows; ++row) {
    const char* problem = RowProblem(role, &(*values)[row * width], width);
    if (problem != nullptr) return RowError(field, problem, row, rows);
  }
  return absl::OkStatus();
}

absl::Status CheckNotInverted(const Box& box, int dimensions) {
  if (box.lo.empty() || box.hi.empty()) return absl::OkStatus();
  const size_t rows = std::max(box.lo.size(), box.hi.size()) / dimensions;
  for (size_t row = 0; row < rows; ++row) {
    const double* lo = RowOf(box.lo, row, dimensions);
    const double* hi = RowOf(box.hi, row, dimensions);
    for (int axis = 0; axis < dimensions; ++axis) {
      if (lo[axis] <= hi[axis]) continue;
      return RowError("lo", absl::StrCat("the box is inverted: lo is above hi on axis ", axis), row,
                      rows);
    }
  }
  return absl::OkStatus();
}

absl::Status CheckFields(const Region& region, const ShapeColumns& shape, const RegionUse& use) {
  if (shape.placement != Placement::kFixed && !use.has_anchors) {
    return FieldError("placement", "the shape is anchored, but there are no anchors");
  }
  for (const ShapeColumn& column : shape.columns) {
    AMBIT_RETURN_IF_ERROR(CheckColumn(shape, column, use));
  }
  const auto* box = std::get_if<Box>(&region.part);
  return box == nullptr ? absl::OkStatus() : CheckNotInverted(*box, use.dimensions);
}

}  // namespace

absl::Status CheckShape(const Region& region, const RegionUse& use) {
  const ShapeColumns shape = *ColumnsOf(region);
  if (shape.on_ground && use.dimensions < 2) {
    return FieldError(shape.name, "lies on the ground, which needs 2 dimensions or more");
  }
  const absl::Status status = CheckFields(region, shape, use);
  return status.ok() ? status : Prefixed(absl::StrCat(shape.name, "."), status);
}

}  // namespace ambit::core
