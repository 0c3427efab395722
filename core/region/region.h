// Regions as plain values. proto/ambit/v1/region.proto states what each part means.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <variant>
#include <vector>

#include "absl/status/status.h"

namespace ambit::core {

enum class Match : uint8_t { kTouches, kCenter, kInside };
enum class Placement : uint8_t { kFixed, kAnchored, kTurned };

// Each vector in a shape or a tag test is a column of a template: one row shared by every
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

// The next three lie on the ground, and their points have two values. `height` may be empty.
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

// A default region is the AllOf of nothing, and selects everything.
struct Region {
  std::variant<AllOf, AnyOf, Not, Sphere, Box, Cone, Capsule, OrientedBox, Circle, Sector, Polygon,
               AnyTag, AllTags>
      part;
};

inline Region Negate(Region operand) {
  Not negation;
  negation.operands.push_back(std::move(operand));
  return {std::move(negation)};
}

// Empty for a shape or a tag test.
std::span<const Region> OperandsOf(const Region& region);

// Whether the region is a single shape, rather than a combination or a tag test.
bool IsShape(const Region& region);

// What a region is checked against.
struct RegionUse {
  int dimensions = 0;
  size_t questions = 1;
  bool has_anchors = false;
};

// Checks sizes, values, depth and the number of parts. An error starts with the path to the field,
// such as "region.all_of[1].sphere.radius".
absl::Status CheckRegion(const Region& region, const RegionUse& use);

}  // namespace ambit::core
