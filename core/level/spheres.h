// Spheres and bodies in a level: where they touch it, and what they hit as they move.
#pragma once

#include <vector>

#include "core/body/solid.h"
#include "core/level/level.h"

namespace ambit::core {

// Replaces `contacts` with those that ObstacleContacts in collision.proto states.
void FindContacts(const Level& level, const Solid& solid, const ObstacleFilter& filter,
                  std::vector<ObstacleHit>& contacts);

// Replaces `hits` with where the solid first touches each obstacle, in no set order. With
// `first_only`, it may leave out those that another is touched before.
//
// A sphere that starts in contact hits at 0 if it goes deeper. If not, it also passes whatever lies
// behind the plane of that contact, so it slides over the seams of a floor.
void SweepSolid(const Level& level, const Solid& solid, const Vec3& travel,
                const ObstacleFilter& filter, bool first_only, std::vector<ObstacleHit>& hits);

// Calls `visit(center, radius, index)` for each sphere of a solid that may meet an obstacle as it
// travels, until that returns true. Returns whether it did.
bool ForEachSphereNear(const Level& level, const Solid& solid, const Vec3& travel,
                       const ObstacleFilter& filter,
                       absl::FunctionRef<bool(const Vec3&, double, uint32_t)> visit);

}  // namespace ambit::core
