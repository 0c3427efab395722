#pragma once

#include "core/distance/kernel.h"
#include "core/distance/sorted_distance.h"

namespace ambit::test {

// The stated error of a kernel, as Subject::Stretch() gives it. The slack is for rounding.
inline double StretchOf(core::Kernel kernel, int dimensions) {
  return kernel == core::Kernel::kSquared ? 1 : 1 / (sorted::kCoarseRatio[dimensions] - 1e-3);
}

}  // namespace ambit::test
