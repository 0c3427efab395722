#include "tests/support/regions.h"

#include <algorithm>
#include <stdexcept>

namespace ambit::oracle {
namespace {

template <typename Shape>
constexpr bool kHasExactTest = std::is_same_v<Shape, Sphere> || std::is_same_v<Shape, Box>;

bool IsExact(Placement placement, bool has_body, const Viewpoint& viewpoint) {
  return placement == Placement::kFixed && !has_body && viewpoint.blur == 0;
}

Point OnGround(const Point& point, const GroundAxes& ground) {
  return {point[ground[0]], point[ground[1]]};
}

// Shapes stay as they are given, and the point is brought into their frame.
template <typename Shape>
Clearance ClearanceFrom(const Viewpoint& viewpoint, const Shape& shape, Point point) {
  if (shape.placement != Placement::kFixed) point = Minus(point, viewpoint.anchor->position);
  const Point turn =
      shape.placement == Placement::kTurned ? viewpoint.anchor->orientation : Point();
  if constexpr (requires { shape.height; }) {
    Point first_axis(point.size());
    first_axis[viewpoint.ground[0]] = 1;
    const Point ahead = Unit(OnGround(Turn(turn, first_axis), viewpoint.ground));
    const Point flat = OnGround(point, viewpoint.ground);
    const Clearance level =
        ClearanceOf(shape, {Dot(flat, ahead), Dot(flat, {-ahead[1], ahead[0]})});
    if (shape.height.empty()) return level;
    const Clearance upright = ClearanceOf(Box{{shape.height[0]}, {shape.height[1]}},
                                          {point[HeightAxis(viewpoint.ground)]});
    return {ProductDistance({level.distance, upright.distance}), level.size + upright.size};
  } else {
    return ClearanceOf(shape, TurnBack(turn, point));
  }
}

template <typename Shape>
Truth SelectsWithinBand(const Shape& shape, Match match, const Figure& figure,
                        const Viewpoint& viewpoint) {
  const auto reaches = [&](const Point& center, double radius) {
    const auto [distance, size] = ClearanceFrom(viewpoint, shape, center);
    const double error = kRelativeError * (size + radius) + RoundingAt(center) + 2 * viewpoint.blur;
    return IsNegative(match == Match::kInside ? distance + radius : distance - radius, error);
  };
  if (match == Match::kCenter) return reaches(figure.entity.position, 0);
  if (figure.balls == nullptr) return reaches(figure.entity.position, figure.entity.radius);
  const bool all = match == Match::kInside;
  Truth truth = TruthOf(all);
  for (const Ball& ball : *figure.balls) {
    const Truth member = reaches(ball.center, ball.radius);
    truth = all ? std::min(truth, member) : std::max(truth, member);
    if (truth == TruthOf(!all)) break;
  }
  return truth;
}

template <typename Shape>
Truth PartSelects(const Shape& shape, const Figure& figure, const Viewpoint& viewpoint) {
  if constexpr (kHasExactTest<Shape>) {
    const bool has_body = figure.balls != nullptr && shape.match != Match::kCenter;
    if (IsExact(shape.placement, has_body, viewpoint)) {
      return TruthOf(Selects(shape, figure.entity, viewpoint.stretch));
    }
  }
  // No bound is stated for what an approximate test of the rest may add.
  if (viewpoint.stretch != 1) return Truth::kMaybe;
  return SelectsWithinBand(shape, shape.match, figure, viewpoint);
}

Truth PartSelects(const AnyTag& test, const Figure& figure, const Viewpoint& /*viewpoint*/) {
  return TruthOf((figure.entity.tags & test.mask) != 0);
}

Truth PartSelects(const AllTags& test, const Figure& figure, const Viewpoint& /*viewpoint*/) {
  return TruthOf((figure.entity.tags & test.mask) == test.mask);
}

Truth PartSelects(const Compound& compound, const Figure& figure, const Viewpoint& viewpoint) {
  if (compound.op == Operator::kNot) {
    Viewpoint opposite = viewpoint;
    opposite.stretch = 1 / viewpoint.stretch;
    return !Selects(compound.operands[0], figure, opposite);
  }
  const bool all = compound.op == Operator::kAnd;
  Truth truth = TruthOf(all);
  for (const Region& operand : compound.operands) {
    const Truth next = Selects(operand, figure, viewpoint);
    truth = all ? std::min(truth, next) : std::max(truth, next);
    if (truth == TruthOf(!all)) break;
  }
  return truth;
}

}  // namespace

Region operator&&(Region a, Region b) {
  return Compound{Operator::kAnd, {std::move(a), std::move(b)}};
}

Region operator||(Region a, Region b) {
  return Compound{Operator::kOr, {std::move(a), std::move(b)}};
}

Region operator!(Region region) { return Compound{Operator::kNot, {std::move(region)}}; }

Truth Selects(const Region& region, const Figure& entity, const Viewpoint& viewpoint) {
  return std::visit([&](const auto& part) { return PartSelects(part, entity, viewpoint); },
                    region.part);
}

Truth Overlaps(const Region& shape, const Figure& entity, const Viewpoint& viewpoint) {
  return std::visit(
      [&]<typename Kind>(const Kind& part) -> Truth {
        if constexpr (kHasExactTest<Kind>) {
          if (IsExact(part.placement, entity.balls != nullptr, viewpoint)) {
            return TruthOf(Overlaps(part, entity.entity));
          }
        }
        if constexpr (requires { part.placement; }) {
          return SelectsWithinBand(part, Match::kTouches, entity, viewpoint);
        }
        throw std::invalid_argument("only a shape can overlap");
      },
      shape.part);
}

void Place(Region& region, const Entity& anchor) {
  const auto fix = [&anchor](Placement& placement, auto&... points) {
    if (placement != Placement::kAnchored) return;
    placement = Placement::kFixed;
    ((points = Plus(points, anchor.position)), ...);
  };
  if (auto* sphere = std::get_if<Sphere>(&region.part)) fix(sphere->placement, sphere->center);
  if (auto* box = std::get_if<Box>(&region.part)) fix(box->placement, box->lo, box->hi);
  if (auto* compound = std::get_if<Compound>(&region.part)) {
    for (Region& operand : compound->operands) Place(operand, anchor);
  }
}

}  // namespace ambit::oracle
