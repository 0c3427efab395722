#pragma once

#include "core/schema/region.h"

namespace ambit::core {

// Whether a write to the level may change what the region selects.
bool TestsLines(const Region& region);

// The form in which the engine takes a region that has an Unblocked. None has an operand: a Visible
// stands beside its own, and a SeenBy has it as `lines`. Operands that test lines, which cost the
// most, come after the others.
Region WithLinesLast(Region region);

}  // namespace ambit::core
