// Every question that meets obstacles, on seeded levels, against the oracle.
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <string>
#include <tuple>

#include "tests/level/level_checks.h"
#include "tests/level/level_maker.h"
#include "tests/oracle/expression.h"

namespace ambit::test {
namespace {

constexpr size_t kUnits = 48;

// Obstacles, some of which share an id with an entity. Every fourth entity has the body.
struct RandomLevel {
  RandomLevel(const Venue& venue, uint64_t seed)
      : maker(venue, seed, venue.settings.dimensions == 2 ? 12 : 7),
        trial(venue.settings),
        body(maker.Body()) {
    for (int i = 0; i < 4; ++i) {
      const std::string name = std::to_string(i);
      trial.Define(name, maker.Geometry());
      if (!trial.level().geometry(name).heights.empty())
        trial.Rewrite(maker.Heights(name, trial.level().geometry(name)));
    }
    for (size_t count = 1 + random().Below(9); count > 0; --count)
      trial.Put(random().Below(2 * kUnits), maker.Obstacle(std::to_string(random().Below(4))));
    trial.writes().bodies["body"] = body;
    for (oracle::Id id = 0; id < kUnits; ++id) {
      trial.Spawn(id, {.position = maker.Spot(),
                       .radius = Radius(),
                       .tags = maker.Mask(),
                       .orientation = maker.Orientation(),
                       .body = id % 4 == 0 ? "body" : "",
                       .phase = maker.Phase()});
    }
    EXPECT_EQ(trial.Commit(), absl::OkStatus());
  }

  Random& random() { return maker.random(); }
  double Radius() { return random().Pick({0.25, 0.5, 1.0, 1.0, 2.0}); }

  // With each entity as an anchor if that is needed, or else half of the time.
  core::Query Query(core::Collision collision, bool anchored) {
    core::Query query = OfLevel(std::move(collision), kUnits);
    if (anchored || random().OneIn(2)) query.anchors = oracle::IdsOf(trial.entities());
    if (random().OneIn(3)) query.obstacle_mask.resize(kUnits);
    for (uint64_t& mask : query.obstacle_mask) mask = maker.Mask();
    return query;
  }

  core::Cast Rays() {
    core::Cast cast;
    for (size_t i = 0; i < kUnits; ++i) {
      const oracle::Point from = maker.Spot();
      Extend(cast.from, from);
      Extend(cast.to, random().OneIn(2) ? maker.Spot() : oracle::Plus(from, maker.Way(6)));
    }
    return cast;
  }

  core::Cast Spheres() {
    core::Cast cast = Rays();
    for (size_t i = 0; i < kUnits; ++i) cast.radius.push_back(Radius());
    return cast;
  }

  core::Course Courses() {
    core::Course course;
    for (size_t i = 0; i < kUnits; ++i) {
      Extend(course.velocity, maker.Way(4));
      course.seconds.push_back(random().Pick({0.5, 1.0, 2.0}));
    }
    return course;
  }

  core::LineOfSight Lines(bool raised) {
    core::LineOfSight line;
    for (size_t i = 0; i < kUnits; ++i) {
      line.targets.push_back(random().Below(kUnits));
      if (!raised) continue;
      line.eye_height.push_back(random().Whole(-1, 2));
      line.target_height.push_back(random().Pick({0.0, 0.5, 1.0}));
    }
    return line;
  }

  // It holds `at`, or if it is not fixed the anchor's centre.
  oracle::Region Shape(size_t kind, oracle::Placement placement, oracle::Point at) {
    using oracle::Plus;
    constexpr auto kTouches = oracle::Match::kTouches;
    if (placement != oracle::Placement::kFixed) at.assign(at.size(), 0);
    const oracle::GroundAxes ground = trial.settings().ground;
    const oracle::Point flat = {at[ground[0]], at[ground[1]]};
    oracle::Point height;
    if (at.size() == 3 && !random().OneIn(4)) {
      const double middle = at[oracle::HeightAxis(ground)];
      height = {middle - random().Whole(0, 2), middle + random().Whole(1, 2)};
    }
    oracle::Point half(at.size());
    for (double& value : half) value = Radius();
    oracle::Point way = maker.Way(3);
    way[random().Below(2)] = random().Pick({-2, 1});
    const double angle = random().Pick({0.2, 0.7, 1.5, 2.5, 3.0});
    switch (kind) {
      case 0:
        return oracle::Sphere{at, Radius(), kTouches, placement};
      case 1:
        return oracle::Box{oracle::Minus(at, half), Plus(at, half), kTouches, placement};
      case 2:
        return oracle::Cone{at, way, angle, 2 * Radius(), kTouches, placement};
      case 3:
        return oracle::Capsule{at, Plus(at, way), Radius(), kTouches, placement};
      case 4:
        return oracle::OrientedBox{at, half, maker.Orientation(), kTouches, placement};
      case 5:
        return oracle::Circle{flat, Radius(), height, kTouches, placement};
      case 6:
        return oracle::Sector{flat,   {way[0], way[1]}, angle,    2 * Radius(),
                              height, kTouches,         placement};
      default:
        oracle::Point corners = maker.Corners();
        for (size_t i = 0; i < corners.size(); ++i) corners[i] += flat[i % 2];
        return oracle::Polygon{corners, height, kTouches, placement};
    }
  }

