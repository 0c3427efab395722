// Kills the server at random moments under two writers and a gateway, and judges by the oracle.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <atomic>
#include <chrono>
#include <deque>
#include <map>
#include <memory>
#include <set>
#include <thread>
#include <vector>

#include "ambit/client.h"
#include "tests/generators/random.h"
#include "tests/oracle/watch.h"
#include "tests/recovery/sidecar.h"

namespace ambit::test {
namespace {

using namespace std::chrono_literals;

constexpr EntityId kVehicles = 6;  // The first ids. They never change hands or go.
constexpr EntityId kAnchors = 14;  // Nor do the ids below this go.
constexpr EntityId kIds = 120;
constexpr WatchKey kGatewaysKey = 99;

// One handle, and what its callbacks have said.
struct View {
  Watch handle;
  oracle::Members heard;
};

struct Writer {
  World world;
  Tick tick{2};
  bool recovered = false;
};

class KillTest : public ::testing::Test {
 protected:
  KillTest() {
    sidecar_.Start();
    // Long enough that a slow machine is never given up on.
    const Client client(sidecar_.address(), {.timeout = 60s, .writer_patience = 60s});
    for (int i = 0; i < 2; ++i)
      writers_.push_back({client.CreateWorld("w", {.dimensions = 2}).value()});
    gateway_ = client.Subscribe("w", {.positions = true}).value();
  }

  // Each writer uses a body that the other defines, and the second uses the first's track.
  void Populate() {
    for (size_t writer = 0; writer < 2; ++writer) DefineBody(writer);
    ASSERT_TRUE(writers_[0].tick.DefineTrack(Ring()).ok());
    for (Writer& writer : writers_) Run(writer);
    for (EntityId id = 0; id < kIds; ++id) Upsert(id, id % 2);
    for (Writer& writer : writers_) Run(writer);
    // Half of the anchors are the other writer's.
    for (WatchKey key = 0; key < kAnchors - 2; ++key) {
      specs_[key] = {.key = key, .anchor = key + 2, .leave_margin = key % 3 == 0 ? 0.0 : 9.0};
      own_[key].handle =
          writers_[key / 2 % 2].tick.AddWatch(key, Resize(key), Listen(own_[key])).value();
      followed_[key].handle = gateway_->Follow(key, Listen(followed_[key])).value();
    }
    specs_[kGatewaysKey] = {.key = kGatewaysKey, .anchor = kAnchors - 1, .leave_margin = 15};
    own_[kGatewaysKey].handle =
        gateway_->AddWatch(kGatewaysKey, Resize(kGatewaysKey), Listen(own_[kGatewaysKey])).value();
  }

  void DefineBody(size_t writer) {
    const std::string name = "hull" + std::to_string(writer);
    const double arm = random_.Whole(1, 4);
    bodies_[name] = {{{0, 0}, 1}, {{arm, 0}, 0.5}};
    ASSERT_TRUE(writers_[writer].tick.DefineBody({name, {0, 0, arm, 0}, {1, 0.5}}).ok());
    for (const auto& [id, entity] : model_) {
      if (entity.body == name) written_.insert(id);
    }
  }

  oracle::Point Anywhere() { return {random_.Real(-60, 60), random_.Real(-60, 60)}; }

