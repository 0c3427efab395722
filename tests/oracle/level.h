// The oracle's levels: maps of geometries and obstacles, and each obstacle where it stands. The
// protocol states what each member means.
#pragma once

#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "tests/oracle/entities.h"
#include "tests/oracle/level_facets.h"
#include "tests/oracle/timeline.h"

namespace ambit::oracle {

// In 2 dimensions its last value is 0.
struct Vector {
  static Vector Of(const Corner& corner) { return {corner[0], corner[1], corner[2]}; }
  static Vector Of(const Point& point) {
    return {point[0], point[1], point.size() > 2 ? point[2] : 0};
  }
  Corner Rounded() const {
    return {static_cast<double>(x), static_cast<double>(y), static_cast<double>(z)};
  }

  Vector operator+(const Vector& b) const { return {x + b.x, y + b.y, z + b.z}; }
  Vector operator-(const Vector& b) const { return {x - b.x, y - b.y, z - b.z}; }
  Vector operator*(long double by) const { return {x * by, y * by, z * by}; }
  long double operator[](int axis) const { return axis == 0 ? x : axis == 1 ? y : z; }
  long double Dot(const Vector& b) const { return x * b.x + y * b.y + z * b.z; }
  Vector Cross(const Vector& b) const {
    return {y * b.z - z * b.y, z * b.x - x * b.z, x * b.y - y * b.x};
  }
  long double Length() const { return std::sqrt(Dot(*this)); }
  Vector Unit() const { return *this * (1 / Length()); }

  long double x = 0;
  long double y = 0;
  long double z = 0;
};

struct Geometry {
  Point vertices;
  std::vector<uint32_t> triangles;
  Point heights;
  uint32_t columns = 0;
  double cell = 0;
  Point half_extents;
  Point corners;
  Point height;
  bool flipped = false;
};

struct Obstacle {
  std::string geometry;
  Point position;
  Point orientation = {1, 0, 0, 0};
  double scale = 1;
  uint64_t tags = 0;
  uint32_t phase = 0;
};

// An obstacle's geometry, placed.
class Barrier {
 public:
  // Closed ranges of fractions.
  using Spans = std::vector<std::pair<long double, long double>>;

  Barrier(const Geometry& geometry, const Obstacle& obstacle, const Settings& settings);

  bool is_solid() const { return !outline_.empty(); }
  // A solid's face outward. In 2 dimensions they are its sides, reaching 1 above and below.
  const FacetTree& tree() const { return *tree_; }
  // How far another rounding of the placing could move a corner.
  double blur() const { return blur_; }

  // Where a segment is in the solid or on it. Exact for small multiples of powers of 2 and quarter
  // turns, and otherwise right to a rounding.
  Spans Within(const Vector& from, const Vector& to) const;
  bool Holds(const Vector& point) const { return !Within(point, point).empty(); }

 private:
  Corner Place(const Corner& scaled) const;
  Corner OnAxes(double first, double second, double up) const;
  std::vector<Facet> FacetsOfField(const Geometry& field) const;
  std::vector<Facet> FacetsOfSolid() const;
  // Unturned, about the position, and in the order of `axes_`.
  Vector Own(const Vector& point) const;

  const int dimensions_;
  std::array<int, 3> axes_;  // Those of the outline, and then of the height.
  const Vector position_;
  std::array<Vector, 3> rows_;
  // A solid's, once scaled. The outline runs from the first axis toward the second.
  std::vector<Vector> outline_;
  std::array<double, 2> heights_ = {-1, 1};
  double blur_ = 0;
  std::unique_ptr<FacetTree> tree_;
};

// Which obstacles a question meets.
struct Meeting {
  std::optional<uint64_t> mask;
  uint32_t phase = 0;
  std::optional<Id> anchor;
  std::optional<Id> target;
};

using Barriers = std::map<Id, const Barrier*>;

// Copies are cheap. It takes only edits that the product accepts.
class Level {
 public:
  explicit Level(const Settings& settings) : settings_(settings) {}

  const Settings& settings() const { return settings_; }
  const std::map<Id, Obstacle>& obstacles() const { return obstacles_; }
  const Geometry& geometry(const std::string& name) const { return *geometries_.at(name); }

  void Define(const std::string& name, Geometry geometry);
  void Rewrite(const std::string& name, size_t first_column, size_t first_row, size_t columns,
               const Point& heights);
  void Put(Id id, const Obstacle& obstacle);
  void Remove(Id id);

  // They last until the next edit.
  Barriers Met(const Meeting& meeting = {}) const;

 private:
  Settings settings_;
  std::map<std::string, std::shared_ptr<const Geometry>> geometries_;
  std::map<Id, Obstacle> obstacles_;
  mutable std::map<Id, std::shared_ptr<const Barrier>> barriers_;  // Each is made on first use.
};

}  // namespace ambit::oracle
