// Files of points on the ground, and of places on a track. An error names the line and the cause.
#pragma once

#include <array>
#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "core/text/csv_reader.h"
#include "core/track/definition.h"

namespace ambit::core {

// x and y, which public race-track files call x_m and y_m.
bool IsGroundColumn(std::string_view name);
std::array<size_t, 2> FindGroundColumns(CsvReader& csv);

// Two values a row.
absl::StatusOr<std::vector<double>> ParsePointFile(std::string bytes);

// From the columns along and offset, or else distance and cross.
absl::StatusOr<Places> ParsePlaceFile(std::string bytes);

}  // namespace ambit::core
