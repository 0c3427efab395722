// Figures: the shapes that are decided by a signed distance d, negative within. An entity of radius
// r touches one if d <= r, has its centre in it if d <= 0, and is inside it if d <= -r.
#pragma once

#include "core/distance/verdict.h"
#include "core/region/block.h"

namespace ambit::core {

struct Step;

class Figure {};

// The verdict of a figure's step on ranges, which never contradicts that on a member. Lanes outside
// `wanted` are left undecided.
Verdict JudgeFigure(const Step& step, int dimensions, const RangeBlock& block, LaneMask wanted);

// Those of the `wanted` entities, taken as plain spheres, that a figure's step selects.
LaneMask SelectByFigure(const Step& step, int dimensions, const EntityBlock& block,
                        LaneMask wanted);

}  // namespace ambit::core
