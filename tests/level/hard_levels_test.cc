// Small levels of the kinds that have broken other engines, with answers worked out by hand. z is
// up.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cmath>
#include <numbers>

#include "tests/level/level_checks.h"
#include "tests/level/level_maker.h"

namespace ambit::test {
namespace {

using oracle::Corner;
using oracle::Point;
using ::testing::DoubleNear;
using ::testing::ElementsAre;
using ::testing::IsEmpty;
using ::testing::Pointwise;

auto HitAt(oracle::Id id, double at) {
  return ::testing::AllOf(::testing::Field(&HitRow::id, id),
                          ::testing::Field(&HitRow::at, DoubleNear(at, 1e-9)));
}
auto Facing(const Corner& normal) {
  return ::testing::Field(&HitRow::normal, Pointwise(DoubleNear(1e-9), normal));
}

class HardLevelTest : public ::testing::Test {
 protected:
  static constexpr oracle::Id kUnit = 1000;

  HitRows Ask(core::Collision collision, std::vector<oracle::Id> anchors = {}) {
    core::Query query = OfLevel(std::move(collision));
    query.anchors = std::move(anchors);
    query.obstacle_mask = mask_;
    query.fields.contacts = !std::holds_alternative<core::Fit>(query.collision);
    return trial_.AskEveryWay(query).at(0);
  }
  HitRows Cast(const Point& from, const Point& to, double radius = 0) {
    return Ask(core::Cast{from, to, {radius}});
  }
  HitRows Ground(const Point& point, double step = 0) { return Ask(core::Ground{point, {step}}); }
  HitRows Line(const Point& from, const Point& to) {
    trial_.Spawn(kUnit, {from});
    trial_.Spawn(kUnit + 1, {to});
    return Ask(core::LineOfSight{{kUnit + 1}}, {kUnit});
  }
  HitRows Course(const Point& from, const Point& velocity, double radius = 0.5) {
    trial_.Spawn(kUnit, {from, radius});
    return Ask(core::Course{velocity, {1}}, {kUnit});
  }
  HitRows Contacts(const Point& center) {
    trial_.Spawn(kUnit, {center, 0.5});
    return Ask(core::ObstacleContacts{}, {kUnit});
  }
  void PutBox(oracle::Id id, const Point& center, const Point& half, uint64_t tags = 0) {
    trial_.Put(id, {.half_extents = half}, {.position = center, .tags = tags});
  }

