#include "core/expression/expression_forms.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <numbers>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "core/base/limits.h"
#include "core/body/rotation.h"
#include "core/schema/checks.h"

namespace ambit::core {
namespace {

// What the forms around a shape, such as center() and anchored(), say of it.
struct Manner {
  Match match = Match::kTouches;
  Placement placement = Placement::kFixed;
};

using Values = std::vector<double>;

// Takes one shape's arguments, and remembers where each began. CheckRegion() can then judge the
// finished shape, and its complaint be shown at the right column. A name is that of the field.
class Arguments {
 public:
  explicit Arguments(ExpressionScanner& scanner) : scanner_(scanner) {}

  // A shape's arguments are its columns, in order.
  Values Column(const Field& field) {
    if (field.rows == Rows::kList) return Corners();
    if (field.in_space()) return Point(field.name);
    if (field.on_ground()) return TakeGroundPoint(Begin(field.name));
    if (field.holds == Holds::kHalfAngle) return HalfAngle();
    if (field.holds == Holds::kOrientation) return Orientation();
    return field.holds == Holds::kHeight ? Height() : Length(field.name);
  }

  Values Point(std::string_view name) { return scanner_.TakePoint(Begin(name)); }
  Values Length(std::string_view name) {
    return {scanner_.TakeReal(Begin(name), Sign::kNonNegative)};
  }

  Values HalfAngle() {
    const double angle = scanner_.TakeAngle(Begin("half_angle"));
    if (angle < 0 || angle > std::numbers::pi + kFloatRounding) {
      scanner_.Fail(starts_.back().position,
                    "half_angle: must be from 0 to pi radians, or from 0deg to 180deg");
    }
    return {angle};
  }

  // Optional: a quaternion, or a heading.
  Values Orientation() {
    if (scanner_.token() != ";") return {};
    const std::string_view name = Begin("orientation");
    if (scanner_.TokenAfterNext() == ",") {
      return scanner_.TakeReals(name, 4, "a quaternion is w,x,y,z; or give one angle, a heading");
    }
    const double half = scanner_.TakeAngle(name) / 2;
    const auto turn = TurnAboutUp(std::cos(half), std::sin(half), scanner_.space());
    return {turn.begin(), turn.end()};
  }

  Values Corners() {
    Values corners = TakeGroundPoint(Begin("corners"));
    while (scanner_.token() == ";" && !IsWord(scanner_.TokenAfterNext(), "height")) {
      scanner_.Accept(";");
      const Values corner = TakeGroundPoint("corners");
      corners.insert(corners.end(), corner.begin(), corner.end());
    }
    return corners;
  }

  // Optional. The word tells it from one more corner.
  Values Height() {
    if (scanner_.token() != ";") return {};
    const std::string_view name = Begin("height");
    scanner_.Expect(name, "before the range of heights");
    return scanner_.TakeReals(name, 2, "a range of heights is LOW,HIGH");
  }

  Region Checked(Region shape) {
    if (!scanner_.status().ok()) return shape;
    const absl::Status status =
        CheckRegion(shape, {.dimensions = scanner_.dimensions(), .has_anchors = true});
    if (status.ok()) return shape;
    // "region.cone.direction: cause" becomes "direction: cause".
    std::string cause(status.message());
    cause.erase(0, cause.rfind('.', cause.find(':')) + 1);
    const auto culprit = std::ranges::find_if(
        starts_, [&cause](const Start& start) { return cause.starts_with(start.name); });
    scanner_.Fail((culprit != starts_.end() ? *culprit : starts_.front()).position, cause);
    return shape;
  }

 private:
  struct Start {
    std::string_view name;
    size_t position = 0;
  };

  std::string_view Begin(std::string_view name) {
    if (!starts_.empty()) scanner_.Expect(";", std::string("before the ").append(name));
    starts_.push_back({name, scanner_.position()});
    return name;
  }

  Values TakeGroundPoint(std::string_view name) {
    return scanner_.TakeReals(name, 2, "a point on the ground has 2");
  }

