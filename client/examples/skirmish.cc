// A small RTS skirmish. The game keeps the rules, and asks ambit every spatial question:
//
//   formations           a squad is one entity, whose body has a sphere for each soldier
//   nearest enemy        Nearest, for every squad at once
//   cover and smoke      LineOfSight, blocked by rocks and clouds
//   collision avoidance  Course, for a fan of candidate velocities
//
//   ambit serve --listen unix:/tmp/ambit.sock &
//   ambit_skirmish unix:/tmp/ambit.sock

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <iostream>
#include <map>
#include <numbers>
#include <random>
#include <string>
#include <utility>
#include <vector>

#include "ambit/client.h"
#include "example.h"

namespace example {
namespace {

using ambit::EntityId;

// Tags.
constexpr uint64_t kRed = 1;
constexpr uint64_t kBlue = 2;
constexpr uint64_t kRock = 4;
constexpr uint64_t kSmoke = 8;
constexpr uint64_t kSolid = kRed | kBlue | kRock;

constexpr int kMaxTurns = 600;
constexpr double kTurnSeconds = 0.25;
constexpr double kLookAheadSeconds = 1.5;
constexpr double kSpeed = 4;
constexpr double kWeaponRange = 22;
constexpr int kFullHealth = 30;
constexpr double kSmokeRadius = 6;
constexpr int kSmokeTurns = 8;
// How far a squad will turn from its target to get round something, best first, in radians.
constexpr std::array kSwerves = {0.0, 0.4, -0.4, 0.8, -0.8, 1.2, 1.6, 2.0, -1.2, -1.6, -2.0};

struct Squad {
  uint64_t side = 0;
  Vec2 position;
  int health = kFullHealth;
  bool has_grenade = true;
  EntityId target = 0;
  bool in_range = false;
  bool firing = false;
};

const char* NameOf(uint64_t side) { return side == kRed ? "red" : "blue"; }
uint64_t EnemyOf(uint64_t side) { return side == kRed ? kBlue : kRed; }

class Skirmish : Game {
 public:
  explicit Skirmish(ambit::World world) : Game(std::move(world)) {}

  void Play() {
    Deploy();
    for (turn_ = 1; Survivors(kRed) > 0 && Survivors(kBlue) > 0; ++turn_) {
      Require(turn_ <= kMaxTurns, "the battle never ended");
      ChooseTargets();
      TakeAim();
      March();
      Shoot();
      UseSmoke();
    }
    std::cout << "Squads left: red " << Survivors(kRed) << ", blue " << Survivors(kBlue) << ".\n"
              << volleys_ << " volleys hit. Rocks stopped " << stopped_by_rock_ << " and smoke "
              << stopped_by_smoke_ << ".\nSquads swerved " << swerves_
              << " times, and never collided.\n";
    Require(volleys_ > 0 && stopped_by_rock_ > 0 && stopped_by_smoke_ > 0 && swerves_ > 0,
            "fire, cover, smoke and swerving should each have played a part");
  }

 private:
  void Deploy() {
    // Five soldiers each, facing along x.
    const std::vector<double> soldiers(5, 0.5);
    Check(tick_.DefineBody({"line", {0, -3, 0, -1.5, 0, 0, 0, 1.5, 0, 3}, soldiers}));
    Check(tick_.DefineBody({"wedge", {-1.5, -2, -0.25, -1, 1, 0, -0.25, 1, -1.5, 2}, soldiers}));
    for (const double y : {-30.0, -10.0, 10.0, 30.0}) {
      AddSquad(kRed, {-50, y}, "line", 0);
      AddSquad(kBlue, {50, 0.8 * y + 5}, "wedge", std::numbers::pi);
    }
    for (const Vec2 spot : {Vec2{-28, 11}, {-2, -25}, {2, 12}, {27, -4}}) {
      Check(tick_.Upsert({.id = next_id_++, .position = spot, .radius = 4, .tags = kRock}));
    }
    std::cout << "Four red lines meet four blue wedges among the rocks.\n";
  }

  void AddSquad(uint64_t side, Vec2 position, const char* formation, double heading) {
    squads_[next_id_] = {.side = side, .position = position};
    Check(tick_.Upsert({.id = next_id_++,
                        .position = position,
                        .tags = side,
                        .orientation = ambit::Quaternion::FromHeading(heading),
                        .body = formation}));
  }

  // One query asks a question for each squad, each with its own idea of who the enemy is.
  void ChooseTargets() {
    std::vector<EntityId> ids;
    std::vector<uint64_t> enemies;
    for (const auto& [id, squad] : squads_) {
      ids.push_back(id);
      enemies.push_back(EnemyOf(squad.side));
    }
    const ambit::Answers nearest = Ask(
        ambit::Nearest(1).Where(ambit::AnyTag(ambit::Each(enemies))).ForEach(ids).WithDistances());
    for (size_t i = 0; i < ids.size(); ++i) {
      const ambit::Answer answer = Checked(nearest[i]);
      Require(answer.count == 1 && squads_.contains(answer.ids[0]) &&
                  squads_.at(answer.ids[0]).side == enemies[i],
              "the nearest enemy is not a living enemy");
      Squad& squad = squads_.at(ids[i]);
      squad.target = answer.ids[0];
      squad.in_range = answer.distances[0] <= kWeaponRange;
    }
  }

