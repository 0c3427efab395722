// Checks on what a tick is told to write. Those made for every entity of every tick are inline.
#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <string>

#include "ambit/body.h"
#include "ambit/tick.h"
#include "client/cpp/src/checks.h"

namespace ambit::internal {

inline Status CheckPoint(const char* field, const EntityId& id, const Point& point,
                         size_t dimensions) {
  if (point.dimensions() != dimensions) [[unlikely]] {
    const Status error = CheckDimensions(field, point.dimensions(), dimensions);
    return {error.code(), error.message() + " (id " + std::to_string(id) + ")"};
  }
  if (std::ranges::all_of(point.coordinates(), IsCoordinate)) return {};
  return CheckCoordinates(field, point.coordinates(), {&id, 1});
}

template <typename Real>
Status CheckPoints(const char* field, std::span<const EntityId> ids, std::span<const Real> points,
                   size_t dimensions) {
  if (points.size() == ids.size() * dimensions) return CheckCoordinates(field, points, ids);
  return Invalid(field, "has " + std::to_string(points.size()) + " values, but " +
                            std::to_string(ids.size()) + " ids in " + std::to_string(dimensions) +
                            " dimensions need " + std::to_string(ids.size() * dimensions));
}

inline Status CheckOrientation(const char* field, const EntityId& id, const Quaternion& orientation,
                               size_t dimensions) {
  return CheckOrientations(field, orientation.wxyz(), dimensions, {&id, 1});
}

Status CheckEntity(const Entity& entity, size_t dimensions);
Status CheckBody(const Body& body, size_t dimensions);

}  // namespace ambit::internal
