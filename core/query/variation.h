#pragma once

#include <cstddef>

#include "core/region/region.h"

namespace ambit::core {

// How a template's region differs from one question to the next.
struct Variation {
  // The shape that best says where a question looks, or null if no shape differs.
  const Region* shape = nullptr;
  // If nothing else differs, and that shape is a sphere that whatever is selected must touch or
  // have its centre in: the sphere, and its step in the region's program.
  const Sphere* sole_sphere = nullptr;
  size_t step = 0;
};

Variation FindVariation(const Region& region, int dimensions);

}  // namespace ambit::core
