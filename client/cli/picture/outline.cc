#include "client/cli/picture/outline.h"

#include <variant>

#include "client/cli/picture/shadows.h"

namespace ambit::cli {
namespace {

struct Collector {
  void operator()(const core::Sphere& sphere) const {
    outlines.push_back({Outline::Kind::kCircle,
                        Extent::Around(Flatten(sphere.center, space.ground), sphere.radius[0]),
                        excluded});
  }
  void operator()(const core::Box& box) const {
    outlines.push_back({Outline::Kind::kRectangle,
                        {Flatten(box.lo, space.ground), Flatten(box.hi, space.ground)},
                        excluded});
  }
  void operator()(const core::Circle& circle) const {
    outlines.push_back({Outline::Kind::kCircle,
                        Extent::Around(Flatten(circle.center), circle.radius[0]), excluded});
  }
  template <core::SpatialShape Shape>
  void operator()(const Shape& shape) const {
    Outline& outline = outlines.emplace_back(Outline{
        .kind = Outline::Kind::kPolygon, .excluded = excluded, .corners = ShadowOf(shape, space)});
    for (const Xy corner : outline.corners) outline.extent.Add({corner, corner});
  }
  // The other parts have no outline.
  template <typename Part>
  void operator()(const Part& /*part*/) const {}
  void operator()(const core::AllOf& all) const { Visit(all.operands); }
  void operator()(const core::AnyOf& any) const { Visit(any.operands); }
  void operator()(const core::Not& negation) const {
    Collector{space, outlines, !excluded}.Visit(negation.operands);
  }

  void Visit(const std::vector<core::Region>& operands) const {
    for (const core::Region& operand : operands) std::visit(*this, operand.part);
  }

  const core::Space& space;
  std::vector<Outline>& outlines;
  bool excluded = false;
};

}  // namespace

std::vector<Outline> OutlinesOf(const core::Region& region, const core::Space& space) {
  std::vector<Outline> outlines;
  std::visit(Collector{space, outlines}, region.part);
  return outlines;
}

}  // namespace ambit::cli
