#include "tests/oracle/regions.h"

#include <algorithm>
#include <cmath>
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

// The unit vector on the ground that the first ground axis of a turned shape lies along.
Point FirstAxisTurned(const Point& turn, const GroundAxes& ground, size_t dimensions) {
  const auto seen_from_above = [&](int which) {
    Point axis(dimensions);
    axis[ground[which]] = 1;
    return OnGround(Turn(turn, axis), ground);
  };
  if (ground == GroundAxes{0, 2} && !turn.empty()) {
    const Point z = seen_from_above(1);
    const Point x = {z[1], -z[0]};
    // The quaternion's part about y is the turn that is left without any tilt.
    const Point q = Unit(turn);
    const Point level = {q[0] * q[0] - q[2] * q[2], -2 * q[0] * q[2]};
    if (Length(x) > 1e-6 && Dot(x, level) > -1e-13) return Unit(x);
  }
  return Unit(seen_from_above(0));
}

// Shapes stay as they are given, and the point is brought into their frame.
template <typename Shape>
Clearance ClearanceFrom(const Viewpoint& viewpoint, const Shape& shape, Point point) {
  if (shape.placement != Placement::kFixed) point = Minus(point, viewpoint.anchor->position);
  const Point turn =
      shape.placement == Placement::kTurned ? viewpoint.anchor->orientation : Point();
  if constexpr (requires { shape.height; }) {
    const Point ahead = FirstAxisTurned(turn, viewpoint.ground, point.size());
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
    const double growth = viewpoint.Growth();
    const double error = kRelativeError * (size + radius + std::abs(growth)) + RoundingAt(center) +
                         2 * viewpoint.blur;
    return IsNegative(distance - growth + (match == Match::kInside ? radius : -radius), error);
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
      if (viewpoint.Growth() == 0) return TruthOf(Selects(shape, figure.entity, viewpoint.stretch));
      if constexpr (std::is_same_v<Shape, Sphere>) {
        const Sphere grown = {shape.center, shape.radius + viewpoint.Growth(), shape.match};
        return TruthOf(Selects(grown, figure.entity, viewpoint.stretch));
      }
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

Truth PartSelects(const SharesTag& test, const Figure& figure, const Viewpoint& viewpoint) {
  return TruthOf((figure.entity.tags & viewpoint.anchor->tags & test.mask) != 0);
}

Truth PartSelects(const Group& test, const Figure& figure, const Viewpoint& viewpoint) {
  const uint64_t group = test.group ? *test.group : viewpoint.anchor->group;
  return TruthOf(group != 0 && figure.entity.group == group);
}

Truth PartSelects(const Phase& test, const Figure& figure, const Viewpoint& viewpoint) {
  const uint32_t phase = test.phase ? *test.phase : viewpoint.anchor->phase;
  return TruthOf(test.exact ? figure.entity.phase == phase
                            : SharePhase(figure.entity.phase, phase));
}

Truth PartSelects(const AnyPhase& /*test*/, const Figure& /*figure*/,
                  const Viewpoint& /*viewpoint*/) {
  return Truth::kYes;
}

Truth PartSelects(const Ids& test, const Figure& figure, const Viewpoint& /*viewpoint*/) {
  return TruthOf(std::ranges::binary_search(test.ids, figure.id));
}

Truth Sees(const Entity& viewer, const Figure& figure, const Viewpoint& viewpoint, bool on_ground) {
  const Entity& entity = figure.entity;
  if (!SharePhase(viewer.phase, entity.phase)) return Truth::kNo;
  if (viewpoint.stretch != 1) return Truth::kMaybe;
  const double shrunk = std::max(viewer.sight, entity.visible_range) -
                        std::max(0.0, entity.concealment - viewer.detection);
  if (shrunk < 0) return Truth::kNo;
  const double range = shrunk + viewpoint.Growth();
  const auto squared_distance = [&](const Point& center) {
    if (!on_ground) return SquaredDistance(center, viewer.position);
    return SquaredDistance(OnGround(center, viewpoint.ground),
                           OnGround(viewer.position, viewpoint.ground));
  };
  if (figure.balls == nullptr && viewpoint.blur == 0) {
    const double reach = range + entity.radius;
    return TruthOf(reach >= 0 && squared_distance(entity.position) <= reach * reach);
  }
  const auto reaches = [&](const Point& center, double radius) {
    const double gap = std::sqrt(squared_distance(center)) - range - radius;
    return IsNegative(
        gap, kRelativeError * (std::abs(range) + radius) + RoundingAt(center) + 2 * viewpoint.blur);
  };
  if (figure.balls == nullptr) return reaches(entity.position, entity.radius);
  Truth truth = Truth::kNo;
  for (const Ball& ball : *figure.balls) truth = std::max(truth, reaches(ball.center, ball.radius));
  return truth;
}

Truth PartSelects(const Visible& test, const Figure& figure, const Viewpoint& viewpoint) {
  return Sees(*viewpoint.anchor, figure, viewpoint, test.on_ground);
}

Truth PartSelects(const SeenBy& test, const Figure& figure, const Viewpoint& viewpoint) {
  if (viewpoint.stretch != 1) return Truth::kMaybe;
  Truth truth = Truth::kNo;
  for (const auto& [viewer, chosen] : test.viewers) {
    const bool itself = viewer == &figure.entity;
    if (!itself && test.shares_tag && (viewer->tags & figure.entity.tags & *test.shares_tag) == 0) {
      continue;
    }
    const Truth sees = itself ? Truth::kYes : Sees(*viewer, figure, viewpoint, test.on_ground);
    truth = std::max(truth, std::min(chosen, sees));
    if (truth == Truth::kYes) break;
  }
  return truth;
}

Truth PartSelects(const Margin& part, const Figure& figure, const Viewpoint& viewpoint) {
  Viewpoint within = viewpoint;
  if (within.margin) within.margin = part.margin;
  return Selects(part.operands[0], figure, within);
}

Truth PartSelects(const Compound& compound, const Figure& figure, const Viewpoint& viewpoint) {
  if (compound.op == Operator::kNot) {
    Viewpoint opposite = viewpoint;
    opposite.stretch = 1 / viewpoint.stretch;
    opposite.excluded = !viewpoint.excluded;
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

const std::vector<Region>* OperandsOf(const Region& region) {
  return std::visit(
      [](const auto& part) -> const std::vector<Region>* {
        if constexpr (requires { part.operands; }) return &part.operands;
        return nullptr;
      },
      region.part);
}

std::vector<Region>* OperandsOf(Region& region) {
  return const_cast<std::vector<Region>*>(OperandsOf(std::as_const(region)));
}

bool IsPlace(const Region& region) {
  return std::visit(
      []<typename Kind>(const Kind& part) {
        return requires { part.placement; } || std::is_same_v<Kind, Visible> ||
               std::is_same_v<Kind, SeenBy>;
      },
      region.part);
}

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
  if (std::vector<Region>* operands = OperandsOf(region)) {
    for (Region& operand : *operands) Place(operand, anchor);
  }
}

}  // namespace ambit::oracle
