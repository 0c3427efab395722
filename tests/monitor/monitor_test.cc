// Ticks with made-up times, so that nothing depends on the machine's speed.
#include "server/monitor/monitor.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <chrono>
#include <memory>
#include <sstream>
#include <utility>

#include "core/schema/query.h"
#include "server/session/engine.h"
#include "spdlog/sinks/ostream_sink.h"
#include "spdlog/spdlog.h"

namespace ambit::server {
namespace {

using std::chrono::milliseconds;
using std::chrono::nanoseconds;
using testing::HasSubstr;
using testing::Not;

class MonitorTest : public testing::Test {
 protected:
  MonitorTest() {
    spdlog::set_default_logger(std::make_shared<spdlog::logger>(
        "", std::make_shared<spdlog::sinks::ostream_sink_mt>(log_)));
    spdlog::set_pattern("%v");
    EXPECT_TRUE(engine_.worlds.Create("w", {.dimensions = 2}).ok());
  }
  ~MonitorTest() override { spdlog::set_default_logger(usual_logger_); }

  std::string LineFor(TickReport report, milliseconds threshold = milliseconds(25)) {
    report.world = "w";
    Monitor({.slow_tick = threshold}, engine_).OnTick(report);
    return std::exchange(log_, {}).str();
  }

  std::shared_ptr<spdlog::logger> usual_logger_ = spdlog::default_logger();
  std::ostringstream log_;
  Engine engine_{1};
};

TEST_F(MonitorTest, ABucketHoldsItsBound) {
  Monitor monitor({}, engine_);
  for (const nanoseconds time : {nanoseconds(1'000'000), nanoseconds(1'000'001)}) {
    monitor.OnTick({.world = "w", .write = time});
  }
  monitor.OnTick({.world = "w", .write = std::chrono::hours(1), .reply = milliseconds(1)});
  const std::string text = monitor.Scrape();
  for (const char* sample :
       {R"(bucket{phase="write",le="0.0005"} 0)", R"(bucket{phase="write",le="0.001"} 1)",
        R"(bucket{phase="write",le="0.0025"} 2)", R"(bucket{phase="write",le="5"} 2)",
        R"(bucket{phase="write",le="+Inf"} 3)", R"(sum{phase="reply"} 0.001)",
        R"(ambit_world_slow_ticks_total{world="w"} 1)"}) {
    EXPECT_THAT(text, HasSubstr(std::string(sample).append("\n")));
  }
}

TEST_F(MonitorTest, ATickThatOutlivesItsWorldLeavesNothingForTheNext) {
  Monitor monitor({}, engine_);
  monitor.OnTick({.world = "w"});
  ASSERT_TRUE(engine_.worlds.Delete("w").ok());
  monitor.OnWorldDeleted("w");
  monitor.OnTick({.world = "w"});
  EXPECT_THAT(monitor.Scrape(), Not(HasSubstr("world=")));
  ASSERT_TRUE(engine_.worlds.Create("w", {.dimensions = 2}).ok());
  EXPECT_THAT(monitor.Scrape(), HasSubstr("ambit_world_ticks_total{world=\"w\"} 0\n"));
}

TEST_F(MonitorTest, ANameThatIsNotUtf8IsEscaped) {
  ASSERT_TRUE(engine_.worlds.Create("\xFF", {.dimensions = 2}).ok());
  EXPECT_THAT(Monitor({}, engine_).Scrape(), HasSubstr(R"({world="\\377",escaped="true"})"));
}

TEST_F(MonitorTest, ASlowTickNamesItsCost) {
  const core::Query query{.region = {core::Sphere{.center = {1, 2}, .radius = {3}}},
                          .questions = 9};
  TickReport report{.write = milliseconds(2),
                    .queries = milliseconds(40),
                    .questions = 10,
                    .entities = 7,
                    .costliest = &query,
                    .costliest_index = 4,
                    .costliest_time = nanoseconds(39'500'000)};
  EXPECT_EQ(
      LineFor(report),
      R"(slow tick: the largest cost was query 4 world="w" total_ms=42 cause="queries" )"
      R"x(query=4 query_ms=39.5 query_kind="region" query_questions=9 query_region="sphere(1,2; 3)" )x"
      "decode_ms=0 write_ms=2 watches_ms=0 queries_ms=40 reply_ms=0 entities=7 "
      "rows_written=0 questions=10 rows_answered=0 events=0 unlogged=0\n");
  report.costliest_time = milliseconds(1);
  EXPECT_THAT(LineFor(report), HasSubstr("was the queries together"));
  EXPECT_THAT(LineFor({.write = milliseconds(30)}), HasSubstr("was the writes"));
  EXPECT_THAT(LineFor({.write = milliseconds(20), .watches = milliseconds(21)}),
              HasSubstr("was the watches"));
  EXPECT_EQ(LineFor({.write = milliseconds(25)}), "");
  EXPECT_EQ(LineFor({.write = milliseconds(999)}, milliseconds(0)), "");
}

TEST_F(MonitorTest, EachSecondLogsOneSlowTickOfAWorldAndTenInAll) {
  Monitor monitor({}, engine_);
  for (const int worlds : {1, 30}) {
    const auto start = std::chrono::steady_clock::now();
    for (int tick = 0; tick < 300; ++tick) {
      const std::string name = std::to_string(tick % worlds);
      ASSERT_TRUE(engine_.worlds.Create(name, {.dimensions = 2}).ok());
      monitor.OnTick({.world = name, .write = milliseconds(30)});
    }
    const auto seconds_begun = (std::chrono::steady_clock::now() - start) / milliseconds(1000) + 1;
    const auto lines = std::ranges::count(std::exchange(log_, {}).str(), '\n');
    EXPECT_GT(lines, 0);
    EXPECT_LE(lines, (worlds == 1 ? 1 : 10) * seconds_begun);
  }
  EXPECT_THAT(monitor.Scrape(), HasSubstr("ambit_slow_ticks_total 600\n"));
}

TEST(NamedWorldsTest, ANewcomerWaitsOnceTooManyNamesHaveBeenNew) {
  const auto start = std::chrono::steady_clock::now();
  NamedWorlds named;
  const WorldReading old{.name = "old"};
  for (int number = 1; number < NamedWorlds::kMostNew; ++number) {
    ASSERT_EQ(named.Choose({old, {.name = std::to_string(number)}}, start).size(), 2U);
  }
  const WorldReading newcomer{.name = "newcomer", .entities = 9};
  EXPECT_THAT(named.Choose({old, newcomer}, start + NamedWorlds::kPeriod / 2),
              testing::ElementsAre(testing::Field(&WorldReading::name, "old")));
  EXPECT_EQ(named.Choose({old, newcomer}, start + NamedWorlds::kPeriod).size(), 2U);
}

TEST(RateLimitTest, IsRenewedEachPeriod) {
  const auto start = std::chrono::steady_clock::now();
  RateLimit rate_limit(2, milliseconds(1000));
  for (const auto& [after, allowed] :
       {std::pair(0, true), {1, true}, {999, false}, {1000, true}, {1000, true}, {1001, false}}) {
    EXPECT_EQ(rate_limit.Take(start + milliseconds(after)), allowed) << after;
  }
}

}  // namespace
}  // namespace ambit::server
