#pragma once

#include "tests/distance/weights/proof.h"

namespace ambit::sorted::search {

// Of the sets whose worst error is within 0.6% of the length from the best that real weights
// allow, returns one with the fewest terms. Returns an empty set if there is none.
WeightSet FindCoarseWeights(int dimensions);

}  // namespace ambit::sorted::search
