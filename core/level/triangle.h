// What can be asked of one triangle. Each answer is the same on every CPU.
#pragma once

#include <algorithm>
#include <array>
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

// The same, but far quicker. It takes the volumes that the segment makes with each edge, and that
// each end makes with the triangle, under one bound on all their errors.
inline bool Crosses(const Triangle& triangle, const Vec3& from, const Vec3& to, Ends ends) {
  const Vec3 a = triangle[0] - from;
  const Vec3 b = triangle[1] - from;
  const Vec3 c = triangle[2] - from;
  const Vec3 travel = to - from;
  const Vec3 ab = Cross(a, b);
  const Vec3 c_travel = Cross(c, travel);
  const double u = Dot(b, c_travel);
  const double v = -Dot(a, c_travel);
  const double w = Dot(travel, ab);
  const double reach = Magnitude(Max(Max(Abs(a), Abs(b)), Abs(c)));
  const double error = 0x1p-44 * reach * reach * std::max(reach, Magnitude(travel));

  // All five have one sign if the segment crosses.
  const double before = Dot(c, ab);
  const double after = (u + v + w) - before;
  const double least = std::min(std::min(std::min(u, v), std::min(w, before)), after);
  const double most = std::max(std::max(std::max(u, v), std::max(w, before)), after);
  if (std::min(-least, most) > error) return false;
  return std::max(least, -most) > error || CrossesExactly(triangle, from, to, ends);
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
