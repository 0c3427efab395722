// A ball around any shape, which is found without placing or turning the shape.
#pragma once

#include <cstddef>

#include "core/base/dimensions.h"
#include "core/schema/region.h"

namespace ambit::core {

struct ShapeBound {
  // From the anchor, unless the shape is fixed. It is 0 on the axes that a ground shape ignores.
  Coordinates center{};
  double radius = 0;
  // Roughly how much of a slice through the ball is in the shape.
  double share = 1;
};

// Whether the shape lies on the ground. Its ball is then a disc, of any height.
inline bool LiesOnGround(const Region& shape) { return Is<Circle, Sector, Polygon>(shape); }

// Whether a shape's numbers are not the same for every question.
bool DiffersByQuestion(const Region& shape, int dimensions);

// Holds one question's shape however its anchor is turned, but for rounding. Requires a shape.
ShapeBound BoundOf(const Region& shape, const Space& space, size_t question);

}  // namespace ambit::core
