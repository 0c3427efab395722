// What an anchored region makes of an entity that is not in its anchor's phase.
#pragma once

#include "tests/oracle/regions.h"

namespace ambit::oracle {

// Requires what Selects() does. `parties` lets the anchor's group and lists of ids cross.
Truth SelectsAcrossPhases(const Region& region, const Figure& entity, const Viewpoint& viewpoint,
                          bool parties);

// With each shape deciding in the entity's favour, but for those that a stay region leaves in
// place.
Truth SelectsButForShapes(const Region& region, const Figure& entity, const Viewpoint& viewpoint,
                          bool other_phase);

// Whether some branch requires the anchor's phase, in so many words or by default.
bool RequiresAnchorsPhase(const Region& region);

bool HasAnyPhase(const Region& region);

}  // namespace ambit::oracle
