#include "core/region/figure.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

#include "core/body/vectors.h"
#include "core/region/program.h"
#include "core/region/selects.h"

namespace ambit::core {
namespace {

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
