// What a gateway hears while a writer is away.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <chrono>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "ambit/client.h"
#include "tests/recovery/cutting_proxy.h"
#include "tests/recovery/sidecar.h"

namespace ambit::test {
namespace {

// Entities 1 to 3 and the watch 7 are those of a writer that can be cut off. Another has entity 9,
// and the watch 8 around entity 1. The gateway follows both, and has its own around entity 1.
class GatewayTest : public ::testing::Test {
 protected:
  static constexpr std::chrono::minutes kMinute{1};

  static Client Connect(const std::string& address) {
    return Client(address, {.timeout = kMinute, .writer_patience = std::chrono::milliseconds(100)});
  }
  static WatchSpec AroundFirst() { return WatchSpec(Around(10)).For(1); }

  void SetUp() override {
    sidecar_.Start();
    away_ = Connect(proxy_.address())
                .CreateWorld("w", {.dimensions = 2}, {.grace = std::chrono::hours(1)})
                .value();
    Tick tick(2);
    for (const EntityId id : {1, 2, 3}) ASSERT_TRUE(tick.Upsert({id, {0, 0}}).ok());
    held_.push_back(tick.AddWatch(7, Sphere({0, 0}, 10)).value());
    ASSERT_TRUE(away_->Run(tick).ok());
    present_ = Connect(sidecar_.address()).OpenWorld("w").value();
    tick.Clear();
    ASSERT_TRUE(tick.Upsert({9, {50, 0}}).ok());
    held_.push_back(tick.AddWatch(8, AroundFirst()).value());
    ASSERT_TRUE(present_->Run(tick).ok());

    gateway_ = Connect(sidecar_.address())
                   .Subscribe("w", {.positions = true, .fields = Fields().WithPriorities()})
                   .value();
    views_.push_back(gateway_->AddWatch(6, AroundFirst()).value());
    for (const WatchKey key : {7, 8}) views_.push_back(gateway_->Follow(key).value());
    ASSERT_EQ(Hear(7).size(), 7);
  }

  static void Move(World& world, EntityId id, double x) {
    Tick tick(2);
    ASSERT_TRUE(tick.Move(id, {x, 0}).ok());
    static_cast<void>(world.Run(tick));
  }

  // Takes updates until it has so many events, such as "7+1", "7-1" or "7 ends", and a reset if
  // asked.
  std::vector<std::string> Hear(size_t count, bool reset = false) {
    std::vector<std::string> heard;
    EXPECT_TRUE(Eventually([&] {
      const std::optional<Result<Update>> update = gateway_->Poll();
      if (!update || !update->ok()) return false;
      const Events events = (*update)->events();
      for (size_t i = 0, row = 0; i < events.keys.size(); ++i) {
        for (const size_t end = row + events.counts[i]; row < end; ++row) {
          heard.push_back(absl::StrCat(events.keys[i],
                                       events.changes[row] == Change::kEntered ? "+" : "-",
                                       events.ids[row]));
        }
      }
      for (const WatchKey key : events.ended) heard.push_back(absl::StrCat(key, " ends"));
      (*update)->due().ForEach([this](WatchKey key, EntityId id) { due_.emplace(key, id); });
      reset &= !(*update)->reset();
      return heard.size() >= count && !reset;
    }));
    return heard;
  }

