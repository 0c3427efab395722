#include "core/region/figure.h"

#include <algorithm>
#include <cassert>
#include <cmath>
#include <numbers>
#include <numeric>
#include <utility>

#include "core/body/vectors.h"

namespace ambit::core {

void Figure::Prepare(const Polygon& polygon) {
  ReadOutline(polygon.corners, outline);
  // A fixed polygon is measured from its first corner, to keep its precision far from the origin.
  const OutlinePoint first = polygon.placement == Placement::kFixed ? outline[0] : OutlinePoint{};
  for (int axis = 0; axis < 2; ++axis) {
    lo[axis] = hi[axis] = outline[0][axis] - first[axis];
    for (OutlinePoint& corner : outline) {
      corner[axis] -= first[axis];
      lo[axis] = std::min(lo[axis], corner[axis]);
      hi[axis] = std::max(hi[axis], corner[axis]);
    }
  }
}

void Figure::Place(const Box& box, const Frame& frame) {
  assert(box.placement != Placement::kFixed);
  StartInSpace(Form::kBox, frame);
  std::copy_n(frame.origin(), form_axes, origin.begin());
  std::copy_n(frame.Row(box.lo, form_axes), form_axes, lo.begin());
  std::copy_n(frame.Row(box.hi, form_axes), form_axes, hi.begin());
}

void Figure::Place(const Cone& cone, const Frame& frame) {
  StartInSpace(Form::kCone, frame);
  frame.Place(cone.apex, origin);
  Normalize(frame.Row(cone.direction, form_axes), form_axes, direction.data());
  SetCone(*frame.Row(cone.half_angle), *frame.Row(cone.range));
  if (form_axes == 1 && form == Form::kCone) SetInterval(0, direction[0] * radius);
}

void Figure::Place(const Capsule& capsule, const Frame& frame) {
  StartInSpace(Form::kCapsule, frame);
  frame.Place(capsule.from, origin);
  frame.Place(capsule.to, direction);
  for (int axis = 0; axis < form_axes; ++axis) direction[axis] -= origin[axis];
  length = Normalize(direction.data(), form_axes, direction.data());
  radius = *frame.Row(capsule.radius);
  if (form_axes == 1) SetInterval(-direction[0] * radius, direction[0] * (length + radius));
}

void Figure::Place(const OrientedBox& box, const Frame& frame) {
  StartInSpace(Form::kBox, frame);
  frame.Place(box.center, origin);
  if (!box.orientation.empty()) {
    unturn = Rotation(frame.Row(box.orientation, 4)).Inverse().After(unturn);
  }
  const double* half_extents = frame.Row(box.half_extents, form_axes);
  for (int axis = 0; axis < form_axes; ++axis) {
    lo[axis] = -half_extents[axis];
    hi[axis] = half_extents[axis];
  }
}

void Figure::Place(const Circle& circle, const Frame& frame) {
  const double* center = circle.center.empty() ? nullptr : frame.Row(circle.center, 2);
  StartOnGround(Form::kRound, center, circle.height, frame);
  radius = *frame.Row(circle.radius);
}

void Figure::Place(const Sector& sector, const Frame& frame) {
  const double* center = sector.center.empty() ? nullptr : frame.Row(sector.center, 2);
  StartOnGround(Form::kCone, center, sector.height, frame);
  Normalize(frame.Row(sector.direction, 2), 2, direction.data());
  SetCone(*frame.Row(sector.half_angle), *frame.Row(sector.radius));
}

void Figure::Place(const Polygon& polygon, const Frame& frame) {
  const double* center = frame.origin() == nullptr ? polygon.corners.data() : nullptr;
  StartOnGround(Form::kPolygon, center, polygon.height, frame);
}

void Figure::StartInSpace(Form kind, const Frame& frame) {
  form = kind;
  form_axes = frame.space().dimensions;
  has_height = false;
  std::iota(world_axes.begin(), world_axes.end(), 0);
  unturn = frame.turn() == nullptr ? Rotation() : frame.turn()->Inverse();
}

void Figure::StartOnGround(Form kind, const double* center, const std::vector<double>& height,
                           const Frame& frame) {
  const Space& space = frame.space();
  form = kind;
  form_axes = 2;
  has_height = !height.empty();
  world_axes[0] = space.ground[0];
  world_axes[1] = space.ground[1];
  world_axes[2] = space.height_axis();
  const Rotation heading = frame.turn() == nullptr ? Rotation() : frame.turn()->OnGround(space);
  unturn = heading.Inverse();
  heading.Apply(center == nullptr ? kNoOffset.data() : center, 2, origin.data());
  if (has_height) {
    // Heights too are measured from nearby, to keep their precision.
    const double* range = frame.Row(height, 2);
    origin[2] = std::clamp(0.0, range[0], range[1]);
    low = range[0] - origin[2];
    high = range[1] - origin[2];
  }
  if (frame.origin() == nullptr) return;
  for (int axis = 0; axis < axis_count(); ++axis) origin[axis] += frame.origin()[world_axes[axis]];
}

void Figure::SetCone(double angle, double range) {
  // With no gap left there is no side to be near.
  if (angle >= std::numbers::pi) form = Form::kRound;
  unturn.Inverse().Apply(direction.data(), form_axes, direction.data());
  // A template's questions mostly share their angle.
  if (std::exchange(half_angle, angle) != angle) {
    cos = std::cos(angle);
    sin = std::sin(angle);
  }
  radius = range;
}

// On a line a cone or a capsule has no sides, only two ends.
void Figure::SetInterval(double one_end, double other_end) {
  form = Form::kBox;
  lo[0] = std::min(one_end, other_end);
  hi[0] = std::max(one_end, other_end);
}

double Figure::Enclose(int dimensions, Coordinates& least, Coordinates& most) const {
  Coordinates own_lo{};
  Coordinates own_hi{};
  double growth = 0;
  switch (form) {
    case Form::kCapsule:
      for (int axis = 0; axis < form_axes; ++axis) {
        (direction[axis] < 0 ? own_lo : own_hi)[axis] = direction[axis] * length;
      }
      [[fallthrough]];
    case Form::kRound:
      growth = radius;
      break;
    case Form::kCone:
      EncloseCone(own_lo, own_hi);
      break;
    case Form::kBox:
    case Form::kPolygon:
      EncloseTurnedBox(own_lo, own_hi);
      break;
  }
  const double size = growth + LargestMagnitude(own_lo.data(), form_axes) +
                      LargestMagnitude(own_hi.data(), form_axes);
  if (has_height) {
    own_lo[2] = low;
    own_hi[2] = high;
  }
  std::fill_n(least.begin(), dimensions, -kBeyondEntities);
  std::fill_n(most.begin(), dimensions, kBeyondEntities);
  // A few units in the last place: more than a sum can be rounded by.
  const auto rounding = [](double value) { return 1e-15 * std::abs(value); };
  for (int axis = 0; axis < axis_count(); ++axis) {
    const double below = origin[axis] + own_lo[axis];
    const double above = origin[axis] + own_hi[axis];
    least[world_axes[axis]] = below - rounding(below);
    most[world_axes[axis]] = above + rounding(above);
  }
  return growth + Slack(size);
}

void Figure::EncloseCone(Coordinates& least, Coordinates& most) const {
  // How far the cone reaches along an axis whose angle from its direction has this cosine.
  const auto reach = [&](double cosine) {
    if (cosine >= cos - Slack(1)) return radius;
    const double sine = std::sqrt(1 - cosine * cosine + Slack(1));
    return radius * std::max(0.0, cosine * cos + sine * sin);
  };
  for (int axis = 0; axis < form_axes; ++axis) {
    least[axis] = -reach(-direction[axis]);
    most[axis] = reach(direction[axis]);
  }
}

void Figure::EncloseTurnedBox(Coordinates& least, Coordinates& most) const {
  if (!unturn.turns()) {
    std::copy_n(lo.begin(), form_axes, least.begin());
    std::copy_n(hi.begin(), form_axes, most.begin());
    return;
  }
  for (int axis = 0; axis < form_axes; ++axis) {
    std::array<double, 3> along{};
    along[axis] = 1;
    unturn.Apply(along.data(), form_axes, along.data());
    for (int side = 0; side < form_axes; ++side) {
      least[axis] += std::min(along[side] * lo[side], along[side] * hi[side]);
      most[axis] += std::max(along[side] * lo[side], along[side] * hi[side]);
    }
  }
}

}  // namespace ambit::core
