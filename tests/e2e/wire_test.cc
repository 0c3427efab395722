// The contract as a client in any language meets it, with no SDK.
#include <gmock/gmock.h>

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <future>
#include <numeric>
#include <set>
#include <string>

#include "tests/e2e/wire_fixture.h"

namespace ambit::test {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

const std::string kAskAll = " queries { region { all_of {} } order: ORDER_ID } ";

class WireTest : public WireFixture, public ::testing::WithParamInterface<Transport> {
 protected:
  WireTest() : WireFixture(GetParam()) {}

  v1::TickReply Ask(const std::string& text) {
    const auto reader = stub_->Ask(NewContext(), FromText<v1::AskRequest>(text));
    v1::TickReply reply = ReadReply(*reader);
    EXPECT_EQ(reader->Finish().error_message(), "");
    return reply;
  }

  v1::TickReply TickOnce(const std::string& text) {
    v1::TickReply reply;
    EXPECT_EQ(stub_->TickOnce(NewContext(), Request(text), &reply).error_message(), "");
    return reply;
  }
};

TEST_P(WireTest, AReplyHasEverythingThatTheContractPromises) {
  v1::TickReply reply = TickOnce(R"(
      sequence: 5 frame: 0 time: 1.5 removes: [3, 30]
      upserts { ids: 4 positions_f32: [0, 4] radii_f32: 0.5 tags: 6 }
      patches { ids: [40, 4] clear_tags: [1, 3] set_tags: [1, 1] }
      moves { ids: [3, 2] positions_f32: [0, 0, 0, 2] }
      queries { region { sphere { radius: [2, 2, 0] placement: PLACEMENT_ANCHORED } }
                anchors: [2, 3, 1] fields { positions: true radii: true tags: true distances: true } }
      queries { region { expression: 'not any_tag(1)' } count_only: true }
      queries { region { all_of {} } questions: 0 })");
  EXPECT_EQ(reply.epoch(), server_.Open("arena", 2).epoch());
  reply.clear_epoch();
  ASSERT_EQ(reply.answers_size(), 3);
  for (v1::Failure& failure : *reply.mutable_answers(0)->mutable_failures()) {
    failure.mutable_error()->clear_message();
  }
  EXPECT_EQ(reply.DebugString(), FromText<v1::TickReply>(R"(
      sequence: 5 frame: 0 time: 1.5 version: 2
      unknown_removes: 30 unknown_patches: 40 unknown_moves: 3
      answers { counts: [1, 0, 0] ids: 4 positions: [0, 4] radii: 0.5 tags: 5 distances: 1.5
                failures { error { code: 5 } questions: 1 } }
      answers { query: 1 counts: 2 }
      answers { query: 2 })")
                                     .DebugString());
}

TEST_P(WireTest, AskReadsTheCurrentVersion) {
  const v1::TickReply reply = Ask(R"(world: 'arena' query { region { expression: 'sphere(0,0; 2)' }
                                                            order: ORDER_ID })");
  EXPECT_EQ(IdsOf(reply), (Ids{1, 2}));
  EXPECT_EQ(reply.version(), 1);
}

TEST_P(WireTest, PipelinedTicksMayNameAnyWorldAndFailAlone) {
  server_.Open("line", 1);
  for (const std::string text : {"removes: 1", "world: 'line' upserts { ids: 2 positions: 0 }",
                                 "world: 'abyss'", "removes: 2"}) {
    ASSERT_TRUE(stream_->Write(Request(text + kAskAll)));
  }
  ASSERT_TRUE(stream_->WritesDone());
  EXPECT_EQ(IdsOf(ReadReply(*stream_)), (Ids{2, 3}));
  EXPECT_EQ(IdsOf(ReadReply(*stream_)), Ids{2});
  EXPECT_EQ(ReadReply(*stream_).error().code(), grpc::NOT_FOUND);
  EXPECT_EQ(IdsOf(ReadReply(*stream_)), Ids{3});
  EXPECT_TRUE(stream_->Finish().ok());
}

TEST_P(WireTest, PartsAreOneTick) {
  ASSERT_TRUE(stream_->Write(Request(R"(more: true frame: 8 upserts { ids: 4 positions: [4, 0] }
                                        moves { ids: 5 positions_f32: [5, 0] })" +
                                     kAskAll)));
  ASSERT_TRUE(
      stream_->Write(Request("more: true upserts { ids: 5 positions_f32: [0, 0] radii: 2 }")));
  EXPECT_EQ(IdsOf(TickOnce(kAskAll)), (Ids{1, 2, 3}));

  const v1::TickReply reply = Run(R"(
      world: 'ignored' frame: 9 removes: [1, 4] upserts { ids: 6 positions: [6, 0] tags: 7 }
      queries { region { expression: 'center(box(4,0; 6,0))' } order: ORDER_ID
                fields { radii: true tags: true } })");
  ASSERT_EQ(IdsOf(reply, 0), (Ids{2, 3, 4, 5, 6}));
  ASSERT_EQ(IdsOf(reply, 1), (Ids{4, 5, 6}));
  EXPECT_THAT(reply.answers(1).radii(), ElementsAre(0, 2, 0));
  EXPECT_THAT(reply.answers(1).tags(), ElementsAre(0, 0, 7));
  EXPECT_EQ(reply.frame(), 8);
  EXPECT_EQ(reply.version(), 2);
}

TEST_P(WireTest, ATickWhoseLastPartNeverComesIsNotApplied) {
  ASSERT_TRUE(stream_->Write(Request("more: true removes: 1")));
  ASSERT_TRUE(stream_->WritesDone());
  EXPECT_FALSE(stream_->Finish().ok()) << "the client must learn that its input was dropped";
  EXPECT_EQ(IdsOf(TickOnce(kAskAll)), (Ids{1, 2, 3}));
}

