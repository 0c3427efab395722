#include "core/text/ground_files.h"

#include <cstdint>
#include <utility>

namespace ambit::core {
namespace {

bool IsPlaceColumn(std::string_view name) {
  return name == "distance" || name == "cross" || name == "along" || name == "offset";
}

}  // namespace

bool IsGroundColumn(std::string_view name) {
  return name == "x" || name == "y" || name == "x_m" || name == "y_m" || name == "# x_m";
}

std::array<size_t, 2> FindGroundColumns(CsvReader& csv) {
  // The "#" that starts the public header goes with x_m when columns are moved.
  return {csv.Require("x", csv.Find("# x_m") ? "# x_m" : "x_m"), csv.Require("y", "y_m")};
}

absl::StatusOr<std::vector<double>> ParsePointFile(std::string bytes) {
  CsvReader csv(std::move(bytes), {IsGroundColumn, "x,y"});
  const std::array<size_t, 2> axes = FindGroundColumns(csv);
  std::vector<double> points;
  while (csv.NextRow()) {
    for (const size_t axis : axes) points.push_back(csv.Real(axis, Sign::kAny));
  }
  AMBIT_RETURN_IF_ERROR(csv.status());
  return points;
}

absl::StatusOr<Places> ParsePlaceFile(std::string bytes) {
  CsvReader csv(std::move(bytes), {IsPlaceColumn, "distance,cross"});
  const OptionalColumn along = csv.Find("along");
  const OptionalColumn offset = csv.Find("offset");
  Places places;
  // `along` is finer than `distance`, so it wins where a file has both.
  if (along && offset) {
    while (csv.NextRow()) {
      places.alongs.push_back(csv.Real(*along, Sign::kAny));
      places.offsets.push_back(csv.Real(*offset, Sign::kAny));
    }
  } else {
    const OptionalColumn distance = csv.Find("distance");
    const OptionalColumn cross = csv.Find("cross");
    if (!distance || !cross) {
      csv.Fail(R"(the header needs both "distance" and "cross", or both "along" and "offset")");
    }
    while (csv.NextRow()) {
      places.distances.push_back(csv.Integer(*distance, INT32_MIN, INT32_MAX));
      places.crosses.push_back(csv.Real(*cross, Sign::kAny));
    }
  }
  AMBIT_RETURN_IF_ERROR(csv.status());
  return places;
}

}  // namespace ambit::core
