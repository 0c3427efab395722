#include "core/region/phases.h"

#include <algorithm>
#include <cassert>
#include <cstdint>
#include <utility>

namespace ambit::core {
namespace {

// How many of a part's branches need no test of phase added.
enum class Exempt : uint8_t { kNoBranch, kSomeBranches, kAllBranches };

// Where a part stands in the whole region.
struct Standing {
  bool negated = false;
  bool whole_branch = true;   // It is the region, or an operand of an `or`.
  bool parties_cross = true;  // A shape that an enclosing `and` requires makes it false.
};

// Requires a part that combines others.
bool IsUnion(const Region& region, Standing standing) {
  assert(Combines(region));
  return OperandsOf(region).size() != 1 && Is<AnyOf>(region) != standing.negated;
}

// Calls `visit(index, standing)` for each operand of a part that combines others.
template <typename Visit>
void ForEachOperand(const Region& region, Standing standing, const Visit& visit) {
  const std::span<const Region> operands = OperandsOf(region);
  const bool intersects = operands.size() > 1 && !IsUnion(region, standing);
  if (operands.size() > 1) standing.whole_branch = !intersects;
  standing.negated = standing.negated != Is<Not>(region);
  const auto is_place = [&](const Region& part) { return IncludesPlace(part, standing.negated); };
  const auto places = intersects ? std::ranges::count_if(operands, is_place) : 0;
  for (size_t i = 0; i < operands.size(); ++i) {
    Standing own = standing;
    if (places > 1 || (places == 1 && !is_place(operands[i]))) own.parties_cross = false;
    visit(i, own);
  }
}

Exempt ExemptionOf(const Region& region, Standing standing) {
  if (!Combines(region)) {
    const auto* group = std::get_if<Group>(&region.part);
    const bool party = Is<IdLists>(region) || (group != nullptr && group->group.empty());
    const bool exempt = Is<Phase, AnyPhase, Visible>(region) ||
                        (party && standing.whole_branch && standing.parties_cross);
    return exempt && !standing.negated ? Exempt::kAllBranches : Exempt::kNoBranch;
  }
  Exempt least = Exempt::kAllBranches;
  Exempt most = Exempt::kNoBranch;
  ForEachOperand(region, standing, [&](size_t i, Standing own) {
    const Exempt exempt = ExemptionOf(OperandsOf(region)[i], own);
    least = std::min(least, exempt);
    most = std::max(most, exempt);
  });
  return IsUnion(region, standing) && least < most ? Exempt::kSomeBranches : most;
}

void RequirePhase(Region& region, bool negated) {
  std::vector<Region> operands(2);
  operands[0] = std::move(region);
  operands[1] = negated ? Negate({Phase()}) : Region{Phase()};
  region = negated ? Region{AnyOf{std::move(operands)}} : Region{AllOf{std::move(operands)}};
}

void Confine(Region& region, Standing standing) {
  const Exempt exempt = ExemptionOf(region, standing);
  if (exempt == Exempt::kAllBranches) return;
  if (exempt == Exempt::kNoBranch) return RequirePhase(region, standing.negated);

  // The branches of an intersection are those of its operands that have an exempt one.
  std::vector<std::pair<size_t, Standing>> branching;
  ForEachOperand(region, standing, [&](size_t i, Standing own) {
    if (IsUnion(region, standing) || ExemptionOf(OperandsOf(region)[i], own) != Exempt::kNoBranch) {
      branching.emplace_back(i, own);
    }
  });
  for (const auto& [i, own] : branching) Confine(OperandsOf(region)[i], own);
}

}  // namespace

Region InAnchorsPhase(Region region, Parties parties) {
  Confine(region, {.parties_cross = parties == Parties::kCrossPhases});
  return region;
}

}  // namespace ambit::core
