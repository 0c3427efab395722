#include "ambit/region.h"

#include <algorithm>
#include <array>
#include <utility>

#include "client/cpp/src/access.h"
#include "client/cpp/src/query/region_part.h"

namespace ambit {
namespace {

using internal::Access;
using internal::Given;
using internal::RegionPart;
using internal::Values;

template <typename T = Region>
T Wrap(RegionPart part) {
  return Access::Make<T>(internal::ShareInSpare(std::move(part)));
}

// Gives `own` the parameters for its columns, from the first on. A null one is left out.
template <typename T = Shape, typename Own, typename Value>
T Make(Own own, std::initializer_list<Values<Value>*> parameters) {
  Given given;
  const auto* next = parameters.begin();
  core::ForEachField(
      [&]<typename Member>(const core::Field& field, Member& member) {
        if constexpr (std::is_same_v<Member, std::vector<Value>>) {
          Values<Value>* parameter = next == parameters.end() ? nullptr : *next++;
          if (parameter != nullptr) given.Set(field, member, std::move(*parameter));
        }
      },
      own);
  return Wrap<T>({{std::move(own)}, given});
}

template <typename Own, typename T = Shape>
T MakeShape(std::initializer_list<Values<double>*> parameters) {
  return Make<T>(Own(), parameters);
}

// A copy of a part that holds no other, after `edit(own, given)`. It is called only with the kinds
// that it takes.
template <typename T = Shape, typename Edit>
T Edited(const Region& shape, Edit edit) {
  RegionPart part{.given = Access::Part(shape)->given};
  internal::CopyToSpares(Access::Part(shape)->own.part, part.own.part);
  std::visit(
      [&]<typename Own>(Own& own) {
        if constexpr (std::invocable<Edit, Own&, Given&>) edit(own, part.given);
      },
      part.own.part);
  return Wrap<T>(std::move(part));
}

Shape With(const Shape& shape, core::Placement placement) {
  return Edited(shape, [=](auto& own, Given&) -> decltype(void(own.placement)) {
    own.placement = placement;
  });
}

Shape With(const Shape& shape, core::Match match) {
  return Edited(shape, [=](auto& own, Given&) -> decltype(void(own.match)) { own.match = match; });
}

TrackRange WithDistances(const TrackRange& range, Values<TrackDistance> distances) {
  return Edited<TrackRange>(range, [&](core::TrackRange& own, Given& given) {
    given.Set(core::schema::TrackRange::kDistances, own.distances, std::move(distances));
    given.Note(core::schema::TrackRange::kAlongs, false, false);
    own.alongs.clear();
  });
}

// Makes `part` a region, given those that it holds.
Region Combine(RegionPart part, std::initializer_list<Region> operands) {
  for (const Region& region : operands) {
    const auto& operand = part.operands.emplace_back(Access::Part(region));
    // Ask() will refuse it. Growing no further bounds the recursion that destroys a region.
    if (operand->too_large()) return region;
    const size_t merged = operand->Continues(part.own) ? 1 : 0;
    part.depth = std::max(part.depth, 1 + operand->depth - merged);
    part.parts += operand->parts - merged;
  }
  return Wrap(std::move(part));
}

}  // namespace

Shape Sphere(PointParameter center, Parameter<double> radius) {
  return MakeShape<core::Sphere>({&center, &radius});
}

Shape Box(PointParameter lo, PointParameter hi) { return MakeShape<core::Box>({&lo, &hi}); }

Shape OrientedBox(PointParameter center, PointParameter half_extents,
                  OrientationParameter orientation) {
  return MakeShape<core::OrientedBox>({&center, &half_extents, &orientation});
}

Shape Capsule(PointParameter from, PointParameter to, Parameter<double> radius) {
  return MakeShape<core::Capsule>({&from, &to, &radius});
}

Shape Cone(PointParameter apex, PointParameter direction, Parameter<double> half_angle,
           Parameter<double> range) {
  return MakeShape<core::Cone>({&apex, &direction, &half_angle, &range});
}

GroundShape Circle(PointParameter center, Parameter<double> radius) {
  return MakeShape<core::Circle, GroundShape>({&center, &radius});
}

GroundShape Sector(PointParameter center, PointParameter direction, Parameter<double> half_angle,
                   Parameter<double> radius) {
  return MakeShape<core::Sector, GroundShape>({&center, &direction, &half_angle, &radius});
}

GroundShape Polygon(std::span<const double> corners) {
  return Wrap<GroundShape>({{core::Polygon{.corners = {corners.begin(), corners.end()}}}});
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
  return Edited(*this, [&]<typename Own>(Own& own, Given& given) -> decltype(void(own.height)) {
    given.Set(Own::Schema::kHeight, own.height, std::move(low_and_high));
  });
}

TrackRange::TrackRange(std::string track) : Shape(nullptr) {
  RegionPart part;
  if (!track.empty()) part.given.Note(core::schema::TrackRange::kTrack, false, true);
  part.own.part = core::TrackRange{.track = std::move(track)};
  part_ = internal::ShareInSpare(std::move(part));
}

TrackRange TrackRange::Distances(TrackDistance from, TrackDistance to) const {
  return WithDistances(*this, {{from, to}, false});
}

TrackRange TrackRange::Distances(const Column<TrackDistance>& from_and_to) const {
  return WithDistances(*this, {from_and_to.values, true});
}

TrackRange TrackRange::Alongs(PointParameter from_and_to) const {
  return Edited<TrackRange>(*this, [&](core::TrackRange& own, Given& given) {
    given.Set(core::schema::TrackRange::kAlongs, own.alongs, std::move(from_and_to));
    given.Note(core::schema::TrackRange::kDistances, false, false);
    own.distances.clear();
  });
}

TrackRange TrackRange::Cross(PointParameter low_and_high) const {
  return Edited<TrackRange>(*this, [&](core::TrackRange& own, Given& given) {
    given.Set(core::schema::TrackRange::kCross, own.cross, std::move(low_and_high));
  });
}

TrackRange TrackRange::WholeFamily() const {
  return Edited<TrackRange>(*this, [](core::TrackRange& own, Given&) { own.whole_family = true; });
}

Shape Around(Parameter<double> radius) {
  return Make<Shape, core::Sphere, double>({.placement = core::Placement::kAnchored},
                                           {nullptr, &radius});
}

Shape Anchored(const Shape& shape) { return With(shape, core::Placement::kAnchored); }
Shape Turned(const Shape& shape) { return With(shape, core::Placement::kTurned); }
Shape Center(const Shape& shape) { return With(shape, core::Match::kCenter); }
Shape Inside(const Shape& shape) { return With(shape, core::Match::kInside); }

Region AnyTag(Parameter<uint64_t> mask) {
  return Make<Region, core::AnyTag, uint64_t>({}, {&mask});
}
Region AllTags(Parameter<uint64_t> mask) {
  return Make<Region, core::AllTags, uint64_t>({}, {&mask});
}
Region SharesTag(Parameter<uint64_t> mask) {
  return Make<Region, core::SharesTag, uint64_t>({}, {&mask});
}

Region InGroup(Parameter<uint64_t> group) {
  return Make<Region, core::Group, uint64_t>({}, {&group});
}
Region SameGroup() { return Wrap({{core::Group()}}); }

Region InPhase(Parameter<uint32_t> phase) {
  return Make<Region, core::Phase, uint32_t>({}, {&phase});
}
Region SamePhase() { return Wrap({{core::Phase()}}); }
Region InExactPhase(Parameter<uint32_t> phase) {
  return Make<Region, core::Phase, uint32_t>({.exact = true}, {&phase});
}
Region SameExactPhase() { return Wrap({{core::Phase{.exact = true}}}); }
Region AnyPhase() { return Wrap({{core::AnyPhase()}}); }

// NOLINTNEXTLINE(performance-unnecessary-value-param): every parameter is taken by value.
Region OneOf(IdListParameter ids) {
  RegionPart part;
  part.given.Set(part.own.part.emplace<core::IdLists>(), ids);
  return Wrap(std::move(part));
}

Unblocked::Unblocked() : Region(internal::ShareInSpare(RegionPart{{core::Unblocked()}})) {}

Unblocked Unblocked::Eye(Parameter<double> height) const {
  return Edited<Unblocked>(*this, [&](core::Unblocked& own, Given& given) {
    given.Set(core::schema::Unblocked::kEyeHeight, own.eye_height, std::move(height));
  });
}

Unblocked Unblocked::Target(Parameter<double> height) const {
  return Edited<Unblocked>(*this, [&](core::Unblocked& own, Given& given) {
    given.Set(core::schema::Unblocked::kTargetHeight, own.target_height, std::move(height));
  });
}

Unblocked Unblocked::Obstacles(Parameter<uint64_t> mask) const {
  return Edited<Unblocked>(*this, [&](core::Unblocked& own, Given& given) {
    given.Set(core::schema::Unblocked::kObstacleMask, own.obstacle_mask, std::move(mask));
  });
}

Region Visible() { return Visible(SightRules()); }
Region SeenBy(const Region& viewers) { return SeenBy(viewers, SightRules()); }
Region Visible(const Unblocked& lines) { return Visible({.lines = lines}); }
Region SeenBy(const Region& viewers, const Unblocked& lines) {
  return SeenBy(viewers, {.lines = lines});
}

Region Visible(const SightRules& rules) {
  Region seen = Wrap({{core::Visible{.on_ground = rules.on_ground}}});
  if (rules.lines) seen = Combine(*Access::Part(*rules.lines), {seen});
  return rules.shares_tag ? seen && SharesTag(*rules.shares_tag) : seen;
}

Region SeenBy(const Region& viewers, const SightRules& rules) {
  Region seen = viewers;
  if (rules.on_ground || rules.shares_tag) {
    core::Viewers own{.on_ground = rules.on_ground};
    Given given;
    if (rules.shares_tag) {
      given.Set<uint64_t>(core::schema::Viewers::kSharesTag, own.shares_tag, *rules.shares_tag);
    }
    seen = Combine({{std::move(own)}, given}, {seen});
  }
  seen = Combine({{core::SeenBy()}}, {seen});
  return rules.lines ? Combine(*Access::Part(*rules.lines), {seen}) : seen;
}

Region Margin(const Region& region, Parameter<double> margin) {
  RegionPart part;
  part.given.Set(core::schema::Margin::kMargin, part.own.part.emplace<core::Margin>().margin,
                 std::move(margin));
  return Combine(std::move(part), {region});
}

Region Everything() { return Wrap({{core::AllOf()}}); }
Region Nothing() { return Wrap({{core::AnyOf()}}); }
Region Expression(std::string text) { return Wrap({{core::Expression{std::move(text)}}}); }

Region operator&&(const Region& a, const Region& b) { return Combine({{core::AllOf()}}, {a, b}); }
Region operator||(const Region& a, const Region& b) { return Combine({{core::AnyOf()}}, {a, b}); }
Region operator!(const Region& region) { return Combine({{core::Not()}}, {region}); }

}  // namespace ambit
