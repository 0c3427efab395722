#include <gtest/gtest.h>

#include <vector>

#include "tests/core/tick_fixture.h"

namespace ambit::test {
namespace {

using core::Outcome;
using LimitsTest = TickFixture;

TEST_F(LimitsTest, ATickThatWouldOverfillTheWorldIsRefused) {
  SetLimits({.entities = 12});
  const std::vector<double> before = State();
  core::Tick tick{.writes = {.moves = {{0}, {5, 5}}}};
  for (const core::EntityId id : {10, 11, 12}) Add(tick, id, 0);
  const absl::Status status = Run(tick);
  EXPECT_EQ(status.code(), absl::StatusCode::kResourceExhausted);
  EXPECT_EQ(status.message().find("upserts"), 0) << status;
  EXPECT_EQ(State(), before);
}

TEST_F(LimitsTest, OnlyNewEntitiesCountTowardsTheLimit) {
  SetLimits({.entities = 12});
  core::Tick tick;
  for (const core::EntityId id : {0, 1, 2, 10, 11, 11}) Add(tick, id, 0);
  ASSERT_EQ(Run(tick), absl::OkStatus());
  EXPECT_EQ(world_.Summarize().entities, 12);
}

TEST_F(LimitsTest, OnlyRemovesThatTakeEffectMakeRoom) {
  SetLimits({.entities = 10});
  core::Tick tick{.writes = {.removes = {0, 0, 77}}};
  Add(tick, 10, 0);
  core::Tick too_many = tick;
  Add(too_many, 0, 0);
  EXPECT_EQ(Run(too_many).code(), absl::StatusCode::kResourceExhausted);
  ASSERT_EQ(Run(tick), absl::OkStatus());
  EXPECT_EQ(world_.Summarize().entities, 10);
}

TEST_F(LimitsTest, ATickWithTooManyQuestionsIsRefused) {
  SetLimits({.questions = 4});
  EXPECT_EQ(Run({.queries = {Within({1, 2}), Within({3, 4})}}), absl::OkStatus());
  const std::vector<double> before = State();
  const absl::Status status =
      Run({.writes = {.removes = {0}}, .queries = {Within({1, 2}), Within({3, 4, 5})}});
  EXPECT_EQ(status.code(), absl::StatusCode::kResourceExhausted);
  EXPECT_EQ(status.message().find("queries"), 0) << status;
  EXPECT_EQ(State(), before);
}

TEST_F(LimitsTest, AnAnswerWithTooManyRowsFailsAlone) {
  const core::Limits limits = {.answer_rows = 3};
  SetLimits(limits);
  ASSERT_EQ(Run({.writes = {.removes = {9}}, .queries = {Within({2, 3, 1})}}), absl::OkStatus());
  EXPECT_EQ(IdsOf(0, 0), (Ids{0, 1, 2}));
  EXPECT_EQ(result_.answers[0][1].outcome, Outcome::kTooManyRows);
  EXPECT_EQ(result_.answers[0][1].count, 0);
  EXPECT_EQ(IdsOf(0, 2), (Ids{0, 1}));
  EXPECT_EQ(result_.answers[0].rows(), 5);
  EXPECT_EQ(world_.Summarize().entities, 9);
  EXPECT_EQ(OutcomeStatus(Outcome::kTooManyRows, limits).code(),
            absl::StatusCode::kResourceExhausted);
}

TEST_F(LimitsTest, WideRowsFillTheTickSooner) {
  SetLimits({.tick_bytes = 200});
  ASSERT_EQ(Run({.queries = {{.fields = {.positions = true}}, {}, {}, {}}}), absl::OkStatus());
  EXPECT_EQ(result_.answers[0].status().code(), absl::StatusCode::kResourceExhausted);
  EXPECT_EQ(result_.answers[1].rows(), 10);
  EXPECT_EQ(result_.answers[2].rows(), 10);
  EXPECT_EQ(result_.answers[3].status().code(), absl::StatusCode::kResourceExhausted);
}

TEST_F(LimitsTest, RowsThatAreNotReturnedDoNotCount) {
  SetLimits({.answer_rows = 3, .tick_rows = 6});
  core::Query without_anchor = Within({3});
  without_anchor.anchors = {0};
  ASSERT_EQ(Run({.queries = {{.count_only = true}, {.limit = 3}, without_anchor}}),
            absl::OkStatus());
  EXPECT_EQ(result_.answers[0][0].count, 10);
  EXPECT_EQ(IdsOf(1), (Ids{0, 1, 2}));
  EXPECT_EQ(IdsOf(2), (Ids{1, 2, 3}));
}

TEST_F(LimitsTest, AQueryThatWouldOverfillTheTickFailsAlone) {
  // Enough questions for threads to share, each of which selects all ten entities.
  const core::Query large = Within(std::vector<double>(2000, 50));
  SetLimits({.tick_rows = 20'003});
  ASSERT_EQ(Run({.queries = {Within({1}), large, large, Within({0}), Within({0})}}),
            absl::OkStatus());
  EXPECT_EQ(IdsOf(0), (Ids{0, 1}));
  EXPECT_EQ(result_.answers[1].rows(), 20'000);
  EXPECT_EQ(result_.answers[2].status().code(), absl::StatusCode::kResourceExhausted);
  EXPECT_EQ(result_.answers[2].size(), 0);
  ASSERT_EQ(result_.answers[3].status(), absl::OkStatus());
  EXPECT_EQ(IdsOf(3), Ids{0});
  EXPECT_EQ(result_.answers[4].status().code(), absl::StatusCode::kResourceExhausted);
}

TEST_F(LimitsTest, AQueryMayHaveNoQuestions) {
  ASSERT_EQ(Run({.queries = {Within({}), {.questions = 0}, Within({0})}}), absl::OkStatus());
  EXPECT_EQ(result_.answers[0].size(), 0);
  EXPECT_EQ(result_.answers[1].size(), 0);
  EXPECT_EQ(IdsOf(2), Ids{0});
}

}  // namespace
}  // namespace ambit::test
