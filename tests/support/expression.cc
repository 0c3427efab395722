#include "tests/support/expression.h"

#include <array>
#include <charconv>

namespace ambit::oracle {
namespace {

std::string Print(const Point& point) {
  std::string text;
  for (const double coordinate : point) text += (text.empty() ? "" : ",") + ToText(coordinate);
  return text;
}

template <typename Shape>
std::string Qualified(const Shape& shape, std::string text) {
  if (shape.anchored) text = "anchored(" + text + ")";
  if (shape.match == Match::kTouches) return text;
  return (shape.match == Match::kCenter ? "center(" : "inside(") + text + ")";
}

std::string Print(const Sphere& sphere) {
  return Qualified(sphere, "sphere(" + Print(sphere.center) + "; " + ToText(sphere.radius) + ")");
}

std::string Print(const Box& box) {
  return Qualified(box, "box(" + Print(box.lo) + "; " + Print(box.hi) + ")");
}

std::string Print(const AnyTag& test) { return "any_tag(" + std::to_string(test.mask) + ")"; }
std::string Print(const AllTags& test) { return "all_tags(" + std::to_string(test.mask) + ")"; }

int Precedence(Operator op) { return op == Operator::kOr ? 0 : op == Operator::kAnd ? 1 : 2; }

std::string PrintOperand(const Region& operand, Operator parent) {
  const auto* compound = std::get_if<Compound>(&operand.part);
  const bool looser = compound != nullptr && Precedence(compound->op) < Precedence(parent);
  return looser ? "(" + ToExpression(operand) + ")" : ToExpression(operand);
}

std::string Print(const Compound& compound) {
  if (compound.op == Operator::kNot)
    return "not " + PrintOperand(compound.operands[0], compound.op);
  const bool all = compound.op == Operator::kAnd;
  if (compound.operands.empty()) return all ? Print(AllTags{0}) : Print(AnyTag{0});
  std::string text;
  for (const Region& operand : compound.operands) {
    if (!text.empty()) text += all ? " and " : " or ";
    text += PrintOperand(operand, compound.op);
  }
  return text;
}

}  // namespace

std::string ToText(double value) {
  std::array<char, 32> text;
  return {text.data(), std::to_chars(text.data(), text.data() + text.size(), value).ptr};
}

std::string ToExpression(const Region& region) {
  return std::visit([](const auto& part) { return Print(part); }, region.part);
}

}  // namespace ambit::oracle
