// The SIMD parts of a search for the nearest. Distances are those of SurfaceDistance().
#pragma once

#include <cstddef>
#include <span>

#include "core/distance/kernel.h"
#include "core/query/answers/ranking.h"
#include "core/query/filters/region_filter.h"
#include "core/world/scene.h"

namespace ambit::core {

struct Neighborhood {
  const double* origin;
  double range;      // Inclusive, and may be infinite.
  bool by_distance;  // Otherwise every key is 0, for an order by id.
};

// Offers to `nearest` the entities in range that pass the region filter. Skips only what it would
// not keep.
void FindNearest(const Scene& scene, const Neighborhood& neighborhood, RegionFilter& filter,
                 Kernel kernel, Ranking& nearest);

// Writes `slots` to `sorted`, nearest to `origin` first and ties by id, and their distances to
// `distances`. Both need room for all, but only the first `limit` are sure to be right. Requires a
// scene that is not advanced.
void SortByDistance(const Scene& scene, const double* origin, std::span<const Slot> slots,
                    size_t limit, Ranking& scratch, Slot* sorted, double* distances);

}  // namespace ambit::core
