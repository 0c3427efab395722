// What can be asked of one triangle. Each answer is the same on every CPU.
#pragma once

#include <array>
#include <cmath>
#include <optional>

#include "core/level/vec3.h"

namespace ambit::core {

struct Triangle : std::array<Vec3, 3> {
  Triangle From(const Vec3& origin) const {
    return {(*this)[0] - origin, (*this)[1] - origin, (*this)[2] - origin};
  }
};

// Whether a segment's own ends are part of it.
enum class Ends : bool { kClosed, kOpen };

// Exactly whether the segment meets the triangle or its boundary. One in its plane does not, so
// none meets a triangle with no area.
bool CrossesExactly(const Triangle& triangle, const Vec3& from, const Vec3& to, Ends ends);

// Above 0 if a segment from the origin surely crosses a triangle, below 0 if surely not, and
// otherwise 0. It takes the volumes that the segment makes with each edge, and that each end makes
// with the triangle, under one bound on all their errors.
inline double WeighCrossing(const Vec3& a, const Vec3& b, const Vec3& c, const Vec3& travel) {
  // Unlike the standard ones, these never become branches.
  const auto min = [](double x, double y) { return x < y ? x : y; };
  const auto max = [](double x, double y) { return x > y ? x : y; };
  const auto size = [&](const Vec3& v) {
    return max(max(std::abs(v[0]), std::abs(v[1])), std::abs(v[2]));
  };
  const Vec3 ab = Cross(a, b);
  const Vec3 c_travel = Cross(c, travel);
  const double u = Dot(b, c_travel);
  const double v = -Dot(a, c_travel);
  const double w = Dot(travel, ab);
  const double reach = max(max(size(a), size(b)), size(c));
  const double error = 0x1p-44 * reach * reach * max(reach, size(travel));

  // All five have one sign if the segment crosses.
  const double before = Dot(c, ab);
  const double after = (u + v + w) - before;
  const double least = min(min(min(u, v), min(w, before)), after);
  const double most = max(max(max(u, v), max(w, before)), after);
  const double agreement = max(least, -most);
  return std::abs(agreement) > error ? agreement : 0;
}

// As CrossesExactly(), but far quicker.
inline bool Crosses(const Triangle& triangle, const Vec3& from, const Vec3& to, Ends ends) {
  const double verdict =
      WeighCrossing(triangle[0] - from, triangle[1] - from, triangle[2] - from, to - from);
  return verdict == 0 ? CrossesExactly(triangle, from, to, ends) : verdict > 0;
}

// How far along the segment that is, to 1e-11, relative. Requires that it crosses.
double CrossingFraction(const Triangle& triangle, const Vec3& from, const Vec3& to);

// Of length 1, or 0 if the triangle has no area.
Vec3 NormalOf(const Triangle& triangle);

// Exactly whether the triangle or its boundary holds the point, as seen along an axis. Requires the
// sign of its normal on that axis, which is not 0.
bool Covers(const Triangle& triangle, const Vec3& point, int axis, int facing);

Vec3 NearestOnSegment(const Vec3& from, const Vec3& to, const Vec3& point);

// The rest take a triangle as it is measured from a sphere's centre.

struct NearestPoint {
  Vec3 point;
  Vec3 normal;  // From there toward the centre; the triangle's own if that lies on it.
  double distance = 0;
};
// Nothing if the triangle has no area.
std::optional<NearestPoint> NearestToOrigin(const Triangle& triangle);

// How far through `travel` the sphere first touches the triangle. Requires that it starts apart.
std::optional<double> SweepSphere(const Triangle& triangle, double radius, const Vec3& travel);

}  // namespace ambit::core
