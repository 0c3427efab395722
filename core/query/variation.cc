#include "core/query/variation.h"

#include "core/base/overloaded.h"

namespace ambit::core {
namespace {

struct Finder {
  bool Varies(const Region& region) const {
    const auto moves = [&](const std::vector<double>& points, Placement placement) {
      return placement != Placement::kFixed || points.size() > dimensions;
    };
    return std::visit(
        Overloaded{
            [&](const Sphere& s) { return moves(s.center, s.placement) || s.radius.size() > 1; },
            [&](const Box& b) { return moves(b.lo, b.placement) || moves(b.hi, b.placement); },
            [](const AnyTag& test) { return test.mask.size() > 1; },
            [](const AllTags& test) { return test.mask.size() > 1; },
            [](const AllOf&) { return false; },
            [](const AnyOf&) { return false; },
            [](const Not&) { return false; },
        },
        region.part);
  }

  // A part is required if whatever the whole selects must pass it.
  void Visit(const Region& region, bool required) {
    const size_t step = steps++;
    if (Varies(region)) {
      ++varying;
      const bool is_shape =
          std::holds_alternative<Sphere>(region.part) || std::holds_alternative<Box>(region.part);
      if (is_shape && (found.shape == nullptr || (required && !shape_is_required))) {
        found = {.shape = &region, .step = step};
        shape_is_required = required;
      }
    }
    for (const Region& operand : OperandsOf(region)) {
      Visit(operand, required && std::holds_alternative<AllOf>(region.part));
    }
  }

  size_t dimensions;
  size_t steps = 0;
  size_t varying = 0;
  Variation found;
  bool shape_is_required = false;
};

}  // namespace

Variation FindVariation(const Region& region, int dimensions) {
  Finder finder{static_cast<size_t>(dimensions)};
  finder.Visit(region, true);
  if (finder.varying == 1 && finder.shape_is_required) {
    const auto* sphere = std::get_if<Sphere>(&finder.found.shape->part);
    if (sphere != nullptr && sphere->match != Match::kInside) finder.found.sole_sphere = sphere;
  }
  return finder.found;
}

}  // namespace ambit::core
