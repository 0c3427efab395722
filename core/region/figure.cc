#include "core/region/figure.h"

#include <algorithm>
#include <bit>
#include <cassert>
#include <cmath>
#include <limits>
#include <numbers>
#include <numeric>

#include "core/body/vectors.h"
#include "core/region/program.h"
#include "core/region/selects.h"

namespace ambit::core {
namespace {

// Beyond every entity, and still far from overflow when squared in float.
constexpr double kUnbounded = 4 * kMaxMagnitude * kMaxMagnitude;

// The signed distance to a product of sets in separate axes, from the signed distance to each.
template <typename Factor>
double DistanceToProduct(int factors, Factor distance) {
  double largest = -std::numeric_limits<double>::infinity();
  const double sum = SumOfSquares(factors, [&](int factor) {
    const double value = distance(factor);
    largest = std::max(largest, value);
    return std::max(value, 0.0);
  });
  return largest <= 0 ? largest : std::sqrt(sum);
}

// From a point to the one that is `along` a direction.
double DistanceToPointOnLine(const double* point, const double* direction, double along, int axes) {
  return std::sqrt(
      SumOfSquares(axes, [&](int axis) { return point[axis] - along * direction[axis]; }));
}

}  // namespace

void Figure::Prepare(const Polygon& polygon) {
  ReadOutline(polygon.corners, outline_);
  // A fixed polygon is measured from its first corner, to keep its precision far from the origin.
  const OutlinePoint origin = polygon.placement == Placement::kFixed ? outline_[0] : OutlinePoint{};
  for (int axis = 0; axis < 2; ++axis) {
    lo_[axis] = hi_[axis] = outline_[0][axis] - origin[axis];
    for (OutlinePoint& corner : outline_) {
      corner[axis] -= origin[axis];
      lo_[axis] = std::min(lo_[axis], corner[axis]);
      hi_[axis] = std::max(hi_[axis], corner[axis]);
    }
  }
}

void Figure::Place(const Box& box, const Frame& frame) {
  assert(box.placement != Placement::kFixed);
  StartInSpace(Form::kBox, frame);
  std::copy_n(frame.origin(), form_axes_, origin_.begin());
  std::copy_n(frame.Row(box.lo, form_axes_), form_axes_, lo_.begin());
  std::copy_n(frame.Row(box.hi, form_axes_), form_axes_, hi_.begin());
}

void Figure::Place(const Cone& cone, const Frame& frame) {
  StartInSpace(Form::kCone, frame);
  frame.Place(cone.apex, origin_);
  Normalize(frame.Row(cone.direction, form_axes_), form_axes_, direction_.data());
  SetCone(*frame.Row(cone.half_angle), *frame.Row(cone.range));
  if (form_axes_ == 1 && form_ == Form::kCone) SetInterval(0, direction_[0] * radius_);
}

void Figure::Place(const Capsule& capsule, const Frame& frame) {
  StartInSpace(Form::kCapsule, frame);
  frame.Place(capsule.from, origin_);
  frame.Place(capsule.to, direction_);
  for (int axis = 0; axis < form_axes_; ++axis) direction_[axis] -= origin_[axis];
  length_ = Normalize(direction_.data(), form_axes_, direction_.data());
  radius_ = *frame.Row(capsule.radius);
  if (form_axes_ == 1) SetInterval(-direction_[0] * radius_, direction_[0] * (length_ + radius_));
}

void Figure::Place(const OrientedBox& box, const Frame& frame) {
  StartInSpace(Form::kBox, frame);
  frame.Place(box.center, origin_);
  if (!box.orientation.empty()) {
    unturn_ = Rotation(frame.Row(box.orientation, 4)).Inverse().After(unturn_);
  }
  const double* half_extents = frame.Row(box.half_extents, form_axes_);
  for (int axis = 0; axis < form_axes_; ++axis) {
    lo_[axis] = -half_extents[axis];
    hi_[axis] = half_extents[axis];
  }
}

void Figure::Place(const Circle& circle, const Frame& frame) {
  const double* center = circle.center.empty() ? nullptr : frame.Row(circle.center, 2);
  StartOnGround(Form::kRound, center, circle.height, frame);
  radius_ = *frame.Row(circle.radius);
}

void Figure::Place(const Sector& sector, const Frame& frame) {
  const double* center = sector.center.empty() ? nullptr : frame.Row(sector.center, 2);
  StartOnGround(Form::kCone, center, sector.height, frame);
  Normalize(frame.Row(sector.direction, 2), 2, direction_.data());
  SetCone(*frame.Row(sector.half_angle), *frame.Row(sector.radius));
}

void Figure::Place(const Polygon& polygon, const Frame& frame) {
  const double* center = frame.origin() == nullptr ? polygon.corners.data() : nullptr;
  StartOnGround(Form::kPolygon, center, polygon.height, frame);
}

void Figure::StartInSpace(Form form, const Frame& frame) {
  form_ = form;
  form_axes_ = frame.space().dimensions;
  has_height_ = false;
  std::iota(world_axes_.begin(), world_axes_.end(), 0);
  unturn_ = frame.turn() == nullptr ? Rotation() : frame.turn()->Inverse();
}

void Figure::StartOnGround(Form form, const double* center, const std::vector<double>& height,
                           const Frame& frame) {
  const Space& space = frame.space();
  form_ = form;
  form_axes_ = 2;
  has_height_ = !height.empty();
  world_axes_[0] = space.ground[0];
  world_axes_[1] = space.ground[1];
  world_axes_[2] = space.height_axis();
  const Rotation heading = frame.turn() == nullptr ? Rotation() : frame.turn()->OnGround(space);
  unturn_ = heading.Inverse();
  heading.Apply(center == nullptr ? kNoOffset.data() : center, 2, origin_.data());
  if (has_height_) {
    // Heights too are measured from nearby, to keep their precision.
    const double* range = frame.Row(height, 2);
    origin_[2] = std::clamp(0.0, range[0], range[1]);
    low_ = range[0] - origin_[2];
    high_ = range[1] - origin_[2];
  }
  if (frame.origin() == nullptr) return;
  for (int axis = 0; axis < axis_count(); ++axis)
    origin_[axis] += frame.origin()[world_axes_[axis]];
}

void Figure::SetCone(double half_angle, double range) {
  // With no gap left there is no side to be near.
  if (half_angle >= std::numbers::pi) form_ = Form::kRound;
  unturn_.Inverse().Apply(direction_.data(), form_axes_, direction_.data());
  cos_ = std::cos(half_angle);
  sin_ = std::sin(half_angle);
  radius_ = range;
}

// On a line a cone or a capsule has no sides, only two ends.
void Figure::SetInterval(double one_end, double other_end) {
  form_ = Form::kBox;
  lo_[0] = std::min(one_end, other_end);
  hi_[0] = std::max(one_end, other_end);
}

double Figure::Enclose(int dimensions, Coordinates& lo, Coordinates& hi) const {
  Coordinates own_lo{};
  Coordinates own_hi{};
  double radius = 0;
  switch (form_) {
    case Form::kCapsule:
      for (int axis = 0; axis < form_axes_; ++axis) {
        (direction_[axis] < 0 ? own_lo : own_hi)[axis] = direction_[axis] * length_;
      }
      [[fallthrough]];
    case Form::kRound:
      radius = radius_;
      break;
    case Form::kCone:
      EncloseCone(own_lo, own_hi);
      break;
    case Form::kBox:
    case Form::kPolygon:
      EncloseTurnedBox(own_lo, own_hi);
      break;
  }
  const double size = radius + LargestMagnitude(own_lo.data(), form_axes_) +
                      LargestMagnitude(own_hi.data(), form_axes_);
  if (has_height_) {
    own_lo[2] = low_;
    own_hi[2] = high_;
  }
  std::fill_n(lo.begin(), dimensions, -kUnbounded);
  std::fill_n(hi.begin(), dimensions, kUnbounded);
  // A few units in the last place: more than a sum can be rounded by.
  const auto rounding = [](double value) { return 1e-15 * std::abs(value); };
  for (int axis = 0; axis < axis_count(); ++axis) {
    const double least = origin_[axis] + own_lo[axis];
    const double most = origin_[axis] + own_hi[axis];
    lo[world_axes_[axis]] = least - rounding(least);
    hi[world_axes_[axis]] = most + rounding(most);
  }
  return radius + Slack(size);
}

void Figure::EncloseCone(Coordinates& lo, Coordinates& hi) const {
  // How far the cone reaches along an axis whose angle from its direction has this cosine.
  const auto reach = [&](double cosine) {
    if (cosine >= cos_ - Slack(1)) return radius_;
    const double sine = std::sqrt(1 - cosine * cosine + Slack(1));
    return radius_ * std::max(0.0, cosine * cos_ + sine * sin_);
  };
  for (int axis = 0; axis < form_axes_; ++axis) {
    lo[axis] = -reach(-direction_[axis]);
    hi[axis] = reach(direction_[axis]);
  }
}

void Figure::EncloseTurnedBox(Coordinates& lo, Coordinates& hi) const {
  if (!unturn_.turns()) {
    std::copy_n(lo_.begin(), form_axes_, lo.begin());
    std::copy_n(hi_.begin(), form_axes_, hi.begin());
    return;
  }
  for (int axis = 0; axis < form_axes_; ++axis) {
    std::array<double, 3> along{};
    along[axis] = 1;
    unturn_.Apply(along.data(), form_axes_, along.data());
    for (int side = 0; side < form_axes_; ++side) {
      lo[axis] += std::min(along[side] * lo_[side], along[side] * hi_[side]);
      hi[axis] += std::max(along[side] * lo_[side], along[side] * hi_[side]);
    }
  }
}

Figure::Measure Figure::MeasureTo(const Ball& ball) const {
  Coordinates point;
  for (int axis = 0; axis < axis_count(); ++axis) {
    point[axis] = ball.From(origin_[axis], world_axes_[axis]);
  }
  return MeasureAt(point.data());
}

Figure::Measure Figure::MeasureTo(const RangeBlock& block, int lane, double& spread) const {
  Coordinates middle;
  spread = std::sqrt(SumOfSquares(axis_count(), [&](int axis) {
    const double lo = block.lo[world_axes_[axis] * kLanes + lane] - origin_[axis];
    const double hi = block.hi[world_axes_[axis] * kLanes + lane] - origin_[axis];
    middle[axis] = (lo + hi) / 2;
    return (hi - lo) / 2;
  }));
  return MeasureAt(middle.data());
}

Figure::Measure Figure::MeasureAt(const double* point) const {
  double scale = 0;
  for (int axis = 0; axis < axis_count(); ++axis) scale += std::abs(point[axis]);
  if (form_ == Form::kPolygon) {
    scale += LargestMagnitude(lo_.data(), 2) + LargestMagnitude(hi_.data(), 2);
  }
  const double to_form = DistanceToForm(point);
  if (!has_height_) return {to_form, scale};
  const std::array<double, 2> distances = {to_form, std::max(low_ - point[2], point[2] - high_)};
  return {DistanceToProduct(2, [&](int factor) { return distances[factor]; }), scale};
}

double Figure::DistanceToForm(const double* point) const {
  switch (form_) {
    case Form::kRound:
      return std::sqrt(Dot(point, point, form_axes_)) - radius_;
    case Form::kCone:
      return DistanceToCone(point);
    case Form::kCapsule: {
      const double along = std::clamp(Dot(point, direction_.data(), form_axes_), 0.0, length_);
      return DistanceToPointOnLine(point, direction_.data(), along, form_axes_) - radius_;
    }
    case Form::kBox:
      return DistanceToBox(point);
    case Form::kPolygon:
      break;
  }
  OutlinePoint unturned;
  unturn_.Apply(point, 2, unturned.data());
  return SignedDistanceToOutline(outline_, unturned);
}

// The nearest point of the boundary is in the half plane that holds the cone's axis and the point.
// There the boundary is one straight side and an arc.
double Figure::DistanceToCone(const double* point) const {
  const double x = Dot(point, direction_.data(), form_axes_);
  const double y = DistanceToPointOnLine(point, direction_.data(), x, form_axes_);
  const double along = x * cos_ + y * sin_;
  const double outward = y * cos_ - x * sin_;
  const double overhang = along - std::clamp(along, 0.0, radius_);
  const double to_side = std::sqrt(outward * outward + overhang * overhang);
  if (outward >= 0) return to_side;
  return std::max(std::sqrt(Dot(point, point, form_axes_)) - radius_, -to_side);
}

double Figure::DistanceToBox(const double* point) const {
  Coordinates unturned;
  unturn_.Apply(point, form_axes_, unturned.data());
  return DistanceToProduct(form_axes_, [&](int axis) {
    return std::max(lo_[axis] - unturned[axis], unturned[axis] - hi_[axis]);
  });
}

Verdict JudgeFigure(const Step& step, int dimensions, const RangeBlock& block, LaneMask wanted) {
  Verdict verdict{kAllLanes, 0};
  for (; wanted != 0; wanted &= wanted - 1) {
    const int lane = std::countr_zero(wanted);
    // The least and the greatest distance at which a member is still selected.
    double least = 0;
    double most = 0;
    if (step.match != Match::kCenter) {
      const double smallest = block.lo[dimensions * kLanes + lane];
      const double largest = block.hi[dimensions * kLanes + lane];
      least = step.match == Match::kTouches ? smallest : -largest;
      most = step.match == Match::kTouches ? largest : -smallest;
    }
    double spread = 0;
    const auto [distance, scale] = step.figure->MeasureTo(block, lane, spread);
    const double doubt = spread + Slack(scale + spread + std::max(most, -least));
    if (distance - doubt > most) verdict.maybe &= ~(LaneMask{1} << lane);
    if (distance + doubt <= least) verdict.sure |= LaneMask{1} << lane;
  }
  return verdict;
}

LaneMask SelectByFigure(const Step& step, int dimensions, const EntityBlock& block,
                        LaneMask wanted) {
  Solid entity;
  entity.dimensions = dimensions;
  LaneMask selected = 0;
  for (; wanted != 0; wanted &= wanted - 1) {
    const int lane = std::countr_zero(wanted);
    for (int axis = 0; axis < dimensions; ++axis) {
      entity.center[axis] = block.lo[axis * kLanes + lane];
    }
    entity.radius = block.lo[dimensions * kLanes + lane];
    if (Selects(step, entity)) selected |= LaneMask{1} << lane;
  }
  return selected;
}

}  // namespace ambit::core
