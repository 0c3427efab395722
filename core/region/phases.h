// The rule that an anchored region sees only its anchor's phase. proto/ambit/v1/region.proto states
// it.
#pragma once

#include "core/schema/region.h"

namespace ambit::core {

// Whether a branch that is only the anchor's group, or only a list of ids, crosses phases.
enum class Parties : bool { kStayInPhase, kCrossPhases };

// Adds a test of the anchor's phase to each branch that the rule confines. The region grows by at
// most one level, and two parts for each that it has.
Region InAnchorsPhase(Region region, Parties parties = Parties::kCrossPhases);

// Whether the part selects exactly those that share the anchor's phase.
inline bool IsSamePhase(const Region& region) {
  const auto* test = std::get_if<Phase>(&region.part);
  return test != nullptr && test->phase.empty() && !test->exact;
}

}  // namespace ambit::core
