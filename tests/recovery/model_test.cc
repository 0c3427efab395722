// Kills and pauses the server, and cuts and holds connections, at random moments. Three writers
// that change each other's entities, a loader and a gateway go through it, and the oracle judges
// them.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <csignal>
#include <cstdlib>
#include <deque>
#include <map>
#include <memory>
#include <set>
#include <sstream>
#include <string>
#include <thread>
#include <tuple>
#include <vector>

#include "ambit/client.h"
#include "tests/generators/random.h"
#include "tests/oracle/watch.h"
#include "tests/recovery/cutting_proxy.h"
#include "tests/recovery/sidecar.h"

namespace ambit::test {
namespace {

using namespace std::chrono_literals;

constexpr EntityId kVehicles = 6;  // The first ids. They never change hands or go.
constexpr EntityId kAnchors = 14;  // Nor do the ids below this go.
constexpr EntityId kIds = 120;
constexpr size_t kWriters = 3;
constexpr WatchKey kGatewaysKey = 99;

// One handle, and what its callbacks have said.
struct View {
  Watch handle;
  oracle::Members heard;
};

// Long enough that a slow machine is never given up on.
const ClientOptions kUnhurried = {.timeout = 60s, .writer_patience = 60s};

struct Writer {
  explicit Writer(const std::string& server)
      : proxy(server),
        world(Client(proxy.address(), kUnhurried).CreateWorld("w", {.dimensions = 2}).value()) {}

  CuttingProxy proxy;
  World world;
  Tick tick{2};
  bool recovered = false;
  // Counts of its ticks: those sent, those with a result, and those up to the last that succeeded.
  uint64_t sent = 0;
  uint64_t taken = 0;
  uint64_t acknowledged = 0;
};

std::string Text(const oracle::Entity& entity) {
  return testing::PrintToString(std::tuple(entity.position, entity.radius, entity.tags,
                                           entity.velocity, entity.body, entity.phase,
                                           entity.visible_range, entity.priority));
}

struct Fault {
  enum class Kind : uint8_t { kKill, kPause, kCut, kCutGateway };

  Kind kind;
  std::chrono::microseconds delay;
  std::chrono::microseconds length;
  size_t writer;
};

class ModelTest : public ::testing::TestWithParam<uint64_t> {
 protected:
  ModelTest() {
    sidecar_.Start();
    for (size_t i = 0; i < kWriters; ++i) writers_.emplace_back(sidecar_.address());
    gateway_ =
        Client(gateways_proxy_.address(), kUnhurried)
            .Subscribe("w", {.positions = true, .fields = Fields().WithTags().WithPriorities()})
            .value();
  }

  void Populate() {
    for (size_t writer = 0; writer < 2; ++writer) DefineBody(writer, writers_[writer].tick);
    ASSERT_TRUE(writers_[0].tick.DefineTrack(Ring()).ok());
    for (Writer& writer : writers_) Run(writer);
    for (EntityId id = 0; id < kIds; ++id) Upsert(id, writers_[id % kWriters].tick);
    for (Writer& writer : writers_) Run(writer);
    // Most of the anchors are another writer's.
    for (WatchKey key = 0; key < kAnchors - 2; ++key) {
      specs_[key] = {.key = key, .anchor = key + 2, .leave_margin = key % 4 == 0 ? 0.0 : 9.0};
      own_[key].handle =
          writers_[key / 2 % kWriters].tick.AddWatch(key, Resize(key), Listen(own_[key])).value();
      followed_[key].handle = gateway_->Follow(key, Listen(followed_[key])).value();
    }
    specs_[kGatewaysKey] = {.key = kGatewaysKey, .anchor = kAnchors - 1, .leave_margin = 15};
    own_[kGatewaysKey].handle =
        gateway_->AddWatch(kGatewaysKey, Resize(kGatewaysKey), Listen(own_[kGatewaysKey])).value();
  }

  void DefineBody(size_t number, Tick& tick) {
    const std::string name = "hull" + std::to_string(number);
    const double arm = random_.Whole(1, 4);
    bodies_[name] = {{{0, 0}, 1}, {{arm, 0}, 0.5}};
    ASSERT_TRUE(tick.DefineBody({name, {0, 0, arm, 0}, {1, 0.5}}).ok());
    for (const auto& [id, entity] : model_) {
      if (entity.body == name) written_.insert(id);
    }
  }

