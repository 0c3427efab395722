#pragma once

#include <span>
#include <vector>

#include "tests/distance/weights/proof.h"

namespace ambit::sorted::search {

// Returns `count` sets that do well in the directions where the `given` sets do badly.
std::vector<WeightSet> FindFineWeights(std::span<const WeightSet> given, int count);

}  // namespace ambit::sorted::search
