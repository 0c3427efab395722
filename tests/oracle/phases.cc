#include "tests/oracle/phases.h"

#include <algorithm>
#include <vector>

namespace ambit::oracle {
namespace {

template <typename Kind>
bool Is(const Region& region) {
  return std::holds_alternative<Kind>(region.part);
}

// A region with its negations moved inward and its margins left out: a test, or branches of tests.
struct Node {
  const Region* test = nullptr;  // Null for one with operands.
  Viewpoint viewpoint;           // Of the test.
  bool any = false;
  std::vector<Node> operands;
  bool free = false;       // No branch of it keeps to the anchor's phase.
  bool some_free = false;  // At least one does not.
};

Node Unfold(const Region& region, Viewpoint viewpoint) {
  if (const auto* margin = std::get_if<Margin>(&region.part)) {
    if (viewpoint.margin) viewpoint.margin = margin->margin;
    return Unfold(margin->operands[0], viewpoint);
  }
  const auto* compound = std::get_if<Compound>(&region.part);
  if (compound == nullptr) return {&region, viewpoint};
  if (compound->op == Operator::kNot) {
    viewpoint.excluded = !viewpoint.excluded;
    viewpoint.stretch = 1 / viewpoint.stretch;
  }
  if (compound->operands.size() == 1) return Unfold(compound->operands[0], viewpoint);
  Node node = {.any = (compound->op == Operator::kOr) != viewpoint.excluded};
  for (const Region& operand : compound->operands)
    node.operands.push_back(Unfold(operand, viewpoint));
  return node;
}

bool HasPlace(const Node& node) {
  if (node.test != nullptr) return !node.viewpoint.excluded && IsPlace(*node.test);
  return std::ranges::any_of(node.operands, HasPlace);
}

bool HasOtherPlace(const Node& node, const Node& operand) {
  return std::ranges::any_of(
      node.operands, [&](const Node& other) { return &other != &operand && HasPlace(other); });
}

void MarkFree(Node& node, bool is_branch, bool parties) {
  if (node.test != nullptr) {
    const Region& test = *node.test;
    const bool party = Is<Ids>(test) || (Is<Group>(test) && !std::get<Group>(test.part).group);
    node.free = node.some_free =
        !node.viewpoint.excluded && (Is<Phase>(test) || Is<AnyPhase>(test) || Is<Visible>(test) ||
                                     (party && is_branch && parties));
    return;
  }
  for (Node& operand : node.operands) {
    MarkFree(operand, node.any, parties && (node.any || !HasOtherPlace(node, operand)));
  }
  node.some_free = std::ranges::any_of(node.operands, &Node::some_free);
  node.free = node.some_free && (node.any ? std::ranges::all_of(node.operands, &Node::free)
                                          : std::ranges::any_of(node.operands, &Node::free));
}

// With `confined`, only by the branches that are free.
Truth Holds(const Node& node, const Figure& entity, bool confined) {
  if (confined && !node.some_free) return Truth::kNo;
  if (node.test != nullptr) {
    const Truth truth = Selects(*node.test, entity, node.viewpoint);
    return node.viewpoint.excluded ? !truth : truth;
  }
  Truth truth = TruthOf(!node.any);
  for (const Node& operand : node.operands) {
    const Truth own =
        Holds(operand, entity, confined && !node.free && (node.any || operand.some_free));
    truth = node.any ? std::max(truth, own) : std::min(truth, own);
  }
  return truth;
}

bool IsParty(const Node& node) {
  if (node.test != nullptr) return !node.viewpoint.excluded && !IsPlace(*node.test);
  return std::ranges::all_of(node.operands, IsParty);
}

Truth HoldsButForShapes(const Node& node, const Figure& entity, bool confined, bool beside_place) {
  if (confined && !node.some_free) return Truth::kNo;
  if (node.test != nullptr) {
    const bool hides = Is<Visible>(*node.test) && !node.viewpoint.excluded &&
                       entity.entity.concealment > node.viewpoint.anchor->detection;
    if (hides || !IsPlace(*node.test) || Is<SeenBy>(*node.test)) {
      return Holds(node, entity, confined);
    }
    return TruthOf(node.viewpoint.excluded || !Is<Visible>(*node.test) ||
                   SharePhase(node.viewpoint.anchor->phase, entity.entity.phase));
  }
  Truth truth = TruthOf(!node.any);
  Truth unhidden = Truth::kYes;  // No branch of an `or` has a test that hides the entity.
  for (const Node& operand : node.operands) {
    const bool beside = beside_place || (!node.any && HasOtherPlace(node, operand));
    const Truth own = HoldsButForShapes(
        operand, entity, confined && !node.free && (node.any || operand.some_free), beside);
    truth = node.any ? std::max(truth, own) : std::min(truth, own);
    if (node.any && (beside || !IsParty(operand))) unhidden = std::min(unhidden, own);
  }
  return std::max(std::min(truth, unhidden), Holds(node, entity, confined));
}

bool NamesAnchorsPhase(const Node& node) {
  if (node.test == nullptr) return std::ranges::any_of(node.operands, NamesAnchorsPhase);
  const auto* phase = std::get_if<Phase>(&node.test->part);
  return !node.viewpoint.excluded &&
         (Is<Visible>(*node.test) || (phase != nullptr && !phase->phase && !phase->exact));
}

}  // namespace

Truth SelectsAcrossPhases(const Region& region, const Figure& entity, const Viewpoint& viewpoint,
                          bool parties) {
  Node root = Unfold(region, viewpoint);
  MarkFree(root, true, parties);
  return Holds(root, entity, true);
}

Truth SelectsButForShapes(const Region& region, const Figure& entity, const Viewpoint& viewpoint,
                          bool other_phase) {
  Node root = Unfold(region, viewpoint);
  MarkFree(root, true, true);
  return HoldsButForShapes(root, entity, other_phase, false);
}

bool RequiresAnchorsPhase(const Region& region) {
  Node root = Unfold(region, {});
  MarkFree(root, true, true);
  return !root.free || NamesAnchorsPhase(root);
}

bool HasAnyPhase(const Region& region) {
  const std::vector<Region>* operands = OperandsOf(region);
  return Is<AnyPhase>(region) ||
         (operands != nullptr && std::ranges::any_of(*operands, HasAnyPhase));
}

}  // namespace ambit::oracle
