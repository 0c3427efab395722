// Collision questions that cannot, or need not, be answered.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cstddef>
#include <cstdint>
#include <numeric>
#include <string>
#include <vector>

#include "tests/core/tick_fixture.h"
#include "tests/harness/effort.h"

namespace ambit::test {
namespace {

using core::Outcome;
using core::Pairs;
using ::testing::AllOf;
using ::testing::HasSubstr;
using Past = core::Moment::Past;

class CollisionLimitsTest : public TickFixture {
 protected:
  // Adds entities on one point, away from the others.
  static core::Tick Pile(size_t count) {
    core::Tick tick;
    for (size_t i = 0; i < count; ++i) Add(tick, 100 + i, -50);
    return tick;
  }

  // Asks a standing question, and gives the report's number and its count of rows.
  std::pair<uint64_t, size_t> Report(uint64_t key, core::Tick tick = {}) {
    tick.queries = {{.collision = Pairs{.standing = key}}};
    EXPECT_EQ(Run(tick), absl::OkStatus());
    return {result_.answers.at(0).report(), result_.answers.at(0).rows()};
  }

  static std::pair<uint64_t, size_t> Numbered(uint64_t report, size_t rows) {
    return {report, rows};
  }
};

TEST_F(CollisionLimitsTest, FiveBillionPairsAreRefusedAndTheRestIsAnswered) {
  if (kSanitized) SetLimits({.pairs = 100'000});
  core::Tick tick = Pile(100'000);
  tick.queries = {{.collision = Pairs{}},
                  {.limit = 1, .count_only = true, .collision = Pairs{.seconds = 1}},
                  Within({1}),
                  {.region = {core::Sphere{{0, 0}, {20}}}, .collision = Pairs{}},
                  {.collision = Pairs{.layers = {{1, 0}}}}};
  ASSERT_EQ(Run(tick), absl::OkStatus());
  for (const size_t query : {0, 1}) {
    EXPECT_EQ(result_.answers[query][0].outcome, Outcome::kTooManyPairs);
    EXPECT_EQ(result_.answers[query][0].count, 0);
  }
  EXPECT_EQ(IdsOf(2), (Ids{0, 1}));
  for (const size_t query : {3, 4})
    EXPECT_EQ(result_.answers[query][0].outcome, Outcome::kAnswered);
  const absl::Status error = OutcomeStatus(Outcome::kTooManyPairs, {});
  EXPECT_TRUE(absl::IsResourceExhausted(error));
  EXPECT_THAT(std::string(error.message()), HasSubstr("10000000"));
}

TEST_F(CollisionLimitsTest, PairsGoUpToTheLimitAndAFailureIsNoReport) {
  SetLimits({.pairs = 45});
  EXPECT_EQ(Report(1, Pile(10)), Numbered(1, 45));
  Report(1, Pile(11));
  EXPECT_EQ(result_.answers[0][0].outcome, Outcome::kTooManyPairs);
  EXPECT_EQ(Report(1, {.writes = {.removes = {109, 110}}}), Numbered(2, 9));
}

TEST_F(CollisionLimitsTest, AStandingKeyOutlastsAllButSoManyOthers) {
  EXPECT_EQ(Report(1, Pile(2)), Numbered(1, 1));
  for (uint64_t key = 2; key <= core::kMaxStandingPairs; ++key) Report(key);
  runner_->ReleaseMemory();
  EXPECT_EQ(Report(1), Numbered(2, 0));
  for (uint64_t key = 0; key < core::kMaxStandingPairs; ++key) Report(1000 + key);
  EXPECT_EQ(Report(1), Numbered(1, 1));
}

TEST_F(CollisionLimitsTest, AStandingKeyStartsAgainOnAnotherWorld) {
  EXPECT_EQ(Report(1, Pile(2)), Numbered(1, 1));
  core::World other({.dimensions = 2});
  ASSERT_EQ(runner_->Run(other, {.queries = {{.collision = Pairs{.standing = 1}}}}, result_),
            absl::OkStatus());
  EXPECT_EQ(Numbered(result_.answers[0].report(), result_.answers[0].rows()), Numbered(1, 0));
  EXPECT_EQ(Report(1), Numbered(1, 1));
}

// Each query would take minutes to finish, and finds nothing that would stop it sooner.
TEST_F(CollisionLimitsTest, CancellingStopsTheWorkAndKeepsTheWrites) {
  constexpr size_t kCount = 200'000;
  core::Tick tick = Pile(kCount);
  tick.writes.bodies = {{"ring", {-5, 0, 5, 0}, {1, 1}}};
  tick.writes.upserts.extras.bodies.assign(kCount, "ring");
  tick.writes.upserts.tags.assign(kCount, 1);
  for (size_t i = 0; i < kCount; i += 2) {
    tick.writes.upserts.extras.bodies[i] = "";
    tick.writes.upserts.tags[i] = 2;
  }
  Ids anchors(kCount);
  std::iota(anchors.begin(), anchors.end(), 100);
  const core::Region hollow = {core::AllOf{{{core::AnyTag{{1}}}, {core::Sphere{{-50, 0}, {1}}}}}};
  const std::vector<core::Query> slow = {{.collision = Pairs{.layers = {{1, 2}}}},
                                         {.region = {core::AnyTag{{1}}},
                                          .questions = kCount,
                                          .anchors = anchors,
                                          .count_only = true,
                                          .collision = core::Cast{{-50, -1}, {-50, 1}}},
                                         {.region = hollow,
                                          .questions = kCount,
                                          .anchors = anchors,
                                          .order = core::Order::kDistance,
                                          .limit = 1}};
  for (const core::Query& query : slow) {
    tick.queries = {query, Within({1})};
    ASSERT_EQ(runner_->Run(world_, tick, result_, [] { return true; }), absl::OkStatus());
    EXPECT_TRUE(absl::IsCancelled(result_.answers[0].status()));
    EXPECT_TRUE(absl::IsCancelled(result_.answers[1].status()));
    tick.writes.Clear();
  }
  EXPECT_EQ(world_.Summarize().entities, 10 + kCount);
  ASSERT_EQ(Run({.queries = {Within({1})}}), absl::OkStatus());
  EXPECT_EQ(IdsOf(0), (Ids{0, 1}));
}

TEST_F(CollisionLimitsTest, AMomentThatIsNotHeldFailsAloneAndNamesTheRange) {
  core::World world({.dimensions = 2, .history = 2});
  for (uint64_t version = 1; version <= 19; ++version) {
    const core::Clock clock = {700 + version, static_cast<double>(version) + 40.5};
    ASSERT_EQ(runner_->Run(world, {.writes = {.clock = clock}}, result_), absl::OkStatus());
  }
  const auto expect_range = [&](const core::Moment& moment, const char* first, const char* last) {
    ASSERT_EQ(runner_->Run(world, {.queries = {{.moment = moment}, {}}}, result_),
              absl::OkStatus());
    const absl::Status& error = result_.answers[0].status();
    EXPECT_TRUE(absl::IsOutOfRange(error)) << error;
    EXPECT_THAT(std::string(error.message()), AllOf(HasSubstr(first), HasSubstr(last)));
    EXPECT_EQ(result_.answers[1].status(), absl::OkStatus());
  };
  for (const uint64_t version : {16, 20}) expect_range({Past::kVersion, version}, "17", "19");
  for (const uint64_t frame : {716, 720}) expect_range({Past::kFrame, frame}, "717", "719");
  for (const double time : {57.4, 59.6}) expect_range({Past::kTime, 0, time}, "57.5", "59.5");
}

}  // namespace
}  // namespace ambit::test
