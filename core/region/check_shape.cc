#include "core/region/check_shape.h"

#include <algorithm>
#include <cassert>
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
  if (role == Role::kAngle && row[0] > std::numbers::pi + kFloatRounding) {
    return "is above pi; angles are radians";
  }
  if (role == Role::kHeight && row[0] > row[1]) return "low is above high";
  return nullptr;
}

absl::Status CheckCorners(const char* field, const std::vector<double>& corners) {
  if (corners.size() % 2 != 0) {
    return FieldError(field, absl::StrCat("has ", corners.size(), " values, but needs 2 a corner"));
  }
  AMBIT_RETURN_IF_ERROR(CheckReals(field, corners, Sign::kAny));
  std::vector<OutlinePoint> outline;
  ReadOutline(corners, outline);
  const std::string problem = OutlineProblem(outline);
  return problem.empty() ? absl::OkStatus() : FieldError(field, problem);
}

absl::Status CheckSize(const char* field, size_t size, int width, const RegionUse& use) {
  absl::Status status = CheckTemplateSize(field, size, use.questions, width);
  if (status.ok() || width == 1 || width == use.dimensions) return status;
  // CheckTemplateSize() would call the width the world's dimensions.
  return FieldError(field, absl::StrCat("has ", size, " values, but needs ", width,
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
  AMBIT_RETURN_IF_ERROR(CheckSize(field, values->size(), width, use));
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

absl::Status CheckPlacement(Placement placement, const RegionUse& use) {
  if (placement == Placement::kFixed || use.has_anchors) return absl::OkStatus();
  return FieldError("placement", "the shape is anchored, but there are no anchors");
}

// A column that is empty, or has two values a row.
absl::Status CheckEnds(const char* field, size_t size, const RegionUse& use) {
  // The two ends are never a point, so no dimensions are given.
  return size == 0 ? absl::OkStatus() : CheckSize(field, size, 2, {.questions = use.questions});
}

absl::Status CheckFields(const TrackRange& range, const RegionUse& use) {
  AMBIT_RETURN_IF_ERROR(CheckPlacement(range.placement, use));
  if (range.track.empty() && range.placement == Placement::kFixed) {
    return FieldError("track", "is empty, but the range is not anchored");
  }
  if (!range.distances.empty() && !range.alongs.empty()) {
    return FieldError("alongs", "give distances or alongs, not both");
  }
  AMBIT_RETURN_IF_ERROR(CheckEnds("distances", range.distances.size(), use));
  AMBIT_RETURN_IF_ERROR(CheckEnds("alongs", range.alongs.size(), use));
  AMBIT_RETURN_IF_ERROR(CheckReals("alongs", range.alongs, Sign::kAny));
  AMBIT_RETURN_IF_ERROR(CheckEnds("cross", range.cross.size(), use));
  AMBIT_RETURN_IF_ERROR(CheckReals("cross", range.cross, Sign::kAny));
  const size_t rows = range.cross.size() / 2;
  for (size_t row = 0; row < rows; ++row) {
    if (range.cross[2 * row] <= range.cross[2 * row + 1]) continue;
    return RowError("cross", "low is above high", row, rows);
  }
  return absl::OkStatus();
}

absl::Status CheckFields(const Region& region, const ShapeColumns& shape, const RegionUse& use) {
  AMBIT_RETURN_IF_ERROR(CheckPlacement(shape.placement, use));
  for (const ShapeColumn& column : shape.columns) {
    AMBIT_RETURN_IF_ERROR(CheckColumn(shape, column, use));
  }
  const auto* box = std::get_if<Box>(&region.part);
  return box == nullptr ? absl::OkStatus() : CheckNotInverted(*box, use.dimensions);
}

}  // namespace

absl::Status CheckShape(const Region& region, const RegionUse& use) {
  assert(IsShape(region));
  const ShapeColumns shape = *ColumnsOf(region);
  if (shape.on_ground && use.dimensions < 2) {
    return FieldError(shape.name, "lies on the ground, which needs 2 dimensions or more");
  }
  const absl::Status status = CheckFields(region, shape, use);
  return status.ok() ? status : Prefixed(absl::StrCat(shape.name, "."), status);
}

absl::Status CheckTrackRange(const TrackRange& range, const RegionUse& use) {
  return Prefixed("track_range.", CheckFields(range, use));
}

}  // namespace ambit::core
