#include <gtest/gtest.h>

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <stop_token>
#include <thread>
#include <vector>

#include "tests/cases/formation.h"
#include "tests/cases/history.h"
#include "tests/core/core_subject.h"
#include "tests/generators/random.h"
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

// Entity 0 is at x = the version, in a world whose ticks are held as undos.
TEST(ConcurrencyTest, ReadersThatRewindAtOnceEachGetTheirOwnVersion) {
  core::World world({.dimensions = 1, .history = 40});
  core::ThreadPool pool(1);
  const auto write = [&](core::TickRunner& runner, size_t entities, uint64_t version) {
    core::Tick tick;
    for (core::EntityId id = 0; id < entities; ++id) {
      tick.writes.upserts.ids.push_back(id);
      tick.writes.upserts.positions.push_back(static_cast<double>(version + 1000 * id));
    }
    core::TickResult result;
    ASSERT_EQ(runner.Run(world, tick, result), absl::OkStatus());
  };
  core::TickRunner writer(pool);
  for (uint64_t version = 1; version <= 41; ++version) {
    write(writer, version == 1 ? 400 : 30, version);
  }
  std::atomic<size_t> answered = 0;
  const auto rewind = [&](uint64_t seed) {
    Random random(seed);
    core::ThreadPool own_pool(1);
    core::TickRunner runner(own_pool);
    core::TickResult result;
    for (size_t round = 0; round < Repeats(200); ++round) {
      core::Tick tick;
      const uint64_t latest = world.Summarize().version;
      for (int i = 0; i < 6; ++i) {
        tick.queries.push_back(
            {.region = {core::IdLists{{0}}},
             .fields = {.positions = true},
             .moment = {core::Moment::Past::kVersion, latest - random.Below(30)}});
      }
      ASSERT_EQ(runner.Run(world, tick, result), absl::OkStatus());
      for (size_t i = 0; i < tick.queries.size(); ++i) {
        if (absl::IsOutOfRange(result.answers[i].status())) continue;
        ASSERT_EQ(result.answers[i][0].positions[0], tick.queries[i].moment.number);
        ++answered;
      }
    }
  };
  {
    const std::jthread first(rewind, 1);
    const std::jthread second(rewind, 2);
    for (uint64_t version = 42; version < 42 + Repeats(2000); ++version) write(writer, 30, version);
  }
  EXPECT_GT(answered, Repeats(200));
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
