#include "tests/support/selection.h"

#include <algorithm>
#include <utility>
#include <variant>
#include <vector>

namespace ambit::oracle {

Selection::Selection(const Stage& stage, Region region, const Entity* anchor, double stretch)
    : stage_(stage), region_(std::move(region)), viewpoint_(stage.ViewFrom(anchor)) {
  if (anchor != nullptr) Place(region_, *anchor);
  Prepare(region_);
  viewpoint_.stretch = stretch;
}

Truth Selection::Selects(Id id, const Entity& entity) const {
  return oracle::Selects(region_, stage_.FigureOf(id, entity), viewpoint_);
}

Truth Selection::Keeps(Id id, const Entity& entity, double margin) const {
  Viewpoint lenient = viewpoint_;
  lenient.margin = margin;
  return oracle::Selects(region_, stage_.FigureOf(id, entity), lenient);
}

void Selection::Prepare(Region& region) const {
  if (std::vector<Region>* operands = OperandsOf(region)) {
    for (Region& operand : *operands) Prepare(operand);
  }
  if (auto* list = std::get_if<Ids>(&region.part)) std::ranges::sort(list->ids);
  if (auto* fog = std::get_if<SeenBy>(&region.part)) {
    for (const auto& [id, entity] : stage_.world()) {
      const Truth chosen =
          oracle::Selects(fog->operands[0], stage_.FigureOf(id, entity), viewpoint_);
      if (chosen != Truth::kNo) fog->viewers.emplace_back(&entity, chosen);
    }
  }
}

}  // namespace ambit::oracle
