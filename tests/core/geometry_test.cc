// Hand-worked cases for rotations, solids and shapes.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <random>
#include <string>
#include <vector>

#include "core/body/solid.h"
#include "core/query/plan/plan.h"
#include "core/region/figure_distance.h"
#include "core/region/selects.h"
#include "core/schema/checks.h"

namespace ambit::core {
namespace {

using std::numbers::pi;
using std::numbers::sqrt2;
using testing::StartsWith;
using Values = std::vector<double>;

constexpr Orientation kQuarterTurn = {1, 0, 0, 1};

Solid SphereAt(const Values& center, double radius = 0, Orientation orientation = kUnturned) {
  Solid solid{static_cast<int>(center.size()), {}, radius, nullptr, Rotation(orientation.data())};
  std::ranges::copy(center, solid.center.begin());
  return solid;
}

Solid BodyAt(const Body& body, const Values& center, Orientation orientation = kUnturned) {
  Solid solid = SphereAt(center, body.reach(), orientation);
  solid.body = &body;
  return solid;
}

Body Dumbbell() { return {"dumbbell", 3, {-5, 0, 0, 5, 0, 0}, {1, 1}}; }

// -1 for a miss.
double Fraction(const Solid& moving, const Values& travel, const Solid& still) {
  return FirstTouch(moving, travel.data(), still).value_or(-1);
}

Values Turned(const Rotation& rotation, Values point) {
  rotation.Apply(point.data(), point.size(), point.data());
  return point;
}

Values First3(const Coordinates& point) { return {point[0], point[1], point[2]}; }

TEST(RotationTest, QuarterTurnIsExactAtAnyLength) {
  for (const double length : {1.0, 5e-324, 1e-200, std::sqrt(0.5), 1e15}) {
    const Rotation turn(Orientation{length, 0, 0, length}.data());
    EXPECT_EQ(Turned(turn, {1, 2, 3}), (Values{-2, 1, 3})) << length;
    EXPECT_EQ(Turned(turn.Inverse(), {1, 2}), (Values{2, -1})) << length;
  }
}

Rotation Heading(double angle) {
  return Rotation(Orientation{std::cos(angle / 2), 0, 0, std::sin(angle / 2)}.data());
}

TEST(RotationTest, RoundedRightAnglesAreExact) {
  Values expected = {1, 2, 3};
  for (int quarters = -4; quarters <= 4; ++quarters) {
    EXPECT_EQ(Turned(Heading(quarters * pi / 2), {1, 2, 3}), expected) << quarters;
    expected = {-expected[1], expected[0], 3};
  }
  const Rotation about_x(Orientation{0.7071067811865476, 0.7071067811865475, 0, 0}.data());
  EXPECT_EQ(Turned(about_x, {0, 5, 0}), (Values{0, 0, 5}));
  EXPECT_EQ(Turned(Heading(pi / 6).After(Heading(pi / 3)), {5, 0}), (Values{0, 5}));
}

TEST(RotationTest, ASlightTurnIsKept) {
  EXPECT_DOUBLE_EQ(Turned(Heading(1e-14), {1, 0})[1], 1e-14);
}

TEST(RotationTest, ComposesInOrder) {
  const Rotation about_x(Orientation{1, 1, 0, 0}.data());
  const Rotation about_z(kQuarterTurn.data());
  EXPECT_EQ(Turned(about_x.After(about_z), {1, 2, 3}), (Values{-2, -3, 1}));
  EXPECT_EQ(Turned(about_z.After(about_x), {1, 2, 3}), (Values{3, 1, 2}));
}

TEST(RotationTest, RefusalNamesTheId) {
  const std::vector<EntityId> ids = {7, 9};
  EXPECT_EQ(CheckValues({.name = "q", .holds = Holds::kOrientation}, Values{1, 0, 0, 0, 0, 0, 0, 0},
                        3, ids)
                .message(),
            "q: the quaternion is zero (id 9)");
  EXPECT_FALSE(
      CheckValues({.name = "q", .holds = Holds::kOrientation}, Values{1, NAN, 0, 0}, 3).ok());
}

TEST(SolidTest, DumbbellTouchesOnlyOnceTurnedEvenFarAway) {
  const Body body = Dumbbell();
  for (const double far : {0.0, 1e9}) {
    const Solid turned = BodyAt(body, {far, far, 0}, kQuarterTurn);
    const Solid tangent = SphereAt({far, far + 7, 0}, 1);
    EXPECT_FALSE(Touches(BodyAt(body, {far, far, 0}), SphereAt({far, far + 5, 0}, 1)));
    EXPECT_TRUE(Overlaps(turned, SphereAt({far, far + 5, 0}, 1)));
    EXPECT_TRUE(Touches(turned, tangent));
    EXPECT_FALSE(Overlaps(turned, tangent));
    EXPECT_EQ(SurfaceDistance(turned, Values{far, far, 0}.data()), 4);
    EXPECT_DOUBLE_EQ(Fraction(SphereAt({far - 10, far + 5, 0}), {20, 0, 0}, turned), 0.45);
  }
}

TEST(SolidTest, SweepsAtTheirBoundaries) {
  const Solid unit = SphereAt({0, 0, 0}, 1);
  EXPECT_DOUBLE_EQ(Fraction(SphereAt({-5, 0, 0}), {10, 0, 0}, unit), 0.4);
  EXPECT_EQ(Fraction(SphereAt({-5, 0, 0}), {4, 0, 0}, unit), 1);
  EXPECT_EQ(Fraction(SphereAt({-5, 0, 0}), {3.999999, 0, 0}, unit), -1);
  EXPECT_EQ(Fraction(SphereAt({-5, 0, 0}), {0, 0, 0}, unit), -1);
  EXPECT_EQ(Fraction(SphereAt({-5, 0, 0}), {-10, 0, 0}, unit), -1);
  EXPECT_EQ(Fraction(SphereAt({1, 0, 0}), {0, 0, 0}, unit), 0);
  EXPECT_EQ(Fraction(SphereAt({0.5, 0, 0}), {10, 0, 0}, unit), 0);
  EXPECT_DOUBLE_EQ(Fraction(SphereAt({-5, 1, 0}), {10, 0, 0}, unit), 0.5);
  EXPECT_EQ(Fraction(SphereAt({-5, 1 + 1e-12, 0}), {10, 0, 0}, unit), -1);
}

TEST(SolidTest, SweepsKeepTheirPrecision) {
  const Solid origin = SphereAt({0, 0, 0});
  EXPECT_NEAR(Fraction(origin, {2e6, 0, 0}, SphereAt({1e6, 6e-4, 0}, 1e-3)), 0.5 - 4e-10, 1e-15);
  EXPECT_EQ(Fraction(origin, {2e6, 0, 0}, SphereAt({1e6, 1.001e-3, 0}, 1e-3)), -1);
  EXPECT_NEAR(Fraction(SphereAt({0, 0, 0.002}, 0.001), {0, 0, -0.004}, SphereAt({0, 0, -1e6}, 1e6)),
              0.25, 1e-14);
  EXPECT_NEAR(Fraction(origin, {0.3, 0.9, 2.1}, SphereAt({0.1, 0.3, 0.7})), 1.0 / 3, 1e-14);
  EXPECT_NEAR(Fraction(origin, {4e-120, 0, 0}, SphereAt({3e-120, 0, 0}, 1e-120)), 0.5, 1e-14);
}

TEST(SolidTest, ContactIsTheDeepestWithTiesBySphere) {
  const Body body = Dumbbell();
  const Contact contact = DeepestContact(SphereAt({5, 2, 0}, 2), BodyAt(body, {0, 0, 0}));
  EXPECT_EQ(contact.second_sphere, 1);
  EXPECT_EQ(First3(contact.normal), (Values{0, -1, 0}));
  EXPECT_EQ(First3(contact.point), (Values{5, 0.5, 0}));
  EXPECT_EQ(contact.depth, 1);
  const Solid reversed = BodyAt(body, {0, 0, 0}, {0, 0, 0, 1});
  const Contact tie = DeepestContact(BodyAt(body, {0, 0, 0}), reversed);
  EXPECT_EQ(std::pair(tie.first_sphere, tie.second_sphere), std::pair(0U, 1U));
}

TEST(SolidTest, NormalIsAUnitWhereCentresAllButCoincide) {
  const Contact same = DeepestContact(SphereAt({1, 2, 3}, 1), SphereAt({1, 2, 3}, 2));
  EXPECT_EQ(First3(same.normal), (Values{1, 0, 0}));
  EXPECT_EQ(First3(same.point), (Values{1, 2, 3}));
  EXPECT_EQ(same.depth, 3);
  const Contact near = DeepestContact(SphereAt({0, 0, 0}, 1), SphereAt({0, 5e-324, 5e-324}, 1));
  EXPECT_DOUBLE_EQ(near.normal[1], 1 / sqrt2);
}

TEST(SolidTest, LargeBodiesArePruned) {
  constexpr size_t kSide = 32;
  constexpr size_t kCount = kSide * kSide;
  Values centers;
  for (size_t x = 0; x < kSide; ++x) {
    for (size_t y = 0; y < kSide; ++y) centers.insert(centers.end(), {1.0 * x, 1.0 * y, 0});
  }
  const Body plate("plate", 3, centers, Values(kCount, 0.25));
  const Solid lower = BodyAt(plate, {0, 0, 0});
  const Solid upright = BodyAt(plate, {0, 10, 1}, {1, 1, 0, 0});
  size_t visits = 0;
  EXPECT_FALSE(Touches(lower, upright, &visits));
  EXPECT_FALSE(Overlaps(lower, upright, &visits));
  EXPECT_EQ(FirstTouch(upright, Values{0, 0, -1}.data(), lower, &visits), 0.5);
  EXPECT_EQ(DeepestContact(lower, upright, &visits).first_sphere, 10);
  EXPECT_LT(visits, kCount * kCount / 50);
  visits = 0;
  EXPECT_EQ(SurfaceDistance(lower, Values{7, 7, 1}.data(), &visits), 0.75);
  EXPECT_THAT(visits, testing::AllOf(testing::Gt(0), testing::Lt(kCount / 8)));

  const Body heap("heap", 3, Values(3 * kCount, 1), Values(kCount, 1));
  visits = 0;
  EXPECT_EQ(DeepestContact(BodyAt(heap, {0, 0, 0}), BodyAt(heap, {0, 0, 0}), &visits).depth, 2);
  EXPECT_EQ(visits, 1);
}

// One shape, bound to one question.
class Bound {
 public:
  explicit Bound(Region region, Space space = {}, const Solid* anchor = nullptr)
      : region_(std::move(region)) {
    EXPECT_EQ(CheckRegion(region_, {space.dimensions, 1, anchor != nullptr}), absl::OkStatus());
    program_.Compile(region_, space);
    program_.Bind(0, anchor);
  }

