// Solids, and what can be asked of one or two of them. Each answer depends on its arguments alone,
// and is the same on every CPU. With bodies, each first applies the plain rule to the enclosing
// spheres, so pruning by those never contradicts it. None allocates.
//
// If `visits` is given, the number of pairs of spheres tried within bodies is added to it.
#pragma once

#include <cassert>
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

// The spheres of a solid. Each is kept as the solid's centre and an offset, which are never added
// to each other, so a body keeps its shape far from the origin.

inline constexpr Coordinates kNoOffset{};

struct Ball {
  // The coordinate of its centre, measured from `origin`.
  double From(double origin, int axis) const { return (center[axis] - origin) + offset[axis]; }

  const double* center;
  const double* offset;
  double radius;
};

// The coordinate of the second's centre, measured from the first's.
inline double CenterGap(const Ball& first, const Ball& second, int axis) {
  return (second.center[axis] - first.center[axis]) + (second.offset[axis] - first.offset[axis]);
}

inline Ball EnclosingBall(const Solid& solid) {
  return {solid.center.data(), kNoOffset.data(), solid.radius};
}

// A node of a solid's hierarchy, at the solid's pose. A plain sphere is its own one member.
class Branch {
 public:
  explicit Branch(const Solid& solid, uint32_t index = 0) : solid_(solid), index_(index) {
    if (solid.body == nullptr) {
      node_.radius = solid.radius;
      offset_ = kNoOffset;
    } else {
      node_ = solid.body->node(index);
      solid.rotation.Apply(solid.body->node_center(index), solid.dimensions, offset_.data());
    }
  }

  bool is_member() const { return node_.is_member(); }
  uint32_t member() const { return node_.member; }
  double radius() const { return node_.radius; }

  // Valid while this object is.
  Ball ball(double growth = 0) const {
    return {solid_.center.data(), offset_.data(), node_.radius + growth};
  }

  // Only a branch that is not a member has children.
  Branch first_child() const {
    assert(!is_member());
    return Branch(solid_, index_ + 1);
  }
  Branch second_child() const {
    assert(!is_member());
    return Branch(solid_, node_.second_child);
  }

 private:
  const Solid& solid_;
  uint32_t index_;
  Body::Node node_;
  Coordinates offset_;
};

// Whether some member under `branch` passes `test`. Requires that a ball passes if it holds, with
// `slack` to spare, one that does.
template <typename Test>
bool AnyMember(const Branch& branch, double slack, const Test& test) {
  if (branch.is_member()) return test(branch.ball());
  return test(branch.ball(slack)) && (AnyMember(branch.first_child(), slack, test) ||
                                      AnyMember(branch.second_child(), slack, test));
}

}  // namespace ambit::core
