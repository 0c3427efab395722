#include "core/query/variation.h"

#include <algorithm>
#include <optional>

#include "core/region/shape_columns.h"

namespace ambit::core {
namespace {

bool MaskVaries(const Region& region) {
  return std::visit(
      [](const auto& part) {
        if constexpr (requires { part.mask; }) return part.mask.size() > 1;
        return false;
      },
      region.part);
}

bool Varies(const ShapeColumns& shape, int dimensions) {
  return shape.placement != Placement::kFixed ||
         std::ranges::any_of(shape.columns, [&](const ShapeColumn& column) {
           return column.role != Role::kCorners &&
                  std::ssize(*column.values) > shape.Width(column, dimensions);
         });
}

Site SiteOf(const ShapeColumns& shape, int dimensions) {
  const ShapeColumn& place = shape.columns.front();
  const bool has_points = place.role != Role::kCorners && !place.values->empty() &&
                          shape.Width(place, dimensions) == dimensions;
  return {.points = has_points ? place.values : nullptr,
          .anchored = shape.placement != Placement::kFixed};
}

// Finds the first shape that varies, preferring one that is required.
struct Finder {
  // A part is required if whatever the whole selects must pass it.
  void Visit(const Region& region, bool required) {
    const size_t step = steps++;
    const std::optional<ShapeColumns> columns = ColumnsOf(region);
    if (columns ? Varies(*columns, dimensions) : MaskVaries(region)) {
      ++varying;
      if (columns && (shape == nullptr || (required && !shape_is_required))) {
        shape = &region;
        shape_is_required = required;
        found = {.site = SiteOf(*columns, dimensions), .step = step};
      }
    }
    for (const Region& operand : OperandsOf(region)) {
      Visit(operand, required && std::holds_alternative<AllOf>(region.part));
    }
  }

  int dimensions;
  size_t steps = 0;
  size_t varying = 0;
  const Region* shape = nullptr;
  bool shape_is_required = false;
  Variation found{};
};

}  // namespace

Variation FindVariation(const Region& region, int dimensions) {
  Finder finder{dimensions};
  finder.Visit(region, true);
  finder.found.varies = finder.varying > 0;
  if (finder.varying == 1 && finder.shape_is_required) {
    const auto* sphere = std::get_if<Sphere>(&finder.shape->part);
    if (sphere != nullptr && sphere->match != Match::kInside &&
        sphere->placement != Placement::kTurned) {
      finder.found.sole_sphere = sphere;
    }
  }
  return finder.found;
}

}  // namespace ambit::core
