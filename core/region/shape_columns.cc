#include "core/region/shape_columns.h"

namespace ambit::core {
namespace {

using enum Role;

template <typename Shape>
ShapeColumns InSpace(const char* name, const Shape& shape,
                     std::initializer_list<ShapeColumn> columns) {
  return {name, shape.placement, false, columns};
}

template <typename Shape>
ShapeColumns OnGround(const char* name, const Shape& shape,
                      std::initializer_list<ShapeColumn> columns) {
  ShapeColumns described{name, shape.placement, true, columns};
  described.columns.push_back({"height", kHeight, &shape.height});
  return described;
}

ShapeColumns Describe(const Sphere& s) {
  return InSpace("sphere", s, {{"center", kCenter, &s.center}, {"radius", kLength, &s.radius}});
}

ShapeColumns Describe(const Box& s) {
  return InSpace("box", s, {{"lo", kPoint, &s.lo}, {"hi", kPoint, &s.hi}});
}

ShapeColumns Describe(const Cone& s) {
  return InSpace("cone", s,
                 {{"apex", kCenter, &s.apex},
                  {"direction", kDirection, &s.direction},
                  {"half_angle", kAngle, &s.half_angle},
                  {"range", kLength, &s.range}});
}

ShapeColumns Describe(const Capsule& s) {
  return InSpace(
      "capsule", s,
      {{"from", kPoint, &s.from}, {"to", kPoint, &s.to}, {"radius", kLength, &s.radius}});
}

ShapeColumns Describe(const OrientedBox& s) {
  return InSpace("oriented_box", s,
                 {{"center", kCenter, &s.center},
                  {"half_extents", kExtents, &s.half_extents},
                  {"orientation", kOrientation, &s.orientation}});
}

ShapeColumns Describe(const Circle& s) {
  return OnGround("circle", s, {{"center", kCenter, &s.center}, {"radius", kLength, &s.radius}});
}

ShapeColumns Describe(const Sector& s) {
  return OnGround("sector", s,
                  {{"center", kCenter, &s.center},
                   {"direction", kDirection, &s.direction},
                   {"half_angle", kAngle, &s.half_angle},
                   {"radius", kLength, &s.radius}});
}

ShapeColumns Describe(const Polygon& s) {
  return OnGround("polygon", s, {{"corners", kCorners, &s.corners}});
}

}  // namespace

int ShapeColumns::Width(const ShapeColumn& column, int dimensions) const {
  if (column.role == kLength || column.role == kAngle) return 1;
  if (column.role == kOrientation) return 4;
  return on_ground ? 2 : dimensions;
}

std::optional<ShapeColumns> ColumnsOf(const Region& region) {
  return std::visit(
      []<typename Part>(const Part& part) -> std::optional<ShapeColumns> {
        if constexpr (SpatialShape<Part>) return Describe(part);
        return std::nullopt;
      },
      region.part);
}

}  // namespace ambit::core
