// The obstacles that reach into a shape or a body. Merely touching does not count.
#pragma once

#include <vector>

#include "core/body/solid.h"
#include "core/level/level.h"
#include "core/region/program.h"

namespace ambit::core {

// Each replaces `hits` with one for each such obstacle, in no set order, that has no contact.
// `shape` is a bound sphere, box or figure.
void FindOverlaps(const Level& level, const Step& shape, const ObstacleFilter& filter,
                  std::vector<ObstacleHit>& hits);
void FindOverlaps(const Level& level, const Solid& body, const ObstacleFilter& filter,
                  std::vector<ObstacleHit>& hits);

}  // namespace ambit::core
