// Solids, and what can be asked of one or two of them. Each answer depends on its arguments alone,
// and is the same on every CPU. With bodies, each first applies the plain rule to the enclosing
// spheres, so pruning by those never contradicts it. None allocates.
//
// If `visits` is given, the number of pairs of spheres tried within bodies is added to it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include "core/base/dimensions.h"
#include "core/body/body.h"
#include "core/body/rotation.h"

namespace ambit::core {

// A sphere, or a body at a pose.
struct Solid {
  int dimensions = 0;
  Coordinates center;
  double radius = 0;  // The body's reach, if it has one.
  const Body* body = nullptr;
  Rotation rotation;
};

// proto/ambit/v1/query.proto states what each member means.
struct Contact {
  uint32_t first_sphere = 0;
  uint32_t second_sphere = 0;
  Coordinates point{};
  Coordinates normal{};
  double depth = 0;
};

// From a point to the nearest surface, and 0 inside. For a sphere, max(0, sqrt(sum) - radius).
double SurfaceDistance(const Solid& solid, const double* point, size_t* visits = nullptr);

// Whether some sphere of each meets the other's. For two spheres this is the exact rule.
bool Touches(const Solid& first, const Solid& second, size_t* visits = nullptr);

// Whether some sphere of each reaches into the other's. Merely touching does not count.
bool Overlaps(const Solid& first, const Solid& second, size_t* visits = nullptr);

// How far through `travel` the first, moving by it while the second stands still, first touches the
// second: from 0, if Touches(), to 1. Nothing if it never does.
std::optional<double> FirstTouch(const Solid& first, const double* travel, const Solid& second,
                                 size_t* visits = nullptr);

// As FirstTouch(), but two spheres that start in contact count only if the travel takes them
// deeper.
std::optional<double> FirstImpact(const Solid& first, const double* travel, const Solid& second);

// The contact between the two spheres that overlap most, or else that come nearest, as they may
// after being moved to the fraction that FirstTouch() gave.
Contact DeepestContact(const Solid& first, const Solid& second, size_t* visits = nullptr);

}  // namespace ambit::core