  LevelTrial trial_{{.history = 4}};
  std::vector<uint64_t> mask_;
};

TEST_F(HardLevelTest, NoRayPassesWhereFourTrianglesMeet) {
  trial_.Put(1,
             {.vertices = {0, 0, 0, 1, 0, 0, 0, 1, 0, -1, 0, 0, 0, -1, 0},
              .triangles = {0, 1, 2, 0, 2, 3, 0, 3, 4, 0, 4, 1}},
             {});
  EXPECT_THAT(Cast({0.1, 0.2, 1}, {-0.1, -0.2, -1}), ElementsAre(HitAt(1, 0.5)));
  EXPECT_THAT(Line({0.1, 0.2, 1}, {-0.1, -0.2, -1}), ElementsAre(HitAt(1, 0.5)));
}

TEST_F(HardLevelTest, ASplitSquareIsHitOnce) {
  trial_.Put(1, TiledFloor(1), {});
  EXPECT_THAT(Cast({0.5, 0.5, 1}, {0.5, 0.5, -1}), ElementsAre(HitAt(1, 0.5)));
  EXPECT_THAT(Cast({0.5, 0.5, -1}, {0.5, 0.5, 1}), ElementsAre(Facing({0, 0, -1})));
}

TEST_F(HardLevelTest, ASegmentInATrianglesPlaneIsClear) {
  trial_.Put(1, {.vertices = {0, 0, 0, 1, 0, 0, 0, 1, 0}, .triangles = {0, 1, 2}}, {});
  EXPECT_THAT(Cast({2, 2, 0}, {3, 2, 0}), IsEmpty());
  EXPECT_THAT(Cast({-1, 0.25, 0}, {3, 0.25, 0}), IsEmpty());
}

TEST_F(HardLevelTest, TheGroundIsFoundOnAGridLine) {
  trial_.Put(1, FlatField(4, 5), {});
  EXPECT_THAT(Ground({5, 2.63, 10}), ElementsAre(::testing::AllOf(HitAt(1, 0), Facing({0, 0, 1}))));
  EXPECT_THAT(Ground({15, 15, 0}), ElementsAre(HitAt(1, 0)));
  EXPECT_THAT(Ground({15.000001, 15, 0}), IsEmpty());
}

TEST_F(HardLevelTest, ARayAlongTheDiagonalsOfAFieldIsBlocked) {
  trial_.Put(1, FlatField(21, 1), {});
  EXPECT_THAT(Cast({0, 0, 1}, {20, 20, -0.1}), ElementsAre(HitAt(1, 1 / 1.1)));
}

TEST_F(HardLevelTest, ACeilingIsNotGroundButBlocksSight) {
  oracle::Geometry ceiling = TiledFloor(2);
  trial_.Put(1, ceiling, {});
  ceiling.flipped = true;
  trial_.Put(2, ceiling, {.position = {0, 0, 3}});
  EXPECT_THAT(Ground({1, 1, 3.5}), ElementsAre(HitAt(1, 0)));
  EXPECT_THAT(Line({1, 1, 3.5}, {1, 1, 2.5}), ElementsAre(HitAt(2, 0.5)));
}

TEST_F(HardLevelTest, AStepReachesTheFloorAbove) {
  trial_.Put(1, TiledFloor(2), {});
  trial_.Put(2, TiledFloor(2), {.position = {0, 0, 10}});
  EXPECT_THAT(Ground({1, 1, 9.9}, 0.5), ElementsAre(HitAt(2, 10)));
  EXPECT_THAT(Ground({1, 1, 5}, 0.5), ElementsAre(HitAt(1, 0)));
  trial_.Spawn(kUnit, {{1, 1, 9.9}});
  EXPECT_THAT(Ask(core::Ground{{}, {0.5}, core::Placement::kAnchored}, {kUnit}),
              ElementsAre(HitAt(2, 10)));
}

TEST_F(HardLevelTest, RemovingADoorRevealsAnEntityButNotInThePast) {
  PutBox(9, {5, 0, 0}, {0.1, 2, 2});
  trial_.Spawn(1, {{0, 0, 0}});
  trial_.Spawn(2, {{10, 0, 0}});
  trial_.Watch({.keys = {7}, .region = {core::Unblocked{}}, .anchors = {1}});
  ASSERT_EQ(trial_.Commit(), absl::OkStatus());
  EXPECT_THAT(trial_.result().events.ids, IsEmpty());

  trial_.Remove(9);
  ASSERT_EQ(trial_.Commit(), absl::OkStatus());
  EXPECT_THAT(trial_.result().events.ids, ElementsAre(2));
  EXPECT_THAT(trial_.result().events.changes, ElementsAre(core::Change::kEntered));

  core::Query line = {.anchors = {1}, .collision = core::LineOfSight{{2}}};
  EXPECT_THAT(trial_.AskOne(line), IsEmpty());
  line.moment = {core::Moment::Past::kVersion, 1};
  EXPECT_THAT(trial_.AskOne(line), ElementsAre(HitAt(9, 0.49)));
  EXPECT_THAT(trial_.AskOne({.region = {core::Unblocked{}}, .anchors = {1}, .moment = line.moment}),
              IsEmpty());
}

TEST_F(HardLevelTest, ASphereOnAFloorSlidesAndLeavesButGoesNoDeeper) {
  trial_.Put(1, TiledFloor(8), {});
  trial_.Put(2, FlatField(9, 1), {.position = {8, 0, 0}});
  PutBox(3, {20, 4, -1}, {4, 4, 1});
  for (const double height : {0.5, 0.4}) {
    for (const Point& start :
         {Point{3, 3, height}, {3.3, 3.1, height}, {8, 4, height}, {17, 2, height}}) {
      SCOPED_TRACE(::testing::PrintToString(start));
      EXPECT_THAT(Course(start, {1, 0, 0}), IsEmpty());
      EXPECT_THAT(Course(start, {20, 1.7, 0}), IsEmpty());
      EXPECT_THAT(Cast(start, {23, 5, height}, 0.5), IsEmpty());
      EXPECT_THAT(Course(start, {0, 0, 1}), IsEmpty());
      EXPECT_THAT(Course(start, {0, 0, 0}), IsEmpty());
      const HitRows down = Course(start, {0, 0, -1});
      ASSERT_FALSE(down.empty());
      EXPECT_THAT(down[0], Facing({0, 0, 1}));
      EXPECT_EQ(down[0].at, 0);
    }
  }
  PutBox(4, {15, 4, 1}, {0.5, 4, 1});
  EXPECT_THAT(Course({4, 4, 0.5}, {20, 0, 0}),
              ElementsAre(::testing::AllOf(HitAt(4, 0.5), Facing({-1, 0, 0}))));
  EXPECT_THAT(Course({14, 4, 0.5}, {0, 3, 0}), IsEmpty());
}

TEST_F(HardLevelTest, ASphereThatHasLandedOnATurnedFloorSlidesAlongIt) {
  Random random(3);
  for (int round = 0; round < 40; ++round) {
    const Point turn = {1, random.Real(-1, 1), random.Real(-1, 1), random.Real(-1, 1)};
    const Point position(3, random.Pick({0.0, 1e4, 1e6}));
    trial_.Put(1, TiledFloor(8), {.position = position, .orientation = turn, .scale = 1.3});
    const Point from = oracle::Plus(position, oracle::Turn(turn, {2, 2, 3}));
    const Point down = oracle::Turn(turn, {random.Real(-1, 1), random.Real(-1, 1), -5});
    const HitRows landing = Course(from, down);
    ASSERT_THAT(landing, ElementsAre(HitAt(1, 0.5)));
    const Point landed = oracle::Plus(from, down, landing[0].at);
    ASSERT_THAT(Course(landed, oracle::Turn(turn, {7, random.Real(0, 7), 0})), IsEmpty()) << round;
    ASSERT_THAT(Course(landed, down), ElementsAre(HitAt(1, 0))) << round;
  }
}

// The floor's contact is behind the plane of the ramp's, which is deeper.
TEST_F(HardLevelTest, ASphereThatHasSunkIntoARampLeavesItAlongTheFloor) {
  trial_.Put(1, TiledFloor(8), {});
  trial_.Put(2, {.vertices = {2, 0, 0, 2, 8, 0, 0, 4, 0.2}, .triangles = {0, 1, 2}}, {});
  for (const double height : {0.5, 0.3}) {
    EXPECT_THAT(Course({1.9, 4.2, height}, {5, 0, 0}), IsEmpty());
    EXPECT_THAT(IdsIn(Contacts({1.9, 4.2, height})), ElementsAre(2));
  }
}

TEST_F(HardLevelTest, TouchingCountsForASweep) {
  PutBox(1, {0, 0, 0}, {1, 1, 1});
  EXPECT_THAT(Cast({-5, 0, 1.5}, {3, 0, 1.5}, 0.5), ElementsAre(HitAt(1, 0.5)));
  EXPECT_THAT(Cast({-5, 0, 0}, {-1.5, 0, 0}, 0.5), ElementsAre(HitAt(1, 1)));
  EXPECT_THAT(Cast({-5, 0, 1.500001}, {3, 0, 1.500001}, 0.5), IsEmpty());
}

TEST_F(HardLevelTest, ASphereWithinASolidMayOnlyLeave) {
  PutBox(1, {0, 0, 0}, {4, 4, 2});
  EXPECT_THAT(Course({0, 0, 1}, {0, 0, 5}), IsEmpty());
  EXPECT_THAT(Course({0, 0, 1}, {0, 0, -1}), ElementsAre(HitAt(1, 0)));
}

TEST_F(HardLevelTest, ASegmentWithinABoxIsBlockedAtOnce) {
  PutBox(1, {0, 0, 0}, {4, 4, 4});
  EXPECT_THAT(Cast({1, 1, 1}, {2, 1, 1}), ElementsAre(HitAt(1, 0)));
  EXPECT_THAT(Line({1, 1, 1}, {2, 1, 1}), ElementsAre(HitAt(1, 0)));
}

TEST_F(HardLevelTest, TouchingAnEndDoesNotBlockALineOfSight) {
  PutBox(1, {0, 0, -1}, {4, 4, 1});
  trial_.Put(2, TiledFloor(4), {.position = {0, 0, 3}});
  EXPECT_THAT(Line({1, 1, 0}, {2, 2, 3}), IsEmpty());
  EXPECT_THAT(Cast({1, 1, 0}, {2, 2, 3}), ElementsAre(HitAt(1, 0), HitAt(2, 1)));
}

TEST_F(HardLevelTest, HeightsRaiseALineOverWallsAndEntities) {
  PutBox(1, {5, 0, 0}, {1, 1, 1});
  trial_.Spawn(2, {{0, 0, 0}});
  trial_.Spawn(3, {{10, 0, 0}});
  trial_.Spawn(4, {{8, 0, 2}, 0.5});
  const auto ask = [this](double height) {
    return trial_.AskOne({.anchors = {2}, .collision = core::LineOfSight{{3}, {height}, {height}}});
  };
  EXPECT_THAT(ask(0), ElementsAre(HitAt(1, 0.4)));
  EXPECT_THAT(ask(2), ElementsAre(HitAt(4, 0.75)));
  EXPECT_THAT(ask(3), IsEmpty());
}

TEST_F(HardLevelTest, ATrunkBlocksMovementButNotSight) {
  constexpr uint64_t kMovement = 1;
  constexpr uint64_t kSight = 2;
  PutBox(1, {5, 0, 0}, {0.5, 0.5, 5}, kMovement);
  mask_ = {kSight};
  EXPECT_THAT(Line({0, 0, 0}, {10, 0, 0}), IsEmpty());
  mask_ = {kMovement};
  EXPECT_THAT(Course({0, 0, 0}, {10, 0, 0}), ElementsAre(HitAt(1, 0.4)));
}

TEST_F(HardLevelTest, TheNearestThatIsUnblockedMayBeTheNinth) {
  PutBox(99, {1, 0, 0}, {0.1, 50, 50});
  trial_.Spawn(kUnit, {{0, 0, 0}});
  for (oracle::Id id = 1; id <= 8; ++id) trial_.Spawn(id, {{2.0 + static_cast<double>(id), 0, 0}});
  trial_.Spawn(9, {{-20, 0, 0}});
  trial_.Spawn(10, {{-21, 0, 0}});
  EXPECT_THAT(IdsIn(trial_.AskOne({.region = {core::Unblocked{}},
                                   .anchors = {kUnit},
                                   .order = core::Order::kDistance,
                                   .limit = 1})),
              ElementsAre(9));
}

TEST_F(HardLevelTest, ABuildingDoesNotHideItself) {
  PutBox(kUnit + 1, {10, 0, 0}, {3, 3, 3});
  EXPECT_THAT(Line({0, 0, 0}, {10, 0, 0}), IsEmpty());
  EXPECT_THAT(Ask(core::LineOfSight{{kUnit}}, {kUnit + 1}), IsEmpty());
  trial_.writes().removes = {kUnit + 1};
  EXPECT_THAT(Cast({0, 0, 0}, {10, 0, 0}), ElementsAre(HitAt(kUnit + 1, 0.7)));
}

TEST_F(HardLevelTest, ABillionUnitsAwayTheAnswersAreTheSame) {
  const auto answers = [](double offset) {
    const Venue venue = {{}, offset};
    LevelMaker maker(venue, 5, 6);
    LevelTrial trial;
    for (oracle::Id id = 0; id < 12; ++id) {
      const oracle::Geometry geometry = maker.Geometry();
      Point position = maker.Spot();
      for (double& value : position) value = std::round(value);
      trial.Put(id, geometry, {.position = position, .orientation = {1, 0, 0, 1}});
    }
    core::Cast cast;
    for (int i = 0; i < 400; ++i) {
      for (auto* end : {&cast.from, &cast.to}) {
        for (int axis = 0; axis < 3; ++axis)
          end->push_back(offset + maker.random().Whole(-512, 512) / 64);
      }
      cast.radius.push_back(i % 2 == 0 ? 0 : 0.3);
    }
    return trial.Ask(OfLevel(cast, 400));
  };
  const std::vector<HitRows> near = answers(0);
  const std::vector<HitRows> far = answers(1e9);
  EXPECT_LT(std::ranges::count(near, HitRows()), 300);
  for (size_t i = 0; i < near.size(); ++i) {
    ASSERT_EQ(far[i].size(), near[i].size()) << i;
    for (size_t row = 0; row < near[i].size(); ++row)
      ASSERT_THAT(far[i][row], HitAt(near[i][row].id, near[i][row].at)) << i;
  }
}

TEST_F(HardLevelTest, TrianglesWithNoAreaMeetNothing) {
  trial_.Put(1, {.vertices = {0, 0, 0, 1, 3, 0, 3, 9, 0}, .triangles = {0, 1, 2, 1, 1, 1}}, {});
  EXPECT_THAT(Cast({1, 3, 1}, {1, 3, -1}), IsEmpty());
  EXPECT_THAT(Ground({1, 3, 1}), IsEmpty());
  Random random(1);
  for (int round = 0; round < 20; ++round) {
    const Point near = {random.Real(0.8, 1.2), random.Real(2.8, 3.2), 0.1};
    ASSERT_THAT(Cast(oracle::Plus(near, {-0.7, -2.1, 1}), near, 0.5), IsEmpty());
    ASSERT_THAT(Contacts(near), IsEmpty());
    ASSERT_THAT(Ask(core::Fit{{{core::Sphere{near, {0.5}}}}}), IsEmpty());
  }
}

TEST_F(HardLevelTest, ABoxWithNoThicknessIsAWall) {
  PutBox(1, {5, 0, 0}, {0, 2, 2});
  EXPECT_THAT(Line({0, 0, 0}, {10, 1, 1}),
              ElementsAre(::testing::AllOf(HitAt(1, 0.5), Facing({-1, 0, 0}))));
  EXPECT_THAT(Line({10, 0, 0}, {0, 1, 1}),
              ElementsAre(::testing::AllOf(HitAt(1, 0.5), Facing({1, 0, 0}))));
  EXPECT_THAT(Course({0, 0, 0}, {9, 0, 0}), ElementsAre(HitAt(1, 0.5)));
  EXPECT_THAT(Contacts({4.75, 0, 0}), ElementsAre(Facing({-1, 0, 0})));
  EXPECT_THAT(IdsIn(Ask(core::Fit{{{core::Box{{4, 0, 0}, {6, 1, 1}}}}})), ElementsAre(1));
}

TEST_F(HardLevelTest, ContactsPushAUnitOutOfACorner) {
  trial_.Put(1, TiledFloor(8), {});
  PutBox(2, {1, 4, 2}, {1, 4, 2});
  PutBox(3, {4, 1, 2}, {4, 1, 2});
  EXPECT_THAT(Contacts({5, 5, 0.3}), ElementsAre(Facing({0, 0, 1})));
  const HitRows rows = Contacts({2.2, 2.1, 0.3});
  EXPECT_THAT(rows, ElementsAre(Facing({0, 1, 0}), Facing({1, 0, 0}), Facing({0, 0, 1})));

  for (Point center : {Point{2.2, 2.1, 0.3}, {1.7, 3, 1}}) {
    for (const HitRow& row : Contacts(center))
      center = oracle::Plus(center, {row.normal.begin(), row.normal.end()}, row.depth);
    for (const HitRow& row : Contacts(center)) EXPECT_NEAR(row.depth, 0, 1e-12);
    EXPECT_THAT(Ask(core::Fit{{{core::Sphere{center, {0.5 - 1e-12}}}}}), IsEmpty());
  }
}

TEST_F(HardLevelTest, EveryShapeFitsWhereItMerelyTouches) {
  constexpr double kRightAngle = std::numbers::pi / 2;
  trial_.Put(1, TiledFloor(8), {});
  trial_.Put(2, FlatField(9, 1), {});
  PutBox(3, {4, 4, -1}, {4, 4, 1});
  trial_.writes().bodies["pair"] = {{{0, 0, 0}, 1}, {{1, 0, 1}, 1}};
  const auto shapes_on = [](double z) -> std::vector<core::Fit> {
    return {{{{core::Sphere{{4, 4, z + 1}, {1}}}}},
            {{{core::Box{{3, 3, z}, {5, 5, 2}}}}},
            {{{core::Cone{{4, 4, z}, {0, 0, 1}, {0.5}, {2}}}}},
            {{{core::Cone{{4, 4, z}, {0, 0, 1}, {kRightAngle}, {2}}}}},
            {{{core::Cone{{4, 4, z + 2}, {0, 0, -1}, {0.5}, {2}}}}},
            {{{core::Capsule{{3, 3, z + 1}, {5, 6, z + 1}, {1}}}}},
            {{{core::OrientedBox{{4, 4, z + 1}, {1, 2, 1}, {1, 0, 0, 0.3}}}}},
            {{{core::Circle{{4, 4}, {2}, {z, 2}}}}},
            {{{core::Sector{{4, 4}, {1, 1}, {2}, {2}, {z, 2}}}}},
            {{{core::Polygon{{2, 2, 6, 2, 4, 3, 2, 6}, {z, 2}}}}},
            {.body = "pair", .position = {4, 4, z + 1}}};
  };
  for (size_t i = 0; i < shapes_on(0).size(); ++i) {
    EXPECT_THAT(Ask(shapes_on(0)[i]), IsEmpty()) << "shape " << i;
    EXPECT_THAT(IdsIn(Ask(shapes_on(-1e-6)[i])), ElementsAre(1, 2, 3)) << "shape " << i;
  }
}

TEST_F(HardLevelTest, AShapeThatFillsASolidExactlyDoesNotFit) {
  PutBox(1, {0, 0, 0}, {1, 1, 1});
  EXPECT_THAT(IdsIn(Ask(core::Fit{{{core::Box{{-1, -1, -1}, {1, 1, 1}}}}})), ElementsAre(1));
  EXPECT_THAT(IdsIn(Ask(core::Fit{{{core::Sphere{{0, 0, 0}, {1}}}}})), ElementsAre(1));
  EXPECT_THAT(Ask(core::Fit{{{core::Box{{1, -1, -1}, {3, 1, 1}}}}}), IsEmpty());
  EXPECT_THAT(Ask(core::Fit{{{core::Circle{{2, 0}, {1}}}}}), IsEmpty());
}

}  // namespace
}  // namespace ambit::test