TEST_P(WireTest, AResendOnAnotherCallIsAnsweredButNotApplied) {
  const std::string tick = "writer: 7 sequence: 1 removes: 1" + kAskAll;
  EXPECT_FALSE(Run(tick).duplicate());
  Run("upserts { ids: 1 positions: [0, 0] }");
  const v1::TickReply resent = TickOnce(tick);
  EXPECT_TRUE(resent.duplicate());
  EXPECT_EQ(IdsOf(resent), (Ids{1, 2, 3}));
}

TEST_P(WireTest, AMillionEntitiesAppearTogetherAndAllComeBack) {
  Ids ids(1'000'000);
  std::iota(ids.begin(), ids.end(), UINT64_MAX - ids.size());
  World world = server_.Open("million", 3);
  Tick tick = world.NewTick();
  for (const EntityId id : ids) ASSERT_TRUE(tick.Upsert({id, {id % 1009, id % 1013, 0.1}}).ok());

  std::future<Status> added =
      std::async(std::launch::async, [&] { return world.Run(tick).status(); });
  const std::string count = "world: 'million' queries { region { all_of {} } count_only: true }";
  std::set<size_t> counts = {0};
  // The SDK's deadline bounds this loop.
  for (bool done = false; !done;) {
    done = added.wait_for(std::chrono::milliseconds(1)) == std::future_status::ready;
    counts.insert(Run(count).answers().at(0).counts(0));
  }
  ASSERT_EQ(added.get().message(), "");
  EXPECT_THAT(counts, ElementsAre(0, ids.size()));

  const v1::TickReply all = Ask(R"(world: 'million' query { region { all_of {} } order: ORDER_ID
                                                            fields { positions: true } })");
  ASSERT_TRUE(IdsOf(all) == ids);
  ASSERT_EQ(all.answers(0).positions_size(), 3 * ids.size());
  for (int row = 0; row < all.answers(0).ids_size(); ++row) {
    ASSERT_EQ(all.answers(0).positions(3 * row + 1), ids[row] % 1013);
  }
  EXPECT_TRUE(IdsOf(Run("world: 'million'" + kAskAll)) == ids);

  const v1::TickReply once = TickOnce(kAskAll + count);
  ASSERT_EQ(once.answers_size(), 2);
  EXPECT_EQ(once.answers(0).error().code(), grpc::RESOURCE_EXHAUSTED);
  EXPECT_THAT(once.answers(1).counts(), ElementsAre(ids.size()));
}

TEST_P(WireTest, LongListsOfCountsAndUnknownIdsComeInPartsToo) {
  constexpr int kRows = 600'000;
  v1::TickRequest part = Request("more: true");
  part.mutable_removes()->Resize(kRows / 2, 77);
  ASSERT_TRUE(stream_->Write(part));
  ASSERT_TRUE(stream_->Write(part));
  const v1::TickReply reply =
      Run("queries { region { all_of {} } count_only: true questions: 4500000 }");
  EXPECT_EQ(std::ranges::count(reply.unknown_removes(), 77), kRows);
  ASSERT_EQ(reply.answers_size(), 1);
  EXPECT_EQ(std::ranges::count(reply.answers(0).counts(), 3), 4'500'000);
}

TEST_P(WireTest, AClientThatStopsReadingDelaysNobodyElse) {
  const auto stalled = stub_->Tick(NewContext());
  // The reply, of 24 MB, is far more than the transport buffers.
  ASSERT_TRUE(stalled->Write(Request("queries { region { all_of {} } questions: 1000000 }")));
  v1::TickReply first;
  ASSERT_TRUE(stalled->Read(&first));
  ASSERT_TRUE(first.more());
  for (const EntityId id : {1, 2, 3}) {
    EXPECT_EQ(IdsOf(Run("removes: " + std::to_string(id) + kAskAll)).size(), 3 - id);
  }
  EXPECT_EQ(IdsOf(first).size() + IdsOf(ReadReply(*stalled)).size(), 3'000'000);
}

TEST_P(WireTest, HealthAndReflectionAnswer) {
  // These protocols' messages are written out in bytes, as no stubs for them are installed.
  const std::string serving = "\x08\x01";
  const std::string list_services = "\x3a\x01*";
  const std::string file_containing_service = std::string("\x22\x0e") + "ambit.v1.Ambit";
  const std::string file_containing_health = std::string("\x22\x15") + "grpc.health.v1.Health";
  EXPECT_THAT(SendBytes("/grpc.health.v1.Health/Check", {""}).replies, ElementsAre(serving));
  EXPECT_THAT(
      SendBytes("/grpc.reflection.v1alpha.ServerReflection/ServerReflectionInfo",
                {list_services, file_containing_service, file_containing_health})
          .replies,
      ElementsAre(HasSubstr("ambit.v1.Ambit"), HasSubstr("TickOnce"), HasSubstr("NOT_SERVING")));
}

TEST_P(WireTest, TheServerDescribesItself) {
  v1::ServerInfo info;
  ASSERT_TRUE(stub_->GetServerInfo(NewContext(), {}, &info).ok());
  EXPECT_NE(info.version(), "");
  EXPECT_EQ(info.simd_target(), core::SimdTargetName());
  EXPECT_EQ(info.distance_kernel(), "squared");
  EXPECT_EQ(info.threads(), 4);
}

INSTANTIATE_TEST_SUITE_P(, WireTest, ::testing::Values(Transport::kUnix, Transport::kTcp),
                         ::testing::PrintToStringParamName());

}  // namespace
}  // namespace ambit::test
