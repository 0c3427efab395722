#include "core/query/plan/variation.h"

#include <algorithm>
#include <cassert>
#include <optional>

#include "core/base/overloaded.h"

namespace ambit::core {
namespace {

// Whether a part varies, apart from its operands. A margin does not count, since no search reads
// it.
bool PartVaries(const Region& region, int dimensions) {
  if (const auto* lists = std::get_if<IdLists>(&region.part)) return !lists->counts.empty();
  if (Is<Margin>(region)) return false;
  bool varies = Is<Visible>(region) || PlacementOf(region) != Placement::kFixed;
  ForEachColumn(region, [&](const Field& field, const auto& column) {
    varies |= column.empty() ? Is<Group, Phase>(region)
                             : field.rows != Rows::kList && column.size() > field.Width(dimensions);
  });
  return varies;
}

// Requires a shape or a Visible. A shape's first field says where it is.
Site SiteOf(const Region& region, int dimensions) {
  assert(IsShape(region) || Is<Visible>(region));
  Site site{.anchored = Is<Visible>(region) || PlacementOf(region) != Placement::kFixed};
  ForEachColumn(region, [&]<typename T>(const Field& field, const std::vector<T>& column) {
    if constexpr (std::is_same_v<T, double>) {
      const bool has_points = field.rows != Rows::kList && !column.empty() &&
                              std::cmp_equal(field.Width(dimensions), dimensions);
      if (field.number == 1 && has_points) site.points = &column;
    }
  });
  return site;
}

// Finds the first shape that varies, preferring one that is required. A Visible counts as a shape.
struct Finder {
  // A part is required if whatever the whole selects must pass it. Returns whether it varies.
  bool Visit(const Region& region, bool required) {
    const bool conjoins =
        std::holds_alternative<AllOf>(region.part) || std::holds_alternative<Margin>(region.part);
    const bool is_shape = IsShape(region) || std::holds_alternative<Visible>(region.part);
    bool varies = false;
    if (std::holds_alternative<SeenBy>(region.part)) {
      varies = Varies(region, dimensions);
    } else {
      varies = PartVaries(region, dimensions);
      for (const Region& operand : OperandsOf(region))
        varies |= Visit(operand, required && conjoins);
    }
    if (varies && is_shape && (shape == nullptr || (required && !shape_is_required))) {
      shape = &region;
      shape_is_required = required;
      found.site = SiteOf(region, dimensions);
    }
    return varies;
  }

  int dimensions;
  const Region* shape = nullptr;
  bool shape_is_required = false;
  Variation found{};
};

}  // namespace

bool Varies(const Region& region, int dimensions) {
  return PartVaries(region, dimensions) ||
         std::ranges::any_of(OperandsOf(region),
                             [&](const Region& operand) { return Varies(operand, dimensions); });
}

Variation FindVariation(const Region& region, int dimensions) {
  Finder finder{dimensions};
  finder.found.varies = finder.Visit(region, true);
  return finder.found;
}

}  // namespace ambit::core
