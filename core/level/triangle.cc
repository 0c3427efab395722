#include "core/level/triangle.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "core/level/determinants.h"

namespace ambit::core {
namespace {

constexpr double kNoTouch = std::numeric_limits<double>::infinity();

// A triangle's plane, for the tests of spheres.
struct Face {
  explicit Face(const Triangle& triangle) : corners(triangle) {
    const Vec3 first = triangle[1] - triangle[0];
    const Vec3 second = triangle[2] - triangle[0];
    const Vec3 cross = Cross(first, second);
    const double scale = std::max(Magnitude(first), Magnitude(second));
    has_area = Magnitude(cross) > 0;
    is_sliver = Magnitude(cross) <= 1e-12 * scale * scale;
    normal = Magnitude(cross) > 1e-3 * scale * scale ? Unit(cross) : NormalOf(triangle);
    height = -Dot(normal, triangle[0]);
    if (height >= 0) return;
    side = -1;
    height = -height;
  }

  // Whether a point is over the inside. A sliver has none but its edges.
  bool IsOver(const Vec3& point) const {
    for (int i = 0; i < 3; ++i) {
      const Vec3 edge = corners[(i + 1) % 3] - corners[i];
      if (Dot(Cross(edge, point - corners[i]), normal) < 0) return false;
    }
    return !is_sliver;
  }
  Vec3 toward_origin() const { return side > 0 ? normal : -normal; }

  const Triangle& corners;
  bool has_area;
  bool is_sliver;
  Vec3 normal;
  double height;  // Of the origin above the plane, on its `side`.
  double side = 1;
};

// When a point that starts at 0, farther off than `radius`, first comes that near to `target`.
double FirstWithin(const Vec3& target, double radius, const Vec3& travel) {
  const double excess = Dot(target, target) - radius * radius;
  const double closing = Dot(target, travel);
  if (excess <= 0 || closing <= 0) return kNoTouch;
  const Vec3 miss = Cross(target, travel);
  const double discriminant = Dot(travel, travel) * (radius * radius) - Dot(miss, miss);
  return discriminant < 0 ? kNoTouch : excess / (closing + std::sqrt(discriminant));
}

// The same for a segment, but for its ends.
double FirstNearEdge(const Vec3& from, const Vec3& to, double radius, const Vec3& travel) {
  const Vec3 along = Unit(to - from);
  const auto across = [&along](const Vec3& vector) { return vector - along * Dot(vector, along); };
  const double fraction = FirstWithin(across(from), radius, across(travel));
  if (fraction > 1) return kNoTouch;
  const Vec3 center = travel * fraction;
  return Dot(center - from, along) >= 0 && Dot(center - to, along) <= 0 ? fraction : kNoTouch;
}

}  // namespace

bool CrossesExactly(const Triangle& triangle, const Vec3& from, const Vec3& to, Ends ends) {
  const auto& [a, b, c] = static_cast<const std::array<Vec3, 3>&>(triangle);
  const int start = SignOf(SignedVolume(a, b, c, from));
  const int end = SignOf(SignedVolume(a, b, c, to));
  if (start == end || (ends == Ends::kOpen && start * end == 0)) return false;
  const int way = end > start ? 1 : -1;
  return way * SignedVolume(from, a, b, to) >= 0 && way * SignedVolume(from, b, c, to) >= 0 &&
         way * SignedVolume(from, c, a, to) >= 0;
}

double CrossingFraction(const Triangle& triangle, const Vec3& from, const Vec3& to) {
  const auto depth = [&triangle](const Vec3& point) {
    return std::abs(SignedVolume(triangle[0], triangle[1], triangle[2], point, kPrecise));
  };
  const double before = depth(from);
  return before == 0 ? 0 : before / (before + depth(to));
}

Vec3 NormalOf(const Triangle& triangle) {
  const auto on = [&triangle](int axis) {
    return SignedArea(triangle[0], triangle[1], triangle[2], axis, kPrecise);
  };
  return Unit({on(0), on(1), on(2)});
}

bool Covers(const Triangle& triangle, const Vec3& point, int axis, int facing) {
  for (int i = 0; i < 3; ++i) {
    if (facing * SignedArea(triangle[i], triangle[(i + 1) % 3], point, axis) < 0) return false;
  }
  return true;
}

Vec3 NearestOnSegment(const Vec3& from, const Vec3& to, const Vec3& point) {
  const Vec3 edge = to - from;
  const double along = Dot(point - from, edge);
  if (along <= 0) return from;
  return along >= Dot(edge, edge) ? to : from + edge * (along / Dot(edge, edge));
}

std::optional<NearestPoint> NearestToOrigin(const Triangle& triangle) {
  const Face face(triangle);
  if (!face.has_area) return std::nullopt;
  if (face.IsOver({})) {
    return NearestPoint{face.toward_origin() * -face.height, face.toward_origin(), face.height};
  }
  Vec3 nearest = triangle[0];
  for (int i = 0; i < 3; ++i) {
    const Vec3 point = NearestOnSegment(triangle[i], triangle[(i + 1) % 3], {});
    if (Dot(point, point) < Dot(nearest, nearest)) nearest = point;
  }
  const double distance = Length(nearest);
  const bool is_on = distance <= 0x1p-48 * (Magnitude(triangle[0]) + Magnitude(triangle[1]));
  return NearestPoint{nearest, is_on ? face.normal : Unit(-nearest), distance};
}

std::optional<double> SweepSphere(const Triangle& triangle, double radius, const Vec3& travel) {
  const Face face(triangle);
  if (!face.has_area) return std::nullopt;
  if (face.height > radius && !face.is_sliver) {
    const double closing = -Dot(face.toward_origin(), travel);
    if (face.height - radius > closing) return std::nullopt;
    const double fraction = (face.height - radius) / closing;
    if (face.IsOver(travel * fraction)) return fraction;
  }
  double first = kNoTouch;
  for (int i = 0; i < 3; ++i) {
    first = std::min({first, FirstWithin(triangle[i], radius, travel),
                      FirstNearEdge(triangle[i], triangle[(i + 1) % 3], radius, travel)});
  }
  return first <= 1 ? std::optional(first) : std::nullopt;
}

}  // namespace ambit::core
