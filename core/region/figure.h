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
#include "core/region/column.h"
#include "core/schema/outline.h"
#include "core/schema/region.h"

namespace ambit::core {

// Beyond every entity, and still far from overflow when squared in float.
inline constexpr double kBeyondEntities = 4 * kMaxMagnitude * kMaxMagnitude;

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

// One shape at one pose. It is a form in its own axes, which are the world's or the two of the
// ground, and on the ground it may have a height as a third. Reusing the object reuses its memory.
struct Figure {
  enum class Form : uint8_t { kRound, kCone, kCapsule, kBox, kPolygon };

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
  double Enclose(int dimensions, Coordinates& least, Coordinates& most) const;

  Form form = Form::kRound;
  int form_axes = 0;
  bool has_height = false;
  std::array<uint8_t, kMaxDimensions> world_axes{};
  Coordinates origin{};
  double low = 0;
  double high = 0;

  double radius = 0;        // Round, cone and capsule.
  Coordinates direction{};  // Cone and capsule; of length 1.
  double length = 0;        // Capsule.
  double half_angle = 0;    // Cone, with its cosine and sine.
  double cos = 1;
  double sin = 0;

  // A box, or the box around a polygon, as it is once `unturn` has been applied.
  Rotation unturn;
  Coordinates lo{};
  Coordinates hi{};
  std::vector<OutlinePoint> outline;

  int axis_count() const { return form_axes + (has_height ? 1 : 0); }

 private:
  void StartInSpace(Form kind, const Frame& frame);
  // `center` is null for the frame's origin.
  void StartOnGround(Form kind, const double* center, const std::vector<double>& height,
                     const Frame& frame);
  void SetCone(double angle, double range);
  void SetInterval(double one_end, double other_end);

  // In its own axes, about its origin.
  void EncloseCone(Coordinates& least, Coordinates& most) const;
  void EncloseTurnedBox(Coordinates& least, Coordinates& most) const;
};

}  // namespace ambit::core
