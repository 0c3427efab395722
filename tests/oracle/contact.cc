#include "tests/oracle/contact.h"

#include <algorithm>
#include <cmath>

namespace ambit::test {
namespace {

using oracle::Ball;
using oracle::Length;
using oracle::Minus;
using oracle::Plus;
using oracle::Point;

// Returns how far its balls may then be from where the product has them.
double MoveOn(oracle::Solid& solid, double time) {
  for (Ball& ball : solid.balls) ball.center = Plus(ball.center, solid.velocity, time);
  return oracle::kRelativeError * (solid.reach + Length(solid.velocity) * time) +
         oracle::RoundingAt(solid.origin) + solid.blur;
}

double Depth(const Ball& a, const Ball& b) {
  return a.radius + b.radius - std::sqrt(oracle::SquaredDistance(a.center, b.center));
}

}  // namespace

std::string ContactFault(oracle::Solid first, oracle::Solid second, double time,
                         const Contact& contact) {
  if (contact.first_sphere >= first.balls.size() || contact.second_sphere >= second.balls.size()) {
    return "a sphere that the body lacks";
  }
  const double error = 4 * (MoveOn(first, time) + MoveOn(second, time));
  // False for NaN.
  const auto close = [error](double difference) { return std::abs(difference) <= error; };
  const Ball& a = first.balls[contact.first_sphere];
  const Ball& b = second.balls[contact.second_sphere];
  const double depth = Depth(a, b);
  for (const Ball& one : first.balls) {
    for (const Ball& other : second.balls) {
      if (Depth(one, other) > depth + error) return "spheres that are not the deepest";
    }
  }
  if (contact.depth < 0 || !close(contact.depth - depth)) return "the wrong depth";

  const Point apart = Minus(b.center, a.center);
  const double distance = Length(apart);
  const bool unit = std::abs(Length(contact.normal) - 1) <= oracle::kRelativeError;
  if (!unit || !close(Length(Plus(apart, contact.normal, -distance)))) return "the wrong normal";
  const bool coincide = distance == 0 && time == 0 && first.blur + second.blur == 0;
  if (coincide && contact.normal[0] != 1) return "a normal that is not the first axis";

  // Where one sphere holds the other, the overlap is read either as the depth or as the inner one.
  const auto is_between = [&](double from, double to) {
    return close(Length(Minus(contact.point, Plus(a.center, contact.normal, (from + to) / 2))));
  };
  const bool middle =
      is_between(distance - b.radius, a.radius) ||
      is_between(std::max(distance - b.radius, -a.radius), std::min(a.radius, distance + b.radius));
  return middle ? "" : "the wrong point";
}

}  // namespace ambit::test
