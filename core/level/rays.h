// Rays through a level. Whether one meets an obstacle is exact.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "core/level/level.h"

namespace ambit::core {

struct Ray {
  Vec3 from;
  Vec3 to;
  Ends ends = Ends::kClosed;
};

// What blocked a ray, to be tried first on the next that is like it. Any value is safe.
struct Blocker {
  static constexpr uint32_t kNothing = UINT32_MAX;

  uint32_t obstacle = kNothing;  // A Placed::key.
  uint32_t part = kNothing;      // A triangle, if one is known.
};

// Whether a ray, which runs along `beam`, meets the obstacle. If so, it sets `blocker`.
bool Blocks(const Placed& placed, const Ray& ray, const Beam& beam, Blocker& blocker);
// Whether the ray meets the blocker's triangle.
bool StillBlocks(const Level& level, const Ray& ray, const ObstacleFilter& filter, Blocker blocker);

// Whether the ray meets any obstacle. It tries `blocker` first, and leaves there what it found.
bool IsBlocked(const Level& level, const Ray& ray, const ObstacleFilter& filter, Blocker& blocker);

// Appends where the ray first meets each obstacle, in no set order. With `first_only`, it may leave
// out those that another is met before. A ray that starts in a solid has a normal against its way.
void CastRay(const Level& level, const Ray& ray, const ObstacleFilter& filter, bool first_only,
             std::vector<ObstacleHit>& hits);

// The highest surface that faces up, at or below the point; ties by id. Requires 3 dimensions.
std::optional<ObstacleHit> FindGround(const Level& level, const Vec3& point,
                                      const ObstacleFilter& filter);

}  // namespace ambit::core