  Step step(Match match = Match::kTouches) const {
    Step step = program_.steps()[0];
    step.match = match;
    return step;
  }

  // Shows that the signed distance to `point` is `distance`, through the tests that depend on it.
  void ExpectDistance(const Values& point, double distance) const {
    SCOPED_TRACE(testing::PrintToString(point));
    const double radius = std::abs(distance);
    EXPECT_EQ(Selects(step(Match::kCenter), SphereAt(point, 99)), distance <= 0);
    EXPECT_EQ(Overlaps(step(), SphereAt(point, std::max(distance, 0.0))), distance < 0);
    if (distance > 0) {
      EXPECT_TRUE(Selects(step(), SphereAt(point, radius)));
      EXPECT_FALSE(Selects(step(), SphereAt(point, radius - 1e-9)));
    } else {
      EXPECT_TRUE(Selects(step(Match::kInside), SphereAt(point, radius)));
      EXPECT_FALSE(Selects(step(Match::kInside), SphereAt(point, radius + 1e-9)));
    }
  }

 private:
  Region region_;
  Program program_;
};

Values Ell() { return {0, 0, 8, 0, 8, 4, 4, 4, 4, 8, 0, 8}; }

TEST(ShapeTest, Cone) {
  const Bound narrow({Cone{{0, 0, 0}, {1e-300, 0, 0}, {pi / 4}, {10}}});
  narrow.ExpectDistance({0, 0, 0}, 0);
  narrow.ExpectDistance({5, 3, 4}, 0);
  narrow.ExpectDistance({-3, 0, 0}, 3);
  narrow.ExpectDistance({12, 0, 0}, 2);
  narrow.ExpectDistance({9, 0, 0}, -1);
  narrow.ExpectDistance({2, 0, 0}, -sqrt2);
  const Bound wide({Cone{{0, 0, 0}, {1, 0, 0}, {3 * pi / 4}, {10}}});
  wide.ExpectDistance({2, 0, 0}, -2);
  wide.ExpectDistance({0, 2, 0}, -sqrt2);
  wide.ExpectDistance({-2, 0, 0}, sqrt2);
  Bound({Cone{{0, 0, 0}, {1, 0, 0}, {pi}, {10}}}).ExpectDistance({-2, 0, 0}, -8);
  const Bound ray({Cone{{0, 0, 0}, {1, 2, 3}, {0}, {10}}});
  ray.ExpectDistance({2, 4, 6}, 0);
  ray.ExpectDistance({-1, -2, -3}, std::sqrt(14));
}

TEST(ShapeTest, CapsuleAndOrientedBox) {
  const Bound capsule({Capsule{{1e9, 0, 0}, {1e9 + 10, 0, 0}, {2}}});
  capsule.ExpectDistance({1e9 + 5, 3, 4}, 3);
  capsule.ExpectDistance({1e9 + 11, 0, 0}, -1);
  Bound({Capsule{{1, 1, 1}, {1, 1, 1}, {2}}}).ExpectDistance({1, 1, 3}, 0);
  const Bound box({OrientedBox{{1, 1, 1}, {4, 2, 3}, {1, 0, 0, 1}}});
  box.ExpectDistance({3, 5, 4}, 0);
  box.ExpectDistance({6, 9, 1}, 5);
  box.ExpectDistance({1, 1, 1}, -2);
}

TEST(ShapeTest, OneAndSixteenDimensions) {
  Bound({Cone{{1}, {-3}, {0}, {10}}}, {1}).ExpectDistance({-2}, -3);
  Bound({Cone{{1}, {-3}, {3}, {10}}}, {1}).ExpectDistance({2}, 1);
  Bound({Capsule{{10}, {0}, {1}}}, {1}).ExpectDistance({4}, -5);
  Bound({Cone{Values(16, 0), Values(16, 1), {1}, {5}}}, {16}).ExpectDistance(Values(16, 1), -1);
  Bound({Circle{{0, 0}, {5}}}, {16}).ExpectDistance(Values(16, 0), -5);
}

TEST(ShapeTest, GroundShapes) {
  const Bound ell({Polygon{Ell()}});
  ell.ExpectDistance({3, 3, 1e15}, -sqrt2);
  ell.ExpectDistance({6, 5, 0}, 1);
  ell.ExpectDistance({4, 6, 0}, 0);
  ell.ExpectDistance({-1, 4, 0}, 1);
  Bound({Polygon{{0, 0, 0, 1, 0, 1, 1, 0, 0, 0}}}, {2}).ExpectDistance({0.1, 0.9}, 0);
  const Bound drum({Circle{{0, 0}, {5}, {1, 3}}}, {3, {0, 2}});
  drum.ExpectDistance({0, 2, 0}, -1);
  drum.ExpectDistance({3, 3, 4}, 0);
  drum.ExpectDistance({0, 7, 8}, 5);
  const Bound half({Sector{{0, 0}, {0, 1}, {pi / 2}, {5}}});
  half.ExpectDistance({5, 0, 9}, 0);
  half.ExpectDistance({8, -4, 9}, 5);
}

TEST(ShapeTest, TurnsWithTheAnchor) {
  constexpr Match kAny = Match::kTouches;
  constexpr Placement kTurned = Placement::kTurned;
  const Solid anchor = SphereAt({10, 20, 30}, 0, kQuarterTurn);
  const Region box{Box{{0, 0, 0}, {4, 2, 2}, kAny, kTurned}};
  Bound(box, {}, &anchor).ExpectDistance({9, 23, 31}, -1);
  const Solid unturned = SphereAt({10, 20, 30});
  EXPECT_EQ(Bound(box, {}, &unturned).step().op, Op::kBox);
  Bound({Sphere{{3, 0, 0}, {1}, kAny, kTurned}}, {}, &anchor).ExpectDistance({10, 23, 30}, -1);
  Bound({Cone{{}, {1, 0, 0}, {1}, {5}, kAny, kTurned}}, {}, &anchor)
      .ExpectDistance({10, 26, 30}, 1);
  Bound({OrientedBox{{}, {1, 2, 3}, {1, 1, 0, 0}, kAny, kTurned}}, {}, &anchor)
      .ExpectDistance({13, 21, 32}, 0);
  // Rolled onto its side, and heading along y.
  const Solid rolled = SphereAt({10, 20, 30}, 0, {1, 1, 1, 1});
  const Bound ell({Polygon{Ell(), {0, 4}, kAny, kTurned}}, {}, &rolled);
  ell.ExpectDistance({8, 26, 33}, -1);
  ell.ExpectDistance({8, 29, 33}, 1);
  const Solid skyward = SphereAt({0, 0, 0}, 0, {1, 0, -1, 0});
  Bound({Circle{{3, 0}, {1}, {}, kAny, kTurned}}, {}, &skyward).ExpectDistance({3, 0, 0}, -1);
}

TEST(ShapeTest, BodiesAreDecidedOnTheirMembers) {
  const Body body = Dumbbell();
  const Solid along = BodyAt(body, {0, 0, 0});
  const Solid across = BodyAt(body, {0, 0, 0}, kQuarterTurn);
  for (const Region& sleeve :
       {Region{Box{{-6, -1, -1}, {6, 1, 1}}}, Region{Capsule{{-5, 0, 0}, {5, 0, 0}, {1}}}}) {
    const Bound shape(sleeve);
    EXPECT_TRUE(Selects(shape.step(Match::kInside), along));
    EXPECT_FALSE(Selects(shape.step(Match::kInside), BodyAt(body, {0.5, 0, 0})));
    EXPECT_FALSE(Selects(shape.step(), across));
    EXPECT_TRUE(Selects(shape.step(Match::kCenter), across));
    EXPECT_TRUE(Selects(shape.step(), BodyAt(body, {0, 2, 0})));
    EXPECT_FALSE(Overlaps(shape.step(), BodyAt(body, {0, 2, 0})));
    shape.ExpectDistance({0, 0, 0}, -1);
  }
}

TEST(ShapeTest, RangeVerdictsAgreeWithMembers) {
  std::mt19937 rng(3);
  const Bound shape({Polygon{Ell(), {0, 6}}});
  for (const Match match : {Match::kTouches, Match::kCenter, Match::kInside}) {
    Verdict seen{kAllLanes, 0};
    for (int round = 0; round < 500; ++round) {
      alignas(64) std::array<double, 4 * kLanes> lo;
      alignas(64) std::array<double, 4 * kLanes> hi;
      alignas(64) std::array<double, 4 * kLanes> member;
      for (int i = 0; i < 4 * kLanes; ++i) {
        lo[i] = i < 3 * kLanes ? 0.5 * (rng() % 24) - 2 : 0.5 * (rng() % 2);
        hi[i] = lo[i] + 0.5 * (rng() % 2);
        member[i] = rng() % 2 == 0 ? lo[i] : hi[i];
      }
      const Step step = shape.step(match);
      const Verdict verdict = JudgeFigure(step, 3, {lo.data(), hi.data(), {}, {}}, kAllLanes);
      const LaneMask selected = SelectByFigure(step, 3, {member.data(), nullptr}, kAllLanes);
      ASSERT_EQ(selected & ~verdict.maybe, 0);
      ASSERT_EQ(verdict.sure & ~selected, 0);
      seen = {seen.maybe & verdict.maybe, seen.sure | verdict.sure};
    }
    EXPECT_EQ(seen.maybe, 0);
    EXPECT_EQ(seen.sure, kAllLanes);
  }
}

TEST(ShapeTest, RefusalsNameTheField) {
  struct Case {
    Region region;
    std::string message;
    int dimensions = 3;
  };
  const Values zero = {0, 0, 0};
  const Values one = {1, 1, 1};
  const std::vector<Case> cases = {
      {{Cone{zero, zero, {1}, {1}}}, "cone.direction: is zero"},
      {{Cone{zero, one, {3.2}, {1}}}, "cone.half_angle: is above pi"},
      {{Cone{zero, one, {-1}, {1}}}, "cone.half_angle: -1 is negative"},
      {{Cone{{}, one, {1}, {1}}}, "cone.apex: has 0 values"},
      {{Capsule{zero, one, {NAN}}}, "capsule.radius: nan"},
      {{Capsule{zero, one, {1}, {}, Placement::kTurned}}, "capsule.placement: "},
      {{OrientedBox{zero, {1, -1, 1}}}, "oriented_box.half_extents: -1 is negative"},
      {{OrientedBox{zero, one, {0, 0, 0, 0}}}, "oriented_box.orientation: the quaternion is zero"},
      {{OrientedBox{zero, one, one}}, "oriented_box.orientation: has 3 values, but needs 4"},
      {{OrientedBox{{0, 0}, {1, 1}, {1, 1, 0, 0}}}, "oriented_box.orientation: in 2 dim", 2},
      {{OrientedBox{{0}, {1}, {1, 0, 0, 0}}}, "oriented_box.orientation: orientations need", 1},
      {{Circle{{0, 0}, {1}}}, "circle: lies on the ground", 1},
      {{Circle{{0, 0}, {1}, {0, 1}}}, "circle.height: needs 3 dimensions", 2},
      {{Circle{zero, {1}}}, "circle.center: has 3 values, but needs 2"},
      {{Sector{{0, 0}, {1, 0}, {1}, {1}, {2, 1}}}, "sector.height: low is above high"},
      {{Polygon{{0, 0, 1, 0, 1}}}, "polygon.corners: has 5 values"},
      {{Polygon{{0, 0, 1, 0, 1, 0, 0, 0}}}, "polygon.corners: has 2 distinct corners"},
      {{Polygon{{0, 0, 1, 1, 2, 2}}}, "polygon.corners: the polygon touches itself"},
      {{Polygon{{0, 0, 2, 2, 2, 0, 0, 2}}}, "polygon.corners: the polygon crosses"},
      {{Polygon{{0, 0, 4, 0, 4, 4, 2, 0, 0, 4}}}, "polygon.corners: the polygon crosses"},
  };
  for (const auto& [region, message, dimensions] : cases) {
    EXPECT_THAT(std::string(CheckRegion(region, {dimensions}).message()),
                StartsWith("region." + message));
  }
}

TEST(VariationTest, SiteHasOnlyPointsOfTheWorld) {
  EXPECT_FALSE(Varies({Polygon{Ell(), {0, 1}}}, 3));
  const Region circles{Circle{{0, 0, 1, 1}, {1}}};
  EXPECT_TRUE(Varies(circles, 3));
  EXPECT_EQ(FindSite(circles, 3).points, nullptr);
  const Region turned{Sphere{{1, 0, 0}, {1}, Match::kTouches, Placement::kTurned}};
  const Site ahead = FindSite(turned, 3);
  EXPECT_EQ(ahead.points, &std::get<Sphere>(turned.part).center);
  EXPECT_TRUE(ahead.anchored);
}

}  // namespace
}  // namespace ambit::core
