// Levels: walls, terrain and buildings, in worlds of 2 and 3 dimensions. See docs/levels.md.
//
//   tick.DefineGeometry(Geometry::Box("door", {0.1, 1, 1.5}));
//   tick.UpsertObstacle({.id = 9, .geometry = "door", .position = {5, 0, 1.5}});
#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "ambit/point.h"
#include "ambit/quaternion.h"

namespace ambit {

// A shape that any number of obstacles place. It has the members of one kind.
struct Geometry {
  // Vertices are x, y, z, x, y, z..., and each three indexes make a triangle, which blocks from
  // both sides. The normal of a, b, c is (b - a) x (c - a).
  static Geometry Mesh(std::string name, std::vector<double> vertices,
                       std::vector<uint32_t> triangles) {
    return {.name = std::move(name),
            .vertices = std::move(vertices),
            .triangles = std::move(triangles)};
  }
  // Heights are row after row. Column i of row j is at (cell * i, cell * j) on the ground axes.
  static Geometry HeightField(std::string name, std::vector<double> heights, uint32_t columns,
                              double cell) {
    return {
        .name = std::move(name), .heights = std::move(heights), .columns = columns, .cell = cell};
  }
  // A solid about the origin.
  static Geometry Box(std::string name, const Point& half_extents) {
    return {.name = std::move(name),
            .half_extents = {half_extents.coordinates().begin(), half_extents.coordinates().end()}};
  }
  // A solid on the ground axes, with corners x, y, x, y... In 3 dimensions it needs a height.
  static Geometry Polygon(std::string name, std::vector<double> corners) {
    return {.name = std::move(name), .corners = std::move(corners)};
  }
  static Geometry Polygon(std::string name, std::vector<double> corners, double low, double high) {
    return {.name = std::move(name), .corners = std::move(corners), .height = {low, high}};
  }

  bool operator==(const Geometry&) const = default;

  std::string name;  // 1 to 256 bytes.
  std::vector<double> vertices = {};
  std::vector<uint32_t> triangles = {};
  std::vector<double> heights = {};
  uint32_t columns = 0;
  double cell = 0;
  std::vector<double> half_extents = {};
  std::vector<double> corners = {};
  std::vector<double> height = {};
  // Reverses the normals of a mesh or a height field, and so which faces are ground.
  bool flipped = false;
};

// A geometry that is scaled, then turned, then moved. An entity may have the same id.
struct Obstacle {
  EntityId id = 0;
  std::string geometry;
  Point position = {};  // Empty for the origin.
  Quaternion orientation = {};
  double scale = 1;
  // A question that gives a mask meets only the obstacles that have a bit of it.
  uint64_t tags = 0;
  uint32_t phase = 0;
};

struct Level {
  std::vector<Geometry> geometries;  // By name.
  std::vector<Obstacle> obstacles;   // By id.
};

}  // namespace ambit
