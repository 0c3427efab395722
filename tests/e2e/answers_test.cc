// Answers that have been through the SDK, a socket and the server, against the oracle.
#include <gtest/gtest.h>

#include <array>
#include <cstddef>
#include <filesystem>
#include <string>
#include <utility>
#include <vector>

#include "tests/cases/formation.h"
#include "tests/cases/hard_cases.h"
#include "tests/cases/history.h"
#include "tests/cases/properties.h"
#include "tests/e2e/live_server.h"
#include "tests/generators/query_maker.h"
#include "tests/harness/shared_data.h"

namespace ambit::test {
namespace {

// Two servers, which between them cover both transports and both kernels.
class AnswersTest : public ::testing::Test {
 protected:
  Subjects NewSubjects(const std::string& world, const oracle::Settings& settings) const {
    Subjects subjects;
    subjects.push_back(squared_.NewSubject(world, settings));
    subjects.push_back(sorted_.NewSubject(world, settings));
    return subjects;
  }

  Trial NewTrial(const std::string& world, int dimensions) const {
    return Trial(NewSubjects(world, {dimensions}));
  }

  LiveServer squared_{Transport::kUnix, {.kernel = core::Kernel::kSquared}};
  LiveServer sorted_{Transport::kTcp, {.kernel = core::Kernel::kSorted}};
};

TEST_F(AnswersTest, CompoundQueriesOnRealMaps) {
  if (SharedMaps().empty()) GTEST_SKIP() << "no maps in " << SharedDir();
  for (const std::filesystem::path& map : SharedMaps()) {
    SCOPED_TRACE(map);
    Trial trial = NewTrial(map.stem(), 3);
    ASSERT_TRUE(trial.Run(UpsertsOf(ReadMap(map))));
    ASSERT_TRUE(trial.Audit());
    Random random(1);
    QueryMaker maker(trial.world(), 3, random);
    for (int tick = 0; tick < 50; ++tick) {
      std::vector<oracle::Query> queries;
      for (int i = 0; i < 20; ++i) {
        queries.push_back(Asking(maker.MakeRegion()));
        queries.push_back(maker.MakeQuery(1));
      }
      const oracle::Region region = maker.MakeRegion();
      queries.push_back(Asking(region, {.conservative = true}));
      queries.push_back(Asking(!region, {.conservative = true}));
      ASSERT_TRUE(trial.Run({}, queries));
    }
  }
}

TEST_F(AnswersTest, HardCases) {
  for (const std::vector<HardCase>& cases : {QueryCases(), CollisionCases()}) {
    for (const HardCase& hard_case : cases) {
      EXPECT_TRUE(hard_case.RunOn(NewSubjects(hard_case.name, hard_case.settings)))
          << hard_case.name;
    }
  }
}

class PropertyTest : public AnswersTest, public ::testing::WithParamInterface<Property> {};

TEST_P(PropertyTest, MatchesTheOracle) {
  int worlds = 0;
  GetParam().run([&](const oracle::Settings& settings) {
    return NewSubjects("property" + std::to_string(++worlds), settings);
  });
}

INSTANTIATE_TEST_SUITE_P(, PropertyTest, ::testing::ValuesIn(Properties()),
                         ::testing::PrintToStringParamName());

// The worlds take turns, and use the same ids.
TEST_F(AnswersTest, HistoriesInManyWorldsAtOnce) {
  std::vector<Trial> trials;
  std::vector<History> histories;
  trials.reserve(AllScenes().size());
  for (const Scene& scene : AllScenes()) {
    const int dimensions = std::array{3, 2, 1, 4, 8, 16}[trials.size() % 6];
    trials.push_back(NewTrial(std::string(scene.name), dimensions));
    histories.emplace_back(trials.back(), scene, dimensions, trials.size());
    ASSERT_TRUE(histories.back().Add(300)) << scene.name;
  }
  for (size_t tick = 1; tick <= 12; ++tick) {
    for (History& history : histories) {
      ASSERT_TRUE(tick % 4 == 0 ? history.MoveAll() : history.Churn(tick * tick));
    }
  }
  for (Trial& trial : trials) EXPECT_TRUE(trial.Audit());
}

// The reply is several parts long, and they end in the middle of answers.
TEST_F(AnswersTest, ThousandsOfQuestionsWithEveryColumn) {
  Random random(1);
  Trial trial = NewTrial("crowd", 3);
  ASSERT_TRUE(trial.Run(UpsertsOf(SceneNamed("uniform").MakeWorld(random, 3, 2000))));
  oracle::Query query{
      .options = {.positions = true, .radii = true, .tags = true, .distances = true}};
  for (oracle::Id id = 0; id < 3000; ++id) {
    query.questions.push_back(
        {oracle::Sphere{.radius = 300, .placement = oracle::Placement::kAnchored}, id * 7 % 2100});
  }
  EXPECT_TRUE(trial.Run({}, {Asking({}), query, Asking({}, {.count_only = true})}));
}

TEST_F(AnswersTest, RegionsAsText) {
  Random random(1);
  const oracle::World entities = SceneNamed("tenths").MakeWorld(random, 3, 500);
  ASSERT_TRUE(NewTrial("text", 3).Run(UpsertsOf(entities)));
  World world = squared_.Open("text", 3);
  QueryMaker maker(entities, 3, random);
  for (int i = 0; i < 300; ++i) {
    const oracle::Region region = maker.MakeRegion();
    SCOPED_TRACE(ToExpression(region));
    Tick tick = world.NewTick();
    const QueryTicket ticket = *tick.Ask(Query(Expression(ToExpression(region))).OrderById());
    const Result<Reply> reply = world.Run(tick);
    ASSERT_TRUE(reply.ok()) << reply.status().message();
    ASSERT_EQ(Observe((*reply)[ticket][0], false).ids, Select(entities, region));
  }
}

TEST_F(AnswersTest, NoClientSeesHalfOfAFormationMoved) {
  ExpectFormationMovesWhole({.members = 100, .bystanders = 10'000, .ticks = 300},
                            [&] { return squared_.NewSubject("few", 3); });
  ExpectFormationMovesWhole({.members = 10'000, .bystanders = 2, .ticks = 30},
                            [&] { return sorted_.NewSubject("all", 3); });
}

}  // namespace
}  // namespace ambit::test
