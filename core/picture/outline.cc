#include "core/picture/outline.h"

#include <array>
#include <utility>
#include <variant>

#include "core/picture/shadows.h"

namespace ambit::core {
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
Outline Unplaced(const Sphere& sphere, const ShapeRow& row) {
  return Ring(row.Point(sphere.center), row.Value(sphere.radius));
}
Outline Unplaced(const Circle& circle, const ShapeRow& row) {
  return Ring(row.PointOnGround(circle.center), row.Value(circle.radius));
}
Outline Unplaced(const Box& box, const ShapeRow& row) {
  return {Outline::Kind::kRectangle, {row.Point(box.lo), row.Point(box.hi)}};
}
Outline Unplaced(const auto& shape, const ShapeRow& row) { return Loop(ShadowOf(shape, row)); }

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
  template <SpatialShape Shape>
  void operator()(const Shape& shape) const {
    Outline outline = Unplaced(shape, row);
    if (shape.placement == Placement::kFixed) return Add(std::move(outline));
    Xy heading = {1, 0};
    if (shape.placement == Placement::kTurned) {
      const Xy forward = TurnedGroundAxis(0);
      const Xy left = TurnedGroundAxis(1);
      const bool tilted = forward.x * left.y - forward.y * left.x < 1 - 1e-6;
      if (tilted && !requires { shape.height; }) return;
      std::array along = {1.0, 0.0};
      anchor.rotation.OnGround(row.space).Apply(along.data(), 2, along.data());
      heading = {along[0], along[1]};
    }
    Add(Placed(std::move(outline), heading, anchor.center));
  }
  void operator()(const Visible& /*visible*/) const { Add(Ring(anchor.center, anchor.sight)); }
  void operator()(const AllOf& all) const { Visit(all.operands); }
  void operator()(const AnyOf& any) const { Visit(any.operands); }
  void operator()(const Margin& margin) const { Visit(margin.operands); }
  void operator()(const Not& negation) const {
    Collector{row, anchor, outlines, !excluded}.Visit(negation.operands);
  }
  template <typename Other>
  void operator()(const Other& /*other*/) const {}

  void Visit(const std::vector<Region>& operands) const {
    for (const Region& operand : operands) std::visit(*this, operand.part);
  }

  void Add(Outline outline) const { outlines.emplace_back(std::move(outline)).excluded = excluded; }

  Xy TurnedGroundAxis(int which) const {
    Coordinates axis = {};
    axis[row.space.ground[which]] = 1;
    return FlattenTurned(axis.data(), anchor.rotation, row.space);
  }

  const ShapeRow& row;
  const Viewpoint& anchor;
  std::vector<Outline>& outlines;
  bool excluded = false;
};

}  // namespace

std::vector<Outline> OutlinesOf(const Region& region, const Space& space, const Viewpoint& anchor) {
  std::vector<Outline> outlines;
  AppendOutlines(region, space, 0, anchor, outlines);
  return outlines;
}

void AppendOutlines(const Region& region, const Space& space, size_t question,
                    const Viewpoint& anchor, std::vector<Outline>& outlines) {
  const ShapeRow row{space, question};
  std::visit(Collector{row, anchor, outlines}, region.part);
}

}  // namespace ambit::core
