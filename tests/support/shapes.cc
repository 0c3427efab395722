#include "tests/support/shapes.h"

#include <algorithm>
#include <cmath>
#include <cstddef>

namespace ambit::oracle {
namespace {

double Square(double value) { return value * value; }

double TestedRadius(const Entity& entity, Match match) {
  return match == Match::kCenter ? 0 : entity.radius;
}

void Translate(Point& point, const Point& by) {
  point.resize(by.size());
  for (size_t axis = 0; axis < by.size(); ++axis) point[axis] += by[axis];
}

}  // namespace

bool Selects(const Sphere& sphere, const Entity& entity, double stretch) {
  const double r = TestedRadius(entity, sphere.match);
  const double sum = SquaredDistance(entity.position, sphere.center);
  if (sphere.match == Match::kInside) {
    return r <= sphere.radius && sum <= Square((sphere.radius - r) * stretch);
  }
  return sum <= Square((sphere.radius + r) * stretch);
}

bool Selects(const Box& box, const Entity& entity, double stretch) {
  const double r = TestedRadius(entity, box.match);
  const Point& c = entity.position;
  if (box.match == Match::kInside) {
    for (size_t axis = 0; axis < c.size(); ++axis) {
      if (box.lo[axis] > c[axis] - r || c[axis] + r > box.hi[axis]) return false;
    }
    return true;
  }
  double sum = 0;
  for (size_t axis = 0; axis < c.size(); ++axis) {
    sum += Square(std::max({box.lo[axis] - c[axis], 0.0, c[axis] - box.hi[axis]}));
  }
  return sum <= Square(r * stretch);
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
