// The oracle's shapes. For a plain entity against a sphere or a box, their formulas define the
// right answer: plain doubles, axes summed in order. All else is judged by signed distance.
#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "tests/oracle/entities.h"

namespace ambit::oracle {

enum class Match : uint8_t { kTouches, kCenter, kInside };
enum class Placement : uint8_t { kFixed, kAnchored, kTurned };

// A centre or an apex may be empty if its shape is not fixed.
struct Sphere {
  Point center;
  double radius = 0;
  Match match = Match::kTouches;
  Placement placement = Placement::kFixed;
};

struct Box {
  Point lo;
  Point hi;
  Match match = Match::kTouches;
  Placement placement = Placement::kFixed;
};

struct Cone {
  Point apex;
  Point direction;
  double half_angle = 0;
  double range = 0;
  Match match = Match::kTouches;
  Placement placement = Placement::kFixed;
};

struct Capsule {
  Point from;
  Point to;
  double radius = 0;
  Match match = Match::kTouches;
  Placement placement = Placement::kFixed;
};

struct OrientedBox {
  Point center;
  Point half_extents;
  Point orientation;
  Match match = Match::kTouches;
  Placement placement = Placement::kFixed;
};

// The next three lie on the ground. `height` is empty, or low and high.
struct Circle {
  Point center;
  double radius = 0;
  Point height;
  Match match = Match::kTouches;
  Placement placement = Placement::kFixed;
};

struct Sector {
  Point center;
  Point direction;
  double half_angle = 0;
  double radius = 0;
  Point height;
  Match match = Match::kTouches;
  Placement placement = Placement::kFixed;
};

struct Polygon {
  Point corners;  // End to end.
  Point height;
  Match match = Match::kTouches;
  Placement placement = Placement::kFixed;
};

using GroundAxes = std::array<int, 2>;

// The first axis that is not on the ground.
int HeightAxis(const GroundAxes& ground);

// What shapes are measured from, and how strictly.
struct Viewpoint {
  const Entity* anchor = nullptr;
  GroundAxes ground = {0, 1};
  // How far rounding may have moved any centre; 0 unless the moment had to be worked out.
  double blur = 0;
  // Above 1, it grows included shapes and shrinks excluded ones by that factor, which bounds what
  // an approximate test may do.
  double stretch = 1;
  // Set for an earlier member of a watch: how much nearer to an included shape it counts.
  std::optional<double> margin;
  bool excluded = false;  // Under an odd number of negations.

  // How far shapes grow; negative if they shrink.
  double Growth() const { return (excluded ? -1 : 1) * margin.value_or(0); }
};

// Whether a fixed shape selects an entity that has no body, exactly if `stretch` is 1.
bool Selects(const Sphere& sphere, const Entity& entity, double stretch);
bool Selects(const Box& box, const Entity& entity, double stretch);

// Whether they do more than touch.
bool Overlaps(const Sphere& sphere, const Entity& entity);
bool Overlaps(const Box& box, const Entity& entity);

struct Clearance {
  double distance;  // From a point to a shape's surface; negative inside.
  double size;      // Of the shape, for judging relative error.
};

// The point is in the frame that the shape is given in. For a shape on the ground it has two
// values, and height is left aside.
Clearance ClearanceOf(const Sphere& sphere, const Point& point);
Clearance ClearanceOf(const Box& box, const Point& point);
Clearance ClearanceOf(const Cone& cone, const Point& point);
Clearance ClearanceOf(const Capsule& capsule, const Point& point);
Clearance ClearanceOf(const OrientedBox& box, const Point& point);
Clearance ClearanceOf(const Circle& circle, const Point& point);
Clearance ClearanceOf(const Sector& sector, const Point& point);
Clearance ClearanceOf(const Polygon& polygon, const Point& point);

// The signed distance to a product of shapes on separate axes, from the distance to each.
double ProductDistance(const Point& distances);

}  // namespace ambit::oracle