  Sidecar sidecar_;
  CuttingProxy proxy_{sidecar_.address()};
  std::optional<World> away_;
  std::optional<World> present_;
  std::optional<Subscription> gateway_;
  std::vector<Watch> held_;
  std::vector<Watch> views_;
  std::set<std::pair<WatchKey, EntityId>> due_;  // All that Hear() has heard.
};

TEST_F(GatewayTest, WatchesOutlastThePatienceForAWriterThatIsLate) {
  proxy_.Block();
  sidecar_.Restart();
  ASSERT_TRUE(RunWhenWhole(*present_, Tick(2)).ok());
  EXPECT_THAT(Hear(0, /*reset=*/true), ::testing::IsEmpty());
  Move(*away_, 3, 100);
  Move(*present_, 9, 5);
  proxy_.Unblock();
  EXPECT_THAT(Hear(6), ::testing::UnorderedElementsAre("6-3", "6+9", "7-3", "7+9", "8-3", "8+9"));
  ASSERT_TRUE(present_->Run(Tick(2)).ok());
  EXPECT_THAT(held_[1].members(), ::testing::ElementsAre(2, 9));
}

TEST_F(GatewayTest, BudgetsAndPrioritiesOutlastAKill) {
  using ::testing::ElementsAre;
  Tick tick(2);
  ASSERT_TRUE(tick.SetPriority(1, 5).ok() && tick.SetPriority(3, 7).ok());
  ASSERT_TRUE(away_->Run(tick).ok());
  EXPECT_THAT(gateway_->WatchesHolding(3), ElementsAre(6, 7, 8));
  tick.Clear();
  ASSERT_TRUE(
      tick.ChangeWatch(held_[0], WatchSpec(Sphere({0, 0}, 10)).From({0, 0}).Budget(1)).ok());
  ASSERT_EQ(away_->Run(tick)->due().ids.size(), 1);

  sidecar_.Kill();
  tick.Clear();
  ASSERT_TRUE(tick.Upsert({3, {0, 0}}).ok() && tick.Upsert({4, {0, 0}}).ok());
  ASSERT_TRUE(tick.SetPriority(2, 0.5).ok());
  ASSERT_FALSE(away_->Run(tick).ok());
  sidecar_.Start();
  EXPECT_THAT(RunWhenWhole(*away_, Tick(2)).value().due().ids, ::testing::SizeIs(1));
  Hear(3, /*reset=*/true);
  const std::vector<double> priorities = {5, 0.5, 1, 1};
  for (EntityId id = 1; id <= 4; ++id) {
    EXPECT_THAT(gateway_->fields(id).priorities, ElementsAre(priorities[id - 1])) << id;
  }
  EXPECT_THAT(gateway_->WatchesHolding(4), ElementsAre(6, 7, 8));
  EXPECT_THAT(away_->WatchesHolding(4), ElementsAre(7));

  due_.clear();
  for (int turn = 0; turn < 30; ++turn) ASSERT_EQ(away_->Run(Tick(2))->due().ids.size(), 1);
  Move(*present_, 9, 5);
  Hear(3);
  EXPECT_THAT(due_, ElementsAre(::testing::Pair(7, 1), ::testing::Pair(7, 2), ::testing::Pair(7, 3),
                                ::testing::Pair(7, 4)));
}

TEST_F(GatewayTest, WhatALateWriterDoesNotBringBackEnds) {
  proxy_.Block();
  sidecar_.Restart();
  EXPECT_THAT(Hear(0, /*reset=*/true), ::testing::IsEmpty());
  Tick tick(2);
  tick.Remove(1);
  tick.DropWatch(held_[0]);
  static_cast<void>(away_->Run(tick));
  proxy_.Unblock();
  EXPECT_THAT(Hear(9), ::testing::UnorderedElementsAre("6-2", "6-3", "6 ends", "7-1", "7-2", "7-3",
                                                       "8-2", "8-3", "8 ends"));
}

TEST_F(GatewayTest, AFollowedWatchCarriesOnWhileItsWriterIsCutOffAndEndsWhenItCloses) {
  proxy_.Block();
  ASSERT_TRUE(Eventually([&] { return !away_->Run(Tick(2)).ok(); }));
  Move(*present_, 9, 5);
  EXPECT_THAT(Hear(3), ::testing::UnorderedElementsAre("6+9", "7+9", "8+9"));
  Move(*away_, 3, 100);
  proxy_.Unblock();
  EXPECT_THAT(Hear(3), ::testing::UnorderedElementsAre("6-3", "7-3", "8-3"));
  ASSERT_TRUE(RunWhenWhole(*away_, Tick(2)).ok());
  EXPECT_THAT(held_[0].members(), ::testing::ElementsAre(1, 2, 9));
  away_.reset();
  EXPECT_THAT(Hear(4), ::testing::UnorderedElementsAre("7-1", "7-2", "7-9", "7 ends"));
}

TEST_F(GatewayTest, AnotherWriterMayTakeTheKeyOfOneThatIsCutOff) {
  proxy_.Block();
  Tick tick(2);
  const Watch taken = tick.AddWatch(7, Sphere({50, 0}, 1)).value();
  ASSERT_TRUE(Eventually([&] { return present_->Run(tick).ok(); }));
  EXPECT_THAT(Hear(4), ::testing::UnorderedElementsAre("7-1", "7-2", "7-3", "7+9"));
}

}  // namespace
}  // namespace ambit::test
