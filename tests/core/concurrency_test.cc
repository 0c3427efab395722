#include <gtest/gtest.h>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <stop_token>
#include <thread>
#include <vector>

#include "tests/cases/formation.h"
#include "tests/cases/history.h"
#include "tests/core/core_subject.h"
#include "tests/harness/effort.h"

namespace ambit::test {
namespace {

void March(const Formation& formation) {
  const auto world = NewWorld(3);
  const auto pool = std::make_shared<core::ThreadPool>(4);
  ExpectFormationMovesWhole(
      formation, [&] { return std::make_unique<CoreSubject>(world, CoreSetup{}, pool); });
}

TEST(ConcurrencyTest, SmallTicksInALargeWorldAppearWhole) {
  March({.members = 100, .bystanders = 10'000, .ticks = Repeats(500)});
}

TEST(ConcurrencyTest, WholeWorldTicksAppearWhole) {
  March({.members = 10'000, .bystanders = 2, .ticks = Repeats(40)});
}

// Keeps a version of a 3D world in use nearly all the time, with slow questions that select
// nothing.
void HoldVersions(const std::stop_token& stop, const std::shared_ptr<core::World>& world,
                  size_t questions) {
  const oracle::Region shape = oracle::Sphere{{0, 0, 0}, 500};
  const oracle::Query query = {std::vector<oracle::Question>(questions, {shape && !shape})};
  CoreSubject reader(world, {});
  for (int read = 0; read < 100'000 && !stop.stop_requested(); ++read) {
    const ObservedTick tick = reader.Run({}, {query});
    ASSERT_EQ(tick.error, "");
    for (const Observed& answer : tick.answers[0]) ASSERT_EQ(answer.count, 0);
  }
}

// A writer that must leave readers' versions alone works on another copy, which has to catch up
// with a few ticks or with many.
TEST(ConcurrencyTest, AHistoryMatchesTheOracleWhileReadersHoldVersions) {
  const auto world = NewWorld(3);
  Trial trial(std::make_unique<CoreSubject>(world, CoreSetup{.threads = 4}));
  History history(trial, SceneNamed("mixed_radii"), 3, 1);
  history.SetLoad({1, 0, 2});
  ASSERT_TRUE(history.Add(1500));
  for (size_t round = 0; round < Repeats(16); ++round) {
    {
      const std::jthread quick(HoldVersions, world, 10);
      const std::jthread slow(HoldVersions, world, Repeats(1000));
      for (size_t tick = 0; tick < 40; ++tick) {
        ASSERT_TRUE(tick == 30 ? history.MoveAll() : history.Churn(tick == 20 ? 500 : 1 + tick));
      }
    }
    for (size_t tick = 0; tick <= 3 * round; ++tick) ASSERT_TRUE(history.Churn(20));
    ASSERT_TRUE(trial.Audit());
  }
}

TEST(ConcurrencyTest, WorldsThatShareAPoolStayApart) {
  const auto pool = std::make_shared<core::ThreadPool>(4);
  std::vector<std::jthread> threads;
  for (const int dimensions : {2, 3, 4}) {
    threads.emplace_back([&pool, dimensions] {
      Trial trial(std::make_unique<CoreSubject>(NewWorld(dimensions), CoreSetup{}, pool));
      History history(trial, SceneNamed("uniform"), dimensions, dimensions);
      history.SetLoad({1, 0, 2});
      ASSERT_TRUE(history.Add(10'000));
      for (size_t tick = 0; tick < Repeats(8); ++tick) ASSERT_TRUE(history.MoveAll());
    });
  }
}

TEST(ConcurrencyTest, ATickSentTwiceAtOnceAppliesOnce) {
  constexpr uint64_t kTicks = Repeats(2000);
  const auto world = NewWorld(1);
  const auto send_all = [&world] {
    core::ThreadPool pool(1);
    core::TickRunner runner(pool);
    core::TickResult result;
    for (uint64_t sequence = 1; sequence <= kTicks; ++sequence) {
      const core::Tick tick = {{7, sequence}, {.upserts = {{sequence}, {0.0}}}};
      ASSERT_EQ(runner.Run(*world, tick, result), absl::OkStatus());
    }
  };
  {
    const std::jthread first(send_all);
    const std::jthread second(send_all);
  }
  EXPECT_EQ(world->Summarize().version, kTicks);
  EXPECT_EQ(world->Summarize().entities, kTicks);
}

}  // namespace
}  // namespace ambit::test
