#include "client/cli/picture/outline.h"

#include <cmath>
#include <utility>
#include <variant>

#include "client/cli/picture/shadows.h"

namespace ambit::cli {
namespace {

Outline Ring(Xy center, double radius) {
  return {Outline::Kind::kCircle, Extent::Around(center, radius)};
}

Outline Loop(std::vector<Xy> corners) {
  Outline outline{.kind = Outline::Kind::kPolygon, .corners = std::move(corners)};
  for (const Xy corner : outline.corners) outline.extent.Add({corner, corner});
  return outline;
}

// Each is the outline of a shape as if it were fixed.
Outline Unplaced(const core::Sphere& sphere, const core::Space& space) {
  return Ring(sphere.center.empty() ? Xy() : Flatten(sphere.center, space.ground),
              sphere.radius[0]);
}
Outline Unplaced(const core::Circle& circle, const core::Space& /*space*/) {
  return Ring(Flatten(circle.center), circle.radius[0]);
}
Outline Unplaced(const core::Box& box, const core::Space& space) {
  return {Outline::Kind::kRectangle,
          {Flatten(box.lo, space.ground), Flatten(box.hi, space.ground)}};
}
Outline Unplaced(const auto& shape, const core::Space& space) {
  return Loop(ShadowOf(shape, space));
}

// Turns an outline until its first axis points along the unit vector `heading`, and then moves it.
Outline Placed(Outline outline, Xy heading, Xy shift) {
  const auto place = [&](Xy p) { return heading * p.x + Xy{-heading.y, heading.x} * p.y + shift; };
  const auto [lo, hi] = outline.extent;
  if (outline.kind == Outline::Kind::kCircle) {
    return Ring(place(outline.extent.center()), outline.extent.width() / 2);
  }
  if (outline.kind == Outline::Kind::kRectangle)
    outline.corners = {lo, {hi.x, lo.y}, hi, {lo.x, hi.y}};
  for (Xy& corner : outline.corners) corner = place(corner);
  return Loop(std::move(outline.corners));
}

struct Collector {
  template <core::SpatialShape Shape>
  void operator()(const Shape& shape) const {
    Outline outline = Unplaced(shape, space);
    if (shape.placement == core::Placement::kFixed) return Add(std::move(outline));
    Xy heading = {1, 0};
    if (shape.placement == core::Placement::kTurned) {
      const Xy forward = TurnedGroundAxis(0);
      const Xy left = TurnedGroundAxis(1);
      const bool tilted = forward.x * left.y - forward.y * left.x < 1 - 1e-6;
      if (tilted && !requires { shape.height; }) return;
      if (const double length = std::hypot(forward.x, forward.y); length > 0) {
        heading = forward * (1 / length);
      }
    }
    Add(Placed(std::move(outline), heading, anchor.center));
  }
  void operator()(const core::Visible& /*visible*/) const {
    Add(Ring(anchor.center, anchor.sight));
  }
  void operator()(const core::AllOf& all) const { Visit(all.operands); }
  void operator()(const core::AnyOf& any) const { Visit(any.operands); }
  void operator()(const core::Margin& margin) const { Visit(margin.operands); }
  void operator()(const core::Not& negation) const {
    Collector{space, anchor, outlines, !excluded}.Visit(negation.operands);
  }
  template <typename Other>
  void operator()(const Other& /*other*/) const {}

  void Visit(const std::vector<core::Region>& operands) const {
    for (const core::Region& operand : operands) std::visit(*this, operand.part);
  }

  void Add(Outline outline) const { outlines.emplace_back(std::move(outline)).excluded = excluded; }

  Xy TurnedGroundAxis(int which) const {
    core::Coordinates axis = {};
    axis[space.ground[which]] = 1;
    return FlattenTurned(axis.data(), anchor.rotation, space);
  }

  const core::Space& space;
  const Viewpoint& anchor;
  std::vector<Outline>& outlines;
  bool excluded = false;
};

}  // namespace

std::vector<Outline> OutlinesOf(const core::Region& region, const core::Space& space,
                                const Viewpoint& anchor) {
  std::vector<Outline> outlines;
  std::visit(Collector{space, anchor, outlines}, region.part);
  return outlines;
}

}  // namespace ambit::cli
