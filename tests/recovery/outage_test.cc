// One thing at a time that can go wrong between a World and the real server.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <chrono>
#include <csignal>
#include <future>
#include <map>
#include <numeric>
#include <optional>
#include <set>
#include <vector>

#include "ambit/client.h"
#include "ambit/v1/ambit.grpc.pb.h"
#include "client/cpp/src/recovery/journal.h"
#include "grpcpp/create_channel.h"
#include "tests/recovery/cutting_proxy.h"
#include "tests/recovery/sidecar.h"

namespace ambit::test {
namespace {

using namespace std::chrono_literals;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Pair;
using ::testing::StartsWith;

const ClientOptions kPatient = {.timeout = 60s, .writer_patience = 60s};

class OutageTest : public ::testing::Test {
 protected:
  OutageTest() { sidecar_.Start(); }

  World Open(const WorldOptions& options = {}) { return Open(sidecar_.address(), options); }
  static World Open(const std::string& address, const WorldOptions& options = {}) {
    return Client(address, kPatient).CreateWorld("w", {.dimensions = 2}, options).value();
  }

  void Put(EntityId id, double x) { ASSERT_TRUE(tick_.Upsert({id, {x, 0}}).ok()); }
  Code Run(World& world) {
    return world.Run(std::exchange(tick_, world.NewTick())).status().code();
  }

  // Where each entity is on the first axis, once the world is whole.
  static std::map<EntityId, double> Contents(World& world) {
    Tick tick(2);
    const QueryTicket all = tick.Ask(Query().WithPositions()).value();
    const Reply reply = RunWhenWhole(world, tick).value();
    const Answer answer = reply[all][0];
    std::map<EntityId, double> contents;
    for (size_t i = 0; i < answer.count; ++i) contents[answer.ids[i]] = answer.positions[2 * i];
    return contents;
  }

  bool Has(uint64_t entities) const {
    const Result<WorldInfo> info = Client(sidecar_.address()).GetWorldInfo("w");
    return info.ok() && info->entities == entities;
  }

