#include <gtest/gtest.h>

#include <cmath>
#include <cstdint>

#include "tests/core/tick_fixture.h"

namespace ambit::test {
namespace {

class ResendTest : public TickFixture {
 protected:
  // Sends a tick that removes `id`, and says whether it was applied.
  bool Removes(core::EntityId id, core::Stamp stamp) {
    const core::World::Summary before = world_.Summarize();
    EXPECT_EQ(Run({stamp, {.removes = {id}}, {{.count_only = true}}}), absl::OkStatus());
    const uint64_t applied = result_.duplicate ? 0 : 1;
    EXPECT_EQ(result_.version, before.version + applied);
    EXPECT_EQ(result_.answers.at(0)[0].count, before.entities - applied);
    EXPECT_EQ(result_.unknown.removes, Ids{});
    return !result_.duplicate;
  }
};

TEST_F(ResendTest, OnlyAHigherSequenceNumberApplies) {
  EXPECT_TRUE(Removes(0, {7, 5}));
  EXPECT_FALSE(Removes(0, {7, 5}));
  EXPECT_FALSE(Removes(1, {7, 4}));
  EXPECT_TRUE(Removes(1, {7, 100}));
  EXPECT_FALSE(Removes(2, {7, 6}));
}

TEST_F(ResendTest, EverySequenceNumberIsUsable) {
  for (const uint64_t sequence : {uint64_t{0}, UINT64_MAX}) {
    EXPECT_TRUE(Removes(sequence % 2, {7, sequence}));
    EXPECT_FALSE(Removes(2, {7, sequence}));
  }
}

TEST_F(ResendTest, WritersCountSeparately) {
  EXPECT_TRUE(Removes(0, {7, 5}));
  EXPECT_TRUE(Removes(1, {8, 1}));
  EXPECT_FALSE(Removes(2, {7, 2}));
}

TEST_F(ResendTest, AnonymousTicksAlwaysApply) {
  EXPECT_TRUE(Removes(0, {0, 5}));
  EXPECT_TRUE(Removes(1, {0, 5}));
}

TEST_F(ResendTest, AResendDoesNotUndoAnotherWritersTick) {
  core::Tick add{.stamp = {7, 1}};
  Add(add, 20, 0);
  ASSERT_EQ(Run(add), absl::OkStatus());
  EXPECT_TRUE(Removes(20, {8, 1}));
  ASSERT_EQ(Run(add), absl::OkStatus());
  EXPECT_EQ(world_.Summarize().entities, 10);
}

TEST_F(ResendTest, ARefusedTickKeepsItsSequenceNumber) {
  SetLimits({.entities = 10});
  for (const double x : {std::nan(""), 1.0}) {
    core::Tick refused{.stamp = {7, 1}};
    Add(refused, 20, x);
    ASSERT_FALSE(Run(refused).ok());
  }
  EXPECT_TRUE(Removes(0, {7, 1}));
}

}  // namespace
}  // namespace ambit::test
