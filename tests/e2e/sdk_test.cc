// The SDK and a real server together, as a game uses them.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <chrono>
#include <cmath>
#include <cstdint>
#include <optional>
#include <span>
#include <thread>
#include <vector>

#include "tests/e2e/live_server.h"

namespace ambit::test {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::StartsWith;

std::vector<EntityId> Copy(std::span<const EntityId> ids) { return {ids.begin(), ids.end()}; }

class SdkTest : public ::testing::TestWithParam<Transport> {
 protected:
  // Empties the tick, and has it add one entity and count them all.
  QueryTicket AddAndCount(EntityId id) {
    tick_.Clear();
    EXPECT_TRUE(tick_.Upsert({id, {id, 0, 0}}).ok());
    tick_.SetFrame(id);
    return *tick_.Ask(Query(Everything()).CountOnly());
  }

  LiveServer server_{GetParam(), {.limits = {.answer_rows = 100}}};
  Client client_ = server_.Connect();
  World world_ = server_.Open("arena", 3);
  Tick tick_ = world_.NewTick();
};

TEST_P(SdkTest, ABadValueFailsItsCallAndNotTheTick) {
  ASSERT_TRUE(tick_.Upsert({7, {1, 2, 3}}).ok());
  for (const double bad : {std::nan(""), HUGE_VAL, 1e23}) {
    const Status moved = tick_.Move(7, {0, bad, 0});
    EXPECT_EQ(moved.code(), Code::kInvalidArgument);
    EXPECT_THAT(moved.message(), HasSubstr("position"));
    EXPECT_THAT(moved.message(), HasSubstr("id 7"));
    EXPECT_FALSE(tick_.Upsert({7, {0, 0, 0}, bad}).ok());
    EXPECT_FALSE(
        tick_.MoveAll(std::vector<EntityId>{7, 8}, std::vector{0., 0., 0., bad, 0., 0.}).ok());
    EXPECT_THAT(tick_.Ask(Sphere({bad, 0, 0}, 1)).status().message(), HasSubstr("center"));
  }
  EXPECT_THAT(tick_.SetRadius(7, -1).message(), HasSubstr("radius"));
  EXPECT_THAT(tick_.Move(7, {0, 0}).message(), HasSubstr("position"));
  EXPECT_THAT(tick_.Ask(Box({1, 1, 1}, {2, 0, 2})).status().message(), HasSubstr("box"));
  EXPECT_FALSE(tick_.Ask(Around(1)).ok());
  Region deep = AnyTag(1);
  for (int depth = 0; depth < 200; ++depth) deep = !(deep && AnyTag(1));
  EXPECT_THAT(tick_.Ask(deep).status().message(), StartsWith("region"));

  const QueryTicket ticket = *tick_.Ask(Inside(Sphere({1, 2, 3}, 0)));
  const Result<Reply> reply = world_.Run(tick_);
  ASSERT_TRUE(reply.ok()) << reply.status().message();
  EXPECT_THAT(Copy((*reply)[ticket][0].ids), ElementsAre(7));
}

TEST_P(SdkTest, ARefusedTickChangesNothingAndTheNextRuns) {
  AddAndCount(1);
  ASSERT_TRUE(tick_.SetBody(1, "mistyped").ok());
  const Status refused = world_.Run(tick_).status();
  EXPECT_EQ(refused.code(), Code::kNotFound);
  EXPECT_THAT(refused.message(), HasSubstr("mistyped"));
  const QueryTicket count = AddAndCount(2);
  EXPECT_EQ(world_.Run(tick_).value()[count][0].count, 1);
}

TEST_P(SdkTest, RacesAndOversizedAnswersFailAlone) {
  for (EntityId id = 0; id < 200; ++id) ASSERT_TRUE(tick_.Upsert({id, {id, 0, 0}}).ok());
  tick_.Remove(901);
  tick_.SetTags(902, 1);
  ASSERT_TRUE(tick_.Move(903, {0, 0, 0}).ok());
  const std::vector<EntityId> anchors = {0, 904, 0, 5};
  const QueryTicket ticket =
      *tick_.Ask(Query(Around(Each(std::vector{1., 1., 150., 1.}))).ForEach(anchors).OrderById());
  const Reply reply = *world_.Run(tick_);
  EXPECT_THAT(Copy(reply.unknown_removes()), ElementsAre(901));
  EXPECT_THAT(Copy(reply.unknown_patches()), ElementsAre(902));
  EXPECT_THAT(Copy(reply.unknown_moves()), ElementsAre(903));
  EXPECT_THAT(Copy(reply[ticket][0].ids), ElementsAre(1));
  EXPECT_EQ(reply[ticket][1].status.code(), Code::kNotFound);
  EXPECT_EQ(reply[ticket][2].status.code(), Code::kResourceExhausted);
  EXPECT_THAT(Copy(reply[ticket][3].ids), ElementsAre(4, 6));
}

TEST_P(SdkTest, PipelinedTicksApplyAndReturnInOrder) {
  constexpr uint64_t kTicks = 500;
  uint64_t sent = 0;
  QueryTicket count;
  for (uint64_t taken = 1; taken <= kTicks; ++taken) {
    while (sent < kTicks && world_.in_flight() < ClientOptions().max_in_flight) {
      count = AddAndCount(++sent);
      ASSERT_TRUE(world_.Send(tick_).ok());
    }
    if (sent < kTicks) {
      ASSERT_EQ(world_.Send(tick_).code(), Code::kResourceExhausted);
    }
    std::optional<Result<Reply>> polled = world_.Poll();
    const Reply reply = polled ? **polled : *world_.Wait();
    ASSERT_EQ(reply.sequence(), taken);
    ASSERT_EQ(reply.frame(), taken);
    ASSERT_EQ(reply.version(), taken);
    ASSERT_EQ(reply[count][0].count, taken);
  }
  EXPECT_FALSE(world_.Poll().has_value());
  EXPECT_EQ(world_.Wait().status().code(), Code::kFailedPrecondition);
}

TEST_P(SdkTest, PollingAloneDeliversAReply) {
  const QueryTicket count = AddAndCount(1);
  ASSERT_TRUE(world_.Send(tick_).ok());
  std::optional<Result<Reply>> polled;
  for (int frame = 0; frame < 30'000 && !(polled = world_.Poll()); ++frame) {
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  ASSERT_TRUE(polled.has_value());
  EXPECT_EQ(polled->value()[count][0].count, 1);
}

TEST_P(SdkTest, RunLeavesEarlierRepliesQueued) {
  AddAndCount(1);
  ASSERT_TRUE(world_.Send(tick_).ok());
  const QueryTicket count = AddAndCount(2);
  EXPECT_EQ(world_.Run(tick_).value()[count][0].count, 2);
  EXPECT_EQ(world_.Wait().value()[count][0].count, 1);
}

TEST_P(SdkTest, WorldsAreCreatedListedAndDeleted) {
  AddAndCount(1);
  ASSERT_TRUE(world_.Run(tick_).ok());
  EXPECT_EQ(client_.CreateWorld("arena", {3})->epoch(), world_.epoch());
  EXPECT_EQ(client_.CreateWorld("arena", {2}).status().code(), Code::kAlreadyExists);
  EXPECT_EQ(client_.OpenWorld("abyss").status().code(), Code::kNotFound);
  ASSERT_TRUE(client_.CreateWorld("abyss", {16}).ok());

  const std::vector<WorldInfo> worlds = *client_.ListWorlds();
  ASSERT_EQ(worlds.size(), 2);
  EXPECT_EQ(worlds[0].name, "abyss");
  EXPECT_EQ(worlds[0].settings.dimensions, 16);
  EXPECT_EQ(worlds[1].version, 1);
  EXPECT_EQ(worlds[1].entities, 1);

  ASSERT_TRUE(client_.DeleteWorld("arena").ok());
  EXPECT_EQ(client_.DeleteWorld("arena").code(), Code::kNotFound);
  EXPECT_EQ(world_.Run(tick_).status().code(), Code::kNotFound);
  EXPECT_NE(client_.CreateWorld("arena", {3})->epoch(), world_.epoch());
  EXPECT_EQ(world_.Run(tick_).status().code(), Code::kFailedPrecondition);
  EXPECT_EQ(client_.GetWorldInfo("arena")->entities, 0);
}

TEST_P(SdkTest, WithoutRecoveryAWorldFromBeforeARestartWritesNothingToTheNewOne) {
  world_ = client_.OpenWorld("arena", {.recover = false}).value();
  const QueryTicket count = AddAndCount(1);
  ASSERT_TRUE(world_.Run(tick_).ok());
  server_.Restart();
  World reopened = server_.Open("arena", 3);
  Code code = Code::kUnavailable;
  for (int attempt = 0; attempt < 3 && code == Code::kUnavailable; ++attempt) {
    code = world_.Run(tick_).status().code();
  }
  EXPECT_EQ(code, Code::kFailedPrecondition);
  AddAndCount(2);
  EXPECT_EQ(reopened.Run(tick_).value()[count][0].count, 1);
}

INSTANTIATE_TEST_SUITE_P(, SdkTest, ::testing::Values(Transport::kUnix, Transport::kTcp),
                         ::testing::PrintToStringParamName());

}  // namespace
}  // namespace ambit::test
