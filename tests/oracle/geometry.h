// The oracle's vectors and turns, and its band of doubt about answers that are not exact.
#pragma once

#include <cstdint>

#include "tests/oracle/entities.h"

namespace ambit::oracle {

// Within the band, either answer is right. "And" is the minimum, and "or" the maximum.
enum class Truth : uint8_t { kNo, kMaybe, kYes };

constexpr Truth TruthOf(bool value) { return value ? Truth::kYes : Truth::kNo; }
constexpr Truth operator!(Truth truth) {
  return truth == Truth::kMaybe ? truth : TruthOf(truth == Truth::kNo);
}

// What the product promises where it is not exact.
inline constexpr double kRelativeError = 1e-9;

// Whether `value` is negative, given that it may be wrong by `error`.
Truth IsNegative(double value, double error);

// How far a few roundings to double can move a point.
double RoundingAt(const Point& point);

// In these, an empty second point is 0.
Point Plus(Point a, const Point& b, double times = 1);
Point Minus(const Point& a, const Point& b);
double Dot(const Point& a, const Point& b);

double Length(const Point& point);
double SquaredDistance(const Point& a, const Point& b);
// Requires a point that is not 0; it may be of any other length.
Point Unit(const Point& point);

// An orientation is a quaternion w, x, y, z, or empty for unturned.
Point Turn(const Point& orientation, const Point& point);
Point TurnBack(Point orientation, const Point& point);

// The orientation a `share` of the shorter way from one to another.
Point TurnToward(const Point& from, const Point& to, double share);

}  // namespace ambit::oracle
