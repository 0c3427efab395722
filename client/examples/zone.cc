// A small MMO zone. It moves everyone, and keeps a watch for each player, which gateway.cc follows:
//
//   Visible()    the player's sight, phases, and a boss that is seen from afar
//   LeaveMargin  no flicker at the rim
//   Cap          only the nearest in a crowd
//   Bands        for update rates
//   Always       the party, wherever it is
//   grace        if this process dies, its entities go too
//
//   ambit serve --listen unix:/tmp/ambit.sock &
//   ambit_gateway unix:/tmp/ambit.sock &
//   ambit_zone unix:/tmp/ambit.sock        then press Ctrl-C

#include "zone.h"

#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>
#include <cstdint>
#include <iostream>
#include <map>
#include <random>
#include <thread>
#include <utility>
#include <vector>

#include "ambit/client.h"
#include "example.h"

namespace example {
namespace {

using ambit::EntityId;

constexpr std::chrono::milliseconds kGrace(300);
constexpr double kZoneSize = 300;
constexpr double kSight = 40;
constexpr double kMargin = 8;
constexpr uint32_t kCap = 10;
constexpr std::array kBands = {15.0, 30.0};
constexpr EntityId kBoss = 100;
constexpr EntityId kFirstMob = 101;
constexpr int kMobs = 150;

struct Creature {
  Vec2 position;
  Vec2 step;
  uint64_t party = 0;
  uint32_t phase = 0;
  double visible_range = 0;
};

class Zone {
 public:
  explicit Zone(ambit::World world) : world_(std::move(world)), tick_(world_.NewTick()) {}

  void Play() {
    Populate();
    for (uint64_t frame = 1; frame <= kLastFrame; ++frame) {
      Wander();
      if (frame % 4 == 0) ReplaceOldestMob();
      if (frame == kLastFrame / 2) SendPartyToPhase(1, 2);
      tick_.SetFrame(frame);
      Checked(world_.Run(tick_));  // This brings every watch's members up to date.
      tick_.Clear();
      for (const ambit::Watch& view : views_) CheckView(view);
    }
    Require(crowded_out_ > 0 && lingering_ > 0 && seen_from_afar_ > 0 && out_of_phase_ > 0,
            "the cap, the margin, the boss and phases should each have played a part");
    for (const ambit::Watch& view : views_) {
      for (const EntityId id : view.members()) {
        PrintSighting(view.key(), id, *view.band(id), creatures_.at(id).position);
      }
    }
  }

 private:
  void Populate() {
    for (const EntityId player : kPlayers) Spawn(player, {.party = (player + 1) / 2, .phase = 1});
    Spawn(kBoss, {.visible_range = 200});
    for (int i = 0; i < kMobs; ++i) SpawnMob();

    std::vector<std::vector<EntityId>> parties;
    for (const EntityId player : kPlayers) {
      parties.emplace_back();
      for (const EntityId other : kPlayers) {
        if (AreInOneParty(player, other)) parties.back().push_back(other);
      }
    }
    views_ = Checked(tick_.AddWatches(kPlayers, ambit::WatchSpec(ambit::Visible())
                                                    .ForEach(kPlayers)
                                                    .LeaveMargin(kMargin)
                                                    .Cap(kCap)
                                                    .Bands({kBands.begin(), kBands.end()})
                                                    .Always(ambit::Each(parties))));
  }

  void Spawn(EntityId id, Creature creature) {
    creature.position = {Random(0, kZoneSize), Random(0, kZoneSize)};
    creature.step = {Random(-2, 2), Random(-2, 2)};
    creatures_[id] = creature;
    Check(tick_.Upsert({.id = id,
                        .position = creature.position,
                        .group = creature.party,
                        .phase = creature.phase,
                        .sight = kSight,
                        .visible_range = creature.visible_range}));
  }

  // A third of the mobs are in phase 0, which everyone sees.
  void SpawnMob() {
    const EntityId id = next_mob_++;
    Spawn(id, {.phase = static_cast<uint32_t>(id % 3)});
  }

  void ReplaceOldestMob() {
    creatures_.erase(next_mob_ - kMobs);
    tick_.Remove(next_mob_ - kMobs);
    SpawnMob();
  }

  void Wander() {
    for (auto& [id, creature] : creatures_) {
      auto& [x, y] = creature.position;
      x += creature.step.x;
      y += creature.step.y;
      if (x < 0 || x > kZoneSize) creature.step.x *= -1;
      if (y < 0 || y > kZoneSize) creature.step.y *= -1;
      Check(tick_.Move(id, creature.position));
    }
  }

  void SendPartyToPhase(uint64_t party, uint32_t phase) {
    for (auto& [id, creature] : creatures_) {
      if (creature.party == party) tick_.SetPhase(id, creature.phase = phase);
    }
  }

  // A game needs none of this. It holds a player's members against the rules.
  void CheckView(const ambit::Watch& view) {
    const Creature& player = creatures_.at(view.key());
    Require(view.members().size() <= kCap + 1, "a player sees more than the cap and a friend");
    for (const EntityId id : view.members()) Require(creatures_.contains(id), "there is a ghost");
    for (const auto& [id, other] : creatures_) {
      if (id == view.key()) continue;
      const double distance =
          std::hypot(other.position.x - player.position.x, other.position.y - player.position.y);
      const double range = std::max(kSight, other.visible_range);
      const bool in_phase = other.phase == 0 || other.phase == player.phase;
      if (AreInOneParty(view.key(), id)) {
        Require(view.contains(id), "a player has lost sight of the party");
      } else if (view.contains(id)) {
        Require(in_phase && distance <= range + kMargin, "a player sees what is hidden");
        Require(view.band(id) == std::ranges::lower_bound(kBands, distance) - kBands.begin(),
                "a member is in the wrong band");
        lingering_ += distance > range;
        seen_from_afar_ += distance > kSight + kMargin;
      } else if (distance <= range) {
        Require(!in_phase || view.members().size() >= kCap, "a player misses what is in sight");
        ++(in_phase ? crowded_out_ : out_of_phase_);
      }
    }
  }

  bool AreInOneParty(EntityId player, EntityId other) const {
    return creatures_.at(player).party == creatures_.at(other).party;
  }

  double Random(double low, double high) {
    return std::uniform_real_distribution(low, high)(random_);
  }

  ambit::World world_;
  ambit::Tick tick_;
  std::vector<ambit::Watch> views_;
  std::map<EntityId, Creature> creatures_;
  EntityId next_mob_ = kFirstMob;
  std::mt19937 random_{7};
  int lingering_ = 0;
  int seen_from_afar_ = 0;
  int crowded_out_ = 0;
  int out_of_phase_ = 0;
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