  oracle::Point Anywhere() { return {random_.Real(-60, 60), random_.Real(-60, 60)}; }

  void Upsert(EntityId id, Tick& tick) {
    const oracle::Entity& entity =
        model_[id] = {.position = id < kVehicles ? OnRing(turns_[id] = 3.1 + 0.1 * id) : Anywhere(),
                      .radius = random_.Real(0, 2),
                      .tags = random_.Bits(),
                      .velocity = Anywhere(),
                      .orientation = {1, 0, 0, 0},
                      .body = random_.OneIn(4) ? "hull" + std::to_string(random_.Below(2)) : "",
                      .group = random_.Below(3),
                      .sight = random_.Whole(0, 2),
                      .priority = id % 5 == 0 ? 2.0 : 1.0};
    ASSERT_TRUE(tick.Upsert({.id = id,
                             .position = entity.position,
                             .radius = entity.radius,
                             .tags = entity.tags,
                             .velocity = entity.velocity,
                             .body = entity.body,
                             .group = entity.group,
                             .sight = entity.sight,
                             .priority = entity.priority})
                    .ok());
    if (id < kVehicles) {
      ASSERT_TRUE(tick.PutOnTrack(id, "ring", 3).ok());
    }
    written_.insert(id);
  }

  WatchSpec Resize(WatchKey key) {
    oracle::Watch& watch = specs_[key];
    const double radius = random_.Real(15, 35);
    watch.region = oracle::Sphere{.radius = radius, .placement = oracle::Placement::kAnchored};
    watch.bands = {10, 20};
    resized_.insert(key);
    return WatchSpec(Around(radius))
        .For(*watch.anchor)
        .LeaveMargin(watch.leave_margin)
        .Bands(watch.bands);
  }

  WatchCallbacks Listen(View& view) {
    const auto hear = [this, &view](const WatchEvent& event) {
      ++events_;
      SCOPED_TRACE(testing::Message() << "key " << event.key << ", id " << event.id << ", change "
                                      << static_cast<int>(event.change));
      EXPECT_EQ(view.heard.contains(event.id), event.change != Change::kEntered);
      EXPECT_TRUE(written_.contains(event.id) || resized_.contains(event.key) ||
                  written_.contains(*specs_[event.key].anchor))
          << "nothing happened that could have changed it";
      view.heard[event.id] = event.band;
      if (IsLeave(event.change)) view.heard.erase(event.id);
    };
    return {hear, hear, hear, hear, [](WatchKey key) { ADD_FAILURE() << key << " ended"; }};
  }

  // Whether the writer's next tick comes after the last write to the entity, and so may write it.
  bool Claim(EntityId id, size_t writer) {
    auto& [last, tick] = last_writes_[id];
    if (last != writer && tick > writers_[last].acknowledged) return false;
    last = writer;
    tick = writers_[writer].sent + 1;
    return true;
  }

  // Writes to an entity in any way that there is.
  void Write(EntityId id, Tick& tick) {
    written_.insert(id);
    if (!model_.contains(id)) return Upsert(id, tick);
    oracle::Entity& entity = model_[id];
    Status status;
    switch (const uint64_t bits = random_.Bits(); random_.Below(12)) {
      case 0:
        if (id < kAnchors) break;
        tick.Remove(id);
        model_.erase(id);
        break;
      case 1:
        return Upsert(id, tick);
      case 2:
        tick.AddTags(id, bits);
        entity.tags |= bits;
        break;
      case 3:
        tick.RemoveTags(id, bits);
        entity.tags &= ~bits;
        break;
      case 4:
        ASSERT_TRUE(tick.SetPriority(id, entity.priority = 1 + bits % 2).ok());
        status = tick.SetRadius(id, entity.radius = random_.Real(0, 2));
        break;
      case 5:
        status = tick.SetVelocity(id, entity.velocity = Anywhere());
        break;
      case 6:
        status = tick.SetBody(id, entity.body = random_.Pick({"", "hull0", "hull1"}));
        break;
      case 7:
        tick.SetPhase(id, entity.phase = bits % 3);
        status = tick.SetVisibleRange(id, entity.visible_range = bits % 5);
        break;
      default:
        for (double& value : entity.position) value += random_.Real(-4, 4);
        status = tick.Move(id, entity.position);
    }
    ASSERT_TRUE(status.ok());
  }

