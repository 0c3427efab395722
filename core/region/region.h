// Regions as plain values. proto/ambit/v1/region.proto states what each part means.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "absl/status/status.h"
#include "core/base/limits.h"

namespace ambit::core {

enum class Match : uint8_t { kTouches, kCenter, kInside };
enum class Placement : uint8_t { kFixed, kAnchored, kTurned };

// Each vector in a part of a region is a column of a template: one row shared by every
// question, or a row per question.
struct Sphere {
  std::vector<double> center;  // May be empty if anchored.
  std::vector<double> radius;
  Match match = Match::kTouches;
  Placement placement = Placement::kFixed;
};

struct Box {
  std::vector<double> lo;
  std::vector<double> hi;
  Match match = Match::kTouches;
  Placement placement = Placement::kFixed;
};

struct Cone {
  std::vector<double> apex;  // May be empty if not fixed.
  std::vector<double> direction;
  std::vector<double> half_angle;
  std::vector<double> range;
  Match match = Match::kTouches;
  Placement placement = Placement::kFixed;
};

struct Capsule {
  std::vector<double> from;
  std::vector<double> to;
  std::vector<double> radius;
  Match match = Match::kTouches;
  Placement placement = Placement::kFixed;
};

struct OrientedBox {
  std::vector<double> center;  // May be empty if not fixed.
  std::vector<double> half_extents;
  std::vector<double> orientation;  // May be empty.
  Match match = Match::kTouches;
  Placement placement = Placement::kFixed;
};

// Circle, Sector and Polygon lie on the ground, and their points have two values. `height` may be
// empty.
struct Circle {
  std::vector<double> center;  // May be empty if not fixed.
  std::vector<double> radius;
  std::vector<double> height;
  Match match = Match::kTouches;
  Placement placement = Placement::kFixed;
};

struct Sector {
  std::vector<double> center;  // May be empty if not fixed.
  std::vector<double> direction;
  std::vector<double> half_angle;
  std::vector<double> radius;
  std::vector<double> height;
  Match match = Match::kTouches;
  Placement placement = Placement::kFixed;
};

struct Polygon {
  std::vector<double> corners;  // Shared by every question.
  std::vector<double> height;
  Match match = Match::kTouches;
  Placement placement = Placement::kFixed;
};

struct AnyTag {
  std::vector<uint64_t> mask;
};

struct AllTags {
  std::vector<uint64_t> mask;
};

struct Group {
  std::vector<uint64_t> group;  // Empty for the anchor's.
};

struct Phase {
  std::vector<uint32_t> phase;  // Empty for the anchor's.
  bool exact = false;
};

// Selects everything, and lets its branch cross phases.
struct AnyPhase {};

struct IdLists {
  std::vector<EntityId> ids;
  std::vector<uint32_t> counts;  // One per question, or empty if there is one list for all.
};

// Visible from the anchor.
struct Visible {};

struct TrackRange {
  std::string track;  // May be empty if not fixed.
  std::vector<int32_t>
      distances;  // Two values a row, as in `alongs` and `cross`. Each may be empty.
  std::vector<double> alongs;
  std::vector<double> cross;
  bool whole_family = false;
  Match match = Match::kTouches;
  Placement placement = Placement::kFixed;
};

struct Region;

struct AllOf {
  std::vector<Region> operands;
};

struct AnyOf {
  std::vector<Region> operands;
};

struct Not {
  std::vector<Region> operands;  // Exactly one.
};

struct SeenBy {
  std::vector<Region> operands;  // Exactly one, which selects the viewers.
};

struct Margin {
  std::vector<Region> operands;  // Exactly one.
  std::vector<double> margin;
};

// A default region is the AllOf of nothing, and selects everything.
struct Region {
  std::variant<AllOf, AnyOf, Not, Sphere, Box, Cone, Capsule, OrientedBox, Circle, Sector, Polygon,
               AnyTag, AllTags, Group, Phase, IdLists, Visible, SeenBy, Margin, TrackRange,
               AnyPhase>
      part;
};

inline Region Negate(Region operand) {
  Not negation;
  negation.operands.push_back(std::move(operand));
  return {std::move(negation)};
}

template <typename... Parts>
bool Is(const Region& region) {
  return (std::holds_alternative<Parts>(region.part) || ...);
}

// Empty for a part that holds no other.
std::span<const Region> OperandsOf(const Region& region);
std::span<Region> OperandsOf(Region& region);

// A part that is a set of points in space.
template <typename Part>
concept SpatialShape = requires(Part part) { part.placement; } && !std::same_as<Part, TrackRange>;

// Whether the region is a single SpatialShape.
bool IsShape(const Region& region);

// Whether the region is a single test of where an entity is.
inline bool DependsOnPlace(const Region& region) {
  return IsShape(region) || Is<TrackRange, Visible, SeenBy>(region);
}

inline bool Combines(const Region& region) { return Is<AllOf, AnyOf, Not, Margin>(region); }

// Whether the region has a test of where an entity is, which is not negated once `negated` counts.
bool IncludesPlace(const Region& region, bool negated);

// How many parts of this kind the region has, at any depth.
template <typename Part>
size_t CountOf(const Region& region) {
  size_t count = std::holds_alternative<Part>(region.part) ? 1 : 0;
  for (const Region& operand : OperandsOf(region)) count += CountOf<Part>(operand);
  return count;
}

// What a region is checked against.
struct RegionUse {
  int dimensions = 0;
  size_t questions = 1;
  bool has_anchors = false;
};

// Checks sizes, values, depth and the number of parts. An error starts with the path to the field,
// such as "region.all_of[1].sphere.radius".
absl::Status CheckRegion(const Region& region, const RegionUse& use);

// Checks that there is one list, or one for each question. An error starts with "counts".
absl::Status CheckIdLists(const IdLists& lists, size_t questions);

}  // namespace ambit::core
