#include "client/cli/csv/ground_files.h"

#include <cstdint>
#include <string_view>
#include <utility>

#include "client/cli/csv/axis_columns.h"
#include "client/cli/csv/csv_reader.h"

namespace ambit::cli {
namespace {

bool IsPointColumn(std::string_view name) { return IsAxisColumn(Quantity::kPosition, name); }

bool IsPlaceColumn(std::string_view name) {
  return name == "distance" || name == "cross" || name == "along" || name == "offset";
}

}  // namespace

absl::StatusOr<std::vector<double>> ParsePointFile(std::string bytes, FileContext& context) {
  CsvReader csv(std::move(bytes), {IsPointColumn, "x,y"}, context);
  GroundColumns ground(csv);
  std::vector<double> points;
  while (csv.NextRow()) ground.Read(points);
  ground.Finish();
  AMBIT_RETURN_IF_ERROR(csv.status());
  return points;
}

absl::StatusOr<core::Places> ParsePlaceFile(std::string bytes, FileContext& context) {
  CsvReader csv(std::move(bytes), {IsPlaceColumn, "distance,cross"}, context);
  const auto count = [&csv](std::string_view forward, std::string_view across) {
    return csv.header().Peek(forward).has_value() + csv.header().Peek(across).has_value();
  };
  core::Places places;
  // `along` is finer than `distance`, so it wins where a file has both.
  if (count("along", "offset") >= count("distance", "cross")) {
    const size_t along = csv.Require("along");
    const size_t offset = csv.Require("offset");
    while (csv.NextRow()) {
      places.alongs.push_back(csv.Real(along, core::Sign::kAny));
      places.offsets.push_back(csv.Real(offset, core::Sign::kAny));
    }
  } else {
    const size_t distance = csv.Require("distance");
    const size_t cross = csv.Require("cross");
    while (csv.NextRow()) {
      places.distances.push_back(csv.Integer(distance, INT32_MIN, INT32_MAX));
      places.crosses.push_back(csv.Real(cross, core::Sign::kAny));
    }
  }
  AMBIT_RETURN_IF_ERROR(csv.status());
  return places;
}

}  // namespace ambit::cli