  void Upsert(EntityId id, size_t writer) {
    const oracle::Entity& entity =
        model_[id] = {.position = id < kVehicles ? OnRing(turns_[id] = 3.1 + 0.1 * id) : Anywhere(),
                      .radius = random_.Real(0, 2),
                      .tags = random_.Bits(),
                      .velocity = Anywhere(),
                      .orientation = {1, 0, 0, 0},
                      .body = random_.OneIn(4) ? "hull" + std::to_string(1 - writer) : "",
                      .group = random_.Below(3),
                      .sight = random_.Whole(0, 2)};
    Tick& tick = writers_[writer].tick;
    ASSERT_TRUE(tick.Upsert({.id = id,
                             .position = entity.position,
                             .radius = entity.radius,
                             .tags = entity.tags,
                             .velocity = entity.velocity,
                             .body = entity.body,
                             .group = entity.group,
                             .sight = entity.sight})
                    .ok());
    if (id < kVehicles) {
      ASSERT_TRUE(tick.PutOnTrack(id, "ring", 3).ok());
    }
    holders_[id] = writer;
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

  // Writes to an entity that the writer holds, in any way that there is.
  void Write(EntityId id, size_t writer) {
    Tick& tick = writers_[writer].tick;
    written_.insert(id);
    if (!model_.contains(id)) return Upsert(id, writer);
    oracle::Entity& entity = model_[id];
    Status status;
    switch (const uint64_t bits = random_.Bits(); random_.Below(12)) {
      case 0:
        if (id < kAnchors) break;
        tick.Remove(id);
        model_.erase(id);
        break;
      case 1:
        return Upsert(id, writer);
      case 2:
        tick.AddTags(id, bits);
        entity.tags |= bits;
        break;
      case 3:
        tick.RemoveTags(id, bits);
        entity.tags &= ~bits;
        break;
      case 4:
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
    if (reply.ok()) {
      writer.recovered |= reply->recovered();
    } else {
      EXPECT_EQ(reply.status().code(), Code::kUnavailable) << reply.status().message();
      ++unavailable_;
    }
  }
  void Run(Writer& writer) {
    Take(writer.world.Run(writer.tick), writer);
    writer.tick.Clear();
  }

  void Step(size_t index, const std::vector<EntityId>& restless, bool drives, bool pipelined) {
    Writer& writer = writers_[index];
    for (EntityId id = index; drives && id < kVehicles; id += 2) {
      written_.insert(id);
      model_[id].position = OnRing(turns_[id] += 0.02, random_.Real(47, 53));
      ASSERT_TRUE(writer.tick.Move(id, model_[id].position).ok());
    }
    for (const EntityId id : restless) {
      if (holders_[id] == index && random_.OneIn(4)) Write(id, index);
    }
    if (const WatchKey key = random_.Below(2000); key < kAnchors - 2 && key / 2 % 2 == index) {
      ASSERT_TRUE(writer.tick.ChangeWatch(own_[key].handle, Resize(key)).ok());
    }
    if (!pipelined) return Run(writer);
    if (writer.world.in_flight() == 8) Take(writer.world.Wait(), writer);
    ASSERT_TRUE(writer.world.Send(writer.tick).ok());
    writer.tick.Clear();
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

  // Returns how many times it killed the server.
  int PlayRound() {
    written_.clear();
    resized_.clear();
    // The writer that loses it may not hear so before the server dies.
    const EntityId handed = kVehicles + random_.Below(kIds - kVehicles);
    Upsert(handed, 1 - holders_[handed]);
    Run(writers_[holders_[handed]]);
    if (random_.OneIn(8)) DefineBody(random_.Below(2));
    std::vector<EntityId> restless;
    for (EntityId id = kVehicles; id < kIds; ++id) {
      if (id != handed && random_.OneIn(3)) restless.push_back(id);
    }
    for (Writer& writer : writers_) writer.recovered = false;

    // A second kill comes as the writers are restoring.
    std::vector<std::chrono::microseconds> delays(random_.OneIn(3) ? 2 : 1);
    for (auto& delay : delays) delay = std::chrono::microseconds(random_.Below(15'000));
    std::atomic<bool> done = false;
    const std::jthread killer([&] {
      for (const auto delay : delays) {
        std::this_thread::sleep_for(delay);
        sidecar_.Restart();
      }
      done = true;
    });
    const size_t idle = random_.Below(4);
    const bool pipelined = random_.OneIn(2);
    for (int step = 0, after = 0; step < 60'000 && after < 20; ++step, after += done ? 1 : 0) {
      for (size_t index = 0; index < 2; ++index) {
        if (index != idle) Step(index, restless, step < 300, pipelined);
      }
      PollGateway();
      std::this_thread::sleep_for(done ? 1ms : 200us);
    }
    return static_cast<int>(delays.size());
  }

  void Settle() {
    for (int pass = 0; pass < 2; ++pass) {
      for (Writer& writer : writers_) {
        while (writer.world.in_flight() > 0) Take(writer.world.Wait(), writer);
        ASSERT_TRUE(Eventually([&] {
          const Result<Reply> reply = writer.world.Run(writer.tick);
          writer.tick.Clear();
          Take(reply, writer);
          return reply.ok() && !reply->restoring();
        }));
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
                                         .WithPlaces())
                                .value();
    const Reply reply = writers_[0].world.Run(tick).value();
    const Answer answer = reply[all][0];
    ASSERT_EQ(answer.count, model_.size());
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
                                  answer.visible_ranges[row]};
      ASSERT_TRUE(model_.contains(id) && got == model_[id]) << "id " << id;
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
    const oracle::Stage stage(std::make_shared<const oracle::World>(model_), bodies_, {0, 1}, 0);
    for (const auto& [key, view] : own_) {
      SCOPED_TRACE(testing::Message() << "key " << key);
      // Who lingers in the margin depends on the versions that the gap merged. That none comes or
      // goes without cause is checked as the events are heard.
      const std::set<EntityId> kept(view.handle.members().begin(), view.handle.members().end());
      const oracle::Roster roster = oracle::RosterOf(stage, specs_[key], {.kept = kept});
      lingering_ += roster.lingering;
      ASSERT_EQ(MembersOf(view.handle), roster.members);
      ASSERT_EQ(view.heard, roster.members);
      if (key != kGatewaysKey) {
        ASSERT_EQ(MembersOf(followed_[key].handle), roster.members);
        ASSERT_EQ(followed_[key].heard, roster.members);
      }
      for (const auto& [id, band] : roster.members) {
        ASSERT_THAT(gateway_->position(id), testing::ElementsAreArray(model_[id].position)) << id;
      }
    }
  }

  Random random_{6};
  Sidecar sidecar_;
  std::deque<Writer> writers_;
  std::optional<Subscription> gateway_;
  uint64_t gateway_epoch_ = 0;
  std::map<WatchKey, View> own_;
  std::map<WatchKey, View> followed_;

  oracle::World model_;
  oracle::Bodies bodies_;
  std::map<WatchKey, oracle::Watch> specs_;
  std::map<EntityId, double> turns_;
  std::map<EntityId, size_t> holders_;
  // In this round.
  std::set<EntityId> written_;
  std::set<WatchKey> resized_;

  size_t events_ = 0;
  size_t unavailable_ = 0;
  size_t lingering_ = 0;
};

TEST_F(KillTest, TheWorldAndEveryWatchSurviveFiftyKills) {
  Populate();
  Settle();
  for (int kills = 0; kills < 50 && !HasFailure();) {
    kills += PlayRound();
    SCOPED_TRACE(testing::Message() << "after kill " << kills);
    ASSERT_NO_FATAL_FAILURE(Settle());
    EXPECT_TRUE(writers_[0].recovered && writers_[1].recovered);
    CheckWorld();
    CheckWatches();
  }
  EXPECT_GT(events_, 1000);
  EXPECT_GT(unavailable_, 50);
  EXPECT_GT(lingering_, 100);
}

}  // namespace
}  // namespace ambit::test
