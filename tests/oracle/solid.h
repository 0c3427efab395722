// Balls that move together, and when two such sets touch: every ball against every ball.
#pragma once

#include "tests/oracle/entities.h"
#include "tests/oracle/geometry.h"

namespace ambit::oracle {

struct Solid {
  Body balls;  // Where they lie in the world.
  Point origin;
  double reach = 0;  // No ball goes further from the origin.
  Point velocity;
  double blur = 0;  // How far rounding may have moved a ball. If 0, tests at rest are exact.
};

// An entity, with the body that it names.
Solid SolidOf(const Entity& entity, const Bodies& bodies, double blur);

// Whether something holds, and the least and greatest that its time or distance may be.
struct Finding {
  Truth truth = Truth::kNo;
  double lo = 0;
  double hi = 0;
};

// When two solids first touch, within `duration`.
Finding FirstTouch(const Solid& a, const Solid& b, double duration);

// The same, but two balls that start in contact count only if they are closing.
Finding FirstImpact(const Solid& a, const Solid& b, double duration);

// Whether they do more than touch, at rest.
Truth Overlaps(const Solid& a, const Solid& b);

}  // namespace ambit::oracle
