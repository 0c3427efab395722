#include "core/picture/outline.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <numbers>
#include <span>
#include <utility>
#include <variant>
#include <vector>

#include "core/region/column.h"

namespace ambit::core {
namespace {

// What shapes cover of the ground when seen from above, as the corners of a polygon. Curves are cut
// into short sides. Each shape has passed CheckRegion(). Its placement is ignored.

// Reads one question's values from the columns of a shape.
struct ShapeRow {
  // Empty if the column was left out.
  std::span<const double> Values(const std::vector<double>& column, size_t width) const {
    if (column.empty()) return {};
    return {RowOf(column, question, width), width};
  }
  double Value(const std::vector<double>& column) const { return *RowOf(column, question); }
  Xy Point(const std::vector<double>& column) const {
    return Flatten(Values(column, space.dimensions), space.ground);
  }
  Xy PointOnGround(const std::vector<double>& column) const { return Flatten(Values(column, 2)); }

  Space space;
  size_t question = 0;
};

constexpr double kPi = std::numbers::pi;
constexpr int kSidesPerCurve = 128;

double Heading(Xy direction) { return std::atan2(direction.y, direction.x); }

// Appends the curve about `center` that spans `spread` either side of `heading`. `radius` is given
// the angle from the heading.
template <typename Radius>
void AppendArc(Xy center, double heading, double spread, Radius radius, std::vector<Xy>& corners) {
  for (int side = 0; side <= kSidesPerCurve; ++side) {
    // Closer together toward the ends, where a tilted cone's radius changes fastest.
    const double angle = -spread * std::cos(kPi * side / kSidesPerCurve);
    corners.push_back(center +
                      Xy{std::cos(heading + angle), std::sin(heading + angle)} * radius(angle));
  }
}

template <typename Radius>
std::vector<Xy> Fan(Xy apex, Xy direction, double spread, Radius radius) {
  std::vector<Xy> corners;
  if (spread < kPi) corners.push_back(apex);
  AppendArc(apex, Heading(direction), spread, radius, corners);
  return corners;
}

auto Constant(double radius) {
  return [radius](double /*angle*/) { return radius; };
}

std::vector<Xy> ShadowOf(const Cone& cone, const ShapeRow& row) {
  const Space& space = row.space;
  const Xy apex = row.Point(cone.apex);
  const Xy direction = row.Point(cone.direction);
  const double half_angle = row.Value(cone.half_angle);
  if (space.dimensions <= 2) {
    const bool ray = space.dimensions == 1 && half_angle < kPi;
    return Fan(apex, direction, ray ? 0 : half_angle, Constant(row.Value(cone.range)));
  }

  double off_ground = 0;
  for (int axis = 0; axis < space.dimensions; ++axis) {
    if (std::ranges::count(space.ground, axis) > 0) continue;
    off_ground = std::hypot(off_ground, row.Values(cone.direction, space.dimensions)[axis]);
  }
  const double tilt = std::atan2(off_ground, std::hypot(direction.x, direction.y));
  // A cone that holds the vertical has a shadow all round its apex.
  const double spread = half_angle + tilt >= kPi / 2
                            ? kPi
                            : std::asin(std::min(std::sin(half_angle) / std::cos(tilt), 1.0));
  // The upright plane at each angle cuts a fan from the cone, whose lowest ray reaches farthest.
  return Fan(apex, direction, spread, [&](double angle) {
    const double along = std::cos(tilt) * std::cos(angle);
    const double middle = std::atan2(std::sin(tilt), along);
    const double half_fan =
        std::acos(std::clamp(std::cos(half_angle) / std::hypot(along, std::sin(tilt)), -1.0, 1.0));
    return row.Value(cone.range) * std::cos(std::clamp(middle - half_fan, 0.0, kPi / 2));
  });
}

std::vector<Xy> ShadowOf(const Capsule& capsule, const ShapeRow& row) {
  const Xy from = row.Point(capsule.from);
  const Xy to = row.Point(capsule.to);
  const double heading = Heading(to - from);
  std::vector<Xy> corners;
  AppendArc(to, heading, kPi / 2, Constant(row.Value(capsule.radius)), corners);
  AppendArc(from, heading + kPi, kPi / 2, Constant(row.Value(capsule.radius)), corners);
  return corners;
}

// The outline walks along the box's edges in order of heading, and then back along each.
std::vector<Xy> ShadowOf(const OrientedBox& box, const ShapeRow& row) {
  const Space& space = row.space;
  const Rotation rotation = RotationOf(row.Values(box.orientation, 4));
  Xy corner = row.Point(box.center);
  std::vector<Xy> half_edges;
  for (int axis = 0; axis < space.dimensions; ++axis) {
    Coordinates along_axis = {};
    along_axis[axis] = row.Values(box.half_extents, space.dimensions)[axis];
    const Xy half_edge = FlattenTurned(along_axis.data(), rotation, space);
    half_edges.push_back(Heading(half_edge) < 0 ? half_edge * -1 : half_edge);
    corner = corner - half_edges.back();
  }
  std::ranges::sort(half_edges, {}, Heading);
  std::vector<Xy> corners;
  for (const double way : {2.0, -2.0}) {
    for (const Xy half_edge : half_edges) corners.push_back(corner = corner + half_edge * way);
  }
  return corners;
}

std::vector<Xy> ShadowOf(const Sector& sector, const ShapeRow& row) {
  return Fan(row.PointOnGround(sector.center), row.PointOnGround(sector.direction),
             row.Value(sector.half_angle), Constant(row.Value(sector.radius)));
}

std::vector<Xy> ShadowOf(const Polygon& polygon, const ShapeRow& /*row*/) {
  std::vector<Xy> corners;
  for (size_t i = 0; i < polygon.corners.size(); i += 2) {
    corners.push_back({polygon.corners[i], polygon.corners[i + 1]});
  }
  return corners;
}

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
  template <typename Other>
  void operator()(const Other& /*other*/) const {}

