// Edits of a level, against the oracle's maps.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <map>
#include <set>
#include <string>

#include "core/level/level.h"
#include "core/world/snapshot.h"
#include "tests/level/level_checks.h"
#include "tests/level/level_maker.h"

namespace ambit::test {
namespace {

// Makes seeded ticks of edits. Their sizes vary widely, so that layers of obstacles pile up and
// merge.
class LevelChurn {
 public:
  LevelChurn(LevelTrial& trial, LevelMaker& maker) : trial_(trial), maker_(maker) {}

  void Edit() {
    Random& random = maker_.random();
    const std::string name = std::to_string(random.Below(6));
    const oracle::Id id = random.Below(150);
    const auto& obstacles = trial_.level().obstacles();
    const size_t kind = random.Below(20);
    if (!defined_.contains(name) || kind == 0) {
      defined_.insert(name);
      trial_.Define(name, maker_.Geometry());
    } else if (kind == 1) {
      const auto before = obstacles;
      for (const auto& [user, obstacle] : before) {
        if (obstacle.geometry == name) trial_.Remove(user);
      }
      defined_.erase(name);
      trial_.Send({.remove_geometries = {name}});
    } else if (kind < 7 && !trial_.level().geometry(name).heights.empty()) {
      trial_.Rewrite(maker_.Heights(name, trial_.level().geometry(name)));
    } else if (kind < 10) {
      trial_.Remove(id);
    } else if (kind < 15 && obstacles.contains(id)) {
      oracle::Obstacle changed = obstacles.at(id);
      if (kind == 10) changed.geometry = name;
      if (kind == 11) changed.tags = maker_.Mask();
      trial_.Patch(id, kind < 12 ? changed : maker_.Obstacle(changed.geometry));
    } else {
      trial_.Put(id, maker_.Obstacle(name));
    }
  }

  void Tick(bool refused) {
    const std::set<std::string> before = defined_;
    for (size_t count = maker_.random().Pick({1, 1, 1, 1, 2, 3, 8, 20, 150}); count > 0; --count)
      Edit();
    if (refused) trial_.Send({.upserts = {{1}, {"unknown"}}});
    ASSERT_EQ(trial_.Commit().code(),
              refused ? absl::StatusCode::kNotFound : absl::StatusCode::kOk);
    if (refused) defined_ = before;
  }

