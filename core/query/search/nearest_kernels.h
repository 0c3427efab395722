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

// Descends for the nearest entities, for one question after another. Reusing the object reuses its
// memory.
class NearestDescent {
 public:
  // The arguments must outlive the searching.
  void Start(const Scene& scene, SharedSets& sets, Kernel kernel);

  // The first `limit` of the entities in range that pass the region filter, in order. They last
  // until the next call.
  std::span<const Ranking::Entry> Find(const Neighborhood& neighborhood, size_t limit,
                                       RegionFilter& filter);

 private:
  const Scene* scene_ = nullptr;
  SharedSets* sets_ = nullptr;
  Kernel kernel_ = Kernel::kSquared;
  Ranking ranking_;
  Buffer<Slot> listed_;
  // Once ties have cost as much as finding these does, they prune by id, as a pile needs.
  std::span<const EntityId> least_ids_;
  size_t ties_before_ = 0;
};

// Writes `slots` to `sorted`, nearest to `origin` first and ties by id, and their distances to
// `distances`. Both need room for all, but only the first `limit` are sure to be right.
void SortByDistance(const Scene& scene, const double* origin, std::span<const Slot> slots,
                    size_t limit, Ranking& scratch, Slot* sorted, double* distances);

}  // namespace ambit::core