  void Visit(const Region& region) const {
    if (!Combines(region) && !Is<Unblocked>(region)) return std::visit(*this, region.part);
    const Collector inner{row, anchor, outlines, excluded != Is<Not>(region)};
    for (const Region& operand : OperandsOf(region)) inner.Visit(operand);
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

// In a smaller world, no entity counts as an outlier.
constexpr size_t kMinCrowd = 8;
// How many times its own size from the bulk of the world an outlier is.
constexpr double kOutlierDistance = 5;

// The range of the values, less the lowest and the highest twentieth.
std::pair<double, double> MiddleRange(std::vector<double> values) {
  const auto dropped = static_cast<ptrdiff_t>(std::max<size_t>(values.size() / 20, 1));
  const auto nth = [&values](auto position) {
    std::ranges::nth_element(values, position);
    return *position;
  };
  return {nth(values.begin() + dropped), nth(values.end() - 1 - dropped)};
}

// What lies beyond this is an outlier.
Extent Fence(std::span<const Disc> entities) {
  const Extent everywhere = Extent::Around({}, Extent::kFar);
  if (entities.size() < kMinCrowd) return everywhere;
  std::vector<double> xs;
  std::vector<double> ys;
  for (const auto& [center, radius] : entities) {
    xs.push_back(center.x);
    ys.push_back(center.y);
  }
  const auto [left, right] = MiddleRange(std::move(xs));
  const auto [bottom, top] = MiddleRange(std::move(ys));
  const Extent bulk{{left, bottom}, {right, top}};
  return bulk.longer_side() > 0 ? bulk.Grown(kOutlierDistance * bulk.longer_side()) : everywhere;
}

}  // namespace

std::vector<Outline> OutlinesOf(const Region& region, const Space& space, const Viewpoint& anchor) {
  std::vector<Outline> outlines;
  AppendOutlines(region, space, 0, anchor, outlines);
  return outlines;
}

void AppendOutlines(const Region& region, const Space& space, size_t question,
                    const Viewpoint& anchor, std::vector<Outline>& outlines) {
  const ShapeRow row{space, question};
  Collector{row, anchor, outlines}.Visit(region);
}

Extent ChooseView(std::span<const Disc> entities, std::span<const Outline> outlines,
                  const Extent& level) {
  const Extent fence = Fence(entities);
  Extent view;
  const auto add = [&](const Extent& extent) {
    if (fence.Contains(extent)) view.Add(extent);
  };
  for (const auto& [center, radius] : entities) {
    add(Extent::Around(center, 0));
    add(Extent::Around(center, radius));
  }
  for (const Outline& outline : outlines) add(outline.extent);

  if (view.empty()) view = level;
  if (!level.empty()) {
    const Extent near = view.Grown(std::max(3 * view.longer_side(), level.longer_side() / 10));
    if (near.Meets(level)) view.Add({near.Clamp(level.lo), near.Clamp(level.hi)});
  }
  if (view.empty()) view = Extent::Around({}, 0);
  if (view.longer_side() == 0) view = view.Grown(1);
  // The margin must survive rounding, however far from the origin the view is.
  const double least = 1e-12 * std::max({1.0, std::abs(view.lo.x), std::abs(view.lo.y)});
  return view.Grown(std::max(0.03 * view.longer_side(), least));
}

}  // namespace ambit::core
