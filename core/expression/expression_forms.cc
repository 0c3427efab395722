#include "core/expression/expression_forms.h"

#include <array>
#include <cstdint>
#include <string>
#include <utility>

#include "core/expression/expression_shapes.h"

namespace ambit::core {
namespace {

template <typename TagTest>
Region TakeTagTest(ExpressionScanner& scanner, Manner /*manner*/) {
  return {TagTest{.mask = {scanner.TakeUnsigned("mask")}}};
}

// Takes the word that stands for the anchor's own group or phase, if it is next.
bool AcceptAnchor(ExpressionScanner& scanner, std::string_view what) {
  const size_t start = scanner.position();
  if (!scanner.Accept("anchor")) return false;
  scanner.RequireAnchor(start, what);
  return true;
}

Region TakeGroup(ExpressionScanner& scanner, Manner /*manner*/) {
  if (AcceptAnchor(scanner, "group(anchor)")) return {Group{}};
  return {Group{.group = {scanner.TakeUnsigned("group")}}};
}

template <bool kExact>
Region TakePhase(ExpressionScanner& scanner, Manner /*manner*/) {
  if (AcceptAnchor(scanner, "phase(anchor)")) return {Phase{.exact = kExact}};
  const auto phase = static_cast<uint32_t>(scanner.TakeInteger("phase", 0, UINT32_MAX));
  return {Phase{.phase = {phase}, .exact = kExact}};
}

Region TakeIds(ExpressionScanner& scanner, Manner /*manner*/) {
  IdLists list;
  if (scanner.token() != ")") {
    do {
      list.ids.push_back(scanner.TakeUnsigned("id"));
    } while (scanner.Accept(","));
  }
  return {std::move(list)};
}

template <typename Empty>
Region TakeConstant(ExpressionScanner& /*scanner*/, Manner /*manner*/) {
  return {Empty{}};
}

Region TakeFormIn(ExpressionScanner& scanner, Manner manner);

template <Match kMatch>
Region TakeMatched(ExpressionScanner& scanner, Manner manner) {
  return TakeFormIn(scanner, {kMatch, manner.placement});
}

template <Placement kPlacement>
Region TakePlaced(ExpressionScanner& scanner, Manner manner) {
  return TakeFormIn(scanner, {manner.match, kPlacement});
}

enum class Kind : uint8_t {
  kShape,
  kMatch,      // Holds a shape, and says how it tests.
  kPlacement,  // Holds a shape, and says what it is measured from.
  kTest,       // Has arguments.
  kConstant,   // Has neither arguments nor parentheses.
};

struct Form {
  // A shape has at most one match and one placement around it, in either order.
  bool MayStandIn(Manner manner) const {
    const bool matched = manner.match != Match::kTouches;
    const bool placed = manner.placement != Placement::kFixed;
    if (kind == Kind::kMatch) return !matched;
    if (kind == Kind::kPlacement) return !placed;
    return kind == Kind::kShape || (!matched && !placed);
  }

  std::string_view name;
  Kind kind;
  Region (*take_arguments)(ExpressionScanner&, Manner);
  bool needs_anchor = false;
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
    Form{"track", Kind::kShape, TakeTrackRange},
    Form{"around", Kind::kShape, TakeAround, /*needs_anchor=*/true},
    Form{"anchored", Kind::kPlacement, TakePlaced<Placement::kAnchored>, /*needs_anchor=*/true},
    Form{"turned", Kind::kPlacement, TakePlaced<Placement::kTurned>, /*needs_anchor=*/true},
    Form{"center", Kind::kMatch, TakeMatched<Match::kCenter>},
    Form{"inside", Kind::kMatch, TakeMatched<Match::kInside>},
    Form{"any_tag", Kind::kTest, TakeTagTest<AnyTag>},
    Form{"all_tags", Kind::kTest, TakeTagTest<AllTags>},
    Form{"group", Kind::kTest, TakeGroup},
    Form{"phase", Kind::kTest, TakePhase<false>},
    Form{"exact_phase", Kind::kTest, TakePhase<true>},
    Form{"ids", Kind::kTest, TakeIds},
    Form{"any_phase", Kind::kConstant, TakeConstant<AnyPhase>},
    Form{"visible", Kind::kConstant, TakeConstant<Visible>, /*needs_anchor=*/true},
    Form{"all", Kind::kConstant, TakeConstant<AllOf>},
    Form{"none", Kind::kConstant, TakeConstant<AnyOf>},
};

std::string Choices(Manner manner) {
  std::string names;
  for (const Form& form : kForms) {
    if (form.MayStandIn(manner)) names.append(names.empty() ? "" : ", ").append(form.name);
  }
  if (!kForms.back().MayStandIn(manner)) return "a shape (" + names + ")";
  return "a region (" + names.append(", ").append(kSeenByForm).append(", ").append(kMarginForm) +
         ")";
}

Region TakeFormIn(ExpressionScanner& scanner, Manner manner) {
  const size_t start = scanner.position();
  for (const Form& form : kForms) {
    if (!form.MayStandIn(manner) || !scanner.Accept(form.name)) continue;
    if (form.needs_anchor) scanner.RequireAnchor(start, form.name);
    if (form.kind == Kind::kConstant) return form.take_arguments(scanner, manner);
    scanner.Expect("(", std::string("after ").append(form.name));
    Region region = form.take_arguments(scanner, manner);
    scanner.Expect(")", std::string("to close ").append(form.name));
    return region;
  }
  scanner.FailExpecting(Choices(manner));
  return {};
}

}  // namespace

Region TakeForm(ExpressionScanner& scanner) { return TakeFormIn(scanner, {}); }

}  // namespace ambit::core
