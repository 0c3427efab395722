// Regions as plain values. proto/ambit/v1/region.proto states what each part means.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "core/base/limits.h"
#include "core/schema/shapes.h"

namespace ambit::core {

// The parts that shapes.h has are as the protocol's messages. Each vector in a part is a column of
// a template: one row shared by every question, or a row per question.

struct Region;

struct AllOf {
  using Schema = schema::Regions;
  std::vector<Region> operands;
};

struct AnyOf {
  using Schema = schema::Regions;
  std::vector<Region> operands;
};

struct Not {
  std::vector<Region> operands;  // Exactly one.
};

struct Unblocked {
  using Schema = schema::Unblocked;
  std::vector<double> eye_height;
  std::vector<double> target_height;
  std::vector<uint64_t> obstacle_mask;
  std::vector<Region> operands;  // None, or a Visible or a SeenBy.
};

struct SeenBy {
  std::vector<Region> operands;  // Exactly one, which selects the viewers.
  // The Unblocked that held it, once WithLinesLast() has taken that away.
  std::optional<Unblocked> lines;
};

// Only the operand of a SeenBy.
struct Viewers {
  using Schema = schema::Viewers;
  std::vector<Region> operands;  // Exactly one.
  bool on_ground = false;
  std::vector<uint64_t> shares_tag;
};

struct Margin {
  using Schema = schema::Margin;
  std::vector<Region> operands;  // Exactly one.
  std::vector<double> margin;
};

struct AnyTag {
  using Schema = schema::TagMask;
  std::vector<uint64_t> mask;
};

struct AllTags {
  using Schema = schema::TagMask;
  std::vector<uint64_t> mask;
};

struct SharesTag {
  using Schema = schema::TagMask;
  std::vector<uint64_t> mask;
};

// Text that has yet to be parsed. The engine refuses it.
struct Expression {
  std::string text;
};

// What is read of a region that has no kind, or one that is not known. The engine refuses it.
struct NoKind {
  bool given = false;  // The message was there.
};

// A default region is the AllOf of nothing, and selects everything.
struct Region {
  using Schema = schema::Region;
  std::variant<AllOf, AnyOf, Not, Sphere, Box, Cone, Capsule, OrientedBox, Circle, Sector, Polygon,
               AnyTag, AllTags, Group, Phase, IdLists, Visible, SeenBy, Margin, TrackRange,
               AnyPhase, Unblocked, SharesTag, Viewers, Expression, NoKind>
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

// Calls `visit(field, column)` for each column of numbers in the part itself, without its operands.
template <typename Whole, typename Visit>
void ForEachColumn(Whole& region, Visit visit) {
  const auto each = [&]<typename Member>(const Field& field, Member&& member) {
    if constexpr (Numbers<Member>) visit(field, member);
  };
  std::visit(
      [&]<typename Part>(Part& part) {
        if constexpr (Message<Part>) ForEachField(each, part);
      },
      region.part);
}

// kFixed for a part that has none.
Placement PlacementOf(const Region& region);

// The part's field in region.proto, such as "sphere". Empty for NoKind.
const char* KindOf(const Region& region);

}  // namespace ambit::core
