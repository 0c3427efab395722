#pragma once

#include <array>

#include "core/body/solid.h"
#include "core/distance/kernel.h"
#include "core/query/answers/ranking.h"
#include "core/query/filters/region_filter.h"
#include "core/world/scene.h"

namespace ambit::core {

// A solid that moves in a straight line. A cast is a sweep that lasts for 1, so that its times are
// fractions.
struct Sweep {
  Solid probe;
  Coordinates velocity{};
  double duration = 1;
  const Motion* others = nullptr;  // The entities' velocities. Null if they stand still.
  std::array<Slot, 2> ignored = {kNone, kNone};
  bool may_leave = false;  // It goes by FirstImpact() rather than FirstTouch().
};

// Offers to `hits` the entities that pass the region filter and that the sweep touches, each keyed
// by the time at which FirstTouch() says it first does. Skips only what `hits` would not keep.
void FindHits(const Scene& scene, const Sweep& sweep, RegionFilter& filter, Kernel kernel,
              Ranking& hits);

// The contact between the probe and the entity that it hit, both moved on to the time of the hit.
Contact ContactOf(const Scene& scene, const Sweep& sweep, const Ranking::Entry& hit);

}  // namespace ambit::core