 private:
  LevelTrial& trial_;
  LevelMaker& maker_;
  std::set<std::string> defined_;
};

class EditHistoryTest : public ::testing::TestWithParam<Venue> {};

TEST_P(EditHistoryTest, ThePresentAndThePastMatchTheOracle) {
  constexpr size_t kRays = 24;
  oracle::Settings settings = GetParam().settings;
  settings.history = 6;
  LevelTrial trial(settings);
  LevelMaker maker(GetParam(), settings.ground[0] + 3 * settings.ground[1], 20);
  LevelChurn churn(trial, maker);
  std::map<uint64_t, oracle::Level> past;
  VerdictTally tally;
  for (size_t tick = 0; tick < 15 + Cases(85, 3000) && !HasFailure(); ++tick) {
    SCOPED_TRACE("tick " + std::to_string(tick));
    // Many entities make a large tick, which history keeps in another way.
    for (oracle::Id id = maker.random().OneIn(8) ? 0 : 300; id <= 300; ++id)
      trial.Spawn(id, {maker.Spot()});
    churn.Tick(tick > 0 && maker.random().OneIn(8));
    const core::World::Summary summary = trial.world().Summarize();
    ASSERT_EQ(summary.obstacles, trial.level().obstacles().size());
    past.try_emplace(summary.version, trial.level());
    if (past.size() > settings.history) past.erase(past.begin());

    core::Cast cast;
    for (size_t i = 0; i < kRays; ++i) {
      Extend(cast.from, maker.Spot());
      Extend(cast.to, maker.Spot());
    }
    core::Query query = OfLevel(cast, kRays);
    if (tick % 2 == 0) query.obstacle_mask.assign(kRays, 3);
    CheckCasts(trial, trial.level(), query, tally);
    if (settings.dimensions == 3)
      CheckGround(trial, trial.level(), OfLevel(core::Ground{cast.from}, kRays), tally);
    const auto& [version, level] =
        *std::next(past.begin(), static_cast<int>(maker.random().Below(past.size())));
    query.moment = {core::Moment::Past::kVersion, version};
    CheckCasts(trial, level, query, tally);
  }
  EXPECT_GT(tally.met, tally.clear / 10);
}

INSTANTIATE_TEST_SUITE_P(Venues, EditHistoryTest,
                         ::testing::Values(EveryVenue()[0], EveryVenue()[2], EveryVenue()[6]),
                         ::testing::PrintToStringParamName());

std::shared_ptr<const core::Level> LevelIn(LevelTrial& trial) {
  EXPECT_EQ(trial.Commit(), absl::OkStatus());
  return trial.world().Read()->level();
}

TEST(LevelEditTest, ARefusedTickNamesItsFaultAndChangesNothing) {
  LevelTrial trial({}, {.obstacles = 3, .triangles = 100});
  trial.Define("field", FlatField(3, 1));
  trial.Put(1, {"field", {0, 0, 0}});
  const std::shared_ptr<const core::Level> level = LevelIn(trial);
  const core::GeometryDefinition large = {
      .name = "large", .heights = std::vector<double>(64), .columns = 8, .cell = 1};
  const std::vector<double> corners = {0, 0, 0, 1, 0, 0, 0, 1, 0};
  const std::vector<std::pair<core::LevelEdit, std::string>> faults = {
      {{.geometry = {{"mesh", corners, {0, 1, 3}}}},
       "geometry.triangles: triangle 0 has the index 3"},
      {{.geometry = {{"mesh", {0, 0, 0, 1, 0, NAN, 0, 1, 0}, {0, 1, 2}}}}, "geometry.vertices"},
      {{.geometry = large}, "geometry: the world would pass the limit of 100 triangles"},
      {{.heights = {{"field", 2, 0, 2, {1, 1}}}}, "heights: 2 by 1 samples"},
      {{.heights = {{"other", 0, 0, 1, {1}}}}, "heights.geometry"},
      {{.upserts = {{5, 6}, {"field", "field"}}}, "upserts: the world would pass the limit of 3"},
      {{.upserts = {.ids = {5}, .geometries = {"field"}, .scales = {0}}}, "upserts.scales"},
      {{.patch = {{1}, {"other"}}}, "patch.geometries"},
      {{.remove_geometries = {"field"}}, "remove_geometries"}};
  for (const auto& [edit, message] : faults) {
    trial.Spawn(1, {{0, 0, 0}});
    trial.Rewrite({"field", 0, 0, 1, {5}});
    trial.Put(2, {"field", {0, 0, 1}});
    trial.Send(edit);
    EXPECT_THAT(std::string(trial.Commit().message()), ::testing::HasSubstr("level[2]." + message));
    EXPECT_EQ(LevelIn(trial), level);
    EXPECT_EQ(trial.world().Summarize().version, 1);
    EXPECT_EQ(trial.world().Summarize().entities, 0);
    EXPECT_EQ(trial.AskOne(OfLevel(core::Ground{{0, 0, 9}})).at(0).at, 0);
  }
}

TEST(LevelEditTest, WhatIsReplacedOrRemovedStopsCountingTowardTheLimits) {
  LevelTrial trial({}, {.obstacles = 2, .triangles = 100});
  for (oracle::Id id = 0; id < 10; ++id) {
    const std::string name = std::to_string(id);
    trial.Define(name, FlatField(5, 1));
    trial.Define(name, FlatField(6, 2));
    trial.Put(id, {name, {0, 0, 0}});
    if (id > 0) trial.Send({.removes = {id - 1}, .remove_geometries = {std::to_string(id - 1)}});
    EXPECT_EQ(LevelIn(trial)->size(), 1);
  }
}

TEST(LevelEditTest, UnknownIdsAreReported) {
  LevelTrial trial;
  trial.Spawn(5, {{0, 0, 0}});
  trial.Put(1, TiledFloor(1), {});
  trial.Send({.removes = {5, 1, 1}, .patch = {.ids = {7}, .tags = {1}}});
  ASSERT_EQ(trial.Commit(), absl::OkStatus());
  EXPECT_THAT(trial.result().unknown.obstacles, ::testing::ElementsAre(5, 1, 7));
  EXPECT_EQ(trial.world().Summarize().entities, 1);
}

TEST(LevelEditTest, WorldsShareEqualGeometryUntilOneRewritesIt) {
  const auto geometry_in = [](LevelTrial& trial) { return &LevelIn(trial)->At(0)->geometry; };
  LevelTrial first;
  LevelTrial second;
  LevelTrial y_up({.ground = {0, 2}});
  for (const oracle::Geometry& geometry : {TiledFloor(4), FlatField(4, 1)}) {
    for (LevelTrial* trial : {&first, &y_up}) trial->Put(1, geometry, {});
    second.Put(1, geometry, {.position = {0, 0, 1}, .scale = 2});
    EXPECT_EQ(geometry_in(first), geometry_in(second));
  }
  EXPECT_NE(geometry_in(first), geometry_in(y_up));

  first.Rewrite({"of 1", 0, 0, 1, {3}});
  const core::Query ground = OfLevel(core::Ground{{0, 0, 9}});
  EXPECT_EQ(first.AskOne(ground).at(0).at, 3);
  EXPECT_EQ(second.AskOne(ground).at(0).at, 1);
}

TEST(LevelEditTest, VersionsShareALevelThatStandsStill) {
  LevelTrial trial({.history = 4});
  trial.Put(1, TiledFloor(4), {});
  const std::shared_ptr<const core::Level> level = LevelIn(trial);
  for (oracle::Id id = 0; id < 8; ++id) {
    trial.Spawn(id, {{0, 0, 0}});
    EXPECT_EQ(LevelIn(trial), level);
  }
}

}  // namespace
}  // namespace ambit::test
