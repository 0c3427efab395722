#include "client/cli/csv/space_files.h"

#include <algorithm>
#include <string_view>
#include <utility>

#include "absl/strings/str_cat.h"
#include "client/cli/csv/axis_columns.h"
#include "client/cli/csv/csv_reader.h"
#include "core/base/quoting.h"

namespace ambit::cli {
namespace {

bool IsPositionColumn(std::string_view name) { return IsAxisColumn(Quantity::kPosition, name); }
bool IsSegmentColumn(std::string_view name) { return !AxisOfSegmentColumn(name).empty(); }

std::vector<size_t> RequireEach(CsvReader& csv, const char* prefix,
                                const std::vector<std::string>& axes) {
  std::vector<size_t> columns;
  columns.reserve(axes.size());
  for (const std::string& axis : axes) columns.push_back(csv.Require(prefix + axis));
  return columns;
}

void ReadPoint(CsvReader& csv, const std::vector<size_t>& columns, PointRows& points) {
  for (const size_t column : columns)
    points.coordinates.push_back(csv.Real(column, core::Sign::kAny));
}

// The axes up to the last that either end has, so that no coordinate is ignored.
std::vector<std::string> AxesOfSegments(CsvReader& csv) {
  const bool numbered = csv.header().Peek("from_x0") && !csv.header().Peek("from_x");
  std::vector<std::string> axes = AxisNames(
      Quantity::kPosition, numbered ? core::kMaxDimensions : kAxisLetters.size(), numbered);
  size_t dimensions = 1;
  for (const std::string_view name : csv.header().Names()) {
    const auto axis = std::ranges::find(axes, AxisOfSegmentColumn(name));
    if (axis != axes.end()) {
      dimensions = std::max<size_t>(dimensions, axis - axes.begin() + 1);
    } else {
      csv.Fail(absl::StrCat("the header has column ", core::Quoted(name),
                            ", but coordinates are named either x, y, z or x0 to x15"));
    }
  }
  axes.resize(dimensions);
  return axes;
}

}  // namespace

absl::StatusOr<PointRows> ParseSpacePointFile(std::string bytes, FileContext& context) {
  CsvReader csv(std::move(bytes), {IsPositionColumn, "x,y,z"}, context);
  const std::vector<size_t> columns = FindPositionColumns(csv);
  PointRows points{.dimensions = columns.size()};
  while (csv.NextRow()) ReadPoint(csv, columns, points);
  AMBIT_RETURN_IF_ERROR(csv.status());
  return points;
}

absl::StatusOr<SegmentRows> ParseSegmentFile(std::string bytes, FileContext& context) {
  CsvReader csv(std::move(bytes), {IsSegmentColumn, "from_x,from_y,from_z,to_x,to_y,to_z"},
                context);
  const std::vector<std::string> axes = AxesOfSegments(csv);
  const std::vector<size_t> from = RequireEach(csv, "from_", axes);
  const std::vector<size_t> to = RequireEach(csv, "to_", axes);
  SegmentRows segments{.from = {.dimensions = axes.size()}, .to = {.dimensions = axes.size()}};
  while (csv.NextRow()) {
    ReadPoint(csv, from, segments.from);
    ReadPoint(csv, to, segments.to);
  }
  AMBIT_RETURN_IF_ERROR(csv.status());
  return segments;
}

}  // namespace ambit::cli
