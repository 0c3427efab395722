// Regions, written as the question reads: Sphere(eye, 30) && !Sphere(smoke, 8).
//
// Building one never fails. Tick::Ask() checks it, and reports the first bad value.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "ambit/parameter.h"
#include "ambit/point.h"
#include "ambit/track_distance.h"

namespace ambit {

namespace internal {
struct Access;
struct RegionPart;
}  // namespace internal

// A test on an entity. Immutable, and cheap to copy.
class Region {
 protected:
  friend struct internal::Access;

  explicit Region(std::shared_ptr<const internal::RegionPart> part) : part_(std::move(part)) {}

  std::shared_ptr<const internal::RegionPart> part_;
};

// A region with an extent. It selects the entities that touch it, boundary included.
class Shape : public Region {
  friend struct internal::Access;

 protected:
  using Region::Region;
};

// A shape on the world's two ground axes, so its points have two coordinates. It extends without
// end along every other axis.
class GroundShape : public Shape {
 public:
  // Bounds it on the first of the other axes. Needs 3 dimensions or more.
  Shape Height(double low, double high) const { return Height(PointParameter(low, high)); }
  // The same, given low then high, as in Each(lows_and_highs).
  Shape Height(PointParameter low_and_high) const;

 private:
  friend struct internal::Access;
  using Shape::Shape;
};

// A stretch of a track, in the units of track.h. It selects only vehicles on that track, whatever
// their lap. On the straightened track, a vehicle covers its radius either way, or its body as
// that is turned.
//
//   TrackRange("monza").Distances(0xF000, 0x1000)            over the start line
//   Anchored(TrackRange().Alongs(0, 50).Cross(-1, 0))        ahead of the anchor, on the left
class TrackRange : public Shape {
 public:
  // The whole track. With no name it must be Anchored(), and is the anchor's track.
  explicit TrackRange(std::string track = {});

  // On a circuit the stretch runs forward and may wrap over the line. One whose `to` is a lap or
  // more above `from` covers the whole lap. If Anchored(), both are measured from the anchor.
  TrackRange Distances(TrackDistance from, TrackDistance to) const;
  TrackRange Alongs(double from, double to) const { return Alongs(PointParameter(from, to)); }
  // Bounds it across the track. This is never measured from the anchor.
  TrackRange Cross(double low, double high) const { return Cross(PointParameter(low, high)); }
  // The same, given two values for each question, as in Each(froms_and_tos).
  TrackRange Distances(const Column<TrackDistance>& from_and_to) const;
  TrackRange Alongs(PointParameter from_and_to) const;
  TrackRange Cross(PointParameter low_and_high) const;

  // Selects the vehicles on the track's parent and branches too.
  TrackRange WholeFamily() const;

