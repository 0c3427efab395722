// What shapes cover of the ground when seen from above, as the corners of a polygon. Curves are cut
// into short sides. Each shape has passed CheckRegion(). Its placement is ignored.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "core/base/dimensions.h"
#include "core/picture/plane.h"
#include "core/region/column.h"
#include "core/schema/region.h"

namespace ambit::core {

// Reads one question's values from the columns of a shape.
struct ShapeRow {
  // Empty if the column was left out.
  std::span<const double> Values(const std::vector<double>& column, size_t width) const {
    if (column.empty()) return {};
    return {RowOf(column, question, width), width};
  }
  double Value(const std::vector<double>& column) const { return *RowOf(column, question); }
  Xy Point(const std::vector<double>& column) const {
    return Flatten(Values(column, space.dimensions), space.ground);
  }
  Xy PointOnGround(const std::vector<double>& column) const { return Flatten(Values(column, 2)); }

  Space space;
  size_t question = 0;
};

std::vector<Xy> ShadowOf(const Cone& cone, const ShapeRow& row);
std::vector<Xy> ShadowOf(const Capsule& capsule, const ShapeRow& row);
std::vector<Xy> ShadowOf(const OrientedBox& box, const ShapeRow& row);
std::vector<Xy> ShadowOf(const Sector& sector, const ShapeRow& row);
std::vector<Xy> ShadowOf(const Polygon& polygon, const ShapeRow& row);

}  // namespace ambit::core
