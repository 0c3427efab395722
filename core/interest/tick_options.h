#pragma once

#include "core/base/limits.h"
#include "core/distance/kernel.h"

namespace ambit::core {

struct TickOptions {
  Kernel kernel = Kernel::kSquared;
  Limits limits;
};

}  // namespace ambit::core
