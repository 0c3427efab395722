// Watches, subscribers and ownership, as a client in any language meets them.
#include <gmock/gmock.h>

#include <chrono>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <thread>
#include <utility>

#include "tests/e2e/wire_fixture.h"
#include "tests/e2e/wire_relay.h"
#include "tests/server/events.h"

namespace ambit::test {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;
using ::testing::SizeIs;
using ::testing::StartsWith;

using Feed = grpc::ClientReaderWriter<v1::SubscribeRequest, v1::Update>;

v1::Update Change(Feed& feed, const std::string& text) {
  EXPECT_TRUE(feed.Write(FromText<v1::SubscribeRequest>(text)));
  return ReadReply(feed);
}

grpc::Status End(Feed& feed) {
  v1::Update part;
  EXPECT_FALSE(feed.Read(&part)) << part.ShortDebugString();
  return feed.Finish();
}

class WireWatchTest : public WireFixture {
 protected:
  std::unique_ptr<Feed> Subscribe() { return stub_->Subscribe(NewContext()); }

  static v1::TickReply RunOn(Stream& stream, const std::string& text) {
    EXPECT_TRUE(stream.Write(Request(text)));
    return ReadReply(stream);
  }

  uint64_t WatchCount() {
    v1::WorldInfo info;
    const auto request = FromText<v1::GetWorldRequest>("name: 'arena'");
    EXPECT_TRUE(stub_->GetWorld(NewContext(), request, &info).ok());
    return info.watches();
  }
};

TEST_F(WireWatchTest, ASubscriberGetsTheMembersAndThenEachChangeWithItsVersion) {
  const auto feed = Subscribe();
  const v1::Update first = Change(*feed, "world: 'arena' sequence: 5" + WatchText(7, 2));
  EXPECT_THAT(Lines(first.events()), ElementsAre("7: ENTERED 1", "7: ENTERED 2"));
  EXPECT_THAT(first.events().located_ids(), IsEmpty());
  EXPECT_EQ(first.sequence(), 5);
  EXPECT_EQ(first.version(), 1);
  ASSERT_TRUE(feed->WritesDone());

  Run("moves { ids: 3 positions: [9, 0] }");
  const v1::TickReply reply = Run("frame: 60 time: 1.5 moves { ids: 2 positions: [9, 0] }");
  const v1::Update second = ReadReply(*feed);
  EXPECT_THAT(Lines(second.events()), ElementsAre("7: LEFT_UNMATCHED 2"));
  EXPECT_EQ(second.epoch(), reply.epoch());
  EXPECT_EQ(second.version(), 3);
  EXPECT_EQ(second.frame(), 60);
  EXPECT_EQ(second.time(), 1.5);
  EXPECT_EQ(second.sequence(), 5);
}

TEST_F(WireWatchTest, AFollowerSeesPositionsUntilTheWatchEndsWithItsStream) {
  grpc::ClientContext* context = NewContext();
  const auto holder = stub_->Tick(context);
  EXPECT_THAT(Lines(RunOn(*holder, WatchText(7, 1)).events()), ElementsAre("7: ENTERED 1"));
  const auto feed = Subscribe();
  const v1::Events first = Change(*feed, "world: 'arena' positions: true follows: 7").events();
  EXPECT_THAT(Lines(first), ElementsAre("7: ENTERED 1"));
  EXPECT_THAT(first.positions(), ElementsAre(1, 0));

  Run("moves { ids: [1, 3] positions: [0, 0.5, 4, 4] }");
  const v1::Events moved = ReadReply(*feed).events();
  EXPECT_THAT(Lines(moved), IsEmpty());
  EXPECT_THAT(moved.located_ids(), ElementsAre(1));
  EXPECT_THAT(moved.positions(), ElementsAre(0, 0.5));

  EXPECT_EQ(WatchCount(), 1);
  context->TryCancel();
  EXPECT_THAT(Lines(ReadReply(*feed).events()), ElementsAre("7: LEFT_ENDED 1", "7: ended"));
  EXPECT_EQ(WatchCount(), 0);
}

TEST_F(WireWatchTest, AFollowerHearsWhoIsDueAndTheFieldsThatItChose) {
  const auto feed = Subscribe();
  Change(*feed, "world: 'arena' follows: 7 fields { positions: true velocities: true }");
  const v1::TickReply reply =
      Run("watches { keys: 7 budget: 2 distance_from: [0, 0] region { all_of {} } }");
  EXPECT_EQ(DueOf(reply.events()), (DueLists{{7, {1, 2}}}));
  EXPECT_THAT(ReadReply(*feed).events().changed().ids(), ElementsAre(1, 2, 3));

  const v1::Events quiet = Run("").events();
  EXPECT_EQ(DueOf(quiet), (DueLists{{7, {1, 3}}}));
  EXPECT_EQ(ReadReply(*feed).events().DebugString(), quiet.DebugString());

  Run("moves { ids: 3 positions: [9, 9] } teleports: 3 patches { ids: 1 velocities: [4, 5] }");
  const v1::Events moved = ReadReply(*feed).events();
  EXPECT_THAT(moved.changed().positions(), ElementsAre(1, 0, 9, 9));
  EXPECT_THAT(moved.changed().velocities(), ElementsAre(4, 5, 0, 0));
  EXPECT_THAT(moved.teleported_ids(), ElementsAre(3));
}

TEST_F(WireWatchTest, AKeyPassesOnlyToTheSameWriter) {
  Run("writer: 5 sequence: 1" + WatchText(7, 1));
  const auto other = stub_->Tick(NewContext());
  const std::string before = State();
  const v1::Error error =
      RunOn(*other, "writer: 6 sequence: 1 removes: 3" + WatchText(7, 2)).error();
  EXPECT_EQ(error.code(), grpc::ALREADY_EXISTS);
  EXPECT_THAT(error.message(), StartsWith("watches[0].keys: "));
  EXPECT_EQ(State(), before);
  EXPECT_THAT(Lines(RunOn(*other, "writer: 5 sequence: 2" + WatchText(7, 2)).events()),
              ElementsAre("7: ENTERED 1", "7: ENTERED 2"));
  EXPECT_EQ(WatchCount(), 1);
}

TEST_F(WireWatchTest, AStalledReaderIsRightAgainWhenItReads) {
  constexpr int kEntities = 5'000;
  constexpr int kTicks = 36;
  // Its window stays at 64 KiB, which is less than one update.
  grpc::ChannelArguments arguments;
  arguments.SetInt(GRPC_ARG_HTTP2_BDP_PROBE, 0);
  const auto feed = Connect(server_.address(), arguments)->Subscribe(NewContext());
  Mirror mirror;
  mirror.Apply(Change(*feed, R"(world: 'arena' positions: true
      watches { keys: 7 region { box { lo: [0, 0] hi: [1e6, 1e6] } } })")
                   .events());

  uint64_t version = 0;
  for (int tick = 1; tick <= kTicks; ++tick) {
    v1::TickRequest request = RowIn("arena", kEntities, tick);
    for (int id = tick % 3; id < kEntities; id += 3) {
      request.mutable_upserts()->set_positions(2 * id + 1, -1);
    }
    version = Run(request).version();
  }

  int updates = 0;
  for (uint64_t seen = 0; seen < version && !HasFailure(); ++updates) {
    const v1::Update update = ReadReply(*feed);
    mirror.Apply(update.events());
    seen = update.version();
  }
  EXPECT_LE(updates, 20);  // 16 wait in the server, and the rest are merged.
  std::set<uint64_t> inside;
  for (int id = 0; id < kEntities; ++id) {
    if (id % 3 == kTicks % 3) continue;
    inside.insert(id);
    ASSERT_EQ(mirror.positions[id], (std::pair<double, double>(id, kTicks)));
  }
  EXPECT_EQ(mirror.members[7], inside);
}

TEST_F(WireWatchTest, EventsOfAnySizeReachAStockClient) {
  constexpr int kEntities = 60'000;
  const std::string watches = R"(watches { keys: [1, 2, 3, 4, 5, 6, 7, 8, 9] region { all_of {} }
      budget: 60000 distance_from: [0, 0] })";
  Run(RowIn("arena", kEntities, 0));
  for (const v1::Events& events :
       {Run(watches).events(), Change(*Subscribe(), "world: 'arena'" + watches).events()}) {
    EXPECT_GT(events.ByteSizeLong(), size_t{4} << 20);
    std::map<uint64_t, uint64_t> next_id;
    int wrong = 0;
    ForEachRow(events, [&](uint64_t key, int row) { wrong += events.ids(row) != next_id[key]++; });
    EXPECT_EQ(wrong, 0);
    EXPECT_THAT(next_id, SizeIs(9));
    EXPECT_THAT(next_id, ::testing::Each(::testing::Pair(::testing::_, kEntities)));
  }
  const v1::Events quiet = Run("").events();
  EXPECT_GT(quiet.ByteSizeLong(), size_t{4} << 20);
  const DueLists due = DueOf(quiet);
  EXPECT_THAT(due, SizeIs(9));
  for (const auto& [key, ids] : due) EXPECT_EQ(ids.size(), kEntities);
}