  LevelMaker maker;
  LevelTrial trial;
  oracle::Body body;
};

class RandomLevelTest : public ::testing::TestWithParam<Venue> {
 protected:
  // Also expects that both verdicts were common, and doubt was not.
  void OnLevels(size_t usual, const std::function<void(RandomLevel&)>& check) {
    const oracle::GroundAxes ground = GetParam().settings.ground;
    const size_t levels = Cases(usual, 10 * usual);
    for (size_t i = 0; i < levels && !HasFailure(); ++i) {
      const uint64_t seed = 10 * i + 3 * ground[0] + ground[1];
      SCOPED_TRACE("seed " + std::to_string(seed));
      RandomLevel level(GetParam(), seed);
      check(level);
    }
    if (HasFailure() || levels < usual) return;
    const size_t all = tally_.met + tally_.clear + tally_.in_doubt;
    EXPECT_GT(tally_.met, all / 50);
    EXPECT_GT(tally_.clear, all / 20);
    EXPECT_LT(tally_.in_doubt, all / 3);
  }

  ::testing::AssertionResult AreOverlaps(
      const HitRows& rows, const oracle::Barriers& barriers,
      const std::function<oracle::Truth(const oracle::Barrier&)>& overlaps) {
    const std::vector<oracle::Id> found = IdsIn(rows);
    std::vector<oracle::Id> expected;
    for (const auto& [id, barrier] : barriers) {
      const oracle::Truth truth = overlaps(*barrier);
      const bool maybe = truth == oracle::Truth::kMaybe;
      ++(maybe ? tally_.in_doubt : truth == oracle::Truth::kYes ? tally_.met : tally_.clear);
      if (maybe ? std::ranges::count(found, id) > 0 : truth == oracle::Truth::kYes)
        expected.push_back(id);
    }
    if (found == expected) return ::testing::AssertionSuccess();
    return ::testing::AssertionFailure() << "found " << ::testing::PrintToString(found) << ", not "
                                         << ::testing::PrintToString(expected);
  }

