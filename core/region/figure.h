// Figures: the shapes that are decided by a signed distance d, negative within. An entity of radius
// r touches one if d <= r, has its centre in it if d <= 0, and is inside it if d <= -r.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "core/base/dimensions.h"
#include "core/body/rotation.h"
#include "core/body/solid.h"
#include "core/distance/verdict.h"
#include "core/region/block.h"
#include "core/region/column.h"
#include "core/schema/outline.h"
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

struct Step;

// One shape at one pose. It is a form in its own axes, which are the world's or the two of the
// ground, and on the ground it may have a height as a third. Reusing the object reuses its memory.
class Figure {
 public:
  struct Measure {
    double distance;
    // The magnitude of the values that gave the distance, to which its error is proportional.
    double scale;
  };

  // Does the work that all questions share. Required once before a polygon is placed.
  void Prepare(const Polygon& polygon);

  // Each requires a shape that has passed CheckRegion(), and a Box must not be fixed.
  void Place(const Box& box, const Frame& frame);
  void Place(const Cone& cone, const Frame& frame);
  void Place(const Capsule& capsule, const Frame& frame);
  void Place(const OrientedBox& box, const Frame& frame);
  void Place(const Circle& circle, const Frame& frame);
  void Place(const Sector& sector, const Frame& frame);
  void Place(const Polygon& polygon, const Frame& frame);

  // Writes a box that holds the figure when it is grown by the radius returned.
  double Enclose(int dimensions, Coordinates& lo, Coordinates& hi) const;

  // The signed distance to the ball's centre.
  Measure MeasureTo(const Ball& ball) const;

  // The signed distance to the middle of a lane's range. No centre in the range is more than
  // `spread` farther or nearer.
  Measure MeasureTo(const RangeBlock& block, int lane, double& spread) const;

 private:
  enum class Form : uint8_t { kRound, kCone, kCapsule, kBox, kPolygon };

  void StartInSpace(Form form, const Frame& frame);
  // `center` is null for the frame's origin.
  void StartOnGround(Form form, const double* center, const std::vector<double>& height,
                     const Frame& frame);
  void SetCone(double half_angle, double range);
  void SetInterval(double one_end, double other_end);

  // In its own axes, about its origin.
  void EncloseCone(Coordinates& lo, Coordinates& hi) const;
  void EncloseTurnedBox(Coordinates& lo, Coordinates& hi) const;
  Measure MeasureAt(const double* point) const;
  double DistanceToForm(const double* point) const;
  double DistanceToCone(const double* point) const;
  double DistanceToBox(const double* point) const;

  int axis_count() const { return form_axes_ + (has_height_ ? 1 : 0); }

  Form form_ = Form::kRound;
  int form_axes_ = 0;
  bool has_height_ = false;
  std::array<uint8_t, kMaxDimensions> world_axes_{};
  Coordinates origin_{};
  double low_ = 0;
  double high_ = 0;

  double radius_ = 0;        // Round, cone and capsule.
  Coordinates direction_{};  // Cone and capsule; of length 1.
  double length_ = 0;        // Capsule.
  double cos_ = 1;           // Cone: of the half angle.
  double sin_ = 0;

  // A box, or the box around a polygon, as it is once `unturn_` has been applied.
  Rotation unturn_;
  Coordinates lo_{};
  Coordinates hi_{};
  std::vector<OutlinePoint> outline_;
};

// The verdict of a figure's step on ranges, which never contradicts that on a member. Lanes outside
// `wanted` are left undecided.
Verdict JudgeFigure(const Step& step, int dimensions, const RangeBlock& block, LaneMask wanted);

// Those of the `wanted` entities, taken as plain spheres, that a figure's step selects.
LaneMask SelectByFigure(const Step& step, int dimensions, const EntityBlock& block,
                        LaneMask wanted);

}  // namespace ambit::core
