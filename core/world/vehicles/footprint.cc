#include "core/world/vehicles/footprint.h"

#include <cmath>
#include <cstdint>
#include <limits>
#include <utility>

#include "core/body/vectors.h"

namespace ambit::core {
namespace {

// Finds how far a body reaches in one direction, given as a unit vector in the body's own axes.
class BodyExtent {
 public:
  BodyExtent(const Body& body, const Coordinates& direction, int dimensions)
      : body_(body), direction_(direction), dimensions_(dimensions) {}

  // `way` is 1 for along the direction, or -1 for against it.
  double Measure(double way) {
    way_ = way;
    farthest_ = -std::numeric_limits<double>::infinity();
    Visit(Bound(0), 0);
    return farthest_;
  }

 private:
  double Bound(uint32_t node) const {
    return way_ * Dot(body_.node_center(node), direction_.data(), dimensions_) +
           body_.node(node).radius;
  }

  void Visit(double bound, uint32_t node) {
    if (bound <= farthest_) return;
    const uint32_t second_child = body_.node(node).second_child;
    if (body_.node(node).is_member()) {
      farthest_ = bound;
      return;
    }
    std::pair first(Bound(node + 1), node + 1);
    std::pair second(Bound(second_child), second_child);
    if (first < second) std::swap(first, second);
    Visit(first.first, first.second);
    Visit(second.first, second.second);
  }

  const Body& body_;
  const Coordinates& direction_;
  int dimensions_;
  double way_ = 1;
  double farthest_ = 0;
};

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
    BodyExtent extent(*body, direction, space.dimensions);
    const double with = extent.Measure(1);
    const double against = extent.Measure(-1);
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
