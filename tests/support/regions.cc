#include "tests/support/regions.h"

#include <algorithm>

namespace ambit::oracle {
namespace {

bool Selects(const AnyTag& test, const Entity& entity, double /*stretch*/) {
  return (entity.tags & test.mask) != 0;
}

bool Selects(const AllTags& test, const Entity& entity, double /*stretch*/) {
  return (entity.tags & test.mask) == test.mask;
}

bool Selects(const Compound& compound, const Entity& entity, double stretch) {
  if (compound.op == Operator::kNot) return !Selects(compound.operands[0], entity, 1 / stretch);
  const auto selects = [&](const Region& operand) { return Selects(operand, entity, stretch); };
  return compound.op == Operator::kAnd ? std::ranges::all_of(compound.operands, selects)
                                       : std::ranges::any_of(compound.operands, selects);
}

}  // namespace

Region operator&&(Region a, Region b) {
  return Compound{Operator::kAnd, {std::move(a), std::move(b)}};
}

Region operator||(Region a, Region b) {
  return Compound{Operator::kOr, {std::move(a), std::move(b)}};
}

Region operator!(Region region) { return Compound{Operator::kNot, {std::move(region)}}; }

bool Selects(const Region& region, const Entity& entity, double stretch) {
  return std::visit([&](const auto& part) { return Selects(part, entity, stretch); }, region.part);
}

void Place(Region& region, const Entity& anchor) {
  std::visit(
      [&anchor](auto& part) {
        if constexpr (requires { part.operands; }) {
          for (Region& operand : part.operands) Place(operand, anchor);
        } else if constexpr (requires { part.anchored; }) {
          if (part.anchored) Place(part, anchor);
        }
      },
      region.part);
}

}  // namespace ambit::oracle
