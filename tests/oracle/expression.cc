#include "tests/oracle/expression.h"

#include <array>
#include <charconv>
#include <initializer_list>

namespace ambit::oracle {
namespace {

std::string Print(const Point& point) {
  std::string text;
  for (const double coordinate : point) text += (text.empty() ? "" : ",") + ToText(coordinate);
  return text;
}

template <typename Shape>
std::string Qualified(const Shape& shape, std::string text) {
  if (shape.placement == Placement::kAnchored) text = "anchored(" + text + ")";
  if (shape.placement == Placement::kTurned) text = "turned(" + text + ")";
  if (shape.match == Match::kTouches) return text;
  return (shape.match == Match::kCenter ? "center(" : "inside(") + text + ")";
}

// A last argument that is empty is left out.
std::string Call(const std::string& name, std::initializer_list<Point> arguments) {
  std::string text = name + "(";
  for (const Point& argument : arguments) {
    if (&argument == arguments.end() - 1 && argument.empty()) break;
    text += (&argument == arguments.begin() ? "" : "; ") + Print(argument);
  }
  return text + ")";
}

std::string Print(const Sphere& s) { return Qualified(s, Call("sphere", {s.center, {s.radius}})); }
std::string Print(const Box& s) { return Qualified(s, Call("box", {s.lo, s.hi})); }

std::string Print(const Cone& s) {
  return Qualified(s, Call("cone", {s.apex, s.direction, {s.half_angle}, {s.range}}));
}

std::string Print(const Capsule& s) {
  return Qualified(s, Call("capsule", {s.from, s.to, {s.radius}}));
}

std::string Print(const OrientedBox& s) {
  return Qualified(s, Call("oriented_box", {s.center, s.half_extents, s.orientation}));
}

std::string Print(const Circle& s) {
  return Qualified(s, Call("circle", {s.center, {s.radius}, s.height}));
}

std::string Print(const Sector& s) {
  return Qualified(s,
                   Call("sector", {s.center, s.direction, {s.half_angle}, {s.radius}, s.height}));
}

std::string Print(const Polygon& s) { return Qualified(s, Call("polygon", {s.corners, s.height})); }

std::string Print(const AnyTag& test) { return "any_tag(" + std::to_string(test.mask) + ")"; }
std::string Print(const AllTags& test) { return "all_tags(" + std::to_string(test.mask) + ")"; }

template <typename T>
std::string OrAnchor(const std::optional<T>& value) {
  return value ? std::to_string(*value) : "anchor";
}

std::string Print(const Group& test) { return "group(" + OrAnchor(test.group) + ")"; }

std::string Print(const Phase& test) {
  return (test.exact ? "exact_phase(" : "phase(") + OrAnchor(test.phase) + ")";
}

std::string Print(const Ids& test) {
  std::string text;
  for (const Id id : test.ids) text += (text.empty() ? "" : ",") + std::to_string(id);
  return "ids(" + text + ")";
}

std::string Print(const SharesTag& test) { return "shares_tag(" + std::to_string(test.mask) + ")"; }
std::string Print(const Visible& test) { return test.on_ground ? "visible(on_ground)" : "visible"; }
std::string Print(const AnyPhase& /*test*/) { return "any_phase"; }

std::string Print(const SeenBy& test) {
  return "seen_by(" + ToExpression(test.operands[0]) + (test.on_ground ? "; on_ground" : "") +
         (test.shares_tag ? "; " + Print(SharesTag{*test.shares_tag}) : "") + ")";
}

std::string Print(const Margin& part) {
  return "margin(" + ToExpression(part.operands[0]) + "; " + ToText(part.margin) + ")";
}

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
