#include "core/expression/expression.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <array>
#include <string>
#include <variant>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "core/base/limits.h"
#include "core/schema/checks.h"

namespace ambit::core {
namespace {

using testing::HasSubstr;

// Writes a region's tree out in prefix form.
struct Describer {
  std::string operator()(const AllOf& all) const { return List("and", all.operands); }
  std::string operator()(const AnyOf& any) const { return List("or", any.operands); }
  std::string operator()(const Not& negation) const { return List("not", negation.operands); }
  std::string operator()(const AnyTag& test) const { return absl::StrCat("any", test.mask[0]); }
  std::string operator()(const AllTags& test) const { return absl::StrCat("all", test.mask[0]); }
  std::string operator()(const Sphere& s) const { return Shape("S", s, s.center, s.radius); }
  std::string operator()(const Box& box) const { return Shape("B", box, box.lo, box.hi); }

  std::string operator()(const Cone& c) const {
    return Shape("cone", c, c.apex, c.direction, c.half_angle, c.range);
  }
  std::string operator()(const Capsule& c) const {
    return Shape("capsule", c, c.from, c.to, c.radius);
  }
  std::string operator()(const OrientedBox& b) const {
    return Shape("obox", b, b.center, b.half_extents, b.orientation);
  }
  std::string operator()(const Circle& c) const {
    return Shape("circle", c, c.center, c.radius, c.height);
  }
  std::string operator()(const Sector& s) const {
    return Shape("sector", s, s.center, s.direction, s.half_angle, s.radius, s.height);
  }
  std::string operator()(const Polygon& p) const {
    return Shape("polygon", p, p.corners, p.height);
  }
  std::string operator()(const TrackRange& r) const {
    const std::string name = absl::StrCat(r.whole_family ? "family[" : "track[", r.track, "]");
    return Shape(name.c_str(), r, r.distances, r.alongs, r.cross);
  }

  std::string operator()(const Group& g) const { return "group" + absl::StrJoin(g.group, ","); }
  std::string operator()(const Phase& p) const {
    return (p.exact ? "exact" : "phase") + absl::StrJoin(p.phase, ",");
  }
  std::string operator()(const IdLists& l) const { return "ids" + absl::StrJoin(l.ids, ","); }
  std::string operator()(const Visible& v) const { return v.on_ground ? "ground" : "visible"; }
  std::string operator()(const SharesTag& s) const { return absl::StrCat("shares", s.mask[0]); }
  std::string operator()(const Viewers& v) const {
    return List((v.on_ground ? "ground" : "viewers") + absl::StrJoin(v.shares_tag, ","),
                v.operands);
  }
  std::string operator()(const AnyPhase& /*any*/) const { return "any_phase"; }
  std::string operator()(const Expression& /*text*/) const { return "unparsed"; }
  std::string operator()(const NoKind& /*none*/) const { return "no kind"; }
  std::string operator()(const SeenBy& seen) const { return List("seen", seen.operands); }
  std::string operator()(const Unblocked& u) const {
    return List(
        absl::StrCat("unblocked", absl::StrJoin(u.eye_height, ""), ";",
                     absl::StrJoin(u.target_height, ""), ";", absl::StrJoin(u.obstacle_mask, "")),
        u.operands);
  }
  std::string operator()(const Margin& m) const {
    return List(absl::StrCat("margin", m.margin[0]), m.operands);
  }

  std::string List(const std::string& name, const std::vector<Region>& operands) const {
    std::string text = "(" + name;
    for (const Region& operand : operands) text += " " + std::visit(*this, operand.part);
    return text + ")";
  }

