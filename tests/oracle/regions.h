// The oracle's regions. Each belongs to one question; a template is a list of them.
#pragma once

#include <cstdint>
#include <optional>
#include <type_traits>
#include <utility>
#include <variant>
#include <vector>

#include "tests/oracle/entities.h"
#include "tests/oracle/geometry.h"
#include "tests/oracle/shapes.h"

namespace ambit::oracle {

struct AnyTag {
  uint64_t mask = 0;
};

struct AllTags {
  uint64_t mask = 0;
};

struct SharesTag {
  uint64_t mask = 0;
};

struct Group {
  std::optional<uint64_t> group;  // The anchor's, if unset.
};

struct Phase {
  std::optional<uint32_t> phase;  // The anchor's, if unset.
  bool exact = false;
};

struct Ids {
  std::vector<Id> ids;
};

struct Visible {
  bool on_ground = false;
};

struct AnyPhase {};

// An entity as a region sees it.
struct Figure {
  Id id;
  const Entity& entity;
  const Body* balls = nullptr;  // Its body's, where they lie in the world; null if it has none.
};

struct Region;

enum class Operator : uint8_t { kAnd, kOr, kNot };

struct Compound {
  Operator op;
  std::vector<Region> operands;  // Exactly one for kNot.
};

struct SeenBy {
  std::vector<Region> operands;  // Exactly one, which chooses the viewers.
  bool on_ground = false;
  std::optional<uint64_t> shares_tag;
  std::vector<std::pair<const Entity*, Truth>> viewers;  // Filled in by a Selection.
};

struct Margin {
  std::vector<Region> operands;  // Exactly one.
  double margin = 0;
};

using Part =
    std::variant<Compound, Sphere, Box, Cone, Capsule, OrientedBox, Circle, Sector, Polygon, AnyTag,
                 AllTags, Group, Phase, Ids, Visible, SeenBy, Margin, AnyPhase, SharesTag>;

struct Region {
  Region() = default;  // Everything.
  template <typename Kind>
    requires(!std::is_same_v<Kind, Region> && std::is_convertible_v<Kind, Part>)
  Region(Kind kind) : part(std::move(kind)) {}  // NOLINT(google-explicit-constructor)

  Part part;
};

Region operator&&(Region a, Region b);
Region operator||(Region a, Region b);
Region operator!(Region region);

// Null for a part that has none.
const std::vector<Region>* OperandsOf(const Region& region);
std::vector<Region>* OperandsOf(Region& region);

// Whether a region selects `entity`. Requires that a Selection has prepared its ids and viewers.
Truth Selects(const Region& region, const Figure& entity, const Viewpoint& viewpoint);

// Whether a part that holds no other, or a SeenBy, tests where an entity is.
bool IsPlace(const Region& region);

// Whether a region of one shape overlaps `entity`, by more than touching.
Truth Overlaps(const Region& shape, const Figure& entity, const Viewpoint& viewpoint);

// Fixes each anchored sphere and box, with the double arithmetic that makes them exact.
void Place(Region& region, const Entity& anchor);

// Makes one visitor for std::visit from several lambdas.
template <typename... Lambdas>
struct Cases : Lambdas... {
  using Lambdas::operator()...;
};
template <typename... Lambdas>
Cases(Lambdas...) -> Cases<Lambdas...>;

}  // namespace ambit::oracle