TEST_F(WireWatchTest, ARefusedRequestLeavesTheStreamOpen) {
  const auto feed = Subscribe();
  const v1::Update refusal = Change(*feed, "world: 'arena' sequence: 1" + WatchText(7, -1));
  EXPECT_EQ(refusal.error().code(), grpc::INVALID_ARGUMENT);
  EXPECT_THAT(refusal.error().message(), StartsWith("watches[0].region.sphere.radius: "));
  EXPECT_EQ(refusal.sequence(), 1);
  EXPECT_THAT(Lines(Change(*feed, WatchText(7, 1)).events()), ElementsAre("7: ENTERED 1"));
}

TEST_F(WireWatchTest, CallsThatCannotWatchFailWithTheCause) {
  const auto feed = Subscribe();
  feed->Write(FromText<v1::SubscribeRequest>("world: 'nowhere'"));
  const grpc::Status missing = End(*feed);
  EXPECT_EQ(missing.error_code(), grpc::NOT_FOUND);
  EXPECT_THAT(missing.error_message(), StartsWith("world: "));

  for (const std::string field : {"distances", "contacts"}) {
    const auto picky = Subscribe();
    picky->Write(FromText<v1::SubscribeRequest>("world: 'arena' fields { " + field + ": true }"));
    const grpc::Status refused = End(*picky);
    EXPECT_EQ(refused.error_code(), grpc::INVALID_ARGUMENT);
    EXPECT_THAT(refused.error_message(), StartsWith("fields." + field + ": "));
  }

  const std::string method = "/ambit.v1.Ambit/Subscribe";
  const std::string good = FromText<v1::SubscribeRequest>("world: 'arena'").SerializeAsString();
  EXPECT_EQ(SendBytes(method, {}).status.error_message(), "request: is missing");
  EXPECT_THAT(SendBytes(method, {good, "\xff"}).status.error_message(),
              StartsWith("request: is not a valid ambit.v1.SubscribeRequest"));

  v1::TickReply unused;
  EXPECT_THAT(stub_->TickOnce(NewContext(), Request(WatchText(7, 1)), &unused).error_message(),
              StartsWith("watches: "));
}

