#include "tests/cases/formation.h"

#include <gtest/gtest.h>

#include <array>
#include <atomic>
#include <cstdint>
#include <latch>
#include <map>
#include <thread>
#include <vector>

#include "tests/generators/random.h"
#include "tests/generators/scenes.h"
#include "tests/harness/trial.h"
#include "tests/harness/verdict.h"

namespace ambit::test {
namespace {

using oracle::Id;

constexpr uint64_t kMemberTag = 1 << 10;
constexpr size_t kWriters = 2;
constexpr size_t kReaders = 2;
constexpr size_t kMostReads = 100'000;

// The formation is a line at some x. By version, where it was seen.
using Sightings = std::map<uint64_t, double>;

oracle::Point PlaceOf(Id member, double x) { return {x, static_cast<double>(member) / 16, 0}; }

// Runs a tick that also looks at the formation, and notes where it is.
void RunAndLook(Subject& subject, const oracle::Writes& writes, size_t members,
                Sightings& sightings) {
  const oracle::Region member = oracle::AnyTag{kMemberTag};
  const oracle::Region west = oracle::Box{{-1e6, -1e6, -1}, {0, 1e6, 1}};
  const ObservedTick tick = subject.Run(
      writes, {Asking(member, {.positions = true}), Asking(member && west, {.count_only = true})});
  ASSERT_EQ(tick.error, "");
  const Observed& seen = tick.answers[0][0];
  ASSERT_EQ(seen.count, members);
  const double x = seen.positions[0];
  for (size_t row = 0; row < members; ++row) ASSERT_EQ(seen.positions[3 * row], x);
  ASSERT_EQ(tick.answers[1][0].count, x <= 0 ? members : 0);
  if (!writes.empty()) {
    ASSERT_EQ(x, writes.moves[0].second[0]) << "saw another writer's tick";
  }
  if (!sightings.empty()) {
    ASSERT_GE(tick.version, sightings.rbegin()->first) << "went back in time";
  }
  ASSERT_EQ(sightings.try_emplace(tick.version, x).first->second, x);
}

// Each tick also moves a bystander that only this writer touches, so that a lost tick shows.
std::vector<oracle::Writes> Script(const Formation& formation, size_t writer) {
  Random random(writer);
  std::vector<oracle::Writes> script(formation.ticks);
  for (oracle::Writes& writes : script) {
    const double x = random.Real(-500, 500);
    for (Id id = 0; id < formation.members; ++id) writes.moves.emplace_back(id, PlaceOf(id, x));
    const Id own = kWriters * random.Below(formation.bystanders / kWriters) + writer;
    writes.moves.emplace_back(formation.members + own, oracle::Point{x, x, x});
  }
  return script;
}

}  // namespace

void ExpectFormationMovesWhole(const Formation& formation,
                               const std::function<std::unique_ptr<Subject>()>& connect) {
  Random random(1);
  oracle::World world =
      SceneNamed("uniform").MakeWorld(random, 3, formation.members + formation.bystanders);
  for (Id id = 0; id < formation.members; ++id) world[id] = {PlaceOf(id, 0), 0, kMemberTag};
  Sightings written = {{1, 0}};
  ASSERT_EQ(connect()->Run(UpsertsOf(world), {}).error, "");

  std::array<std::vector<oracle::Writes>, kWriters> scripts;
  std::array<Sightings, kWriters + kReaders> sightings;
  std::atomic<size_t> writers_left = kWriters;
  std::latch start(sightings.size());
  {
    std::vector<std::jthread> threads;
    for (size_t i = 0; i < sightings.size(); ++i) {
      if (i < kWriters) scripts[i] = Script(formation, i);
      threads.emplace_back([&, i, subject = connect()] {
        start.arrive_and_wait();
        if (i < kWriters) {
          for (const oracle::Writes& writes : scripts[i]) {
            RunAndLook(*subject, writes, formation.members, sightings[i]);
            std::this_thread::yield();
          }
          --writers_left;
          return;
        }
        for (size_t read = 0; read < kMostReads && !::testing::Test::HasFailure(); ++read) {
          RunAndLook(*subject, {}, formation.members, sightings[i]);
          if (writers_left == 0) break;
        }
      });
    }
  }
  if (::testing::Test::HasFailure()) return;

  std::map<uint64_t, const oracle::Writes*> by_version;
  for (size_t i = 0; i < kWriters; ++i) {
    written.insert(sightings[i].begin(), sightings[i].end());
    auto writes = scripts[i].begin();
    for (const auto& [version, x] : sightings[i]) by_version[version] = &*writes++;
  }
  ASSERT_EQ(written.size(), 1 + kWriters * formation.ticks) << "ticks shared a version";
  for (const Sightings& seen : sightings) {
    for (const auto& [version, x] : seen) ASSERT_EQ(x, written.at(version));
  }

  for (const auto& [version, writes] : by_version) Apply(*writes, world);
  const oracle::Query all = Asking({}, {.positions = true});
  const ObservedTick last = connect()->Run({}, {all});
  ASSERT_EQ(last.error, "");
  EXPECT_EQ(Verdict(world, all.questions[0], all.options).Fault(last.answers[0][0], 1), "");
}

}  // namespace ambit::test
