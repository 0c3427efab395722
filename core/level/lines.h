// Whether many rays are blocked, worked out together.
#pragma once

#include <span>

#include "core/level/rays.h"

namespace ambit::core {

struct Line {
  bool blocked() const { return blocker.obstacle != Blocker::kNothing; }

  Ray ray;
  ObstacleFilter filter;
  Blocker blocker;
};

// IsBlocked() for each.
void FindBlockers(const Level& level, std::span<Line> lines);
// Whether that is so much quicker for lines that lie near each other as to pay for sorting them.
bool GainsByNeighbors(const Level& level);

}  // namespace ambit::core
