#include "ambit/region.h"

#include <algorithm>
#include <array>
#include <optional>
#include <utility>

#include "client/cpp/src/access.h"
#include "client/cpp/src/query/region_part.h"

namespace ambit {
namespace {

using internal::Access;
using internal::Form;
using internal::Operator;
using internal::PhasePart;
using internal::Placement;
using internal::RegionPart;
using internal::ShapePart;
using internal::ShapeTest;

template <typename T = Region>
T Wrap(RegionPart part) {
  return Access::Make<T>(std::make_shared<const RegionPart>(std::move(part)));
}

const ShapePart& PartOf(const Shape& shape) {
  return std::get<ShapePart>(Access::Part(shape)->kind);
}

template <typename T = Shape, typename... Columns>
T MakeShape(Form form, Columns... columns) {
  ShapePart part{.form = form};
  part.columns.reserve(sizeof...(columns));
  (part.columns.emplace_back(std::move(columns)), ...);
  return Wrap<T>({std::move(part)});
}

template <typename Mode>
Shape With(const Shape& shape, Mode ShapePart::* mode, Mode value) {
  ShapePart part = PartOf(shape);
  part.*mode = value;
  return Wrap<Shape>({std::move(part)});
}

template <typename Edit>
TrackRange Edited(const TrackRange& range, Edit edit) {
  ShapePart part = PartOf(range);
  edit(part);
  return Wrap<TrackRange>({std::move(part)});
}

TrackRange WithDistances(const TrackRange& range, internal::Values<TrackDistance> distances) {
  return Edited(range, [&](ShapePart& part) {
    part.distances = std::move(distances);
    part.columns[0].reset();
  });
}

// Makes `holder` a region, given the one that it holds.
template <typename Holder>
Region Nest(const Region& inner, Holder holder) {
  const RegionPart& part = *Access::Part(inner);
  return part.too_large() ? inner : Wrap({std::move(holder), part.depth + 1, part.parts + 1});
}

Region Combine(Operator op, std::vector<std::shared_ptr<const RegionPart>> operands) {
  size_t depth = 1;
  size_t parts = 1;
  for (const auto& operand : operands) {
    // Ask() will refuse it. Growing no further bounds the recursion that destroys a region.
    if (operand->too_large()) return Access::Make<Region>(operand);
    const size_t merged = operand->ChainOf(op) != nullptr ? 1 : 0;
    depth = std::max(depth, 1 + operand->depth - merged);
    parts += operand->parts - merged;
  }
  return Wrap({internal::CompoundPart{op, std::move(operands)}, depth, parts});
}

}  // namespace

Shape Sphere(PointParameter center, Parameter<double> radius) {
  return MakeShape(Form::kSphere, std::move(center), std::move(radius));
}

Shape Box(PointParameter lo, PointParameter hi) {
  return MakeShape(Form::kBox, std::move(lo), std::move(hi));
}

Shape OrientedBox(PointParameter center, PointParameter half_extents,
                  OrientationParameter orientation) {
  return MakeShape(Form::kOrientedBox, std::move(center), std::move(half_extents),
                   std::move(orientation));
}

Shape Capsule(PointParameter from, PointParameter to, Parameter<double> radius) {
  return MakeShape(Form::kCapsule, std::move(from), std::move(to), std::move(radius));
}

Shape Cone(PointParameter apex, PointParameter direction, Parameter<double> half_angle,
           Parameter<double> range) {
  return MakeShape(Form::kCone, std::move(apex), std::move(direction), std::move(half_angle),
                   std::move(range));
}

GroundShape Circle(PointParameter center, Parameter<double> radius) {
  return MakeShape<GroundShape>(Form::kCircle, std::move(center), std::move(radius));
}

GroundShape Sector(PointParameter center, PointParameter direction, Parameter<double> half_angle,
                   Parameter<double> radius) {
  return MakeShape<GroundShape>(Form::kSector, std::move(center), std::move(direction),
                                std::move(half_angle), std::move(radius));
}

GroundShape Polygon(std::span<const double> corners) {
  return MakeShape<GroundShape>(Form::kPolygon,
                                internal::Values<double>{{corners.begin(), corners.end()}});
}

GroundShape Polygon(const std::vector<Point>& corners) {
  std::vector<double> flat;
  for (const Point& corner : corners) {
    // An odd number of values is what Ask() reports as a corner of the wrong size.
    if (corner.dimensions() != 2) return Polygon(std::array{0.0});
    flat.insert(flat.end(), corner.coordinates().begin(), corner.coordinates().end());
  }
  return Polygon(flat);
}

Shape GroundShape::Height(PointParameter low_and_high) const {
  ShapePart part = PartOf(*this);
  part.columns.emplace_back(std::move(low_and_high));
  return Wrap<Shape>({std::move(part)});
}

TrackRange::TrackRange(std::string track)
    : Shape(Wrap<Shape>({ShapePart{.form = Form::kTrackRange,
                                   .columns = {std::nullopt, std::nullopt},
                                   .track = std::move(track)}})) {}

TrackRange TrackRange::Distances(TrackDistance from, TrackDistance to) const {
  return WithDistances(*this, {{from, to}});
}

TrackRange TrackRange::Distances(const Column<TrackDistance>& from_and_to) const {
  return WithDistances(*this, {from_and_to.values, true});
}

TrackRange TrackRange::Alongs(PointParameter from_and_to) const {
  return Edited(*this, [&](ShapePart& part) {
    part.columns[0] = std::move(from_and_to);
    part.distances.reset();
  });
}

TrackRange TrackRange::Cross(PointParameter low_and_high) const {
  return Edited(*this, [&](ShapePart& part) { part.columns[1] = std::move(low_and_high); });
}

TrackRange TrackRange::WholeFamily() const {
  return Edited(*this, [](ShapePart& part) { part.whole_family = true; });
}

Shape Around(Parameter<double> radius) {
  return Anchored(MakeShape(Form::kSphere, std::nullopt, std::move(radius)));
}

Shape Anchored(const Shape& shape) {
  return With(shape, &ShapePart::placement, Placement::kAnchored);
}
Shape Turned(const Shape& shape) { return With(shape, &ShapePart::placement, Placement::kTurned); }

Shape Center(const Shape& shape) { return With(shape, &ShapePart::test, ShapeTest::kCenter); }
Shape Inside(const Shape& shape) { return With(shape, &ShapePart::test, ShapeTest::kInside); }

Region AnyTag(Parameter<uint64_t> mask) { return Wrap({internal::TagsPart{std::move(mask)}}); }
Region AllTags(Parameter<uint64_t> mask) {
  return Wrap({internal::TagsPart{.mask = std::move(mask), .all = true}});
}

Region InGroup(Parameter<uint64_t> group) { return Wrap({internal::GroupPart{std::move(group)}}); }
Region SameGroup() { return Wrap({internal::GroupPart()}); }

Region InPhase(Parameter<uint32_t> phase) { return Wrap({PhasePart{std::move(phase)}}); }
Region SamePhase() { return Wrap({PhasePart()}); }
Region InExactPhase(Parameter<uint32_t> phase) {
  return Wrap({PhasePart{.phase = std::move(phase), .exact = true}});
}
Region SameExactPhase() { return Wrap({PhasePart{.phase = std::nullopt, .exact = true}}); }

Region AnyPhase() { return Wrap({internal::AnyPhasePart()}); }

Region OneOf(IdListParameter ids) { return Wrap({internal::IdsPart{std::move(ids)}}); }

Region Visible() { return Wrap({internal::VisiblePart()}); }

Region SeenBy(const Region& viewers) {
  return Nest(viewers, internal::SeenByPart{Access::Part(viewers)});
}

Region Margin(const Region& region, Parameter<double> margin) {
  return Nest(region, internal::MarginPart{Access::Part(region), std::move(margin)});
}

Region Everything() { return Combine(Operator::kAnd, {}); }
Region Nothing() { return Combine(Operator::kOr, {}); }

Region Expression(std::string text) { return Wrap({internal::ExpressionPart{std::move(text)}}); }

Region operator&&(const Region& a, const Region& b) {
  return Combine(Operator::kAnd, {Access::Part(a), Access::Part(b)});
}

Region operator||(const Region& a, const Region& b) {
  return Combine(Operator::kOr, {Access::Part(a), Access::Part(b)});
}

Region operator!(const Region& region) { return Combine(Operator::kNot, {Access::Part(region)}); }

}  // namespace ambit
