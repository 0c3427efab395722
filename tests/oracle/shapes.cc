#include "tests/oracle/shapes.h"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <limits>
#include <numbers>

#include "tests/oracle/geometry.h"

namespace ambit::oracle {
namespace {

double Square(double value) { return value * value; }

// Squares underflow below this length, where no relative error can be promised.
constexpr double kAbsoluteError = 1e-150;

// Negative if shrinking leaves less than nothing.
double Stretched(double reach, double stretch) {
  if (stretch == 1) return reach;
  return reach * stretch + std::copysign(kAbsoluteError, stretch - 1);
}

double TestedRadius(const Entity& entity, Match match) {
  return match == Match::kCenter ? 0 : entity.radius;
}

bool Holds(const Box& box, const Point& c, double r) {
  for (size_t axis = 0; axis < c.size(); ++axis) {
    if (box.lo[axis] > c[axis] - r || c[axis] + r > box.hi[axis]) return false;
  }
  return true;
}

double SquaredGap(const Box& box, const Point& c) {
  double sum = 0;
  for (size_t axis = 0; axis < c.size(); ++axis) {
    sum += Square(std::max({box.lo[axis] - c[axis], 0.0, c[axis] - box.hi[axis]}));
  }
  return sum;
}

double DistanceToSegment(const Point& from, const Point& to, const Point& point) {
  const Point along = Minus(to, from);
  const Point offset = Minus(point, from);
  const double span = Dot(along, along);
  const double share = span == 0 ? 0 : std::clamp(Dot(offset, along) / span, 0.0, 1.0);
  return Length(Plus(offset, along, -share));
}

}  // namespace

int HeightAxis(const GroundAxes& ground) {
  int axis = 0;
  while (axis == ground[0] || axis == ground[1]) ++axis;
  return axis;
}

bool Selects(const Sphere& sphere, const Entity& entity, double stretch) {
  const double r = TestedRadius(entity, sphere.match);
  const bool inside = sphere.match == Match::kInside;
  if (inside && r > sphere.radius) return false;
  const double reach = Stretched(inside ? sphere.radius - r : sphere.radius + r, stretch);
  return reach >= 0 && SquaredDistance(entity.position, sphere.center) <= Square(reach);
}

bool Selects(const Box& box, const Entity& entity, double stretch) {
  const Point& c = entity.position;
  if (box.match == Match::kInside) return Holds(box, c, entity.radius);
  const double reach = Stretched(TestedRadius(entity, box.match), stretch);
  if (reach < 0) return Holds(box, c, -reach);
  return SquaredGap(box, c) <= Square(reach);
}

bool Overlaps(const Sphere& sphere, const Entity& entity) {
  return SquaredDistance(entity.position, sphere.center) < Square(sphere.radius + entity.radius);
}

bool Overlaps(const Box& box, const Entity& entity) {
  return SquaredGap(box, entity.position) < Square(entity.radius) ||
         ClearanceOf(box, entity.position).distance < 0;
}

Clearance ClearanceOf(const Sphere& sphere, const Point& point) {
  return {Length(Minus(point, sphere.center)) - sphere.radius, sphere.radius};
}

Clearance ClearanceOf(const Box& box, const Point& point) {
  Point distances(point.size());
  for (size_t axis = 0; axis < point.size(); ++axis) {
    distances[axis] = std::max(box.lo[axis] - point[axis], point[axis] - box.hi[axis]);
  }
  return {ProductDistance(distances), Length(Minus(box.hi, box.lo))};
}

Clearance ClearanceOf(const Cone& cone, const Point& point) {
  const Point offset = Minus(point, cone.apex);
  if (cone.half_angle >= std::numbers::pi) return ClearanceOf(Sphere{{}, cone.range}, offset);
  const Point axis = Unit(cone.direction);
  const double along = Dot(offset, axis);
  if (point.size() == 1) return ClearanceOf(Box{{0}, {cone.range}}, {along});

  // In the half plane through the axis and the point, the surface is a side and an arc.
  const Point flat = {along, Length(Plus(offset, axis, -along))};
  const Point rim = Plus({}, {std::cos(cone.half_angle), std::sin(cone.half_angle)}, cone.range);
  const double to_side = DistanceToSegment({0, 0}, rim, flat);
  if (std::atan2(flat[1], flat[0]) > cone.half_angle) return {to_side, cone.range};
  const double to_arc = Length(flat) - cone.range;
  return {to_arc > 0 ? to_arc : std::max(to_arc, -to_side), cone.range};
}

Clearance ClearanceOf(const Capsule& capsule, const Point& point) {
  const double size = Length(Minus(capsule.to, capsule.from)) + capsule.radius;
  if (point.size() > 1) {
    return {DistanceToSegment(capsule.from, capsule.to, point) - capsule.radius, size};
  }
  const auto [lo, hi] = std::minmax(capsule.from[0], capsule.to[0]);
  return {std::max(lo - point[0], point[0] - hi) - capsule.radius, size};
}

Clearance ClearanceOf(const OrientedBox& box, const Point& point) {
  return ClearanceOf(Box{Minus({}, box.half_extents), box.half_extents},
                     TurnBack(box.orientation, Minus(point, box.center)));
}

Clearance ClearanceOf(const Circle& circle, const Point& point) {
  return ClearanceOf(Sphere{circle.center, circle.radius}, point);
}

Clearance ClearanceOf(const Sector& sector, const Point& point) {
  return ClearanceOf(Cone{sector.center, sector.direction, sector.half_angle, sector.radius},
                     point);
}

// The edges, seen from a point inside, add up to a whole turn.
Clearance ClearanceOf(const Polygon& polygon, const Point& point) {
  const Point& corners = polygon.corners;
  Clearance clearance = {std::numeric_limits<double>::infinity(), 0};
  double angle = 0;
  for (size_t i = 0; i < corners.size(); i += 2) {
    const size_t next = (i + 2) % corners.size();
    const Point a = Minus({corners[i], corners[i + 1]}, point);
    const Point b = Minus({corners[next], corners[next + 1]}, point);
    angle += std::atan2(a[0] * b[1] - a[1] * b[0], Dot(a, b));
    clearance.distance = std::min(clearance.distance, DistanceToSegment(a, b, {0, 0}));
    clearance.size = std::max(clearance.size, std::sqrt(SquaredDistance(a, b)));
  }
  if (std::abs(angle) > std::numbers::pi) clearance.distance = -clearance.distance;
  return clearance;
}

double ProductDistance(const Point& distances) {
  double outside = 0;
  for (const double distance : distances) outside += Square(std::max(distance, 0.0));
  return outside > 0 ? std::sqrt(outside) : std::ranges::max(distances);
}

}  // namespace ambit::oracle
