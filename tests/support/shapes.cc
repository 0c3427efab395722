#include "tests/support/shapes.h"

#include <algorithm>
#include <cmath>
#include <cstddef>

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

void Translate(Point& point, const Point& by) {
  point.resize(by.size());
  for (size_t axis = 0; axis < by.size(); ++axis) point[axis] += by[axis];
}

}  // namespace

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
  double sum = 0;
  for (size_t axis = 0; axis < c.size(); ++axis) {
    sum += Square(std::max({box.lo[axis] - c[axis], 0.0, c[axis] - box.hi[axis]}));
  }
  return sum <= Square(reach);
}

void Place(Sphere& sphere, const Entity& anchor) {
  Translate(sphere.center, anchor.position);
  sphere.anchored = false;
}

void Place(Box& box, const Entity& anchor) {
  Translate(box.lo, anchor.position);
  Translate(box.hi, anchor.position);
  box.anchored = false;
}

double SquaredDistance(const Point& a, const Point& b) {
  double sum = 0;
  for (size_t axis = 0; axis < a.size(); ++axis) sum += Square(a[axis] - b[axis]);
  return sum;
}

double Distance(const Point& from, const Entity& entity) {
  return std::max(0.0, std::sqrt(SquaredDistance(entity.position, from)) - entity.radius);
}

}  // namespace ambit::oracle