  void Take(const Result<Reply>& reply, Writer& writer) {
    ++writer.taken;
    if (reply.ok()) {
      writer.acknowledged = writer.taken;
      writer.recovered |= reply->recovered();
      EXPECT_FALSE(reply->writer_lost());
      EXPECT_THAT(reply->left_out(), testing::IsEmpty());
    } else {
      EXPECT_EQ(reply.status().code(), Code::kUnavailable) << reply.status().message();
      ++unavailable_;
    }
  }
  // Returns whether the world was whole.
  bool Run(Writer& writer) {
    ++writer.sent;
    const Result<Reply> reply = writer.world.Run(writer.tick);
    writer.tick.Clear();
    Take(reply, writer);
    return reply.ok() && !reply->restoring();
  }

  void Drive(size_t index) {
    for (EntityId id = 0; id < kVehicles; ++id) {
      if (drivers_[id] != index) continue;
      written_.insert(id);
      model_[id].position = OnRing(turns_[id] += 0.02, random_.Real(47, 53));
      ASSERT_TRUE(writers_[index].tick.Move(id, model_[id].position).ok());
    }
  }

  void Step(size_t index, const std::vector<EntityId>& restless, bool drives, bool pipelined) {
    Writer& writer = writers_[index];
    while (const auto reply = writer.world.Poll()) Take(*reply, writer);
    if (writer.world.in_flight() == 8) return;
    if (drives) Drive(index);
    // Few enough that most are still an entity's last write when the fault comes.
    for (const EntityId id : restless) {
      if (!random_.OneIn(40) || !Claim(id, index)) continue;
      Write(id, writer.tick);
      stories_[id] << "\nwriter " << index << ", tick " << writer.sent + 1 << ": "
                   << (model_.contains(id) ? Text(model_[id]) : "removed");
    }
    if (const WatchKey key = random_.Below(2000);
        key < kAnchors - 2 && key / 2 % kWriters == index) {
      ASSERT_TRUE(writer.tick.ChangeWatch(own_[key].handle, Resize(key)).ok());
    }
    if (!pipelined) return static_cast<void>(Run(writer));
    ++writer.sent;
    ASSERT_TRUE(writer.world.Send(writer.tick).ok());
    writer.tick.Clear();
  }

  // It keeps nothing itself, and closes at once.
  void Load() {
    World loader =
        Client(sidecar_.address(), kUnhurried).OpenWorld("w", {.recover = false}).value();
    Tick tick(2);
    if (random_.OneIn(3)) DefineBody(random_.Below(2), tick);
    for (EntityId id = kAnchors; id < kIds; ++id) {
      if (random_.OneIn(12)) random_.OneIn(2) ? Upsert(id, tick) : Write(id, tick);
    }
    ASSERT_TRUE(loader.Run(tick).ok());
  }

  void Inflict(const Fault& fault) {
    std::this_thread::sleep_for(fault.delay);
    if (fault.kind == Fault::Kind::kKill) return sidecar_.Restart();
    CuttingProxy& proxy =
        fault.kind == Fault::Kind::kCut ? writers_[fault.writer].proxy : gateways_proxy_;
    fault.kind == Fault::Kind::kPause ? sidecar_.Signal(SIGSTOP) : proxy.Block();
    std::this_thread::sleep_for(fault.length);
    fault.kind == Fault::Kind::kPause ? sidecar_.Signal(SIGCONT) : proxy.Unblock();
  }

  void PollGateway() {
    while (const auto update = gateway_->Poll()) {
      if (!update->ok()) {
        EXPECT_EQ(update->status().code(), Code::kUnavailable) << update->status().message();
        continue;
      }
      const uint64_t before = std::exchange(gateway_epoch_, (*update)->epoch());
      EXPECT_EQ((*update)->reset(), before != 0 && before != gateway_epoch_);
    }
  }