  // A squad in range fires if nothing hides its target.
  void TakeAim() {
    std::vector<EntityId> shooters;
    std::vector<EntityId> targets;
    for (auto& [id, squad] : squads_) {
      squad.firing = false;
      if (!squad.in_range) continue;
      shooters.push_back(id);
      targets.push_back(squad.target);
    }
    if (shooters.empty()) return;
    const ambit::Answers blockers = Ask(ambit::LineOfSight(shooters, targets)
                                            .Where(ambit::AnyTag(kRock | kSmoke))
                                            .FirstHit()
                                            .WithTags());
    for (size_t i = 0; i < shooters.size(); ++i) {
      const ambit::Answer blocker = Checked(blockers[i]);
      if (blocker.count == 0) {
        squads_.at(shooters[i]).firing = true;
      } else {
        ++(blocker.tags[0] == kRock ? stopped_by_rock_ : stopped_by_smoke_);
      }
    }
  }

  // All start the turn at rest and choose one by one, each against the velocities chosen so far.
  // So no two can dodge into each other.
  void March() {
    std::map<EntityId, Vec2> velocities;
    for (const auto& [id, squad] : squads_) {
      if (!squad.firing) Check(tick_.SetVelocity(id, velocities[id] = ClearCourse(id, squad)));
    }
    const ambit::Pairs crashes = ambit::Pairs().Layer(kRed | kBlue, kSolid).Within(kTurnSeconds);
    Require(Checked(Ask(crashes)[0]).count == 0, "a squad is about to run into something");

    for (const auto& [id, velocity] : velocities) {
      Vec2& position = squads_.at(id).position;
      position = {position.x + velocity.x * kTurnSeconds, position.y + velocity.y * kTurnSeconds};
      Check(tick_.Move(id, position));
      Check(tick_.SetVelocity(id, Vec2{}));
    }
  }

  // The velocity nearest to the way to the target that hits nothing; or rest, if none is clear.
  Vec2 ClearCourse(EntityId id, const Squad& squad) {
    const Vec2 goal = squads_.at(squad.target).position;
    const double heading = std::atan2(goal.y - squad.position.y, goal.x - squad.position.x);
    // The sides favour opposite hands, or two would chase each other round a rock for ever.
    const double hand = squad.side == kRed ? 1 : -1;
    std::vector<double> candidates;
    for (const double swerve : kSwerves) {
      candidates.push_back(kSpeed * std::cos(heading + hand * swerve));
      candidates.push_back(kSpeed * std::sin(heading + hand * swerve));
    }
    const ambit::Answers hits = Ask(ambit::Course(id, ambit::Each(candidates), kLookAheadSeconds)
                                        .Where(ambit::AnyTag(kSolid))
                                        .FirstHit());
    for (size_t i = 0; i < hits.size(); ++i) {
      if (Checked(hits[i]).count > 0) continue;
      if (i > 0) ++swerves_;
      return {candidates[2 * i], candidates[2 * i + 1]};
    }
    return {};
  }

  void Shoot() {
    for (const auto& [id, squad] : squads_) {
      if (!squad.firing) continue;
      --squads_.at(squad.target).health;
      ++volleys_;
    }
    for (const auto& [id, squad] : squads_) {
      if (squad.health > 0) continue;
      Report(id, "falls");
      tick_.Remove(id);
    }
    std::erase_if(squads_, [](const auto& entry) { return entry.second.health <= 0; });
  }

  // A cloud is an entity too: it blocks sight, but is not solid.
  void UseSmoke() {
    for (const EntityId cloud : clouds_by_last_turn_[turn_]) tick_.Remove(cloud);
    for (auto& [id, squad] : squads_) {
      if (!squad.has_grenade || squad.health > kFullHealth / 2) continue;
      squad.has_grenade = false;
      Report(id, "throws smoke");
      clouds_by_last_turn_[turn_ + kSmokeTurns].push_back(next_id_);
      Check(tick_.Upsert(
          {.id = next_id_++, .position = squad.position, .radius = kSmokeRadius, .tags = kSmoke}));
    }
  }

  int64_t Survivors(uint64_t side) const {
    return std::ranges::count(squads_, side, [](const auto& entry) { return entry.second.side; });
  }

  void Report(EntityId id, const char* event) const {
    std::cout << "Turn " << turn_ << ": " << NameOf(squads_.at(id).side) << " squad " << id << ' '
              << event << ".\n";
  }

  std::map<EntityId, Squad> squads_;
  std::map<int, std::vector<EntityId>> clouds_by_last_turn_;
  EntityId next_id_ = 1;
  int turn_ = 0;
  int volleys_ = 0;
  int stopped_by_rock_ = 0;
  int stopped_by_smoke_ = 0;
  int swerves_ = 0;
};

}  // namespace
}  // namespace example

int main(int argc, char** argv) {
  using namespace example;
  if (argc != 2) return ShowUsage("ambit_skirmish ADDR");
  return Run("ambit_skirmish", [&] {
    const ambit::Client client(argv[1]);
    // A world of its own, so that the server may be in use for other things.
    const std::string name = "skirmish-" + std::to_string(std::random_device()());
    Skirmish(Checked(client.CreateWorld(name, {.dimensions = 2}))).Play();
    Check(client.DeleteWorld(name));
  });
}
