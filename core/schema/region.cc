#include "core/schema/region.h"

#include <algorithm>

namespace ambit::core {
namespace {

template <typename Whole>
std::span<Whole> OperandsIn(Whole& region) {
  return std::visit(
      [](auto& part) -> std::span<Whole> {
        if constexpr (requires { part.operands; }) return part.operands;
        return {};
      },
      region.part);
}

}  // namespace

std::span<const Region> OperandsOf(const Region& region) { return OperandsIn(region); }
std::span<Region> OperandsOf(Region& region) { return OperandsIn(region); }

bool IncludesPlace(const Region& region, bool negated) {
  if (!Combines(region)) return !negated && DependsOnPlace(region);
  return std::ranges::any_of(OperandsOf(region), [&](const Region& operand) {
    return IncludesPlace(operand, negated != Is<Not>(region));
  });
}

bool IsShape(const Region& region) {
  return std::visit([]<typename Part>(const Part& /*part*/) { return SpatialShape<Part>; },
                    region.part);
}

Placement PlacementOf(const Region& region) {
  return std::visit(
      [](const auto& part) {
        if constexpr (requires { part.placement; }) return part.placement;
        return Placement::kFixed;
      },
      region.part);
}

const char* KindOf(const Region& region) {
  const char* name = "";
  ForEachField([&](const Field& field, auto part) { name = part.Get() ? field.name : name; },
               region);
  return name;
}

}  // namespace ambit::core
