// Help, and the commands that need no world: distance and demo.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <string>

#include "tests/cli/ambit_process.h"
#include "tests/harness/temp_dir.h"

namespace ambit::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;

TEST(UsageTest, EveryCommandHasHelpWithExamples) {
  const std::string overview = Ambit({"--help"}).out;
  for (const std::string command : {"serve", "demo", "load", "dump", "query", "nearest", "cast",
                                    "ground", "pairs", "watch", "replay", "distance"}) {
    EXPECT_THAT(overview, HasSubstr("\n  " + command + " "));
    EXPECT_THAT(Ambit({command, "--help"}),
                Prints(AllOf(HasSubstr("Examples:"), HasSubstr("\n  ambit " + command))));
  }
  for (const std::string command : {"project", "place"}) {
    EXPECT_THAT(Ambit({"track", command, "--help"}),
                Prints(HasSubstr("\n  ambit track " + command)));
  }
  EXPECT_THAT(Ambit({"--version"}), Prints(testing::MatchesRegex("ambit [0-9.]+\n")));
}

TEST(UsageTest, AMistakeIsNamed) {
  EXPECT_THAT(Ambit({}), FailsWith("Usage"));
  EXPECT_THAT(Ambit({"qeury"}), FailsWith("qeury"));
  EXPECT_THAT(Ambit({"distance", "--coarse"}), FailsWith("--coarse"));
  EXPECT_THAT(Ambit({"demo", "--threads", "-1"}), FailsWith("--threads"));
}

TEST(DistanceTest, IsExactAlongAnAxis) {
  EXPECT_THAT(Ambit({"distance"}, {.input = "0,0,0\n-7\r\n\n 0 , +12\n0,-2147483648,0"}),
              Prints("0\n7\n12\n2147483648\n"));
}

TEST(DistanceTest, FineIsTighterAndNeitherIsAboveTheLength) {
  const ProcessOptions options = {.input = "20000,-30000,60000\n"};  // Of length 70000.
  const int coarse = std::stoi(Ambit({"distance"}, options).out);
  const int fine = std::stoi(Ambit({"distance", "--fine"}, options).out);
  EXPECT_THAT(coarse, AllOf(testing::Ge(0.88 * 70000), testing::Le(fine)));
  EXPECT_THAT(fine, AllOf(testing::Ge(0.97 * 70000), testing::Le(70000)));

  const ProcessOptions diagonal = {.input = "10000,10000,10000\n"};
  EXPECT_GT(std::stoi(Ambit({"distance", "--fine"}, diagonal).out),
            std::stoi(Ambit({"distance"}, diagonal).out));
}

TEST(DistanceTest, AnErrorNamesTheLine) {
  const auto run = [](const std::string& line) {
    return Ambit({"distance"}, {.input = "1,2\n" + line});
  };
  EXPECT_THAT(run("1.5"), FailsWith("line 2: \"1.5\" is not a 32-bit integer"));
  EXPECT_THAT(run("2147483648"), FailsWith("line 2: \"2147483648\""));
  EXPECT_THAT(run("1,,2"), FailsWith("line 2: \"\""));
  EXPECT_THAT(run("1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1"), FailsWith("line 2: has 17 values"));
}

TEST(DemoTest, ChecksItsAnswersAndDrawsThem) {
  const TempDir folder;
  const std::string svg = folder.File("battle.svg");
  for (const std::string kernel : {"squared", "sorted"}) {
    EXPECT_THAT(
        Ambit({"demo", "--svg", svg, "--distance", kernel}),
        Prints(AllOf(HasSubstr(kernel + " kernel"), HasSubstr("SIMD target"),
                     testing::ContainsRegex("Checked [1-9][0-9]+ .* all equal"),
                     testing::ContainsRegex("90 +shut +[1-9][0-9]* +[1-9][0-9]+ .*120 +open"))));
    EXPECT_THAT(ReadFile(svg),
                AllOf(testing::ContainsRegex(">[1-9][0-9]+ seen<"), HasSubstr("<image ")));
  }
}

}  // namespace
}  // namespace ambit::test
