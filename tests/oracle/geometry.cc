#include "tests/oracle/geometry.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <limits>

namespace ambit::oracle {
namespace {

using Quaternion = std::array<long double, 4>;

Quaternion Product(const Quaternion& a, const Quaternion& b) {
  return {a[0] * b[0] - a[1] * b[1] - a[2] * b[2] - a[3] * b[3],
          a[0] * b[1] + a[1] * b[0] + a[2] * b[3] - a[3] * b[2],
          a[0] * b[2] - a[1] * b[3] + a[2] * b[0] + a[3] * b[1],
          a[0] * b[3] + a[1] * b[2] - a[2] * b[1] + a[3] * b[0]};
}

long double SquaredLength(const Point& point) {
  long double sum = 0;
  for (const long double value : point) sum += value * value;
  return sum;
}

}  // namespace

Truth IsNegative(double value, double error) {
  return std::abs(value) <= error ? Truth::kMaybe : TruthOf(value < 0);
}

double RoundingAt(const Point& point) {
  double largest = 0;
  for (const double value : point) largest = std::max(largest, std::abs(value));
  return 8 * std::numeric_limits<double>::epsilon() * largest;
}

Point Plus(Point a, const Point& b, double times) {
  a.resize(std::max(a.size(), b.size()));
  for (size_t axis = 0; axis < b.size(); ++axis) a[axis] += b[axis] * times;
  return a;
}

Point Minus(const Point& a, const Point& b) { return Plus(a, b, -1); }

double Dot(const Point& a, const Point& b) {
  double sum = 0;
  for (size_t axis = 0; axis < b.size(); ++axis) sum += a[axis] * b[axis];
  return sum;
}

double Length(const Point& point) { return static_cast<double>(std::sqrt(SquaredLength(point))); }

double SquaredDistance(const Point& a, const Point& b) {
  double sum = 0;
  for (size_t axis = 0; axis < a.size(); ++axis) sum += (a[axis] - b[axis]) * (a[axis] - b[axis]);
  return sum;
}

Point Unit(const Point& point) {
  const long double length = std::sqrt(SquaredLength(point));
  Point unit;
  for (const double value : point) unit.push_back(static_cast<double>(value / length));
  return unit;
}

Point Turn(const Point& orientation, const Point& point) {
  if (orientation.empty() || point.empty()) return point;
  const Quaternion q = {orientation[0], orientation[1], orientation[2], orientation[3]};
  Quaternion p = {};
  std::ranges::copy(point, p.begin() + 1);
  p = Product(Product(q, p), {q[0], -q[1], -q[2], -q[3]});
  Point turned(point.size());
  for (size_t axis = 0; axis < turned.size(); ++axis) {
    turned[axis] = static_cast<double>(p[axis + 1] / SquaredLength(orientation));
  }
  return turned;
}

Point TurnBack(Point orientation, const Point& point) {
  if (!orientation.empty()) orientation[0] = -orientation[0];
  return Turn(orientation, point);
}

Point TurnToward(const Point& from, const Point& to, double share) {
  const Point start = Unit(from);
  const double along = Dot(start, Unit(to));
  const Point aside = Plus(Unit(to), start, -along);
  if (Length(aside) < 1e-15) return from;
  // It moves along the great circle through both, toward the nearer of `to` and its opposite.
  const double angle =
      std::copysign(std::atan2(Length(aside), std::abs(along)), along < 0 ? -1 : 1);
  return Plus(Plus(Point(4), start, std::cos(share * angle)), Unit(aside), std::sin(share * angle));
}

}  // namespace ambit::oracle
