// The spheres of a solid. Each is kept as the solid's centre and an offset, which are never added
// to each other, so a body keeps its shape far from the origin.
#pragma once

#include <cassert>
#include <cstdint>

#include "core/base/dimensions.h"
#include "core/body/solid.h"

namespace ambit::core {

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
