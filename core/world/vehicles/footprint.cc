#include "core/world/vehicles/footprint.h"

#include <cmath>
#include <cstdint>
#include <limits>
#include <utility>

#include "core/body/vectors.h"

namespace ambit::core {
namespace {

// How far a body reaches along a unit vector in its own axes, or against it if `way` is -1.
double ExtentOf(const Body& body, const Coordinates& direction, int dimensions, double way) {
  double farthest = -std::numeric_limits<double>::infinity();
  const auto bounded = [&](uint32_t node) {
    const double along = way * Dot(body.node_center(node), direction.data(), dimensions);
    return std::pair(along + body.node(node).radius, node);
  };
  const auto visit = [&](const auto& self, std::pair<double, uint32_t> branch) -> void {
    const auto [bound, node] = branch;
    if (bound <= farthest) return;
    if (body.node(node).is_member()) {
      farthest = bound;
      return;
    }
    const std::pair first = bounded(node + 1);
    const std::pair second = bounded(body.node(node).second_child);
    self(self, std::max(first, second));
    self(self, std::min(first, second));
  };
  visit(visit, bounded(0));
  return farthest;
}

}  // namespace

Footprint FootprintOf(const Snapshot& world, Row row, const Track& track, const TrackPlace& place) {
  const Body* body = world.extras().body(row);
  if (body == nullptr) {
    const double radius = world.tree().radius(world.tree().slot(row));
    return {place.lap_along, place.offset, radius, radius};
  }

  const Space space = world.space();
  const Rotation to_body = Rotation(world.extras().orientation(row).data()).Inverse();
  // The middle of the body along a direction on the ground, and half of its size.
  const auto measure = [&](GroundPoint on_ground) {
    Coordinates direction{};
    direction[space.ground[0]] = on_ground.x;
    direction[space.ground[1]] = on_ground.y;
    to_body.Apply(direction.data(), space.dimensions, direction.data());
    const double with = ExtentOf(*body, direction, space.dimensions, 1);
    const double against = ExtentOf(*body, direction, space.dimensions, -1);
    return std::pair((with - against) / 2, (with + against) / 2);
  };
  const TrackDirections directions = track.DirectionsAt(place.lap_along);
  const auto [ahead, half_length] = measure(directions.forward);
  const auto [aside, half_width] = measure(directions.right);
  return {place.lap_along + ahead, place.offset + aside, half_length, half_width};
}

bool IsBetweenEdges(const Snapshot& world, Row row, const Track& track, const TrackPlace& place) {
  if (std::abs(place.cross) <= 1) return true;
  const Footprint footprint = FootprintOf(world, row, track, place);
  const TrackWidths edges = track.WidthsAt(place.lap_along);
  return footprint.right() > -edges.left && footprint.left() < edges.right;
}

}  // namespace ambit::core