  ExpressionScanner& scanner_;
  std::vector<Start> starts_;
};

template <typename Take>
auto TakeTwo(ExpressionScanner& scanner, Take take) {
  const auto first = take();
  scanner.Expect(",", "between the ends of the range");
  return std::vector{first, take()};
}

// Takes one argument of track() that starts with a word. Each may be given once.
void TakeTrackOption(ExpressionScanner& scanner, TrackRange& range) {
  const size_t start = scanner.position();
  const bool has_stretch = !range.distances.empty() || !range.alongs.empty();
  if (!has_stretch && scanner.Accept("distance")) {
    range.distances = TakeTwo(scanner, [&] {
      return static_cast<int32_t>(scanner.TakeInteger("distance", INT32_MIN, INT32_MAX));
    });
  } else if (!has_stretch && scanner.Accept("along")) {
    range.alongs = TakeTwo(scanner, [&] { return scanner.TakeReal("along", Sign::kAny); });
  } else if (range.cross.empty() && scanner.Accept("cross")) {
    range.cross = TakeTwo(scanner, [&] { return scanner.TakeReal("cross", Sign::kAny); });
    if (range.cross[0] > range.cross[1])
      scanner.Fail(start, "cross: the low end is above the high");
  } else if (!range.whole_family && scanner.Accept("family")) {
    range.whole_family = true;
  } else {
    scanner.FailExpecting(R"(at most one each of "distance" or "along", "cross" and "family")");
  }
}

template <typename Shape>
Region TakeShape(ExpressionScanner& scanner, Manner manner) {
  Arguments take(scanner);
  Shape shape{.match = manner.match, .placement = manner.placement};
  ForEachField(
      [&]<typename Member>(const Field& field, Member& member) {
        if constexpr (Numbers<Member>) member = take.Column(field);
      },
      shape);
  if constexpr (std::is_same_v<Shape, Sphere>) return {std::move(shape)};
  return take.Checked({std::move(shape)});
}

Region TakeBox(ExpressionScanner& scanner, Manner manner) {
  Box box{
      .lo = scanner.TakePoint("low corner"), .match = manner.match, .placement = manner.placement};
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

// The members of a braced list are evaluated in order.
Region TakeCapsule(ExpressionScanner& scanner, Manner manner) {
  Arguments take(scanner);
  return {Capsule{.from = take.Point("start"),
                  .to = take.Point("end"),
                  .radius = take.Length("radius"),
                  .match = manner.match,
                  .placement = manner.placement}};
}

Region TakeAround(ExpressionScanner& scanner, Manner manner) {
  return {Sphere{.radius = Arguments(scanner).Length("radius"),
                 .match = manner.match,
                 .placement = Placement::kAnchored}};
}

Region TakeTrackRange(ExpressionScanner& scanner, Manner manner) {
  TrackRange range{.match = manner.match, .placement = manner.placement};
  // An anchored range may leave out the name, for the anchor's track.
  if (manner.placement == Placement::kFixed || scanner.AtText()) {
    range.track = scanner.TakeText("track's name", kMaxNameBytes);
  } else if (scanner.token() != ")") {
    TakeTrackOption(scanner, range);
  }
  while (scanner.Accept(";")) TakeTrackOption(scanner, range);
  return {std::move(range)};
}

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

// Takes what follows the word: nothing, or in parentheses at most one each of eye, target and mask.
Region TakeUnblocked(ExpressionScanner& scanner, Manner /*manner*/) {
  Unblocked test;
  if (!scanner.Accept("(")) return {std::move(test)};
  const auto take_height = [&](const char* word, std::vector<double>& column) {
    const size_t start = scanner.position();
    if (!column.empty() || !scanner.Accept(word)) return false;
    column = {scanner.TakeReal(word, Sign::kAny)};
    if (!CheckHeights(test, scanner.dimensions()).ok()) {
      scanner.Fail(start, absl::StrCat(word, ": a height needs 3 dimensions or more"));
    }
    return true;
  };
  do {
    if (test.obstacle_mask.empty() && scanner.Accept("mask")) {
      test.obstacle_mask = {scanner.TakeUnsigned("mask")};
    } else if (!take_height("eye", test.eye_height) && !take_height("target", test.target_height)) {
      scanner.FailExpecting(R"(at most one each of "eye", "target" and "mask")");
    }
  } while (scanner.Accept(";"));
  scanner.Expect(")", "to close unblocked");
  return {std::move(test)};
}

Region TakeVisible(ExpressionScanner& scanner, Manner /*manner*/) {
  return scanner.Accept("(") ? TakeSightOptions(scanner, {Visible()}) : Region{Visible()};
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
  kConstant,   // Needs neither arguments nor parentheses.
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
    Form{"sphere", Kind::kShape, TakeShape<Sphere>},
    Form{"box", Kind::kShape, TakeBox},
    Form{"cone", Kind::kShape, TakeShape<Cone>},
    Form{"capsule", Kind::kShape, TakeCapsule},
    Form{"oriented_box", Kind::kShape, TakeShape<OrientedBox>},
    Form{"circle", Kind::kShape, TakeShape<Circle>},
    Form{"sector", Kind::kShape, TakeShape<Sector>},
    Form{"polygon", Kind::kShape, TakeShape<Polygon>},
    Form{"track", Kind::kShape, TakeTrackRange},
    Form{"around", Kind::kShape, TakeAround, /*needs_anchor=*/true},
    Form{"anchored", Kind::kPlacement, TakePlaced<Placement::kAnchored>, /*needs_anchor=*/true},
    Form{"turned", Kind::kPlacement, TakePlaced<Placement::kTurned>, /*needs_anchor=*/true},
    Form{"center", Kind::kMatch, TakeMatched<Match::kCenter>},
    Form{"inside", Kind::kMatch, TakeMatched<Match::kInside>},
    Form{"any_tag", Kind::kTest, TakeTagTest<AnyTag>},
    Form{"all_tags", Kind::kTest, TakeTagTest<AllTags>},
    Form{"shares_tag", Kind::kTest, TakeTagTest<SharesTag>, /*needs_anchor=*/true},
    Form{"group", Kind::kTest, TakeGroup},
    Form{"phase", Kind::kTest, TakePhase<false>},
    Form{"exact_phase", Kind::kTest, TakePhase<true>},
    Form{"ids", Kind::kTest, TakeIds},
    Form{"any_phase", Kind::kConstant, TakeConstant<AnyPhase>},
    Form{"visible", Kind::kConstant, TakeVisible, /*needs_anchor=*/true},
    Form{"unblocked", Kind::kConstant, TakeUnblocked, /*needs_anchor=*/true},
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

Region TakeSightOptions(ExpressionScanner& scanner, Region sight) {
  auto* const fog = std::get_if<SeenBy>(&sight.part);
  Viewers rules;
  std::optional<Region> lines;
  do {
    const size_t start = scanner.position();
    if (!lines && scanner.Accept("unblocked")) {
      lines = TakeUnblocked(scanner, {});
    } else if (!rules.on_ground && scanner.Accept("on_ground")) {
      rules.on_ground = true;
      if (scanner.dimensions() < 2) scanner.Fail(start, "on_ground: needs 2 dimensions or more");
    } else if (fog != nullptr && rules.shares_tag.empty() && scanner.Accept("shares_tag")) {
      scanner.Expect("(", "after shares_tag");
      rules.shares_tag = {scanner.TakeUnsigned("mask")};
      scanner.Expect(")", "to close shares_tag");
    } else {
      scanner.FailExpecting(absl::StrCat(R"(at most one each of "on_ground")",
                                         fog != nullptr ? R"(, "shares_tag")" : "",
                                         R"( and "unblocked")"));
    }
  } while (scanner.Accept(";"));
  scanner.Expect(")", fog != nullptr ? "to close seen_by" : "to close visible");

  if (fog == nullptr) {
    sight.part = Visible{.on_ground = rules.on_ground};
  } else if (rules.on_ground || !rules.shares_tag.empty()) {
    rules.operands.swap(fog->operands);
    fog->operands.push_back({std::move(rules)});
  }
  if (!lines) return sight;
  std::get<Unblocked>(lines->part).operands.push_back(std::move(sight));
  return std::move(*lines);
}

}  // namespace ambit::core
