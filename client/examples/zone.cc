// A small MMO zone. It moves everyone, and keeps a watch for each player, which gateway.cc follows:
//
//   Visible()    the player's sight, less a rogue's concealment, and a boss that is seen from afar
//   SharesTag    phases, as a mask of tags
//   LeaveMargin  no flicker at the rim
//   Cap          only the nearest in a crowd, and the boss, which has priority
//   Budget       whose turn it is to be sent
//   Always       the party, wherever it is
//   grace        if this process dies, its entities go too
//
//   ambit serve --listen unix:/tmp/ambit.sock &
//   ambit_gateway unix:/tmp/ambit.sock &
//   ambit_zone unix:/tmp/ambit.sock        then press Ctrl-C

#include "zone.h"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdint>
#include <iostream>
#include <map>
#include <random>
#include <string>
#include <thread>
#include <utility>
#include <vector>

#include "ambit/client.h"
#include "example.h"

namespace example {
namespace {

using ambit::EntityId;

constexpr std::chrono::milliseconds kGrace(300);
constexpr double kZoneSize = 200;
constexpr double kSight = 40;
constexpr double kMargin = 8;
constexpr uint32_t kCap = 10;
constexpr uint32_t kBudget = 4;
constexpr EntityId kBoss = 100;
constexpr EntityId kFirstMob = 101;
constexpr int kMobs = 150;
// Then all stand still, and the budget brings every player up to date.
constexpr uint64_t kLastBusyFrame = 120;

struct Creature {
  Motion motion = {};
  uint64_t tags = kPhases;
  uint64_t party = 0;
  double visible_range = 0;
  double priority = 1;
  double concealment = 0;
  double detection = 0;
};

class Zone : Game {
 public:
  explicit Zone(ambit::World world) : Game(std::move(world)) {}

  void Play() {
    Populate();
    for (uint64_t frame = 1; frame <= kLastFrame; ++frame) {
      if (frame <= kLastBusyFrame) Wander();
      if (frame <= kLastBusyFrame && frame % 4 == 0) ReplaceOldestMob();
      if (frame == 60) SetTags(1, kAfterTheQuest);
      if (frame == 80) Check(tick_.Teleport(1, creatures_.at(1).motion.position = RandomPlace()));
      if (frame == kLastFrame) SetTags(kBoss, kPhases | kEnraged);
      tick_.SetFrame(frame);
      Checked(world_.Run(tick_));  // This brings every watch's members up to date.
      tick_.Clear();
      for (const ambit::Watch& view : views_) CheckView(view);
    }
    for (const auto& [what, times] : tally_) std::cerr << what << ": " << times << " times\n";
    for (const ambit::Watch& view : views_) {
      for (const EntityId id : view.members()) {
        PrintSighting(view.key(), id, creatures_.at(id).motion);
      }
    }
  }

 private:
  void Populate() {
    std::vector<std::vector<EntityId>> friends;
    for (const EntityId id : kPlayers) {
      const bool is_scout = id % 2 == 0;
      friends.push_back({is_scout ? id - 1 : id + 1});
      Spawn(id, {.tags = kBeforeTheQuest,
                 .party = (id + 1) / 2,
                 .priority = 4,
                 .detection = is_scout ? 15.0 : 0.0});
    }
    Spawn(kBoss, {.visible_range = 2 * kZoneSize, .priority = 50});
    for (int i = 0; i < kMobs; ++i) SpawnMob();

    const ambit::Region seen = ambit::Visible() && ambit::SharesTag(kPhases);
    views_ = Checked(tick_.AddWatches(kPlayers, ambit::WatchSpec(seen)
                                                    .ForEach(kPlayers)
                                                    .LeaveMargin(kMargin)
                                                    .Cap(kCap)
                                                    .Budget(kBudget)
                                                    .Always(ambit::Each(friends))));
  }

