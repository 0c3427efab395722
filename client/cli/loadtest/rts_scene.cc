// Two teams in 2D. Scouts watch for enemies who are not hidden, and lift their team's fog.

#include <algorithm>
#include <array>
#include <iterator>
#include <memory>
#include <vector>

#include "client/cli/loadtest/swarm.h"

namespace ambit::cli::loadtest {
namespace {

class RtsScene : public Swarm {
 public:
  RtsScene(const Load& load, uint64_t seed)
      : Swarm(load, kDimensions, seed),
        scouts_(load.watchers),
        smoke_center_{static_cast<float>(0.3 * side()), static_cast<float>(0.4 * side())},
        smoke_radius_(0.15 * side()),
        forest_low_(0.55 * side()),
        forest_high_(0.85 * side()) {}

  Region View() const override {
    return Around(kSight) && !SameGroup() && !Sphere(smoke_center_, smoke_radius_) &&
           !Inside(Box({forest_low_, forest_low_}, {forest_high_, forest_high_}));
  }

  Status AddEntities(Tick& tick) const override {
    for (const EntityId id : ids()) {
      const bool scout = id < scouts_;
      Status added = tick.Upsert({.id = id,
                                  .position = position(id),
                                  .radius = kRadius,
                                  .tags = scout ? kScoutTag : 0,
                                  .group = GroupOf(TeamOf(id)),
                                  .sight = scout ? kSight : 0});
      if (!added.ok()) return added;
    }
    return {};
  }

  std::vector<Query> Queries() const override { return {Fog(0), Fog(1), Pairs()}; }

  std::vector<EntityId> InView(EntityId watcher) const override {
    std::vector<EntityId> seen = Near(watcher, kSight + kRadius);
    std::erase_if(seen, [&](EntityId id) { return TeamOf(id) == TeamOf(watcher) || IsHidden(id); });
    return seen;
  }

  void Check(std::span<const Answers> answers, uint64_t turn, Findings& findings) const override {
    const size_t team = turn % kTeams;
    CheckFog(team, answers[team][0], turn / kTeams, findings);

    // Most units touch nobody, so every other turn takes one that is said to.
    const Answer pairs = answers[kTeams][0];
    EntityId unit =
        turn % 2 == 0 || pairs.ids.empty() ? turn / 2 : pairs.ids[turn / 2 % pairs.count];
    unit %= ids().size();
    CheckContacts(unit, pairs, findings);
  }

 private:
  static constexpr int kDimensions = 2;
  static constexpr size_t kTeams = 2;
  static constexpr double kRadius = 1;
  static constexpr double kSight = 30;
  static constexpr uint64_t kScoutTag = 1;
  // Whether one unit is seen costs a scan of the scouts, so a check covers only a run of ids.
  static constexpr size_t kUnitsPerFogCheck = 32;

  static size_t TeamOf(EntityId id) { return id % kTeams; }
  static uint64_t GroupOf(size_t team) { return team + 1; }

  static Query Fog(size_t team) {
    const Region own = InGroup(GroupOf(team));
    return SeenBy(own && AnyTag(kScoutTag)) && !own;
  }

  bool IsHidden(EntityId id) const {
    return IsWithin(id, smoke_center_, smoke_radius_ + kRadius) ||
           std::ranges::all_of(position(id), [&](double coordinate) {
             return forest_low_ <= coordinate - kRadius && coordinate + kRadius <= forest_high_;
           });
  }

  bool IsSeenBy(size_t team, EntityId unit) const {
    for (EntityId scout = team; scout < scouts_; scout += kTeams) {
      if (IsWithin(unit, position(scout), kSight + kRadius)) return true;
    }
    return false;
  }

  void CheckFog(size_t team, const Answer& answer, uint64_t turn, Findings& findings) const {
    const size_t count = ids().size();
    const EntityId first = turn * kUnitsPerFogCheck % count;
    const EntityId end = std::min(first + kUnitsPerFogCheck, count);
    std::vector<EntityId> expected;
    for (EntityId unit = first; unit < end; ++unit) {
      if (TeamOf(unit) != team && IsSeenBy(team, unit)) expected.push_back(unit);
    }
    std::vector<EntityId> seen;
    std::ranges::copy_if(answer.ids, std::back_inserter(seen),
                         [&](EntityId id) { return (first <= id && id < end) || id >= count; });
    findings.Compare("fog", GroupOf(team), seen, expected);
  }

  void CheckContacts(EntityId unit, const Answer& pairs, Findings& findings) const {
    std::vector<EntityId> touching;
    for (size_t row = 0; row < pairs.count; ++row) {
      if (pairs.ids[row] == unit) touching.push_back(pairs.other_ids[row]);
      if (pairs.other_ids[row] == unit) touching.push_back(pairs.ids[row]);
    }
    findings.Compare("contacts", unit, touching, Near(unit, kRadius + kRadius));
  }

  size_t scouts_;
  std::array<float, kDimensions> smoke_center_;
  double smoke_radius_;
  double forest_low_;
  double forest_high_;
};

}  // namespace

std::unique_ptr<Scene> NewRtsScene(const Load& load, uint64_t seed) {
  return std::make_unique<RtsScene>(load, seed);
}

}  // namespace ambit::cli::loadtest
