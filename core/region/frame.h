#pragma once

#include <cstddef>
#include <vector>

#include "core/base/dimensions.h"
#include "core/body/solid.h"
#include "core/region/column.h"
#include "core/schema/region.h"

namespace ambit::core {

// What one shape is measured from, in one question.
class Frame {
 public:
  // `anchor` may be null if the placement is fixed.
  Frame(const Space& space, size_t question, const Solid* anchor, Placement placement)
      : space_(space),
        question_(question),
        placement_(placement),
        origin_(placement == Placement::kFixed ? nullptr : anchor->center.data()),
        turn_(placement == Placement::kTurned && anchor->rotation.turns() ? &anchor->rotation
                                                                          : nullptr) {}

  const Space& space() const { return space_; }
  // Null if the shape is fixed.
  const double* origin() const { return origin_; }
  // Null unless the shape is turned by something.
  const Rotation* turn() const { return turn_; }

  const double* Row(const std::vector<double>& column, size_t width = 1) const {
    return RowOf(column, question_, width);
  }

  // Writes where the question's point of `column` is in the world.
  void Place(const std::vector<double>& column, Coordinates& out) const {
    const int dimensions = space_.dimensions;
    if (turn_ == nullptr || column.empty()) {
      return PlacePoint(column, placement_, question_, origin_, dimensions, out.data());
    }
    turn_->Apply(Row(column, dimensions), dimensions, out.data());
    for (int axis = 0; axis < dimensions; ++axis) out[axis] += origin_[axis];
  }

 private:
  const Space& space_;
  size_t question_;
  Placement placement_;
  const double* origin_;
  const Rotation* turn_;
};

}  // namespace ambit::core