  void Spawn(EntityId id, Creature creature) {
    creature.motion = {RandomPlace(), {Random(-2, 2), Random(-2, 2)}};
    creatures_[id] = creature;
    Check(tick_.Upsert({.id = id,
                        .position = creature.motion.position,
                        .tags = creature.tags,
                        .velocity = creature.motion.velocity,
                        .sight = kSight,
                        .visible_range = creature.visible_range,
                        .priority = creature.priority,
                        .concealment = creature.concealment,
                        .detection = creature.detection}));
  }

  // A third of the mobs are in each phase, and a third in both. One in five is a rogue.
  void SpawnMob() {
    const EntityId id = next_mob_++;
    Spawn(id, {.tags = 1 + id % 3, .concealment = id % 5 == 0 ? 25.0 : 0.0});
  }

  void ReplaceOldestMob() {
    creatures_.erase(next_mob_ - kMobs);
    tick_.Remove(next_mob_ - kMobs);
    SpawnMob();
  }

  void SetTags(EntityId id, uint64_t tags) { tick_.SetTags(id, creatures_.at(id).tags = tags); }

  void Wander() {
    for (auto& [id, creature] : creatures_) {
      auto& [position, velocity] = creature.motion;
      position = {position.x + velocity.x, position.y + velocity.y};
      if (position.x < 0 || position.x > kZoneSize) velocity.x *= -1;
      if (position.y < 0 || position.y > kZoneSize) velocity.y *= -1;
      Check(tick_.Move(id, position));
      Check(tick_.SetVelocity(id, velocity));
    }
  }

  // A game needs none of this. It holds a player's members against the rules.
  void CheckView(const ambit::Watch& view) {
    const Creature& player = creatures_.at(view.key());
    const auto distance_to = [from = player.motion.position](const Creature& other) {
      return std::hypot(other.motion.position.x - from.x, other.motion.position.y - from.y);
    };
    Require(view.members().size() <= kCap + 1, "a player sees more than the cap and a friend");
    for (const EntityId id : view.members()) Require(creatures_.contains(id), "there is a ghost");
    for (const auto& [id, other] : creatures_) {
      if (id == view.key()) continue;
      const double distance = distance_to(other);
      const double range = kSight - std::max(0.0, other.concealment - player.detection);
      const bool in_phase = (other.tags & player.tags & kPhases) != 0;
      if (id == kBoss || other.party == player.party) {
        Require(view.contains(id), "a player has lost sight of the boss or the party");
      } else if (view.contains(id)) {
        Require(in_phase && distance <= range + kMargin, "a player sees what is hidden");
        if (distance > range) ++tally_["The margin kept one at the rim"];
        if (distance > kSight - other.concealment + kMargin) ++tally_["A scout saw a rogue"];
      } else if (distance <= range && in_phase) {
        Require(view.members().size() >= kCap, "a player misses what is in sight");
        if (distance < distance_to(creatures_.at(kBoss))) ++tally_["The boss outranked one nearer"];
      } else if (distance <= kSight) {
        ++tally_[in_phase ? "Stealth hid a rogue" : "A phase hid one in sight"];
      }
    }
  }

  double Random(double low, double high) {
    return std::uniform_real_distribution(low, high)(random_);
  }
  Vec2 RandomPlace() { return {Random(0, kZoneSize), Random(0, kZoneSize)}; }

  std::vector<ambit::Watch> views_;
  std::map<EntityId, Creature> creatures_;
  EntityId next_mob_ = kFirstMob;
  std::mt19937 random_{7};
  std::map<std::string, int> tally_;
};

}  // namespace
}  // namespace example

int main(int argc, char** argv) {
  using namespace example;
  if (argc != 2) return ShowUsage("ambit_zone ADDR");
  return Run("ambit_zone", [&] {
    Zone zone(
        Checked(ambit::Client(argv[1]).CreateWorld(kZoneWorld, kZoneSettings, {.grace = kGrace})));
    zone.Play();
    std::cout.flush();
    std::cerr << "The zone is idle. Kill it, and its entities go with it.\n";
    std::this_thread::sleep_for(std::chrono::minutes(10));
  });
}