TEST_F(WireWatchTest, ACancelledSubscribersWatchesEnd) {
  for (const bool half_closed : {false, true}) {
    grpc::ClientContext* context = NewContext();
    const auto feed = stub_->Subscribe(context);
    if (half_closed) {
      feed->WriteLast(FromText<v1::SubscribeRequest>("world: 'arena'" + WatchText(7, 1)), {});
      ReadReply(*feed);
    } else {
      Change(*feed, "world: 'arena'" + WatchText(7, 1));
    }
    EXPECT_EQ(WatchCount(), 1);
    context->TryCancel();
    for (int wait = 0; wait < 6000 && WatchCount() > 0; ++wait) {
      std::this_thread::sleep_for(std::chrono::milliseconds(10));
    }
    EXPECT_EQ(WatchCount(), 0);
  }
}

TEST_F(WireWatchTest, DeletingTheWorldEndsItsSubscribers) {
  const auto feed = Subscribe();
  Change(*feed, "world: 'arena'" + WatchText(7, 1));
  v1::DeleteWorldReply unused;
  const auto request = FromText<v1::DeleteWorldRequest>("name: 'arena'");
  ASSERT_TRUE(stub_->DeleteWorld(NewContext(), request, &unused).ok());
  EXPECT_EQ(End(*feed).error_code(), grpc::NOT_FOUND);
}

