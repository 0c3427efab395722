#include <gtest/gtest.h>

#include <thread>

namespace ambit::test {
namespace {

void Race() {
  int shared = 0;
  const std::jthread first([&shared] { ++shared; });
  const std::jthread second([&shared] { ++shared; });
}

TEST(PlantedRaceDeathTest, IsStillReported) { EXPECT_DEATH(Race(), "data race"); }

}  // namespace
}  // namespace ambit::test
