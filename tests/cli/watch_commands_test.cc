// replay and watch.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <csignal>
#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "ambit/client.h"
#include "tests/cli/ambit_process.h"
#include "tests/harness/shared_data.h"
#include "tests/harness/temp_dir.h"

namespace ambit::test {
namespace {

using testing::EndsWith;
using testing::FieldsAre;
using testing::HasSubstr;

ProcessResult Replay(const std::string& trace, const Arguments& flags) {
  return Ambit(Join({"replay", "-"}, flags), {.input = trace});
}

// Every pair of points, in every tick.
std::string ReplayByBruteForce(const std::vector<oracle::World>& trace, double enter,
                               double leave) {
  using Pair = std::pair<uint64_t, uint64_t>;
  std::string lines;
  std::set<Pair> before;
  for (size_t tick = 0; tick < trace.size(); ++tick) {
    std::set<Pair> now;
    std::map<Pair, const char*> events;
    for (const auto& [observer, a] : trace[tick]) {
      for (const auto& [id, b] : trace[tick]) {
        const double x = a.position[0] - b.position[0];
        const double y = a.position[1] - b.position[1];
        if (id == observer || x * x + y * y > leave * leave) continue;
        const bool was_member = before.contains({observer, id});
        if (was_member || x * x + y * y <= enter * enter) now.emplace(observer, id);
        if (!was_member && now.contains({observer, id})) events[{observer, id}] = ",enter,";
      }
    }
    for (const Pair& pair : before) {
      if (!now.contains(pair)) events[pair] = ",leave,";
    }
    for (const auto& [pair, event] : events) {
      lines += std::to_string(tick) + "," + std::to_string(pair.first) + event +
               std::to_string(pair.second) + "\n";
    }
    before = std::move(now);
  }
  return lines;
}

void ExpectRealReplay(const std::string& name, const char* enter, const char* leave) {
  const std::vector<oracle::World> trace = SharedTrace(name);
  if (trace.empty()) GTEST_SKIP() << "no traces in " << SharedDir();
  const Arguments replay = {"replay", SharedDir() / "data/traces" / (name + ".csv"),
                            "--watch-radius", enter};
  const std::string plain = ReplayByBruteForce(trace, std::stod(enter), std::stod(enter));
  const std::string with_margin = ReplayByBruteForce(trace, std::stod(enter), std::stod(leave));
  ASSERT_GT(plain.size(), with_margin.size());
  // Compared like this, a failure does not print megabytes.
  EXPECT_THAT(Ambit(replay), Prints(testing::Truly([&](const auto& out) { return out == plain; })));
  EXPECT_THAT(Ambit(Join(replay, {"--leave-radius", leave})),
              Prints(testing::Truly([&](const auto& out) { return out == with_margin; })));
}

TEST(ReplayTest, RealFootballGivesTheEventsOfBruteForce) {
  ExpectRealReplay("football", "10", "12.3");
}
TEST(ReplayTest, RealPedestriansGiveTheEventsOfBruteForce) {
  ExpectRealReplay("students03", "2.1", "3");
}

TEST(ReplayTest, AnObserverThatVanishesLosesItsMembersAndOneThatReturnsStartsAfresh) {
  // Out of order, and with gaps. At tick 30, the two are only within the margin.
  EXPECT_THAT(Replay("tick,id,x\n40,10,1\n40,9,0\n0,10,1\n0,9,0\n20,9,0\n30,9,0\n30,10,2\n",
                     {"--watch-radius", "1", "--leave-radius", "2"}),
              Prints("0,9,enter,10\n0,10,enter,9\n20,9,leave,10\n20,10,leave,9\n"
                     "40,9,enter,10\n40,10,enter,9\n"));
  EXPECT_THAT(
      Replay("tick,id,x,priority,concealment\n0,1,0,,\n0,2,0,2,9\n", {"--watch-radius", "1"}),
      Prints("0,1,enter,2\n0,2,enter,1\n"));
  EXPECT_THAT(Replay("tick,id,x\n", {"--watch-radius", "1"}), Prints(""));
}

TEST(ReplayTest, TheLeaveRadiusIsExactAndAMembersRadiusCounts) {
  // In doubles, 0.2 + (0.9 - 0.2) is below 0.9.
  EXPECT_THAT(Replay("tick,id,x\n0,1,0\n0,2,0\n1,1,0\n1,2,0.9\n2,1,0\n2,2,0.9000000000000001\n",
                     {"--watch-radius", "0.2", "--leave-radius", "0.9"}),
              Prints("0,1,enter,2\n0,2,enter,1\n2,1,leave,2\n2,2,leave,1\n"));
  EXPECT_THAT(
      Replay("tick,id,x,radius\n0,0,0,0\n0,18446744073709551615,5,4\n", {"--watch-radius", "1"}),
      Prints("0,0,enter,18446744073709551615\n"));
}

TEST(ReplayTest, RefusesBadInputBeforePrintingAnything) {
  const std::string trace = "tick,id,x\n0,1,0\n0,2,0\n";
  EXPECT_THAT(Replay(trace, {}), FailsWith("--watch-radius"));
  EXPECT_THAT(Replay(trace, {"--watch-radius", "-1"}), FailsWith("-1 is negative"));
  EXPECT_THAT(Replay(trace, {"--watch-radius", "2", "--leave-radius", "1"}),
              FailsWith("must not be below"));
  EXPECT_THAT(Replay(trace + "1,1,nan\n", {"--watch-radius", "1"}), FailsWith("line 4: x: nan"));
  EXPECT_THAT(Replay("tick,id,x,body\n0,1,0,tank\n", {"--watch-radius", "1"}),
              FailsWith("--bodies"));
  EXPECT_THAT(Replay("tick,id,x,priority\n0,1,0,\n0,2,0,2\n1,1,0,0\n", {"--watch-radius", "1"}),
              FailsWith("line 4: priority: must be above 0"));
}

// A server whose default world has entities 1, 2 and 3 at x = 0, 3 and 20.
class LiveWorldTest : public testing::Test {
 protected:
  LiveWorldTest() {
    Write([](Tick& tick) {
      EXPECT_TRUE(tick.Upsert({.id = 1, .position = {0, 0}}).ok());
      EXPECT_TRUE(tick.Upsert({.id = 2, .position = {3, 0}}).ok());
      EXPECT_TRUE(tick.Upsert({.id = 3, .position = {20, 0}}).ok());
    });
  }