  VerdictTally tally_;
};

TEST_P(RandomLevelTest, Rays) {
  OnLevels(20, [this](RandomLevel& level) {
    for (int round = 0; round < 4; ++round)
      CheckCasts(level.trial, level.trial.level(), level.Query(level.Rays(), false), tally_);
  });
}

TEST_P(RandomLevelTest, LinesOfSight) {
  OnLevels(20, [this](RandomLevel& level) {
    for (int round = 0; round < 4; ++round) {
      const bool raised = round > 0 && level.maker.dimensions() == 3;
      CheckLines(level.trial, level.Query(level.Lines(raised), true), tally_);
    }
  });
}

TEST_P(RandomLevelTest, SweptSpheresAndBodies) {
  OnLevels(10, [this](RandomLevel& level) {
    CheckCasts(level.trial, level.trial.level(), level.Query(level.Spheres(), false), tally_);
    core::Cast cast = level.Rays();
    cast.body = "body";
    for (size_t i = 0; i < kUnits; ++i) Extend(cast.orientation, level.maker.Orientation());
    CheckCasts(level.trial, level.trial.level(), level.Query(cast, false), tally_, level.body);
  });
}

TEST_P(RandomLevelTest, Courses) {
  OnLevels(10, [this](RandomLevel& level) {
    for (int round = 0; round < 2; ++round)
      CheckCourses(level.trial, level.Query(level.Courses(), true), tally_, level.body);
  });
}

TEST_P(RandomLevelTest, Contacts) {
  OnLevels(15, [this](RandomLevel& level) {
    CheckContacts(level.trial, level.Query(core::ObstacleContacts{}, true), tally_, level.body);
  });
}

TEST_P(RandomLevelTest, FitsOfBodies) {
  OnLevels(10, [this](RandomLevel& level) {
    const core::Query query =
        level.Query(core::Fit{.body = "body", .placement = core::Placement::kTurned}, true);
    const std::vector<HitRows> answers = level.trial.AskEveryWay(query);
    for (oracle::Entity entity; const auto& [id, anchor] : level.trial.entities()) {
      entity = anchor;
      entity.body = "body";
      const auto overlaps = [&](const oracle::Barrier& barrier) {
        oracle::Truth truth = oracle::Truth::kNo;
        for (const oracle::Ball& ball : BallsOf(entity, level.body))
          truth = std::max(truth, oracle::Overlaps(barrier, ball));
        return truth;
      };
      ASSERT_TRUE(AreOverlaps(answers[id], BarriersFor(level.trial, level.trial.level(), query, id),
                              overlaps))
          << "at entity " << id;
    }
  });
}

TEST_P(RandomLevelTest, FitsOfEveryShape) {
  OnLevels(6, [this](RandomLevel& level) {
    for (const auto& [id, anchor] : level.trial.entities()) {
      using enum oracle::Placement;
      oracle::Placement placement = level.random().Pick({kFixed, kAnchored, kTurned});
      // The oracle does not turn a shape on the ground by an anchor that faces straight up.
      const oracle::GroundAxes ground = level.trial.settings().ground;
      oracle::Point forward(3);
      forward[ground[0]] = 1;
      if (id % 8 >= 5 &&
          std::abs(oracle::Turn(anchor.orientation, forward)[oracle::HeightAxis(ground)]) == 1)
        placement = kAnchored;
      const oracle::Region shape = level.Shape(id % 8, placement, anchor.position);
      core::Query query = OfLevel(core::Fit{ToCore(Parts{&shape})});
      query.anchors = {id};
      const auto overlaps = [&, &at = anchor](const oracle::Barrier& barrier) {
        return oracle::Overlaps(barrier, shape, {&at, level.trial.settings().ground}, at.position);
      };
      ASSERT_TRUE(AreOverlaps(level.trial.AskOne(query),
                              BarriersFor(level.trial, level.trial.level(), query, 0), overlaps))
          << oracle::ToExpression(shape) << " at entity " << id;
    }
  });
}

// The rows of entities alone come from a mask of 0, which no obstacle has a bit of.
TEST_P(RandomLevelTest, EntitiesAndObstaclesShareOneOrder) {
  OnLevels(4, [this](RandomLevel& level) {
    const core::Fit fit = {
        {{core::Sphere{.radius = {3}, .placement = core::Placement::kAnchored}}}};
    for (const core::Collision& collision : std::vector<core::Collision>{
             level.Rays(), level.Spheres(), level.Lines(false), level.Courses(), fit}) {
      core::Query query = level.Query(collision, true);
      query.fields = {.positions = true,
                      .radii = true,
                      .tags = true,
                      .orientations = true,
                      .contacts = !std::holds_alternative<core::Fit>(collision),
                      .phases = true};
      const std::vector<HitRows> obstacles = level.trial.Ask(query);
      query.region = {core::AnyTag{{5}}};
      const std::vector<HitRows> mixed = level.trial.AskEveryWay(query);
      query.obstacle_mask = {0};
      std::vector<HitRows> expected = level.trial.Ask(query);
      for (size_t i = 0; i < kUnits; ++i) {
        ++(expected[i].empty() || obstacles[i].empty() ? tally_.clear : tally_.met);
        for (const HitRow& row : obstacles[i]) {
          const oracle::Obstacle& own = level.trial.level().obstacles().at(row.id);
          ASSERT_EQ(std::tuple(row.position, row.tags, row.phase, row.radius),
                    std::tuple(oracle::Vector::Of(own.position).Rounded(), own.tags, own.phase, 0));
          ASSERT_TRUE(std::ranges::equal(row.orientation, own.orientation));
          expected[i].push_back(row);
        }
        std::ranges::sort(expected[i], {}, [](const HitRow& row) {
          return std::tuple(row.at, row.id, row.is_obstacle);
        });
        ASSERT_EQ(mixed[i], expected[i]) << "kind " << collision.index() << ", question " << i;
      }
    }
  });
}

INSTANTIATE_TEST_SUITE_P(Venues, RandomLevelTest, ::testing::ValuesIn(EveryVenue()),
                         ::testing::PrintToStringParamName());

class RandomGroundTest : public RandomLevelTest {};

TEST_P(RandomGroundTest, Ground) {
  OnLevels(20, [this](RandomLevel& level) {
    for (int round = 0; round < 3; ++round) {
      core::Ground ground = {level.Rays().from};
      for (size_t i = 0; i < kUnits && round > 0; ++i)
        ground.step.push_back(level.random().Pick({0.0, 0.5, 1.0, 8.0}));
      CheckGround(level.trial, level.trial.level(), level.Query(ground, false), tally_);
    }
  });
}

std::vector<Venue> VenuesWithGround() {
  std::vector<Venue> venues = EveryVenue();
  std::erase_if(venues, [](const Venue& venue) { return venue.settings.dimensions == 2; });
  return venues;
}

INSTANTIATE_TEST_SUITE_P(Venues, RandomGroundTest, ::testing::ValuesIn(VenuesWithGround()),
                         ::testing::PrintToStringParamName());

}  // namespace
}  // namespace ambit::test
