#pragma once

#include <cstddef>
#include <limits>

#include "core/base/buffer.h"
#include "core/distance/kernel.h"
#include "core/query/sieve.h"
#include "core/world/scene.h"

namespace ambit::core {

// A box grown by a radius in every direction. It does not own its corners.
struct Vicinity {
  const double* lo;
  const double* hi;
  double radius;
};

// Replaces `found` with the entities that pass the sieve and whose enclosing spheres touch the
// vicinity, and perhaps some that almost do. Gives up, and returns false, on finding over `most`.
bool FindNearby(const Scene& scene, const Vicinity& vicinity, Sieve& sieve, Kernel kernel,
                Buffer<Slot>& found, size_t most = std::numeric_limits<size_t>::max());

}  // namespace ambit::core
