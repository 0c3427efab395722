#include "core/text/expression_forms.h"

#include <array>
#include <string>
#include <string_view>

#include "absl/strings/str_cat.h"

namespace ambit::core {
namespace {

Region TakeSphere(ExpressionScanner& scanner, Match match) {
  Sphere sphere{.center = scanner.TakePoint("center"), .match = match};
  scanner.Expect(";", "before the radius");
  sphere.radius = {scanner.TakeReal("radius", Sign::kNonNegative)};
  return {std::move(sphere)};
}

Region TakeBox(ExpressionScanner& scanner, Match match) {
  Box box{.lo = scanner.TakePoint("low corner"), .match = match};
  scanner.Expect(";", "before the high corner");
  const size_t start = scanner.position();
  box.hi = scanner.TakePoint("high corner");
  for (size_t axis = 0; scanner.status().ok() && axis < box.lo.size(); ++axis) {
    if (box.lo[axis] <= box.hi[axis]) continue;
    scanner.Fail(start, absl::StrCat("the box is inverted: coordinate ", axis + 1,
                                     " of its high corner is below that of its low corner"));
  }
  return {std::move(box)};
}

template <typename TagTest>
Region TakeTagTest(ExpressionScanner& scanner, Match /*match*/) {
  return {TagTest{.mask = {scanner.TakeUnsigned("mask")}}};
}

template <typename Empty>
Region TakeConstant(ExpressionScanner& /*scanner*/, Match /*match*/) {
  return {Empty{}};
}

template <Match kMatch>
Region TakeShape(ExpressionScanner& scanner, Match /*match*/);

enum class Kind : uint8_t {
  kShape,     // May stand in center() and inside().
  kTest,      // Has arguments.
  kConstant,  // Has neither arguments nor parentheses.
};

struct Form {
  std::string_view name;
  Kind kind;
  Region (*take_arguments)(ExpressionScanner&, Match);
};

constexpr std::array kForms = {
    Form{"sphere", Kind::kShape, TakeSphere},
    Form{"box", Kind::kShape, TakeBox},
    Form{"center", Kind::kTest, TakeShape<Match::kCenter>},
    Form{"inside", Kind::kTest, TakeShape<Match::kInside>},
    Form{"any_tag", Kind::kTest, TakeTagTest<AnyTag>},
    Form{"all_tags", Kind::kTest, TakeTagTest<AllTags>},
    Form{"all", Kind::kConstant, TakeConstant<AllOf>},
    Form{"none", Kind::kConstant, TakeConstant<AnyOf>},
};

// Only a shape can have a match other than kTouches.
Region TakeFormWith(ExpressionScanner& scanner, Match match) {
  const bool shapes_only = match != Match::kTouches;
  const auto allowed = [&](const Form& form) { return !shapes_only || form.kind == Kind::kShape; };
  for (const Form& form : kForms) {
    if (!allowed(form) || !scanner.Accept(form.name)) continue;
    if (form.kind == Kind::kConstant) return form.take_arguments(scanner, match);
    scanner.Expect("(", std::string("after ").append(form.name));
    Region region = form.take_arguments(scanner, match);
    scanner.Expect(")", std::string("to close ").append(form.name));
    return region;
  }
  std::string expected = shapes_only ? "a shape (" : "a region (";
  for (const Form& form : kForms) {
    if (allowed(form)) expected.append(expected.ends_with('(') ? "" : ", ").append(form.name);
  }
  scanner.FailExpecting(expected + ")");
  return {};
}

template <Match kMatch>
Region TakeShape(ExpressionScanner& scanner, Match /*match*/) {
  return TakeFormWith(scanner, kMatch);
}

}  // namespace

Region TakeForm(ExpressionScanner& scanner) { return TakeFormWith(scanner, Match::kTouches); }

}  // namespace ambit::core
