// What only the core's own types can say: malformed race questions, limits, and the work of a walk.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cstddef>
#include <string>
#include <utility>
#include <vector>

#include "core/race/pack.h"
#include "tests/core/tick_fixture.h"

namespace ambit::test {
namespace {

using ::testing::StartsWith;

// The ids 0 to 9 are vehicles on a circuit.
class RaceRunnerTest : public TickFixture {
 protected:
  RaceRunnerTest() {
    core::Tick tick;
    tick.writes.tracks = {
        {.name = "t", .points = {0, 0, 5000, 0, 5000, 50, 0, 50}, .left = {4}, .right = {4}}};
    tick.writes.placings = {{"t", {0, 1, 2, 3, 4, 5, 6, 7, 8, 9}}};
    EXPECT_EQ(Run(tick), absl::OkStatus());
  }
};

TEST_F(RaceRunnerTest, RefusesMalformedQuestions) {
  const core::Region tagged = {core::AnyTag{{1}}};
  const core::Standings standings{"t"};
  const std::pair<std::string, core::Query> cases[] = {
      {"order", {.order = core::Order::kId, .race = standings}},
      {"conservative", {.conservative = true, .race = standings}},
      {"anchors", {.anchors = {1}, .race = standings}},
      {"questions", {.questions = 2, .race = standings}},
      {"standings.track", {.race = core::Standings{}}},
      {"race", {.collision = core::Pairs{}, .race = standings}},
      {"region", {.region = tagged, .race = core::Project{"t"}}},
      {"fields.radii", {.fields = {.radii = true}, .race = core::Project{"t"}}},
      {"project.points", {.race = core::Project{"t", {1, 2, 3}}}},
      {"project.from_alongs", {.race = core::Project{"t", {1, 2}, true, {1}}}},
      {"fields.places", {.fields = {.places = true}, .race = core::Locate{"t"}}},
      {"locate.places.", {.race = core::Locate{"t", {.distances = {1}, .alongs = {1}}}}},
      {"gap", {.race = core::Gap{{1}}}},
      {"gap.others", {.anchors = {1}, .race = core::Gap{}}},
      {"neighbors", {.race = core::Neighbors{}}},
      {"include_anchor", {.anchors = {1}, .include_anchor = true, .race = core::Neighbors{}}},
      {"overtake", {.race = core::Overtake{}}},
      {"overtake.lead", {.anchors = {1}, .race = core::Overtake{.lead = {1, 2}}}},
      {"steer", {.race = core::Steer{{1}}}},
      {"region", {.region = tagged, .anchors = {1}, .race = core::Steer{{1}}}},
      {"steer.ahead", {.anchors = {1}, .race = core::Steer{}}},
      {"steer.ahead", {.anchors = {1}, .race = core::Steer{{1}, {1}}}},
      {"steer.ahead_distances", {.anchors = {1}, .race = core::Steer{{}, {1, 2}}}},
  };
  for (const auto& [field, query] : cases) {
    EXPECT_THAT(std::string(Run({.queries = {query}}).message()),
                StartsWith("queries[0]." + field + (field.ends_with('.') ? "" : ":")));
  }
}

TEST_F(RaceRunnerTest, KeepsToTheLimitsOnRows) {
  const std::vector<core::Query> queries = {
      {.race = core::Standings{"t"}},
      {.race = core::Project{"t", std::vector<double>(20)}},
      {.race = core::Locate{"t", {.alongs = std::vector<double>(10)}}},
      {.anchors = {1}, .race = core::Neighbors{}}};
  SetLimits({.answer_rows = 8});
  ASSERT_EQ(Run({.queries = queries}), absl::OkStatus());
  for (const core::Answers& answers : result_.answers) {
    EXPECT_EQ(answers[0].outcome, core::Outcome::kTooManyRows);
  }
  SetLimits({.tick_rows = 8});
  ASSERT_EQ(Run({.queries = queries}), absl::OkStatus());
  for (const core::Answers& answers : result_.answers) {
    EXPECT_TRUE(absl::IsResourceExhausted(answers.status()));
  }
}

// Each rider is alone in its phase, and one is far larger than the rest.
TEST_F(RaceRunnerTest, WalksDoNotEachScanThePack) {
  constexpr size_t kRiders = 4000;
  core::Tick tick;
  core::Upserts& upserts = tick.writes.upserts;
  for (core::EntityId id = 0; id < kRiders; ++id) {
    Add(tick, id, static_cast<double>(id));
    upserts.radii.push_back(id == 77 ? 3000 : 0.25);
    upserts.extras.phases.push_back(id + 1);
  }
  tick.writes.placings = {{"t", upserts.ids}};
  ASSERT_EQ(Run(tick), absl::OkStatus());

  const core::World::View view = world_.Read();
  for (const bool by_size : {false, true}) {
    core::Pack pack;
    pack.Start(*view, view->tracks().Find("t"), core::Lineup::Kind::kTrack, nullptr);
    size_t stops = 0;
    size_t met_the_largest = 0;
    for (const core::Row row : pack.lineup().rows) {
      core::LineupCursor cursor(pack.PositionOf(row), 1);
      while (by_size ? pack.StepToLarger(cursor, 0)
                     : pack.Step(cursor, view->extras().phase(row))) {
        pack.NoteWastedStop();
        ++stops;
        met_the_largest += pack.lineup().ids[cursor.position] == 77;
      }
    }
    EXPECT_LT(stops, 4 * kRiders);
    if (by_size) {
      EXPECT_EQ(met_the_largest, kRiders - 1);
    }
  }
}

TEST_F(RaceRunnerTest, WalksDoNotEachScanTheVehiclesOffTheRoad) {
  constexpr size_t kRiders = 2000;
  core::Tick tick;
  core::Placings placings{.track = "t", .places = {.offsets = {20}}};
  for (core::EntityId id = 0; id < kRiders; ++id) {
    Add(tick, id, 0);
    placings.ids.push_back(id);
    placings.places.alongs.push_back(static_cast<double>(id));
  }
  tick.writes.placings = {placings};
  ASSERT_EQ(Run(tick), absl::OkStatus());

  const core::World::View view = world_.Read();
  core::Pack pack;
  pack.Start(*view, view->tracks().Find("t"), core::Lineup::Kind::kTrack, nullptr, true);
  size_t stops = 0;
  for (const core::Row row : pack.lineup().rows) {
    for (core::LineupCursor cursor(pack.PositionOf(row), 1); pack.Step(cursor, 0); ++stops) {
      pack.NoteWastedStop();
    }
  }
  EXPECT_LT(stops, 2 * kRiders);
}

}  // namespace
}  // namespace ambit::test