 private:
  friend struct internal::Access;
  using Shape::Shape;
};

Shape Sphere(PointParameter center, Parameter<double> radius);
// Axis-aligned, with lo <= hi on every axis.
Shape Box(PointParameter lo, PointParameter hi);
// Reaches `half_extents` from its centre along each of its own axes.
Shape OrientedBox(PointParameter center, PointParameter half_extents,
                  OrientationParameter orientation = {});
// The points within `radius` of a segment.
Shape Capsule(PointParameter from, PointParameter to, Parameter<double> radius);
// A field of view: within `range` of the apex, and within `half_angle` (0 to pi) of the direction.
Shape Cone(PointParameter apex, PointParameter direction, Parameter<double> half_angle,
           Parameter<double> range);

GroundShape Circle(PointParameter center, Parameter<double> radius);
// The part of a circle within `half_angle` (0 to pi) of the direction.
GroundShape Sector(PointParameter center, PointParameter direction, Parameter<double> half_angle,
                   Parameter<double> radius);
// 3 to 1024 corners in either direction. It may be concave, but must not cross or touch itself.
GroundShape Polygon(const std::vector<Point>& corners);
// The same, given flat: x, y, x, y...
GroundShape Polygon(std::span<const double> corners);

// The sphere about each question's anchor.
Shape Around(Parameter<double> radius);
// The same shape, with its points measured from each question's anchor.
Shape Anchored(const Shape& shape);
// That, and it turns with the anchor. A shape on the ground stays level, and turns by its heading.
Shape Turned(const Shape& shape);

// Selects the entities whose centre is in the shape.
Shape Center(const Shape& shape);
// Selects the entities that lie wholly in the shape.
Shape Inside(const Shape& shape);

// Select the entities that have at least one bit of the mask, or every bit.
Region AnyTag(Parameter<uint64_t> mask);
Region AllTags(Parameter<uint64_t> mask);
// Selects the entities that have one of the anchor's present tags within the mask.
Region SharesTag(Parameter<uint64_t> mask);

Region InGroup(Parameter<uint64_t> group);
// The anchor's group. It selects nothing if the anchor has none.
Region SameGroup();

// Select the entities that share a phase, given or the anchor's: theirs is equal, or either is 0.
Region InPhase(Parameter<uint32_t> phase);
Region SamePhase();
// Select only those whose phase is equal, so that 0 is a phase like any other.
Region InExactPhase(Parameter<uint32_t> phase);
Region SameExactPhase();
// Selects everything. With an anchor, a region sees only those who share the anchor's phase, except
// in a branch that has this or one of the four above, or is only SameGroup() or OneOf().
Region AnyPhase();

// Selects the entities with these ids. Repeats and unknown ids are ignored.
Region OneOf(IdListParameter ids);

// Selects the entities that no obstacle hides from the anchor. No margin or StayWhile() relaxes it.
//
//   Nearest(1).Where(AnyTag(kEnemy) && Unblocked().Eye(1.7).Target(1)).Within(40).For(guard)
class Unblocked : public Region {
 public:
  Unblocked();

  // Raise an end of the line above its entity's centre. They need 3 dimensions.
  Unblocked Eye(Parameter<double> height) const;
  Unblocked Target(Parameter<double> height) const;
  // Only obstacles with a bit of the mask block. With none, all that share the anchor's phase do.
  Unblocked Obstacles(Parameter<uint64_t> mask) const;

 private:
  friend struct internal::Access;
  using Region::Region;
};

// Selects the entities that are visible from the anchor: they share a phase, and are within the
// greater of its sight and their own visible range. That range shrinks by as much as their
// concealment is above the anchor's detection.
Region Visible();
// Selects the entities that are visible from any of the viewers, those included: fog of war. It
// cannot hold another SeenBy().
//
//   Nearest(1).Where(AnyTag(kUnit) && !SameGroup() && SeenBy(SameGroup())).For(unit)
Region SeenBy(const Region& viewers);
// The same two, where each viewer also needs its own line to be unblocked.
Region Visible(const Unblocked& lines);
Region SeenBy(const Region& viewers, const Unblocked& lines);

// Further rules for Visible() and SeenBy(), as in SeenBy(team, {.on_ground = true}).
struct SightRules {
  // Measures on the two ground axes alone, as a Circle() does. Needs 2 dimensions or more.
  bool on_ground = false;
  // A viewer sees only those that have one of its own tags within this mask. It is still in its own
  // SeenBy().
  std::optional<Parameter<uint64_t>> shares_tag = {};
  std::optional<Unblocked> lines = {};
};
Region Visible(const SightRules& rules);
Region SeenBy(const Region& viewers, const SightRules& rules);

// Selects what the region does. In a watch, it gives the region's shapes a leave margin of their
// own; the innermost counts.
Region Margin(const Region& region, Parameter<double> margin);

Region Everything();
Region Nothing();

// A region as text, such as "sphere(0,0,0; 30) and not any_tag(4)". Only the server parses it, so a
// mistake in it is in the status of its query or its watch, which fails alone.
Region Expression(std::string text);

Region operator&&(const Region& a, const Region& b);
Region operator||(const Region& a, const Region& b);
Region operator!(const Region& region);

}  // namespace ambit
