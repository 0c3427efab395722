#pragma once

#include "core/base/buffer.h"
#include "core/distance/kernel.h"
#include "core/query/filters/region_filter.h"
#include "core/world/scene.h"

namespace ambit::core {

// A box grown by a radius in every direction. It does not own its corners.
struct Vicinity {
  const double* lo;
  const double* hi;
  double radius;
};

// Replaces `found` with the entities that pass the region filter and whose enclosing spheres touch
// the vicinity, and perhaps some that almost do.
void FindNearby(const Scene& scene, const Vicinity& vicinity, RegionFilter& filter, Kernel kernel,
                Buffer<Slot>& found);

}  // namespace ambit::core