  std::vector<Fault> PlayRound() {
    using enum Fault::Kind;
    written_.clear();
    resized_.clear();
    stories_.clear();
    for (const auto& [id, entity] : model_) stories_[id] << Text(entity);
    for (EntityId id = 0; id < kVehicles; ++id) drivers_[id] = random_.Below(kWriters);
    for (size_t index = 0; index < kWriters; ++index) {
      Drive(index);
      Run(writers_[index]);
      writers_[index].recovered = false;
    }
    if (random_.OneIn(3)) Load();
    // One writer may hear nothing of the others' writes until some of the faults are over.
    const size_t held = random_.Below(2 * kWriters);
    if (held < kWriters) writers_[held].proxy.Hold(true);
    if (const size_t definer = random_.Below(4 * kWriters); definer < kWriters) {
      DefineBody(random_.Below(2), writers_[definer].tick);
    }
    std::vector<EntityId> restless;
    for (EntityId id = kVehicles; id < kIds; ++id) {
      if (random_.OneIn(2)) restless.push_back(id);
    }

    // A later fault comes as the writers are returning from an earlier.
    std::vector<Fault> faults(1 + random_.Below(3));
    for (Fault& fault : faults) {
      fault = {random_.Pick({kKill, kKill, kKill, kKill, kPause, kCut, kCut, kCutGateway}),
               std::chrono::microseconds(random_.Below(25'000)),
               std::chrono::microseconds(random_.Below(10'000)), random_.Below(kWriters)};
    }
    std::atomic<bool> done = false;
    const std::jthread saboteur([&, held_for = 1 + random_.Below(faults.size()),
                                 lateness = std::chrono::microseconds(random_.Below(30'000))] {
      for (size_t i = 0; i < faults.size(); ++i) {
        Inflict(faults[i]);
        if (held >= kWriters || i + 1 != held_for) continue;
        std::this_thread::sleep_for(lateness);
        writers_[held].proxy.Hold(false);
      }
      done = true;
    });
    const size_t idle = random_.Below(2 * kWriters);
    const bool pipelined = random_.OneIn(2);
    for (int step = 0, after = 0; step < 60'000 && after < 10; ++step, after += done ? 1 : 0) {
      for (size_t index = 0; index < kWriters; ++index) {
        if (index != idle) Step(index, restless, step < 300, pipelined || index == held);
      }
      PollGateway();
      std::this_thread::sleep_for(1ms);
    }
    return faults;
  }

  void Settle() {
    for (int pass = 0; pass < 2; ++pass) {
      for (Writer& writer : writers_) {
        while (writer.world.in_flight() > 0) Take(writer.world.Wait(), writer);
        ASSERT_TRUE(Eventually([&] { return Run(writer); }));
      }
    }
    // A request is answered after every update before it.
    const Watch marker = gateway_->AddWatch(Nothing()).value();
    ASSERT_TRUE(Eventually([&] {
      PollGateway();
      return marker.active() && gateway_epoch_ == writers_[0].world.epoch();
    }));
  }

  void CheckWorld() {
    Tick tick(2);
    const QueryTicket all = tick.Ask(Query()
                                         .WithPositions()
                                         .WithRadii()
                                         .WithTags()
                                         .WithVelocities()
                                         .WithBodies()
                                         .WithGroups()
                                         .WithPhases()
                                         .WithSights()
                                         .WithVisibleRanges()
                                         .WithPriorities()
                                         .WithPlaces())
                                .value();
    const Reply reply = Client(sidecar_.address(), kUnhurried)
                            .OpenWorld("w", {.recover = false})
                            ->Run(tick)
                            .value();
    const Answer answer = reply[all][0];
    for (const auto& [id, entity] : model_) {
      ASSERT_EQ(std::ranges::count(answer.ids, id), 1) << "id " << id << ": " << stories_[id].str();
    }
    const std::vector<Body> bodies = Client(sidecar_.address(), kUnhurried).GetBodies("w").value();
    for (const Body& body : bodies) {
      ASSERT_EQ(body.centers[2], bodies_[body.name][1].center[0]) << body.name;
    }
    for (size_t row = 0; row < answer.count; ++row) {
      const EntityId id = answer.ids[row];
      const oracle::Entity got = {{answer.positions[2 * row], answer.positions[2 * row + 1]},
                                  answer.radii[row],
                                  answer.tags[row],
                                  {answer.velocities[2 * row], answer.velocities[2 * row + 1]},
                                  {1, 0, 0, 0},
                                  answer.bodies[row],
                                  answer.groups[row],
                                  answer.phases[row],
                                  answer.sights[row],
                                  answer.visible_ranges[row],
                                  answer.priorities[row]};
      ASSERT_TRUE(model_.contains(id) && got == model_[id])
          << "id " << id << " is " << Text(got) << ", after " << stories_[id].str();
      ASSERT_EQ(answer.surfaces[row], id < kVehicles ? Surface::kOnTrack : Surface::kNoTrack);
      if (id < kVehicles) {
        ASSERT_NEAR(answer.track_distances[row] / 65536.0, turns_[id], 0.01) << "id " << id;
      }
    }
  }

  static oracle::Members MembersOf(const Watch& watch) {
    oracle::Members members;
    for (const EntityId id : watch.members()) members[id] = *watch.band(id);
    return members;
  }

  void CheckWatches() {
    for (EntityId id = 0; id < kIds; ++id) {
      std::vector<WatchKey> holding;
      for (const auto& [key, view] : own_) {
        if (view.handle.contains(id)) holding.push_back(key);
      }
      ASSERT_THAT(gateway_->WatchesHolding(id), testing::ElementsAreArray(holding)) << id;
    }
    const oracle::Stage stage(std::make_shared<const oracle::World>(model_), bodies_, {0, 1}, 0);
    for (const auto& [key, view] : own_) {
      SCOPED_TRACE(testing::Message() << "key " << key);
      // Who lingers in the margin depends on the versions that the gap merged. That none comes or
      // goes without cause is checked as the events are heard.
      const oracle::Roster roster =
          oracle::RosterOf(stage, specs_[key], oracle::SeedOf(MembersOf(view.handle)));
      lingering_ += roster.lingering;
      ASSERT_EQ(MembersOf(view.handle), roster.members);
      ASSERT_EQ(view.heard, roster.members);
      if (key != kGatewaysKey) {
        ASSERT_EQ(MembersOf(followed_[key].handle), roster.members);
        ASSERT_EQ(followed_[key].heard, roster.members);
      }
      for (const auto& [id, band] : roster.members) {
        ASSERT_THAT(gateway_->position(id), testing::ElementsAreArray(model_[id].position)) << id;
        ASSERT_THAT(gateway_->fields(id).tags, testing::ElementsAre(model_[id].tags)) << id;
        ASSERT_THAT(gateway_->fields(id).priorities, testing::ElementsAre(model_[id].priority))
            << id;
      }
    }
  }

  Random random_{GetParam()};
  Sidecar sidecar_;
  std::deque<Writer> writers_;
  CuttingProxy gateways_proxy_{sidecar_.address()};
  std::optional<Subscription> gateway_;
  uint64_t gateway_epoch_ = 0;
  std::map<WatchKey, View> own_;
  std::map<WatchKey, View> followed_;

  oracle::World model_;
  oracle::Bodies bodies_;
  std::map<WatchKey, oracle::Watch> specs_;
  std::map<EntityId, double> turns_;
  std::map<EntityId, size_t> drivers_;
  std::map<EntityId, std::pair<size_t, uint64_t>> last_writes_;  // The writer, and its tick.
  // In this round.
  std::set<EntityId> written_;
  std::set<WatchKey> resized_;
  std::map<EntityId, std::ostringstream> stories_;  // For the message of a failure.

  size_t events_ = 0;
  size_t unavailable_ = 0;
  size_t lingering_ = 0;
};

TEST_P(ModelTest, TheWorldTheLapsAndEveryWatchSurviveTwoHundredFaults) {
  Populate();
  Settle();
  for (size_t inflicted = 0; inflicted < 200 && !HasFailure();) {
    const std::vector<Fault> faults = PlayRound();
    inflicted += faults.size();
    SCOPED_TRACE(testing::Message() << "after fault " << inflicted);
    ASSERT_NO_FATAL_FAILURE(Settle());
    const bool killed = std::ranges::count(faults, Fault::Kind::kKill, &Fault::kind) > 0;
    for (const Writer& writer : writers_) EXPECT_EQ(writer.recovered, killed);
    CheckWorld();
    CheckWatches();
  }
  EXPECT_GT(events_, 1000);
  EXPECT_GT(unavailable_, 50);
  EXPECT_GT(lingering_, 100);
}

INSTANTIATE_TEST_SUITE_P(Seeds, ModelTest,
                         testing::Range<uint64_t>(1,
                                                  std::getenv("AMBIT_LONG") != nullptr ? 21 : 2));

}  // namespace
}  // namespace ambit::test
