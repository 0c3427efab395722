#include "client/cli/picture/outline.h"

#include <variant>

namespace ambit::cli {
namespace {

struct Collector {
  void operator()(const core::Sphere& sphere) const {
    outlines.push_back({Outline::Kind::kCircle,
                        Extent::Around(Flatten(sphere.center), sphere.radius[0]), excluded});
  }
  void operator()(const core::Box& box) const {
    outlines.push_back({Outline::Kind::kRectangle, {Flatten(box.lo), Flatten(box.hi)}, excluded});
  }
  void operator()(const core::AnyTag&) const {}
  void operator()(const core::AllTags&) const {}
  void operator()(const core::AllOf& all) const { Visit(all.operands); }
  void operator()(const core::AnyOf& any) const { Visit(any.operands); }
  void operator()(const core::Not& negation) const {
    Collector{outlines, !excluded}.Visit(negation.operands);
  }

  void Visit(const std::vector<core::Region>& operands) const {
    for (const core::Region& operand : operands) std::visit(*this, operand.part);
  }

  std::vector<Outline>& outlines;
  bool excluded = false;
};

}  // namespace

std::vector<Outline> OutlinesOf(const core::Region& region) {
  std::vector<Outline> outlines;
  std::visit(Collector{outlines}, region.part);
  return outlines;
}

}  // namespace ambit::cli
