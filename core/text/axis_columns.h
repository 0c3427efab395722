// The columns that hold a point: x, y, z as far as needed, or x0 to x15. A velocity beside it is
// named alike: vx, vy, vz, or v0 to v15.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "core/text/csv_reader.h"

namespace ambit::core {

enum class Quantity : uint8_t { kPosition, kVelocity };

bool IsAxisColumn(Quantity quantity, std::string_view name);

// The column of each axis, in order. A column that would be left over is an error of the reader's,
// since ignoring a coordinate would change every answer.
std::vector<size_t> FindPositionColumns(CsvReader& csv);
// The same, but any axis may be absent. Empty if all are.
std::vector<OptionalColumn> FindVelocityColumns(CsvReader& csv, size_t dimensions);

// Part of a header, such as ",x,y,z".
std::string AxisHeader(Quantity quantity, int dimensions);

}  // namespace ambit::core
