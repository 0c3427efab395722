// The test of one shape on one solid. `step` is a bound sphere, box or figure. A body is first
// tested as its enclosing sphere, so pruning by that never contradicts these.
#pragma once

#include "core/body/solid.h"
#include "core/region/program.h"

namespace ambit::core {

// By the step's match. A body touches if some member does, is inside if all are, and has its centre
// at its origin. The shape is first grown by `growth`, or shrunk if that is negative.
bool Selects(const Step& step, const Solid& solid, double growth = 0);

// Selects() for the step of a sphere or a sight, with `radius` in place of its own. The radius may
// be negative.
bool SelectsAtRadius(const Step& step, const Solid& solid, double radius);

// Whether the solid reaches into the shape, whatever the step's match. Merely touching does not
// count: the signed distance from the shape to a sphere's centre must be below its radius.
bool Overlaps(const Step& step, const Solid& solid);

// Whether the shape surely selects any body that the plain sphere encloses.
bool SelectsAllWithin(const Step& step, const Solid& sphere, double growth);

}  // namespace ambit::core
