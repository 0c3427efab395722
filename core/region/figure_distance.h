// The signed distance to a figure, and the verdicts that follow from it. One formula serves a
// single point and a whole block, so they agree to the last bit.
#pragma once

#include "core/body/solid.h"
#include "core/distance/verdict.h"
#include "core/region/block.h"
#include "core/region/figure.h"
#include "core/region/program.h"

namespace ambit::core {

// A point this near a figure's boundary, as a share of the values involved, is on it. So rounding
// does not lose a point on a slanted edge, or at 45 degrees to a cone of that half angle.
inline constexpr double kOnBoundary = 2e-15;

template <typename Real>
struct FigureMeasure {
  Real distance;
  // The magnitude of the values that gave the distance, to which its error is proportional.
  Real scale;
};

// The signed distance to the ball's centre.
FigureMeasure<double> MeasureFigure(const Figure& figure, const Ball& ball);

// The verdict of a figure's step on ranges, which never contradicts that on a member. Lanes outside
// `wanted` may get any verdict.
Verdict JudgeFigure(const Step& step, int dimensions, const RangeBlock& block, LaneMask wanted);

// The same on entities whose centres may be off by up to `error` on each axis.
Verdict JudgeRoughly(const Step& step, int dimensions, const EntityBlock& block, double error,
                     LaneMask wanted);

// Those of the `wanted` entities, taken as plain spheres, that pass a figure's step by their
// distance. To be selected they must pass the box around it too.
LaneMask SelectByFigure(const Step& step, int dimensions, const EntityBlock& block,
                        LaneMask wanted);

}  // namespace ambit::core