  Sidecar sidecar_;
  Tick tick_{2};
};

TEST_F(OutageTest, TheFirstReplyAfterAKillKeepsToTheBudget) {
  World world = Open();
  for (EntityId id = 1; id <= 6; ++id) Put(id, static_cast<double>(id));
  const Watch watch = tick_.AddWatch(WatchSpec(Around(60)).For(1).Budget(2)).value();
  ASSERT_EQ(Run(world), Code::kOk);
  sidecar_.Restart();
  ASSERT_TRUE(Eventually([&] { return Has(6); }));
  const Reply first = RunWhenWhole(world, Tick(2)).value();
  EXPECT_TRUE(first.recovered());
  EXPECT_EQ(std::vector(first.due().ids.begin(), first.due().ids.end()),
            (std::vector<EntityId>{2, 3}));
}

TEST_F(OutageTest, AnIdleWriterComesBackWithItsWatchesAndCallsNothing) {
  World world = Open();
  const auto game = std::this_thread::get_id();
  std::vector<EntityId> entered;
  const auto enter = [&](const WatchEvent& event) {
    EXPECT_EQ(std::this_thread::get_id(), game);
    entered.push_back(event.id);
  };
  Put(1, 0);
  const Watch watch = tick_.AddWatch(7, Everything(), {enter}).value();
  ASSERT_EQ(Run(world), Code::kOk);
  Subscription gateway = Client(sidecar_.address(), kPatient).Subscribe("w").value();
  const Watch view = gateway.Follow(7).value();
  ASSERT_FALSE(gateway.Wait(60s)->reset());
  // Its result is never taken.
  Put(2, 0);
  ASSERT_TRUE(world.Send(std::exchange(tick_, Tick(2))).ok());
  ASSERT_TRUE(gateway.Wait(60s).ok());

  sidecar_.Restart();
  Result<Update> update = gateway.Wait(60s);
  EXPECT_EQ(update.status().code(), Code::kUnavailable);
  ASSERT_TRUE(Eventually([&] { return (update = gateway.Wait(60s)).ok(); }));
  EXPECT_TRUE(update->reset());
  EXPECT_THAT(update->events().ids, IsEmpty());
  EXPECT_THAT(view.members(), ElementsAre(1, 2));
  EXPECT_THAT(entered, ElementsAre(1));

  EXPECT_TRUE(world.Run(tick_)->recovered());
  EXPECT_FALSE(world.Run(tick_)->recovered());
  EXPECT_EQ(world.epoch(), update->epoch());
  EXPECT_THAT(entered, ElementsAre(1, 2));
}

TEST_F(OutageTest, WritesAndWatchesOfTheGapAreKeptButNotThoseRefused) {
  World world = Open();
  for (const EntityId id : {1, 2, 3}) Put(id, 0);
  const Watch dropped = tick_.AddWatch(Everything()).value();
  ASSERT_EQ(Run(world), Code::kOk);
  Put(4, 0);
  ASSERT_TRUE(tick_.SetBody(1, "no such body").ok());
  ASSERT_EQ(Run(world), Code::kNotFound);

  sidecar_.Kill();
  ASSERT_EQ(Run(world), Code::kUnavailable);
  tick_.Remove(1);
  ASSERT_TRUE(tick_.Move(2, {20, 0}).ok());
  Put(5, 50);
  tick_.DropWatch(dropped);
  const Watch added = tick_.AddWatch(Sphere({0, 0}, 30)).value();
  ASSERT_EQ(Run(world), Code::kUnavailable);
  sidecar_.Start();
  EXPECT_THAT(Contents(world), ElementsAre(Pair(2, 20), Pair(3, 0), Pair(5, 50)));
  EXPECT_TRUE(dropped.ended());
  EXPECT_THAT(added.members(), ElementsAre(2, 3));
}

TEST_F(OutageTest, VehiclesKeepExactPlacesAndCountTheLapsOfTheGap) {
  World world = Open();
  ASSERT_TRUE(tick_.DefineTrack(Ring()).ok());
  for (EntityId id = 0; id < 40; ++id) {
    Put(id, 0);
    ASSERT_TRUE(tick_.MoveOnTrack(id, "ring", AtDistance(0x50000 + 1637 * id, 0.25)).ok());
  }
  ASSERT_EQ(Run(world), Code::kOk);
  sidecar_.Kill();
  for (int step = 1; step <= 750; ++step) {
    ASSERT_TRUE(tick_.Move(0, OnRing(step / 100.0)).ok());
    ASSERT_EQ(Run(world), Code::kUnavailable);
  }
  const QueryTicket all = tick_.Ask(Query().OrderById().WithPlaces()).value();
  for (int restarts = 0; restarts < 2; ++restarts) {
    sidecar_.Restart();
    const Reply reply = RunWhenWhole(world, tick_).value();
    EXPECT_NEAR(reply[all][0].place(0).distance, 0xC8000, 1);
    for (int id = 1; id < 40; ++id) {
      EXPECT_EQ(reply[all][0].place(id).distance, 0x50000 + 1637 * id);
      EXPECT_EQ(reply[all][0].place(id).cross, 0.25);
    }
  }
}

TEST_F(OutageTest, APlacedVehicleKeepsTheHeightOfItsLastMove) {
  World world =
      Client(sidecar_.address(), kPatient).CreateWorld("hills", {.dimensions = 3}).value();
  tick_ = world.NewTick();
  ASSERT_TRUE(tick_.DefineTrack(Ring()).ok());
  for (const EntityId id : {0, 1, 2}) ASSERT_TRUE(tick_.Upsert({id, {0, 0, 1}}).ok());
  ASSERT_EQ(Run(world), Code::kOk);
  const auto lift = [&](EntityId id) { return tick_.Move(id, {0, 0, 5}).ok(); };
  const auto place = [&](EntityId id) { return tick_.MoveOnTrack(id, "ring", AtAlong(9)).ok(); };
  ASSERT_TRUE(lift(0) && place(0));
  ASSERT_EQ(Run(world), Code::kOk);
  sidecar_.Kill();
  ASSERT_TRUE(lift(1) && place(1) && lift(2));
  ASSERT_EQ(Run(world), Code::kUnavailable);
  ASSERT_TRUE(place(2));
  ASSERT_EQ(Run(world), Code::kUnavailable);
  sidecar_.Restart();
  const QueryTicket all = tick_.Ask(Query().OrderById().WithPositions().WithPlaces()).value();
  const Reply reply = RunWhenWhole(world, tick_).value();
  for (const size_t id : {0, 1, 2}) {
    EXPECT_EQ(reply[all][0].positions[3 * id + 2], 5) << id;
    EXPECT_NEAR(reply[all][0].place(id).along, 9, 1e-9) << id;
  }
}

TEST_F(OutageTest, AHandOverHoldsWhicheverWriterIsBackFirst) {
  for (const bool giver_is_last : {false, true}) {
    sidecar_.Restart();
    CuttingProxy proxy(sidecar_.address());
    World giver = Open(giver_is_last ? proxy.address() : sidecar_.address());
    World taker = Open(giver_is_last ? sidecar_.address() : proxy.address());
    Put(9, 0);
    ASSERT_EQ(Run(taker), Code::kOk);
    for (const EntityId id : {1, 2, 3}) Put(id, 10);
    ASSERT_EQ(Run(giver), Code::kOk);
    tick_.Remove(3);
    ASSERT_EQ(Run(taker), Code::kOk);
    ASSERT_EQ(Run(giver), Code::kOk);
    Put(1, 20);
    ASSERT_EQ(Run(taker), Code::kOk);

    proxy.Block();
    sidecar_.Restart();
    World& first = giver_is_last ? taker : giver;
    ASSERT_TRUE(Eventually([&] { return Run(first) == Code::kOk; }));
    EXPECT_TRUE(first.Run(tick_)->restoring());
    proxy.Unblock();
    EXPECT_THAT(Contents(giver), ElementsAre(Pair(1, 20), Pair(2, 10), Pair(9, 0)));
  }
}

TEST_F(OutageTest, WritesToAnothersEntitiesWaitForIt) {
  CuttingProxy proxy(sidecar_.address());
  World zone = Open(proxy.address());
  World physics = Open();
  Put(1, 0);
  ASSERT_EQ(Run(zone), Code::kOk);
  ASSERT_EQ(Run(physics), Code::kOk);
  proxy.Block();
  sidecar_.Kill();
  ASSERT_TRUE(tick_.Move(1, {5, 0}).ok());
  ASSERT_EQ(Run(physics), Code::kUnavailable);
  sidecar_.Start();
  ASSERT_TRUE(
      Eventually([&] { return physics.Run(tick_).status().message().starts_with("waiting"); }));
  proxy.Unblock();
  EXPECT_THAT(Contents(physics), ElementsAre(Pair(1, 5)));
}

TEST_F(OutageTest, ATickThatNeedsAnothersBodyWaitsForIt) {
  CuttingProxy proxy(sidecar_.address());
  World other = Open(proxy.address());
  World world = Open();
  ASSERT_TRUE(tick_.DefineBody({"hull", {0, 0}, {1}}).ok());
  ASSERT_EQ(Run(other), Code::kOk);
  ASSERT_EQ(Run(world), Code::kOk);
  proxy.Block();
  sidecar_.Restart();
  ASSERT_TRUE(Eventually([&] { return Run(world) == Code::kOk; }));
  ASSERT_TRUE(tick_.Upsert({.id = 1, .position = {0, 0}, .body = "hull"}).ok());
  ASSERT_EQ(Run(world), Code::kUnavailable);
  proxy.Unblock();
  const QueryTicket all = tick_.Ask(Query().WithBodies()).value();
  const Reply reply = RunWhenWhole(world, tick_).value();
  EXPECT_THAT(reply[all][0].bodies, ElementsAre("hull"));
}

TEST_F(OutageTest, WatchesAndGatewaysWaitForAWriterUntilThePatienceRunsOut) {
  const Client client(sidecar_.address(), {.timeout = 60s, .writer_patience = 300ms});
  std::optional<World> other = Open();
  Put(2, 0);
  ASSERT_EQ(Run(*other), Code::kOk);
  World world = client.OpenWorld("w").value();
  Put(1, 0);
  const Watch watch = tick_.AddWatch(7, Everything()).value();
  ASSERT_EQ(Run(world), Code::kOk);
  Subscription gateway = client.Subscribe("w").value();
  const Watch view = gateway.Follow(7).value();
  ASSERT_TRUE(gateway.Wait(60s).ok());

  sidecar_.Kill();
  other.reset();
  sidecar_.Start();
  ASSERT_TRUE(Eventually([&] {
    const Result<Reply> reply = world.Run(tick_);
    const bool whole = reply.ok() && !reply->restoring();
    EXPECT_EQ(watch.contains(2), !whole);
    return whole;
  }));
  Result<Update> update = gateway.Wait(60s);
  ASSERT_TRUE(Eventually([&] { return (update = gateway.Wait(60s)).ok(); }));
  EXPECT_TRUE(update->reset());
  EXPECT_THAT(view.members(), ElementsAre(1));
}

TEST_F(OutageTest, ADeletedWorldIsNotBroughtBack) {
  CuttingProxy proxy(sidecar_.address());
  World cut_off = Open(proxy.address());
  World connected = Open();
  for (World* world : {&cut_off, &connected}) {
    Put(1, 0);
    ASSERT_EQ(Run(*world), Code::kOk);
  }
  proxy.Block();
  ASSERT_TRUE(Client(sidecar_.address()).DeleteWorld("w").ok());
  proxy.Unblock();
  for (int restarts = 0; restarts < 2; ++restarts) {
    for (World* world : {&cut_off, &connected}) {
      EXPECT_EQ(RunWhenWhole(*world, tick_).status().code(), Code::kNotFound);
    }
    EXPECT_THAT(Client(sidecar_.address()).ListWorlds().value(), IsEmpty());
    sidecar_.Restart();
  }
}

TEST_F(OutageTest, EntitiesComeBackAfterTheirGraceRanOutUnlessTakenOver) {
  CuttingProxy proxy(sidecar_.address());
  World owner = Open(proxy.address(), {.grace = 0ms});
  for (const EntityId id : {1, 2}) Put(id, 10);
  ASSERT_EQ(Run(owner), Code::kOk);
  proxy.Block();
  ASSERT_TRUE(Eventually([&] { return Has(0); }));
  World other = Open({.recover = false});
  Put(2, 20);
  ASSERT_EQ(Run(other), Code::kOk);
  proxy.Unblock();
  EXPECT_TRUE(RunWhenWhole(owner, tick_)->recovered());
  EXPECT_THAT(Contents(owner), ElementsAre(Pair(1, 10), Pair(2, 20)));
}

TEST_F(OutageTest, WhatTheServerWouldHaveRefusedDoesNotHoldUpARestore) {
  World world = Open();
  ASSERT_TRUE(tick_.DefineBody({"hull", {0, 0}, {1}}).ok());
  ASSERT_TRUE(tick_.Upsert({.id = 1, .position = {1, 0}, .body = "hull"}).ok());
  const Watch good = tick_.AddWatch(Everything()).value();
  ASSERT_EQ(Run(world), Code::kOk);
  sidecar_.Kill();
  Track too_fine = Ring();
  too_fine.spacing = 1e-9;
  ASSERT_TRUE(tick_.DefineTrack(too_fine).ok());
  ASSERT_TRUE(tick_.Upsert({.id = 2, .position = {2, 0}, .body = "no such body"}).ok());
  ASSERT_TRUE(tick_.PutOnTrack(2, "ring").ok());
  const Watch bad = tick_.AddWatch(Expression("nonsense")).value();
  ASSERT_EQ(Run(world), Code::kUnavailable);
  sidecar_.Start();
  EXPECT_THAT(RunWhenWhole(world, tick_).status().message(), IsEmpty());
  EXPECT_THAT(Contents(world), ElementsAre(Pair(1, 1), Pair(2, 2)));
  EXPECT_TRUE(bad.ended());
  EXPECT_THAT(bad.status().message(), HasSubstr("expression"));
  EXPECT_THAT(good.members(), ElementsAre(1, 2));
}

TEST_F(OutageTest, WhatIsInUseOutlivesItsRemovalInTheGap) {
  World world = Open();
  ASSERT_TRUE(tick_.DefineBody({"hull", {0, 0}, {1}}).ok());
  ASSERT_TRUE(tick_.DefineTrack(Ring()).ok());
  ASSERT_TRUE(tick_.Upsert({.id = 1, .position = {1, 0}, .body = "hull"}).ok());
  ASSERT_TRUE(tick_.MoveOnTrack(1, "ring", AtDistance(0x58000)).ok());
  ASSERT_EQ(Run(world), Code::kOk);
  sidecar_.Kill();
  ASSERT_TRUE(tick_.RemoveBody("hull").ok());
  ASSERT_TRUE(tick_.RemoveTrack("ring").ok());
  ASSERT_EQ(Run(world), Code::kUnavailable);
  sidecar_.Start();
  const QueryTicket all = tick_.Ask(Query().WithPlaces()).value();
  const Reply reply = RunWhenWhole(world, tick_).value();
  EXPECT_EQ(reply[all][0].place(0).distance, 0x58000);
  EXPECT_EQ(Client(sidecar_.address()).GetBodies("w").value().size(), 1);
}

TEST_F(OutageTest, ARestoreThatIsRefusedSaysWhyAndIsTriedAgain) {
  CuttingProxy proxy(sidecar_.address());
  World world = Open(proxy.address());
  Put(1, 0);
  ASSERT_EQ(Run(world), Code::kOk);
  proxy.Block();
  sidecar_.Restart();
  const Client client(sidecar_.address());
  ASSERT_TRUE(client.CreateWorld("w", {.dimensions = 3}).ok());
  proxy.Unblock();
  ASSERT_TRUE(Eventually([&] {
    return world.Run(tick_).status().message().find("3 dimensions") != std::string::npos;
  }));
  ASSERT_TRUE(client.DeleteWorld("w").ok());
  EXPECT_THAT(Contents(world), ElementsAre(Pair(1, 0)));
}

TEST_F(OutageTest, ATickPastALimitIsNotSentAgain) {
  sidecar_.Restart({"--max-entities", "1"});
  World world = Open();
  Put(1, 0);
  ASSERT_EQ(Run(world), Code::kOk);
  Put(2, 0);
  EXPECT_EQ(Run(world), Code::kResourceExhausted);
  sidecar_.Restart();
  EXPECT_THAT(Contents(world), ElementsAre(Pair(1, 0)));
}

TEST_F(OutageTest, ARestorePastALimitNamesItUntilTheGameMakesItFit) {
  World world = Open();
  Put(1, 0);
  Put(2, 0);
  ASSERT_EQ(Run(world), Code::kOk);
  sidecar_.Restart({"--max-entities", "1"});
  ASSERT_TRUE(Eventually([&] {
    return world.Run(tick_).status().message().find("--max-entities") != std::string::npos;
  }));
  EXPECT_TRUE(Has(0));
  tick_.Remove(2);
  EXPECT_EQ(Run(world), Code::kUnavailable);
  EXPECT_THAT(Contents(world), ElementsAre(Pair(1, 0)));
}

TEST_F(OutageTest, AWriterWithNoStreamIsToldWhyAndGetsOneThatComesFree) {
  sidecar_.Restart({"--max-streams", "1"});
  std::optional<World> first = Open();
  ASSERT_EQ(Run(*first), Code::kOk);
  World second = Open();
  Put(1, 0);
  ASSERT_TRUE(Eventually([&] {
    return second.Run(tick_).status().message().find("--max-streams") != std::string::npos;
  }));
  first.reset();
  ASSERT_TRUE(Eventually([&] { return Run(second) == Code::kOk; }));
  EXPECT_THAT(Contents(second), ElementsAre(Pair(1, 0)));
}

TEST_F(OutageTest, AWatchThatEndsAtALimitSaysWhich) {
  sidecar_.Restart({"--max-watch-members", "1"});
  World world = Open();
  Put(1, 0);
  Put(2, 0);
  const Watch watch = tick_.AddWatch(7, Everything()).value();
  ASSERT_EQ(Run(world), Code::kOk);
  EXPECT_TRUE(watch.ended());
  EXPECT_THAT(watch.status().message(), HasSubstr("--max-watch-members"));
}

TEST_F(OutageTest, WritersAndGatewaysMayStartBeforeTheServer) {
  sidecar_.Kill();
  const Client client(sidecar_.address());
  EXPECT_EQ(client.CreateWorld("w", {}).status().code(), Code::kUnavailable);
  EXPECT_THAT(
      client.CreateWorld("w", {.dimensions = 0}, {.start_offline = true}).status().message(),
      StartsWith("dimensions"));
  auto gateway = std::async(std::launch::async, [&] {
    return Client(sidecar_.address(), {.timeout = 60s, .wait_for_server = true}).Subscribe("w");
  });
  World world = Open({.start_offline = true});
  Put(1, 0);
  EXPECT_EQ(Run(world), Code::kUnavailable);
  sidecar_.Start();
  EXPECT_TRUE(gateway.get().ok());
  EXPECT_THAT(Contents(world), ElementsAre(Pair(1, 0)));
}

TEST_F(OutageTest, AFrozenServerHangsNoCallAndLosesNoTick) {
  const Client client(sidecar_.address(), {.timeout = 60s, .max_in_flight = 2});
  World world = client.CreateWorld("w", {.dimensions = 2}).value();
  std::optional<World> doomed = Open();
  ASSERT_EQ(Run(world), Code::kOk);
  ASSERT_EQ(Run(*doomed), Code::kOk);
  sidecar_.Signal(SIGSTOP);
  // More than the socket holds.
  std::vector<EntityId> strangers(50'000);
  std::iota(strangers.begin(), strangers.end(), 1000);
  std::multiset<Code> codes;
  for (EntityId id = 0; id < 20; ++id) {
    tick_.Clear();
    Put(id, 0);
    if (id < 3) {
      ASSERT_TRUE(tick_.MoveAll(strangers, std::vector<double>(2 * strangers.size())).ok());
      EXPECT_EQ(doomed->Run(tick_, {.timeout = 5ms}).status().code(), Code::kDeadlineExceeded);
    }
    codes.insert(world.Run(tick_, {.timeout = id < 10 ? 5ms : 60s}).status().code());
  }
  EXPECT_GE(codes.count(Code::kUnavailable), 10);
  EXPECT_EQ(codes.count(Code::kUnavailable) + codes.count(Code::kDeadlineExceeded), 20);
  doomed.reset();
  sidecar_.Signal(SIGCONT);
  EXPECT_EQ(Contents(world).size(), 20);
}

TEST_F(OutageTest, AFrozenServerDoesNotHangTheEndOfASubscription) {
  const World world = Open();
  std::optional<Subscription> gateway = Client(sidecar_.address(), kPatient).Subscribe("w").value();
  // A request of these is more than the socket holds. The first widens the call's window.
  std::vector<EntityId> ids(200'000);
  std::iota(ids.begin(), ids.end(), 1);
  const WatchSpec spec = WatchSpec(Nothing()).Always(ids);
  const Watch watch = gateway->AddWatch(spec).value();
  ASSERT_TRUE(gateway->Wait(60s).ok());
  sidecar_.Signal(SIGSTOP);
  ASSERT_TRUE(gateway->ChangeWatch(watch, spec).ok());
  EXPECT_EQ(gateway->Wait(200ms).status().code(), Code::kDeadlineExceeded);
  auto ended = std::async(std::launch::async, [&] { gateway.reset(); });
  EXPECT_EQ(ended.wait_for(10s), std::future_status::ready);
  sidecar_.Signal(SIGCONT);
}

// Each tick adds an entity, which a second client takes away as soon as it sees it.
TEST_F(OutageTest, CutConnectionsApplyEachTickOnceAndInOrder) {
  constexpr EntityId kCounter = 0;
  constexpr EntityId kTicks = 1500;
  World reader = Open({.recover = false});
  CuttingProxy proxy(sidecar_.address());
  World world = Open(proxy.address());
  Put(kCounter, 0);
  ASSERT_EQ(Run(world), Code::kOk);
  proxy.CutWithin(6000);
  proxy.Block();
  proxy.Unblock();

  EntityId seen = 0;
  const auto consume = [&] {
    std::map<EntityId, double> contents = Contents(reader);
    const double counter = contents.extract(kCounter).mapped();
    Tick tick(2);
    for (const auto& [id, x] : contents) {
      ASSERT_EQ(id, ++seen);
      tick.Remove(id);
    }
    ASSERT_EQ(counter, seen);
    ASSERT_TRUE(reader.Run(tick).ok());
  };
  Random random(1);
  for (EntityId id = 1; id <= kTicks; ++id) {
    Put(id, 0);
    ASSERT_TRUE(tick_.Move(kCounter, {id, 0}).ok());
    ASSERT_TRUE(world.Send(std::exchange(tick_, Tick(2))).ok());
    if (random.OneIn(4)) {
      ASSERT_NO_FATAL_FAILURE(consume());
    }
    while (world.in_flight() > random.Below(8)) {
      const Result<Reply> reply = world.Wait();
      ASSERT_TRUE(reply.ok() ? !reply->recovered() : reply.status().code() == Code::kUnavailable);
      if (!reply.ok()) std::this_thread::sleep_for(500us);
    }
  }
  proxy.CutWithin(0);
  ASSERT_TRUE(RunWhenWhole(world, tick_).ok());
  proxy.Block();
  consume();
  EXPECT_EQ(seen, kTicks);
  EXPECT_GT(proxy.cuts(), 5);
}

TEST_F(OutageTest, ABadResumeIsNamedAndAnEarlierAttemptIsShutOut) {
  v1::Ambit::Stub stub(grpc::CreateChannel(sidecar_.address(), grpc::InsecureChannelCredentials()));
  v1::ResumeRequest request;
  v1::ResumeReply reply;
  const auto resume = [&] {
    grpc::ClientContext context;
    return stub.Resume(&context, request, &reply).error_message();
  };
  request.mutable_world()->set_name("w");
  request.mutable_world()->set_dimensions(2);
  request.set_attempt(2);
  EXPECT_THAT(resume(), StartsWith("writer"));
  request.set_writer(5);
  request.set_patience(-1);
  EXPECT_THAT(resume(), StartsWith("patience"));
  EXPECT_FALSE(Has(0));
  request.set_patience(1);
  ASSERT_EQ(resume(), "");
  const uint64_t instance = reply.instance();
  EXPECT_THAT(resume(), StartsWith("attempt"));

  v1::TickRequest tick;
  tick.set_world("w");
  tick.set_writer(5);
  tick.set_sequence(1);
  tick.mutable_recovery()->set_instance(instance);
  tick.mutable_recovery()->set_kind(v1::Recovery::KIND_RESTORE);
  const auto run = [&] {
    grpc::ClientContext context;
    const auto stream = stub.Tick(&context);
    stream->WriteLast(tick, {});
    std::string errors;
    for (v1::TickReply part; stream->Read(&part);) errors += part.error().message();
    return errors + stream->Finish().error_message();
  };
  EXPECT_THAT(run(), StartsWith("recovery.attempt"));
  tick.mutable_recovery()->set_attempt(2);
  tick.add_trails()->add_points(1);
  EXPECT_THAT(run(), testing::AllOf(StartsWith("trails[0].points"), HasSubstr("was refused")));
  tick.clear_trails();
  EXPECT_EQ(run(), "");
}

TEST(JournalTest, TracksThatAreRefusedTogetherAreNotSentAgain) {
  internal::Journal journal(2, {0, 1});
  internal::Writes writes;
  writes.tracks = {{.name = "ring", .points = Ring().points, .left = {5}, .right = {5}}};
  writes.removes = {7};
  journal.Defer(writes);
  journal.RecordOpening(1, journal.Open(true, {}));
  journal.Settle(
      {.sequence = 1,
       .status = Status(Code::kResourceExhausted, "tracks: the world would pass the limit")});
  journal.Resolve(0, {});
  const internal::Writes next = journal.Open(true, {}).writes;
  EXPECT_THAT(next.tracks, IsEmpty());
  EXPECT_THAT(next.removes, ElementsAre(7));
}

TEST(JournalTest, ABacklogDoesNotGrowWithTheGap) {
  internal::Journal journal(2, {0, 1});
  const auto upsert = [](EntityId id) {
    return internal::Writes{
        .upserts = {.ids = {id}, .positions = {0, 0}, .radii = {0}, .tags = {0}}};
  };
  internal::Writes first = upsert(0);
  first.placing_forms = {{"ring", internal::Writes::PlacingForm::Kind::kNearest}};
  first.placings = {{0}, {0}, {0}, {0}};
  journal.Defer(first);
  for (EntityId id = 2; id < 50'000; ++id) {
    internal::Writes writes = upsert(id);
    writes.removes = {id - 1};
    writes.moves = {.ids = {0}, .positions = {1.0 * id, 0}};
    journal.Defer(writes);
  }
  const internal::Writes backlog = journal.Open(false, {}).backlog;
  EXPECT_THAT(backlog.upserts.ids, testing::UnorderedElementsAre(0, 49'999));
  EXPECT_LE(backlog.removes.size(), 16'384);
  EXPECT_LE(backlog.trails.at(0).points.size(), 128);
}

}  // namespace
}  // namespace ambit::test