  static std::string Shape(const char* name, const auto& shape, const auto&... columns) {
    constexpr std::array kMatches = {"", "c", "i"};
    constexpr std::array kPlacements = {"", "@", "@@"};
    return absl::StrCat(kPlacements[static_cast<int>(shape.placement)],
                        kMatches[static_cast<int>(shape.match)], name,
                        absl::StrJoin(std::vector{absl::StrJoin(columns, ",")...}, ";"));
  }
};

// The tree, or the error.
std::string Parse(const std::string& text, int dimensions = 2) {
  const absl::StatusOr<Region> region = ParseExpression(text, {dimensions});
  if (!region.ok()) return std::string(region.status().message());
  EXPECT_EQ(CheckRegion(*region, {.dimensions = dimensions, .has_anchors = true}),
            absl::OkStatus());
  return std::visit(Describer(), region->part);
}

std::string Repeat(const std::string& text, size_t count) {
  return absl::StrJoin(std::vector(count, text), "");
}

TEST(ExpressionTest, ReadsEveryForm) {
  EXPECT_EQ(Parse("sphere(1,-2.5; 3e2)"), "S1,-2.5;300");
  EXPECT_EQ(Parse("box(-1,.5;+1,.5)"), "B-1,0.5;1,0.5");
  EXPECT_EQ(Parse("center(sphere(4; 0))", 1), "cS4;0");
  EXPECT_EQ(Parse("inside(box(0,0,0; 1,2,3))", 3), "iB0,0,0;1,2,3");
  EXPECT_EQ(Parse("any_tag(0x1F) or all_tags(18446744073709551615)"),
            "(or any31 all18446744073709551615)");
  EXPECT_EQ(Parse("all"), "(and)");
  EXPECT_EQ(Parse("none"), "(or)");
}

TEST(ExpressionTest, ReadsEveryShape) {
  EXPECT_EQ(Parse("cone(1,2; 3,4; 0.5; 6)"), "cone1,2;3,4;0.5;6");
  EXPECT_EQ(Parse("inside(capsule(1,2; 3,4; 5))"), "icapsule1,2;3,4;5");
  EXPECT_EQ(Parse("oriented_box(1,2; 3,4)"), "obox1,2;3,4;");
  EXPECT_EQ(Parse("oriented_box(1,2; 3,4; -60deg)"), "obox1,2;3,4;0.866025,0,0,-0.5");
  EXPECT_EQ(Parse("oriented_box(1,2,3; 4,5,6; 1,2,3,4)", 3), "obox1,2,3;4,5,6;1,2,3,4");
  EXPECT_EQ(Parse("circle(1,2; 3)", 5), "circle1,2;3;");
  EXPECT_EQ(Parse("circle(1,2; 3; HEIGHT -4,5)", 3), "circle1,2;3;-4,5");
  EXPECT_EQ(Parse("sector(1,2; 3,4; 1; 5; height 6,7)", 3), "sector1,2;3,4;1;5;6,7");
  EXPECT_EQ(Parse("polygon(0,0; 4,0; 4,4; 1,2)"), "polygon0,0,4,0,4,4,1,2;");
  EXPECT_EQ(Parse("center(polygon(0,0; 4,0; 4,4; height 1,2))", 3), "cpolygon0,0,4,0,4,4;1,2");
}

TEST(ExpressionTest, ReadsWhoMaySeeWhom) {
  EXPECT_EQ(Parse("group(0x10) or group(anchor)"), "(or group16 group)");
  EXPECT_EQ(Parse("phase(4294967295) or phase(ANCHOR) or exact_phase(0) or exact_phase(anchor)"),
            "(or phase4294967295 phase exact0 exact)");
  EXPECT_EQ(Parse("ids() or ids(3, 18446744073709551615)"), "(or ids ids3,18446744073709551615)");
  EXPECT_EQ(Parse("seen_by(group(1) or visible) and not seen_by(none)"),
            "(and (seen (or group1 visible)) (not (seen (or))))");
  EXPECT_EQ(Parse("margin(visible and not margin(sphere(0,0; 1); 0); 2.5)"),
            "(margin2.5 (and visible (not (margin0 S0,0;1))))");
}

TEST(ExpressionTest, ReadsLinesOfSight) {
  EXPECT_EQ(Parse("not unblocked"), "(not (unblocked;;))");
  EXPECT_EQ(Parse("unblocked(mask 0x3; eye 1.7; target -1)", 3), "(unblocked1.7;-1;3)");
  EXPECT_EQ(Parse("visible(unblocked(mask 1))"), "(unblocked;;1 visible)");
  EXPECT_EQ(Parse("seen_by(group(2); unblocked)"), "(unblocked;; (seen group2))");
  EXPECT_THAT(Parse("visible(all)"), testing::HasSubstr("unblocked"));
}

TEST(ExpressionTest, ReadsRulesOfSight) {
  EXPECT_EQ(Parse("shares_tag(0x6) and visible(on_ground)"), "(and shares6 ground)");
  EXPECT_EQ(Parse("visible(unblocked; on_ground)"), "(unblocked;; ground)");
  EXPECT_EQ(Parse("seen_by(group(2); on_ground)"), "(seen (ground group2))");
  EXPECT_EQ(Parse("seen_by(group(2); shares_tag(0))"), "(seen (viewers0 group2))");
  EXPECT_EQ(Parse("seen_by(all; shares_tag(6); unblocked; on_ground)"),
            "(unblocked;; (seen (ground6 (and))))");
  for (const std::string text :
       {"visible(on_ground; on_ground)", "visible(shares_tag(1))", "visible()",
        "seen_by(all; shares_tag(1); shares_tag(2))", "shares_tag()"}) {
    EXPECT_THAT(Parse(text), HasSubstr("column ")) << text;
  }
  EXPECT_THAT(Parse("visible(on_ground)", 1), HasSubstr("column 9"));
}

TEST(ExpressionTest, AShapeTakesOnePlacementAndOneMatchInEitherOrder) {
  EXPECT_EQ(Parse("around(3) and inside(around(4))"), "(and @S;3 @iS;4)");
  EXPECT_EQ(Parse("anchored(center(box(0,0; 1,1)))"), "@cB0,0;1,1");
  EXPECT_EQ(Parse("center(anchored(box(0,0; 1,1)))"), "@cB0,0;1,1");
  for (const std::string shape :
       {"sphere(0,0; 1)", "box(0,0; 1,1)", "cone(0,0; 1,0; 1; 1)", "capsule(0,0; 1,1; 1)",
        "oriented_box(0,0; 1,1)", "circle(0,0; 1)", "sector(0,0; 1,0; 1; 1)",
        "polygon(0,0; 1,0; 1,1)"}) {
    EXPECT_EQ(Parse("turned(" + shape + ")"), "@@" + Parse(shape));
  }
}

TEST(ExpressionTest, ReadsTrackRanges) {
  EXPECT_EQ(Parse(R"(track("Spa"))"), "track[Spa];;");
  EXPECT_EQ(Parse("track('Spa'; distance 0xF000,4096; cross -1,0)"), "track[Spa]61440,4096;;-1,0");
  EXPECT_EQ(Parse("inside(track('Spa'; FAMILY; along 20.5,-3))"), "ifamily[Spa];20.5,-3;");
  EXPECT_EQ(Parse("anchored(track(distance -0x80000000,0x40))"), "@track[]-2147483648,64;;");
  EXPECT_EQ(Parse("anchored(track('pit'; along 0,9)) or anchored(track())"),
            "(or @track[pit];0,9; @track[];;)");
  EXPECT_EQ(Parse(R"x(track("a ""b""); or 'c"))x"), R"(track[a "b"); or 'c];;)");
  EXPECT_EQ(Parse("track('''')"), "track['];;");
}

TEST(ExpressionTest, AMistakeInAVisibilityOrTrackFormGetsItsColumn) {
  const std::pair<std::string, std::string> cases[] = {
      {"group(red)", "column 7: group: \"red\" is not a whole number"},
      {"phase(4294967296)", "column 7: phase: \"4294967296\" is not from 0 to 4294967295"},
      {"ids(1,)", "column 7: expected a number for the id"},
      {"seen_by(not seen_by(all))", "column 13: seen_by cannot be within another"},
      {"margin(all)", R"(column 11: expected "and", "or" or ";")"},
      {"margin(all; -1)", "column 13: margin: -1 is negative"},
      {"anchored(visible)", "column 10: expected a shape"},
      {"anchored(center(turned(around(1))))", "column 17: expected a shape"},
      {"track(Spa)", "column 7: expected the track's name in quotes"},
      {"track(along 0,1)", "column 7: expected the track's name in quotes"},
      {"track('Spa)", "column 7: track's name: the quote is never closed"},
      {"track('Spa''", "column 7: track's name: the quote is never closed"},
      {"track('')", "column 7: track's name: is empty"},
      {"track('\xff')", "column 7: track's name: is not UTF-8"},
      {"track('" + Repeat("a", 257) + "')", "column 7: track's name: is longer than 256"},
      {"track('\u00e9'; cross 1,0)", "column 12: cross: the low end is above"},
      {"track('a'; distance 0.5,1)", "column 21: distance: \"0.5\" is not a whole number"},
      {"track('a'; distance 0,0x80000000)", "column 23: distance: \"0x80000000\" is not from"},
      {"track('a'; along 1)", "column 19: expected \",\" between the ends"},
      {"track('a'; along 0,1; distance 0,1)", "column 23: expected at most one each of"},
  };
  for (const auto& [text, error] : cases) EXPECT_THAT(Parse(text), HasSubstr(error)) << text;
}

TEST(ExpressionTest, AFormThatNeedsAnAnchorIsAMistakeWithoutOne) {
  for (const std::string form : {"visible", "around(1)", "anchored(track())", "turned(box(0; 1))",
                                 "group(anchor)", "exact_phase(anchor)", "shares_tag(1)"}) {
    EXPECT_THAT(std::string(ParseExpression(form, {1}, /*has_anchor=*/false).status().message()),
                HasSubstr("needs an anchor"));
  }
  EXPECT_TRUE(ParseExpression("seen_by(group(1); shares_tag(1))", {1}, /*has_anchor=*/false).ok());
}

TEST(ExpressionTest, AnAngleIsInRadiansOrDegrees) {
  for (const std::string angle : {"3.141592653589793", "180deg", "180 DEG", "1.8e2deg"}) {
    EXPECT_EQ(Parse("cone(0,0; 1,0; " + angle + "; 1)"), "cone0,0;1,0;3.14159;1");
  }
}

TEST(ExpressionTest, ABadShapeGetsTheColumnOfItsArgument) {
  const std::pair<std::string, std::string> cases[] = {
      {"cone(0,0,0; 0,0,0; 1; 1)", "column 13: direction: "},
      {"cone(0,0,0; 1,0,0; 45; 1)",
       "column 20: half_angle: must be from 0 to pi radians, or from 0deg"},
      {"cone(0,0,0; 1,0,0; -1deg; 1)", "column 20: half_angle: "},
      {"cone(0,0,0; 1,0,0; deg; 1)", "column 20: half_angle: \"deg\" is not a number"},
      {"capsule(0,0,0; 1,1,1)", "column 21: expected \";\" before the radius"},
      {"oriented_box(0,0,0; 1,-1,1)", "column 21: half_extents: -1 is negative"},
      {"oriented_box(0,0,0; 1,1,1; 0,0,0,0)", "column 28: orientation: "},
      {"oriented_box(0,0,0; 1,1,1; 0,0,1)",
       "column 28: orientation: has 3 coordinates, but a quaternion"},
      {"circle(0,0,0; 1)", "column 8: center: has 3 coordinates, but a point on the ground has 2"},
      {"circle(0,0; 1; 0,5)", "column 16: expected \"height\""},
      {"circle(0,0; 1; height 5,0)", "column 16: height: "},
      {"polygon(0,0; 1,1)", "column 9: corners: "},
      {"polygon(0,0; 1,1; 2)", "column 19: corners: has 1 coordinate"},
      {"all and polygon(0,0; 2,2; 2,0; 0,2)", "column 17: corners: "},
  };
  for (const auto& [text, error] : cases) EXPECT_THAT(Parse(text, 3), HasSubstr(error)) << text;
  EXPECT_THAT(Parse("polygon(0,0; 2,2; 2,0; 0,2)"), HasSubstr("cross"));
  EXPECT_THAT(Parse("circle(0,0; 1; height 0,5)"), HasSubstr("column 16: height: needs 3 dim"));
  EXPECT_THAT(Parse("circle(0,0; 1)", 1), HasSubstr("column 8: circle: lies on the ground"));
}

TEST(ExpressionTest, IgnoresLetterCaseAndWhiteSpace) {
  EXPECT_EQ(Parse("\tNOT(Sphere ( 1 ,\n2 ; 3 ))AND Any_Tag(0XfF) "), "(and (not S1,2;3) any255)");
}

TEST(ExpressionTest, NotBindsTightestThenAndThenOr) {
  EXPECT_EQ(Parse("any_tag(1) or not any_tag(2) and any_tag(3) or any_tag(4)"),
            "(or any1 (and (not any2) any3) any4)");
  EXPECT_EQ(Parse("not (any_tag(1) or any_tag(2)) and not not any_tag(3)"),
            "(and (not (or any1 any2)) (not (not any3)))");
}

TEST(ExpressionTest, AChainIsFlatUpToTheLimitOnParts) {
  EXPECT_EQ(Parse("all" + Repeat(" or all", kMaxRegionParts - 2)),
            "(or" + Repeat(" (and)", kMaxRegionParts - 1) + ")");
  EXPECT_THAT(Parse("all" + Repeat(" or all", kMaxRegionParts - 1)), HasSubstr("4096 parts"));
}

TEST(ExpressionTest, BoundsNesting) {
  constexpr int kMost = kMaxRegionDepth - 1;
  EXPECT_THAT(Parse(Repeat("not (", kMost) + "all" + Repeat(")", kMost)), HasSubstr("(not (and))"));
  for (const std::string& text :
       {Repeat("not ", kMost + 1) + "all", Repeat("all or all and (", 40) + "all" + Repeat(")", 40),
        Repeat("(", 1'000'000), Repeat("not ", 1'000'000), Repeat("margin(", 1'000'000),
        Repeat("margin(", kMost + 1) + "all" + Repeat(";0)", kMost + 1)}) {
    EXPECT_THAT(Parse(text), HasSubstr("nested more than 64 deep"));
  }
}

TEST(ExpressionTest, AMistakeGetsItsColumnAndCause) {
  const std::pair<std::string, std::string> cases[] = {
      {"", "column 1: expected a region (sphere, box, "},
      {"all and spehre(0,0; 1)", "column 9: expected a region"},
      {"all or", "column 7: expected a region"},
      {"all none", R"(column 5: expected "and", "or" or the end, but found "none")"},
      {"all)", "column 4: expected"},
      {"(all", R"x(column 5: expected "and", "or" or ")", but found the end)x"},
      {"sphere 0", R"(column 8: expected "(" after sphere)"},
      {"sphere(0,0; 1", R"x(column 14: expected ")" to close sphere)x"},
      {"sphere(0,0)", R"(column 11: expected ";" before the radius)"},
      {"sphere(0 0; 1)", R"(column 10: expected "," between coordinates)"},
      {"sphere(0,; 1)", "column 10: expected a number for the center"},
      {"sphere(0; 1)", "column 8: center: has 1 coordinate, but the world has 2 dimensions"},
      {"sphere(0,0,1)", "column 8: center: has 3 coordinates"},
      {"sphere(0,NaN; 1)", "column 10: center: nan is not a finite number"},
      {"sphere(0,0; inf)", "column 13: radius: inf is not a finite number"},
      {"sphere(-2e15,0; 1)", "column 8: center: -2e+15 is above 1e15"},
      {"sphere(1e999,0; 1)", "column 8: center: \"1e999\" is outside the range"},
      {"sphere(0,0; -1)", "column 13: radius: -1 is negative"},
      {"sphere(0,0; 1m)", "column 13: radius: \"1m\" is not a number"},
      {"sphere(+-1,0; 1)", "column 8: center: \"+-1\" is not a number"},
      {"box(0,2; 1,1)", "column 10: the box is inverted: coordinate 2"},
      {"box(0,2; 1)", "column 10: high corner: has 1 coordinate"},
      {"inside(any_tag(1))", "column 8: expected a shape (sphere, box, cone, "},
      {"inside(center(sphere(0,0; 1)))", "column 8: expected a shape"},
      {"any_tag(-1)", "column 9: mask: \"-1\" is not a whole number"},
      {"any_tag(0x10000000000000000)", "column 9: mask: \"0x10000000000000000\" does not fit"},
      {"all \x1b[2J\xff\u00e9", "found \"?[2J?\u00e9\""},
  };
  for (const auto& [text, error] : cases) EXPECT_THAT(Parse(text), HasSubstr(error)) << text;
}

}  // namespace
}  // namespace ambit::core
