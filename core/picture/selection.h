#pragma once

#include <cstddef>

#include "core/base/buffer.h"
#include "core/base/stop_token.h"
#include "core/distance/kernel.h"
#include "core/schema/region.h"
#include "core/world/scene.h"

namespace ambit::core {

// About how many times as much as a sphere the region costs to test.
size_t WeightOf(const Region& region);

// Replaces `found` with the entities that a region with no anchor selects. Unlike a query, it can
// be stopped part way, however heavy the region is; it then returns false.
bool FindSelected(const Scene& scene, const Region& region, Kernel kernel, StopToken& stop,
                  Buffer<Slot>& found);

// Replaces `found` likewise, but cannot be stopped. It is for a region that is known to be light.
void FindSelected(const Scene& scene, const Region& region, Kernel kernel, Buffer<Slot>& found);

}  // namespace ambit::core
