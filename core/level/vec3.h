// Points and boxes of a level. In 2 dimensions a point's last value is 0.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

namespace ambit::core {

struct Vec3 : std::array<double, 3> {
  static Vec3 Of(const double* point, int dimensions = 3) {
    return {point[0], point[1], dimensions > 2 ? point[2] : 0};
  }
  static Vec3 All(double value) { return {value, value, value}; }

  friend Vec3 operator+(const Vec3& a, const Vec3& b) {
    return {a[0] + b[0], a[1] + b[1], a[2] + b[2]};
  }
  friend Vec3 operator-(const Vec3& a, const Vec3& b) {
    return {a[0] - b[0], a[1] - b[1], a[2] - b[2]};
  }
  friend Vec3 operator*(const Vec3& a, double by) { return {a[0] * by, a[1] * by, a[2] * by}; }
  // Never gives -0.
  friend Vec3 operator-(const Vec3& a) { return Vec3{} - a; }
};

inline double Dot(const Vec3& a, const Vec3& b) { return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]; }
inline Vec3 Cross(const Vec3& a, const Vec3& b) {
  return {a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]};
}
inline double Length(const Vec3& a) { return std::sqrt(Dot(a, a)); }
inline Vec3 Min(const Vec3& a, const Vec3& b) {
  return {std::min(a[0], b[0]), std::min(a[1], b[1]), std::min(a[2], b[2])};
}
inline Vec3 Max(const Vec3& a, const Vec3& b) {
  return {std::max(a[0], b[0]), std::max(a[1], b[1]), std::max(a[2], b[2])};
}
inline Vec3 Abs(const Vec3& a) { return {std::abs(a[0]), std::abs(a[1]), std::abs(a[2])}; }
inline double Magnitude(const Vec3& a) {
  return std::max(std::max(std::abs(a[0]), std::abs(a[1])), std::abs(a[2]));
}

// 0 stays 0. A vector along an axis becomes exactly 1 long.
inline Vec3 Unit(const Vec3& a) {
  const double largest = Magnitude(a);
  if (largest == 0) return {};
  const Vec3 scaled = {a[0] / largest, a[1] / largest, a[2] / largest};
  return scaled * (1 / Length(scaled)) + Vec3{};
}

// The default holds nothing.
struct Box3 {
  void Add(const Vec3& point) { *this = {Min(lo, point), Max(hi, point)}; }
  void Add(const Box3& box) { *this = {Min(lo, box.lo), Max(hi, box.hi)}; }
  Box3 Grown(double by) const { return {lo - Vec3::All(by), hi + Vec3::All(by)}; }
  Box3 Within(const Box3& other) const { return {Max(lo, other.lo), Min(hi, other.hi)}; }

  bool empty() const { return lo[0] > hi[0] || lo[1] > hi[1] || lo[2] > hi[2]; }
  bool Holds(const Vec3& point) const { return !Within({point, point}).empty(); }
  Vec3 center() const { return (lo + hi) * 0.5; }
  Vec3 half() const { return (hi - lo) * 0.5; }
  double magnitude() const { return std::max(Magnitude(lo), Magnitude(hi)); }
  bool operator==(const Box3&) const = default;

  Vec3 lo = Vec3::All(std::numeric_limits<double>::infinity());
  Vec3 hi = Vec3::All(-std::numeric_limits<double>::infinity());
};

// A box that moves in a straight line, which stands for a ray, a swept sphere or a still shape in a
// search. Fractions of the way run from 0 to 1.
struct Beam {
  static Beam Along(const Vec3& from, const Vec3& to, double radius = 0) {
    return {from, to - from, Vec3::All(radius)};
  }
  static Beam Around(const Box3& box) {
    return {box.center(), {}, box.half() + Vec3::All(0x1p-50 * box.magnitude())};
  }

  // Narrows a span of fractions to when the beam may meet the box, and says whether any is left.
  bool Clip(const Box3& box, double& enter, double& leave) const {
    for (int axis = 0; axis < 3; ++axis) {
      const double reach = half[axis] + 0x1p-48 * (std::abs(from[axis]) + std::abs(travel[axis]));
      const double below = box.lo[axis] - from[axis] - reach;
      const double above = box.hi[axis] - from[axis] + reach;
      if (travel[axis] == 0) {
        if (below > 0 || above < 0) return false;
        continue;
      }
      enter = std::max(enter, std::min(below / travel[axis], above / travel[axis]));
      leave = std::min(leave, std::max(below / travel[axis], above / travel[axis]));
    }
    return enter <= leave;
  }
  bool Meets(const Box3& box) const {
    double enter = 0;
    double leave = 1;
    return Clip(box, enter, leave);
  }

  Vec3 from;
  Vec3 travel;
  Vec3 half;  // How far the box reaches from its centre.
};

}  // namespace ambit::core
