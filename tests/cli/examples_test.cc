#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <chrono>
#include <csignal>
#include <filesystem>
#include <regex>
#include <string>
#include <thread>

#include "tests/cli/ambit_process.h"
#include "tests/harness/shared_data.h"
#include "tests/harness/temp_dir.h"

namespace ambit::test {
namespace {

TEST(SkirmishTest, PassesItsOwnChecksAndPlaysAlikeWithEitherKernel) {
  const TempDir folder;
  const std::string address = "unix:" + folder.File("socket");
  EXPECT_THAT(RunProcess({AMBIT_SKIRMISH_BINARY, address}), FailsWith(address));

  const auto play = [&](const char* kernel) {
    const ServeProcess server({"--listen", address, "--distance", kernel});
    return RunProcess({AMBIT_SKIRMISH_BINARY, address});
  };
  const ProcessResult first = play("squared");
  EXPECT_THAT(first, Prints(testing::HasSubstr("never collided")));
  EXPECT_THAT(play("sorted"), Prints(first.out));
}

TEST(ZoneTest, PacketsBringPlayersWhatTheZoneHasAndAKilledZoneLeavesNoGhosts) {
  const TempDir folder;
  const std::string address = "unix:" + folder.File("socket");
  const ServeProcess server({"--listen", address});
  const Arguments count = {"query",        "--server", address, "--world",
                           "example-zone", "--count",  "all"};

  Process gateway({AMBIT_GATEWAY_BINARY, address});
  ASSERT_TRUE(gateway.WaitForOutput("is following")) << gateway.err();
  Process zone({AMBIT_ZONE_BINARY, address});
  ASSERT_TRUE(zone.WaitForOutput("is idle")) << zone.err();
  // This one has missed every frame.
  Process latecomer({AMBIT_GATEWAY_BINARY, address});
  EXPECT_THAT(zone.out(), testing::HasSubstr("Player 8 sees 7 at"));
  for (const char* played_a_part :
       {"The margin kept", "Stealth hid", "A scout saw", "A phase hid", "The boss outranked"}) {
    EXPECT_THAT(zone.err(), testing::HasSubstr(played_a_part));
  }
  for (Process* follower : {&gateway, &latecomer}) {
    ASSERT_TRUE(follower->WaitForOutput("has the last frame")) << follower->err();
    for (int player = 1; player <= 8; ++player) {
      EXPECT_THAT(follower->err(), testing::HasSubstr(std::to_string(player) + " hears 100 roar"));
    }
  }
  EXPECT_THAT(gateway.err(), testing::HasSubstr("Player 2 sees 1 jump"));
  EXPECT_THAT(Ambit(count), Prints("159\n"));

  zone.Signal(SIGKILL);
  for (Process* follower : {&gateway, &latecomer}) {
    EXPECT_THAT(follower->Wait(),
                testing::FieldsAre(0, zone.out(), testing::HasSubstr("no ghosts")));
  }
  // The entities outlast the zone by its grace.
  for (int tries = 0; Ambit(count).out != "0\n"; ++tries) {
    ASSERT_LT(tries, 600);
    std::this_thread::sleep_for(std::chrono::milliseconds(100));
  }
}

TEST(RaceTest, PassesItsOwnChecksAndDrawsThePicture) {
  const TempDir folder;
  const std::string address = "unix:" + folder.File("socket");
  const ServeProcess server({"--listen", address});
  EXPECT_THAT(RunProcess({AMBIT_RACE_BINARY, address, folder.File("race.svg")}),
              Prints(testing::StartsWith("1. Ed\n2. Di\n3. Cy\n4. Bo\n5. Ada\n")));
  EXPECT_THAT(ReadFile(folder.File("race.svg")),
              testing::AllOf(testing::HasSubstr(">Lap 3<"), testing::EndsWith("</svg>\n"),
                             testing::Not(testing::HasSubstr("nan"))));
}

// Some of the units are seen and some are not, and most of those that are seen find cover.
void ExpectCoverTaken(const Arguments& map, int units) {
  const TempDir folder;
  const std::string address = "unix:" + folder.File("socket");
  const ServeProcess server({"--listen", address});
  const ProcessResult result = RunProcess(Join({AMBIT_COVER_BINARY, address}, map));
  ASSERT_THAT(result, Prints(testing::StartsWith("4 lookouts")));
  std::smatch counts;
  ASSERT_TRUE(
      std::regex_search(result.out, counts, std::regex(R"(see (\d+) of (\d+) units.\n(\d+) took)")))
      << result.out;
  const int seen = std::stoi(counts[1]);
  EXPECT_EQ(std::stoi(counts[2]), units);
  EXPECT_THAT(seen, testing::AllOf(testing::Gt(units / 10), testing::Lt(units)));
  EXPECT_GT(std::stoi(counts[3]), seen / 2);
}

TEST(CoverTest, UnitsHideBehindGeneratedHills) {
  ExpectCoverTaken({}, 200);
  EXPECT_THAT(RunProcess({AMBIT_COVER_BINARY, "unix:unused", "absent.csv", "absent.png"}),
              FailsWith("absent.csv"));
}

TEST(CoverTest, UnitsHideBehindRealTerrain) {
  const std::filesystem::path heights = SharedDir() / "data/terrain/troy_2p.png";
  if (!std::filesystem::exists(heights)) GTEST_SKIP() << "no terrain in " << SharedDir();
  ExpectCoverTaken({SharedDir() / "data/maps/troy_2p.csv", heights}, 390);
}

}  // namespace
}  // namespace ambit::test
