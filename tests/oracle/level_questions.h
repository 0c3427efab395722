// What rays, spheres and shapes meet in the oracle's levels. Rays are decided exactly. The rest is
// measured in long double, by iteration rather than formula, with a band of doubt.
#pragma once

#include <map>
#include <optional>
#include <vector>

#include "tests/oracle/geometry.h"
#include "tests/oracle/level.h"
#include "tests/oracle/regions.h"

namespace ambit::oracle {

// Where an obstacle is met: at a fraction, or for the ground at a height, from `lo` to `hi`.
struct Encounter {
  bool certain = true;
  double lo = 0;
  double hi = 0;
  std::vector<Vector> normals;  // Any of these is right. Empty if none is stated.
};
using Encounters = std::map<Id, Encounter>;

// An open segment lacks its ends.
Encounters MetByRay(const Barriers& barriers, const Point& from, const Point& to, bool open);
bool IsBlocked(const Barriers& barriers, const Point& from, const Point& to);

// The obstacles that may be the ground below a point. Of level ones that tie, only the first.
Encounters GroundBelow(const Barriers& barriers, const Point& point, int up);

// The balls move together, and have radii above 0.
Encounters MetBySweep(const Barriers& barriers, const Body& balls, const Vector& travel);

// The nearest point of each triangle that has one within `reach`, measured from `center`.
std::vector<Vector> NearestPoints(const Barrier& barrier, const Vector& center, double reach);
// From the surface, and negative within a solid. One that is outside and beyond `reach` is
// infinite.
double SignedDistance(const Barrier& barrier, const Vector& point, double reach);

// Whether an obstacle reaches into a ball, or into a shape that holds the point `within`.
Truth Overlaps(const Barrier& barrier, const Ball& ball);
Truth Overlaps(const Barrier& barrier, const Region& shape, const Viewpoint& viewpoint,
               const Point& within);

}  // namespace ambit::oracle
