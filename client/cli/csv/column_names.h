// How columns are spelled, which is the same in every kind of file.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

namespace ambit::cli {

// A point is x, y, z as far as needed, or x0 to x15. A velocity is vx, vy, vz, or v0 to v15.
enum class Quantity : uint8_t { kPosition, kVelocity };

inline constexpr std::string_view kAxisLetters = "xyz";

// An axis that has no letter is numbered in any case.
std::string AxisName(Quantity quantity, size_t axis, bool numbered);
bool IsAxisColumn(Quantity quantity, std::string_view name);
bool IsNumberedAxisColumn(Quantity quantity, std::string_view name);

// A cell of a header in lower case, and without a "#" before its text.
std::string FoldHeaderCell(std::string_view cell);

struct ColumnName {
  // The name that readers ask for: "left" for "W_TR_LEFT_M" and for "Left width (m)".
  std::string name;
  // The unit of a length, or of the length that a velocity covers in a second. Empty if none.
  std::string_view unit = {};
  // Whether brackets hold something that is no unit of this column, as in "vx (km/h)".
  bool has_unknown_unit = false;
};

ColumnName ParseColumnName(std::string_view cell);

// The column `name`, read from the column `cell`. It keeps the cell's unit unless `name` has one.
ColumnName MapColumnName(std::string_view name, std::string_view cell);

}  // namespace ambit::cli