TEST_F(WireWatchTest, StoppingTheServerEndsItsSubscribers) {
  const auto feed = Subscribe();
  Change(*feed, "world: 'arena'");
  stream_->WritesDone();
  server_.Restart();
  const grpc::Status status = End(*feed);
  EXPECT_EQ(status.error_code(), grpc::UNAVAILABLE);
  EXPECT_EQ(status.error_message(), "the server is stopping");
}

const std::string kOwnedUpsert = "writer: 5 sequence: 1 upserts { ids: 9 positions: [0, 0] } ";

TEST_F(WireWatchTest, AKilledWritersEntitiesGoAfterItsGrace) {
  Relay relay(server_.address());
  const auto writer = Connect(relay.address())->Tick(NewContext());
  EXPECT_TRUE(RunOn(*writer, kOwnedUpsert + "grace: 0.05").ownership_begun());
  const auto feed = Subscribe();
  Change(*feed, "world: 'arena'" + WatchText(7, 3));
  relay.Kill();
  EXPECT_THAT(Lines(ReadReply(*feed).events()), ElementsAre("7: LEFT_REMOVED 9"));
  EXPECT_TRUE(Run("writer: 5 sequence: 2 grace: 1").ownership_begun());
}

TEST_F(WireWatchTest, AKilledWritersEntitiesStayWithNoGraceOrWithinIt) {
  const auto feed = Subscribe();
  Change(*feed, "world: 'arena' follows: 7");
  for (const std::string stamp : {"writer: 5 ", "writer: 6 grace: 3600 "}) {
    Relay relay(server_.address());
    const auto writer = Connect(relay.address())->Tick(NewContext());
    RunOn(*writer, stamp + "sequence: 1 upserts { ids: 9 positions: [0, 0] }" + WatchText(7, 0));
    ReadReply(*feed);
    relay.Kill();
    EXPECT_THAT(Lines(ReadReply(*feed).events()), ElementsAre("7: LEFT_ENDED 9", "7: ended"));

    const v1::TickReply back = Run(stamp + "sequence: 2 queries { region { ids { ids: 9 } } }");
    EXPECT_FALSE(back.ownership_begun());
    EXPECT_EQ(IdsOf(back), Ids{9});
  }
}

TEST_F(WireWatchTest, AWriterWhoseHostDiesCountsAsGone) {
  const TempDir directory;
  const auto server =
      server::Server::Start({.listen = "unix:" + directory.File("ambit.sock"),
                             .threads = 1,
                             .timeouts = {.ping_after = std::chrono::milliseconds(100),
                                          .ping_timeout = std::chrono::seconds(1)}});
  ASSERT_TRUE(server.ok());
  const auto stub = Connect((*server)->address());
  v1::WorldInfo unused;
  const auto create = FromText<v1::CreateWorldRequest>("name: 'arena' dimensions: 2");
  ASSERT_TRUE(stub->CreateWorld(NewContext(), create, &unused).ok());

  Relay relay((*server)->address());
  const auto writer = Connect(relay.address())->Tick(NewContext());
  RunOn(*writer, kOwnedUpsert + "grace: 0");
  const auto feed = stub->Subscribe(NewContext());
  EXPECT_THAT(Lines(Change(*feed, "world: 'arena'" + WatchText(7, 1)).events()),
              ElementsAre("7: ENTERED 9"));
  relay.Silence();
  EXPECT_THAT(Lines(ReadReply(*feed).events()), ElementsAre("7: LEFT_REMOVED 9"));
}

}  // namespace
}  // namespace ambit::test
