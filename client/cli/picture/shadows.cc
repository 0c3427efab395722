#include "client/cli/picture/shadows.h"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace ambit::cli {
namespace {

constexpr double kPi = std::numbers::pi;
constexpr int kSidesPerCurve = 128;

double Heading(Xy direction) { return std::atan2(direction.y, direction.x); }

// Appends the curve about `center` that spans `spread` either side of `heading`. `radius` is given
// the angle from the heading.
template <typename Radius>
void AppendArc(Xy center, double heading, double spread, Radius radius, std::vector<Xy>& corners) {
  for (int side = 0; side <= kSidesPerCurve; ++side) {
    // Closer together toward the ends, where a tilted cone's radius changes fastest.
    const double angle = -spread * std::cos(kPi * side / kSidesPerCurve);
    corners.push_back(center +
                      Xy{std::cos(heading + angle), std::sin(heading + angle)} * radius(angle));
  }
}

template <typename Radius>
std::vector<Xy> Fan(Xy apex, Xy direction, double spread, Radius radius) {
  std::vector<Xy> corners;
  if (spread < kPi) corners.push_back(apex);
  AppendArc(apex, Heading(direction), spread, radius, corners);
  return corners;
}

auto Constant(double radius) {
  return [radius](double /*angle*/) { return radius; };
}

}  // namespace

std::vector<Xy> ShadowOf(const core::Cone& cone, const core::Space& space) {
  const Xy apex = Flatten(cone.apex, space.ground);
  const Xy direction = Flatten(cone.direction, space.ground);
  const double half_angle = cone.half_angle[0];
  if (space.dimensions <= 2) {
    const bool ray = space.dimensions == 1 && half_angle < kPi;
    return Fan(apex, direction, ray ? 0 : half_angle, Constant(cone.range[0]));
  }

  double off_ground = 0;
  for (int axis = 0; axis < space.dimensions; ++axis) {
    if (std::ranges::count(space.ground, axis) > 0) continue;
    off_ground = std::hypot(off_ground, cone.direction[axis]);
  }
  const double tilt = std::atan2(off_ground, std::hypot(direction.x, direction.y));
  // A cone that holds the vertical has a shadow all round its apex.
  const double spread = half_angle + tilt >= kPi / 2
                            ? kPi
                            : std::asin(std::min(std::sin(half_angle) / std::cos(tilt), 1.0));
  // The upright plane at each angle cuts a fan from the cone, whose lowest ray reaches farthest.
  return Fan(apex, direction, spread, [&](double angle) {
    const double along = std::cos(tilt) * std::cos(angle);
    const double middle = std::atan2(std::sin(tilt), along);
    const double half_fan =
        std::acos(std::clamp(std::cos(half_angle) / std::hypot(along, std::sin(tilt)), -1.0, 1.0));
    return cone.range[0] * std::cos(std::clamp(middle - half_fan, 0.0, kPi / 2));
  });
}

std::vector<Xy> ShadowOf(const core::Capsule& capsule, const core::Space& space) {
  const Xy from = Flatten(capsule.from, space.ground);
  const Xy to = Flatten(capsule.to, space.ground);
  const double heading = Heading(to - from);
  std::vector<Xy> corners;
  AppendArc(to, heading, kPi / 2, Constant(capsule.radius[0]), corners);
  AppendArc(from, heading + kPi, kPi / 2, Constant(capsule.radius[0]), corners);
  return corners;
}

// The outline walks along the box's edges in order of heading, and then back along each.
std::vector<Xy> ShadowOf(const core::OrientedBox& box, const core::Space& space) {
  const core::Rotation rotation = RotationOf(box.orientation);
  Xy corner = Flatten(box.center, space.ground);
  std::vector<Xy> half_edges;
  for (int axis = 0; axis < space.dimensions; ++axis) {
    core::Coordinates along_axis = {};
    along_axis[axis] = box.half_extents[axis];
    const Xy half_edge = FlattenTurned(along_axis.data(), rotation, space);
    half_edges.push_back(Heading(half_edge) < 0 ? half_edge * -1 : half_edge);
    corner = corner - half_edges.back();
  }
  std::ranges::sort(half_edges, {}, Heading);
  std::vector<Xy> corners;
  for (const double way : {2.0, -2.0}) {
    for (const Xy half_edge : half_edges) corners.push_back(corner = corner + half_edge * way);
  }
  return corners;
}

std::vector<Xy> ShadowOf(const core::Sector& sector, const core::Space& /*space*/) {
  return Fan(Flatten(sector.center), Flatten(sector.direction), sector.half_angle[0],
             Constant(sector.radius[0]));
}

std::vector<Xy> ShadowOf(const core::Polygon& polygon, const core::Space& /*space*/) {
  std::vector<Xy> corners;
  for (size_t i = 0; i < polygon.corners.size(); i += 2) {
    corners.push_back({polygon.corners[i], polygon.corners[i + 1]});
  }
  return corners;
}

}  // namespace ambit::cli
