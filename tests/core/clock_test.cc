// Rewinding when the game's frames and times are missing, repeated or set back.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <string>

#include "core/tick/tick.h"

namespace ambit::test {
namespace {

using Past = core::Moment::Past;
using ::testing::HasSubstr;

class ClockTest : public ::testing::Test {
 protected:
  void Put(double x, core::Clock clock) {
    const core::Tick tick{.writes = {.upserts = {.ids = {1}, .positions = {x}}, .clock = clock}};
    ASSERT_EQ(runner_.Run(world_, tick, result_), absl::OkStatus());
  }

  // The entity's position, or the error.
  std::string At(core::Moment moment) {
    const core::Tick tick{.queries = {{.fields = {.positions = true}, .moment = moment}}};
    EXPECT_EQ(runner_.Run(world_, tick, result_), absl::OkStatus());
    const core::Answers& answers = result_.answers[0];
    return answers.status().ok() ? testing::PrintToString(answers[0].positions[0])
                                 : answers.status().ToString();
  }
  std::string AtTime(double time) { return At({.past = Past::kTime, .time = time}); }
  std::string AtFrame(uint64_t frame) { return At({.past = Past::kFrame, .number = frame}); }

  core::ThreadPool pool_{1};
  core::World world_{{.dimensions = 1, .history = 8}};
  core::TickRunner runner_{pool_};
  core::TickResult result_;
};

TEST_F(ClockTest, ATickThatGivesNoFrameOrTimeIsPassedOver) {
  Put(0, {10, 0});
  Put(100, {});
  Put(10, {20, 1});
  EXPECT_EQ(AtFrame(10), "0");
  EXPECT_EQ(AtTime(0.5), "5");
  EXPECT_THAT(AtFrame(15), HasSubstr("15 was given by no tick; the world holds frames 10 to 20"));
}

TEST_F(ClockTest, TheLastTickWithATimeStandsForIt) {
  Put(0, {1, 1});
  Put(2, {1, 1});
  Put(50, {2, 2});
  Put(4, {2, 2});
  EXPECT_EQ(AtFrame(1), "2");
  EXPECT_EQ(AtTime(1), "2");
  EXPECT_EQ(AtTime(1.5), "3");
  EXPECT_THAT(AtTime(2.5), HasSubstr("2.5 is not held; the world holds times 1 to 2"));
}

TEST_F(ClockTest, SettingTheClockBackHidesTheTimesBefore) {
  for (const double time : {10, 11, 12, 5, 6}) Put(time, {.time = time});
  EXPECT_EQ(AtTime(5.5), "5.5");
  EXPECT_THAT(AtTime(7), HasSubstr("7 is not held; the world holds times 5 to 6"));
  EXPECT_THAT(AtTime(10.5), HasSubstr("10.5 is not held; the world holds times 5 to 6"));
}

}  // namespace
}  // namespace ambit::test
