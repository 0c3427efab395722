#pragma once

#include <span>

#include "client/cli/picture/outline.h"
#include "client/cli/picture/plan.h"
#include "client/cli/picture/plane.h"

namespace ambit::cli {

// The part of the plane worth showing: the entities and outlines, less the few so far out or so
// large that they would shrink the rest to a dot. It always has an area.
Extent ChooseView(const Plan& world, std::span<const Outline> outlines);

}  // namespace ambit::cli
