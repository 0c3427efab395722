#include "core/text/expression_forms.h"

#include <array>
#include <string>
#include <string_view>

#include "core/text/expression_shapes.h"

namespace ambit::core {
namespace {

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
    Form{"cone", Kind::kShape, TakeCone},
    Form{"capsule", Kind::kShape, TakeCapsule},
    Form{"oriented_box", Kind::kShape, TakeOrientedBox},
    Form{"circle", Kind::kShape, TakeCircle},
    Form{"sector", Kind::kShape, TakeSector},
    Form{"polygon", Kind::kShape, TakePolygon},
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
