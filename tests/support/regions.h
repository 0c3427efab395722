// The oracle's regions. Each belongs to one question; a template is a list of them.
#pragma once

#include <cstdint>
#include <type_traits>
#include <utility>
#include <variant>
#include <vector>

#include "tests/support/entities.h"
#include "tests/support/shapes.h"

namespace ambit::oracle {

struct AnyTag {
  uint64_t mask = 0;
};

struct AllTags {
  uint64_t mask = 0;
};

struct Region;

enum class Operator : uint8_t { kAnd, kOr, kNot };

struct Compound {
  Operator op;
  std::vector<Region> operands;  // Exactly one for kNot.
};

using Part = std::variant<Compound, Sphere, Box, AnyTag, AllTags>;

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

// Whether a region of fixed shapes selects `entity`. A `stretch` above 1 grows the included shapes
// and shrinks the excluded ones by that factor.
bool Selects(const Region& region, const Entity& entity, double stretch = 1);

// Turns every anchored shape into a fixed one.
void Place(Region& region, const Entity& anchor);

// Makes one visitor for std::visit from several lambdas.
template <typename... Lambdas>
struct Cases : Lambdas... {
  using Lambdas::operator()...;
};
template <typename... Lambdas>
Cases(Lambdas...) -> Cases<Lambdas...>;

}  // namespace ambit::oracle
