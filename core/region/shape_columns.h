// Each shape's columns, described once for the code that treats all shapes alike.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "core/region/region.h"

namespace ambit::core {

// What a column holds.
enum class Role : uint8_t {
  kPoint,
  kCenter,  // A point that may be left out for the anchor's centre.
  kDirection,
  kExtents,
  kLength,
  kAngle,
  kOrientation,  // May be left out.
  kHeight,       // May be left out.
  kCorners,      // Not a row per question, but one list.
};

struct ShapeColumn {
  const char* name;
  Role role;
  const std::vector<double>* values;
};

struct ShapeColumns {
  // The number of values in a row of one of the columns.
  int Width(const ShapeColumn& column, int dimensions) const;

  const char* name;
  Placement placement;
  bool on_ground;
  absl::InlinedVector<ShapeColumn, 5> columns;  // The first says where the shape is.
};

// Nothing unless the region is a shape. Names are those of region.proto.
std::optional<ShapeColumns> ColumnsOf(const Region& region);

}  // namespace ambit::core