  template <typename Fill>
  void Write(Fill fill) {
    Tick tick = world_.NewTick();
    fill(tick);
    EXPECT_TRUE(world_.Run(tick).ok());
  }

  void Move(EntityId id, double x) {
    Write([&](Tick& tick) { EXPECT_TRUE(tick.Move(id, {x, 0}).ok()); });
  }

  Arguments WatchLine(const Arguments& flags) const {
    return Join({AMBIT_BINARY, "watch", "--server", address_}, flags);
  }

  TempDir folder_;
  std::string address_ = "unix:" + folder_.File("socket");
  ServeProcess server_{{"--listen", address_}};
  Client client_{address_};
  World world_ = client_.CreateWorld("default", {.dimensions = 2}).value();
};

TEST_F(LiveWorldTest, ReplayOnAServerLeavesItAsItWas) {
  const Arguments flags = {"--watch-radius", "1", "--server", address_};
  std::string trace = "tick,id,x\n0,1,0\n0,2,0\n";
  EXPECT_THAT(Replay(trace, flags), Prints("0,1,enter,2\n0,2,enter,1\n"));
  EXPECT_THAT(Replay(trace, Join(flags, {"--world", "default"})), FailsWith("\"default\" exists"));

  for (int tick = 1; tick < 20'000; ++tick) trace += std::to_string(tick) + ",1,0\n";
  Process stopped(Join({AMBIT_BINARY, "replay", "-"}, flags), {.input = trace});
  ASSERT_TRUE(stopped.WaitForOutput("1,2,leave,1\n"));
  stopped.Signal(SIGTERM);
  stopped.Wait();

  const std::vector<WorldInfo> worlds = client_.ListWorlds().value();
  ASSERT_EQ(worlds.size(), 1);
  EXPECT_EQ(worlds[0].version, 1);
}

TEST_F(LiveWorldTest, WatchPrintsEachChangeAsItComesAndEndsWithItsAnchor) {
  Process watch(
      WatchLine({"around(10)", "--anchor", "1", "--margin", "2", "--cap", "1", "--bands", "5"}));
  ASSERT_TRUE(watch.WaitForOutput("1,enter,2,0\n"));
  Move(2, 11);
  ASSERT_TRUE(watch.WaitForOutput("2,band,2,1\n"));
  Move(3, 1);
  ASSERT_TRUE(watch.WaitForOutput("3,enter,3,0\n"));
  Write([](Tick& tick) { tick.Remove(1); });
  EXPECT_THAT(
      watch.Wait(),
      FieldsAre(0, "1,enter,2,0\n2,band,2,1\n3,leave,2,capped\n3,enter,3,0\n4,leave,3,ended\n",
                HasSubstr("ended with its anchor")));
}

TEST_F(LiveWorldTest, WatchPrintsWhoIsDueAndItsCapGoesByALoadedPriority) {
  const std::string boss = "id,x,y,radius,tags,priority,concealment,detection\n4,90,0,0,0,20,3,2\n";
  ASSERT_EQ(Ambit({"load", "--server", address_, "-"}, {.input = boss}).exit_code, 0);
  EXPECT_THAT(Ambit({"dump", "--server", address_}),
              Prints(EndsWith("\n3,20,0,0,0,1,0,0\n4,90,0,0,0,20,3,2\n")));
  Process watch(WatchLine({"all", "--anchor", "1", "--cap", "2", "--budget", "1", "--count", "4"}));
  ASSERT_TRUE(watch.WaitForOutput("Watching"));
  Move(3, 21);
  ASSERT_TRUE(watch.WaitForOutput("3,due,"));
  Write([](Tick& /*tick*/) {});
  EXPECT_THAT(watch.Wait(),
              FieldsAre(0, "2,enter,2,0\n2,enter,4,0\n3,due,2,0\n3,due,4,0\n", testing::_));
}

TEST_F(LiveWorldTest, WatchFollowsAKeyWithPositionsUpToACount) {
  Watch view;
  Write([&](Tick& tick) { view = tick.AddWatch(7, Sphere({4, 0}, 2)).value(); });
  Process watch(WatchLine({"--follow", "7", "--positions", "--count", "3"}));
  ASSERT_TRUE(watch.WaitForOutput(",enter,2,0,3,0\n"));
  Move(2, 4.5);
  ASSERT_TRUE(watch.WaitForOutput(",move,2,0,4.5,0\n"));
  Move(2, 9);
  EXPECT_THAT(watch.Wait(), FieldsAre(0, EndsWith(",leave,2,unmatched,,\n"), testing::_));
}

TEST_F(LiveWorldTest, WatchStopsCleanlyOnASignalAClosedPipeOrItsTime) {
  for (const int signal : {SIGINT, SIGTERM}) {
    Process watch(WatchLine({"ids(2)"}));
    ASSERT_TRUE(watch.WaitForOutput("Watching"));
    watch.Signal(signal);
    EXPECT_THAT(watch.Wait(), FieldsAre(0, "1,enter,2,0\n", "Watching from version 1\n"));
  }
  EXPECT_THAT(RunProcess(Join({"/bin/sh", "-c", R"(("$0" "$@"; echo "exit $?" >&2) | head -n 1)"},
                              WatchLine({"all"}))),
              FieldsAre(0, "1,enter,1,0\n", EndsWith("exit 0\n")));
  EXPECT_THAT(RunProcess(WatchLine({"ids(3)", "--seconds", "0.01"})),
              FieldsAre(0, "1,enter,3,0\n", testing::_));
  EXPECT_THAT(RunProcess(WatchLine({"all", "--count", "2"})),
              FieldsAre(0, "1,enter,1,0\n1,enter,2,0\n", testing::_));
}

TEST_F(LiveWorldTest, WatchFailsIfItsWorldOrItsServerGoes) {
  Process first(WatchLine({"ids(2)"}));
  ASSERT_TRUE(first.WaitForOutput("Watching"));
  ASSERT_TRUE(client_.DeleteWorld("default").ok());
  EXPECT_THAT(first.Wait(), FieldsAre(1, EndsWith(",leave,2,ended\n"), HasSubstr("default")));

  ASSERT_TRUE(client_.CreateWorld("default", {}).ok());
  Process second(WatchLine({"all"}));
  ASSERT_TRUE(second.WaitForOutput("Watching"));
  server_.Signal(SIGKILL);
  EXPECT_THAT(second.Wait(), FailsWith("ambit: "));
}

TEST_F(LiveWorldTest, WatchRefusesBadInput) {
  const std::pair<Arguments, std::string> cases[] = {
      {{}, "either an expression or --follow"},
      {{"--follow", "1", "--cap", "3"}, "a followed watch has its own"},
      {{"all", "--cap", "3"}, "need --anchor or --from"},
      {{"--follow", "1", "--budget", "3"}, "a followed watch has its own"},
      {{"all", "--budget", "3"}, "need --anchor or --from"},
      {{"visible"}, "column 1: visible needs an anchor; give --anchor ID"},
      {{"visible", "--anchor", "99"}, "--anchor: there is no entity 99"},
      {{"all", "--bands", "5,2", "--from", "0,0"}, "bands"},
      {{"all", "--cap", "1", "--from", "0"}, "--from: the point is 1D"},
      {{"all", "--world", "absent"}, "absent"},
  };
  for (const auto& [flags, cause] : cases)
    EXPECT_THAT(RunProcess(WatchLine(flags)), FailsWith(cause));
}

}  // namespace
}  // namespace ambit::test
