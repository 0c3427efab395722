#include "tests/oracle/selection.h"

#include <algorithm>
#include <utility>
#include <variant>
#include <vector>

#include "tests/oracle/phases.h"

namespace ambit::oracle {

Selection::Selection(const Stage& stage, Region region, const Entity* anchor, Phases phases,
                     double stretch)
    : stage_(stage),
      region_(std::move(region)),
      viewpoint_(stage.ViewFrom(anchor)),
      phases_(phases) {
  if (anchor != nullptr) Place(region_, *anchor);
  Prepare(region_);
  viewpoint_.stretch = stretch;
}

Truth Selection::Selects(Id id, const Entity& entity) const {
  return Judge(id, entity, viewpoint_);
}

Truth Selection::Keeps(Id id, const Entity& entity, double margin) const {
  Viewpoint lenient = viewpoint_;
  lenient.margin = margin;
  return Judge(id, entity, lenient);
}

Truth Selection::PassesTests(Id id, const Entity& entity, double margin) const {
  Viewpoint lenient = viewpoint_;
  lenient.margin = margin;
  const bool other_phase =
      lenient.anchor != nullptr && !SharePhase(lenient.anchor->phase, entity.phase);
  return SelectsButForShapes(region_, stage_.FigureOf(id, entity), lenient, other_phase);
}

Truth Selection::Judge(Id id, const Entity& entity, const Viewpoint& viewpoint) const {
  const Figure figure = stage_.FigureOf(id, entity);
  if (viewpoint.anchor == nullptr || phases_ == Phases::kIgnored ||
      SharePhase(viewpoint.anchor->phase, entity.phase)) {
    return oracle::Selects(region_, figure, viewpoint);
  }
  return SelectsAcrossPhases(region_, figure, viewpoint, phases_ == Phases::kByBranch);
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
