#include "core/region/shape_bound.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <variant>

#include "core/body/vectors.h"
#include "core/region/column.h"

namespace ambit::core {
namespace {

struct Bounder {
  void operator()(const Sphere& sphere) { About(sphere.center, Value(sphere.radius), 1); }
  void operator()(const Circle& circle) { OnGround(circle.center, Value(circle.radius), 1); }

  void operator()(const Cone& cone) {
    About(cone.apex, Value(cone.range), Value(cone.half_angle) / std::numbers::pi);
  }
  void operator()(const Sector& sector) {
    OnGround(sector.center, Value(sector.radius), Value(sector.half_angle) / std::numbers::pi);
  }

  void operator()(const Box& box) { Between(Point(box.lo), Point(box.hi)); }

  void operator()(const Capsule& capsule) {
    Between(Point(capsule.from), Point(capsule.to));
    bound.radius += Value(capsule.radius);
    bound.share = Value(capsule.radius) / bound.radius;
  }

  void operator()(const OrientedBox& box) {
    const double* const half = Point(box.half_extents);
    const double radius = std::sqrt(Dot(half, half, space.dimensions));
    About(box.center, radius, *std::min_element(half, half + space.dimensions) / radius);
  }

  void operator()(const Polygon& polygon) {
    const std::vector<double>& corners = polygon.corners;
    double narrowest = kMaxMagnitude;
    for (size_t i = 0; i < 2; ++i) {
      double lo = corners[i];
      double hi = lo;
      for (size_t at = i; at < corners.size(); at += 2) {
        lo = std::min(lo, corners[at]);
        hi = std::max(hi, corners[at]);
      }
      bound.center[space.ground[i]] = (lo + hi) / 2;
      narrowest = std::min(narrowest, (hi - lo) / 2);
    }
    for (size_t at = 0; at < corners.size(); at += 2) {
      bound.radius =
          std::max(bound.radius, std::hypot(corners[at] - bound.center[space.ground[0]],
                                            corners[at + 1] - bound.center[space.ground[1]]));
    }
    bound.share = narrowest / bound.radius;
  }

  void operator()(const auto& /*not_a_shape*/) {}

  double Value(const std::vector<double>& column) const { return *RowOf(column, question); }
  const double* Point(const std::vector<double>& column) const {
    return RowOf(column, question, space.dimensions);
  }

  void About(const std::vector<double>& center, double radius, double share) {
    if (!center.empty()) std::copy_n(Point(center), space.dimensions, bound.center.begin());
    bound.radius = radius;
    bound.share = share;
  }

  void OnGround(const std::vector<double>& center, double radius, double share) {
    for (size_t i = 0; i < 2 && !center.empty(); ++i) {
      bound.center[space.ground[i]] = RowOf(center, question, 2)[i];
    }
    About({}, radius, share);
  }

  // The ball about the box that has these corners.
  void Between(const double* one, const double* other) {
    double narrowest = kMaxMagnitude;
    bound.radius = std::sqrt(SumOfSquares(space.dimensions, [&](int axis) {
      const double half = std::abs(other[axis] - one[axis]) / 2;
      bound.center[axis] = (one[axis] + other[axis]) / 2;
      narrowest = std::min(narrowest, half);
      return half;
    }));
    bound.share = narrowest / bound.radius;
  }

  const Space& space;
  size_t question;
  ShapeBound bound{};
};

}  // namespace

bool DiffersByQuestion(const Region& shape, int dimensions) {
  bool differs = false;
  ForEachColumn(shape, [&](const Field& field, const auto& column) {
    differs |= field.rows != Rows::kList && column.size() > field.Width(dimensions);
  });
  return differs;
}

ShapeBound BoundOf(const Region& shape, const Space& space, size_t question) {
  Bounder bounder{space, question};
  std::visit([&](const auto& part) { bounder(part); }, shape.part);
  ShapeBound& bound = bounder.bound;
  if (PlacementOf(shape) == Placement::kTurned) {
    const double radius =
        bound.radius + std::sqrt(Dot(bound.center.data(), bound.center.data(), space.dimensions));
    const double shrinkage = radius > 0 ? bound.radius / radius : 1;
    bound = {.radius = radius, .share = bound.share * shrinkage * shrinkage};
  }
  return bound;
}

}  // namespace ambit::core
