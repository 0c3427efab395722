#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <string>

#include "tests/cli/ambit_process.h"
#include "tests/support/temp_dir.h"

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

}  // namespace
}  // namespace ambit::test
