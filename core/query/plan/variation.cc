#include "core/query/plan/variation.h"

#include <algorithm>
#include <cassert>
#include <optional>

#include "core/base/overloaded.h"
#include "core/region/shape_columns.h"

namespace ambit::core {
namespace {

bool ShapeVaries(const ShapeColumns& shape, int dimensions) {
  return shape.placement != Placement::kFixed ||
         std::ranges::any_of(shape.columns, [&](const ShapeColumn& column) {
           return column.role != Role::kCorners &&
                  std::ssize(*column.values) > shape.Width(column, dimensions);
         });
}

// Whether a part varies, apart from its operands. A margin does not count, since no search reads
// it.
bool PartVaries(const Region& region, int dimensions) {
  if (const std::optional<ShapeColumns> shape = ColumnsOf(region)) {
    return ShapeVaries(*shape, dimensions);
  }
  return std::visit(
      Overloaded{
          [](const AnyTag& test) { return test.mask.size() > 1; },
          [](const AllTags& test) { return test.mask.size() > 1; },
          [](const Group& test) { return test.group.size() != 1; },
          [](const Phase& test) { return test.phase.size() != 1; },
          [](const IdLists& lists) { return !lists.counts.empty(); },
          [](const Visible&) { return true; },
          [](const TrackRange& range) {
            return range.placement != Placement::kFixed ||
                   std::max({range.distances.size(), range.alongs.size(), range.cross.size()}) > 2;
          },
          [](const auto&) { return false; },
      },
      region.part);
}

// Requires a shape or a Visible.
Site SiteOf(const Region& region, int dimensions) {
  assert(IsShape(region) || Is<Visible>(region));
  const std::optional<ShapeColumns> shape = ColumnsOf(region);
  if (!shape) return {.anchored = true};
  const ShapeColumn& place = shape->columns.front();
  const bool has_points = place.role != Role::kCorners && !place.values->empty() &&
                          shape->Width(place, dimensions) == dimensions;
  return {.points = has_points ? place.values : nullptr,
          .anchored = shape->placement != Placement::kFixed};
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
