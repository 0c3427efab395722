#pragma once

#include <vector>

#include "tests/bench/case.h"

namespace ambit::bench {

// Its contenders are among those of the region cases.
std::vector<Case> NearestCases();

}  // namespace ambit::bench
