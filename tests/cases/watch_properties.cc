#include "tests/cases/watch_properties.h"

#include <gtest/gtest.h>

#include <cstddef>
#include <utility>

#include "tests/cases/watch_history.h"
#include "tests/harness/effort.h"
#include "tests/harness/shared_data.h"

namespace ambit::test {
namespace {

using Plan = WatchHistory::Plan;

void ExpectOccurred(const WatchTrial& trial, const std::vector<std::string>& names) {
  for (const std::string& name : names) {
    const auto count = trial.occurrences().find(name);
    EXPECT_TRUE(count != trial.occurrences().end() && count->second > 0) << "nothing " << name;
  }
}

Terrain Replicated(Terrain terrain, double priority_decades) {
  terrain.replicated = true;
  terrain.priority_decades = priority_decades;
  return terrain;
}

void RunWatchedHistory(const WatchSubjectMaker& make_subjects, Plan plan) {
  if (kSanitized) plan.population.entities /= 3;
  WatchHistory history(make_subjects, plan);
  ASSERT_TRUE(history.Begin());
  for (size_t step = 0; step < (kSanitized ? 20 : 64); ++step) ASSERT_TRUE(history.Step());
  ASSERT_TRUE(history.Finish());
  if (kSanitized) return;
  ExpectOccurred(history.trial(),
                 {"entered", "replaced", "ended", "removed", "unmatched", "lingered",
                  "lost its anchor", "came back", "located", "refused"});
  if (plan.varied > 0) ExpectOccurred(history.trial(), {"band", "capped"});
  if (plan.terrain.replicated) ExpectOccurred(history.trial(), {"due", "changed", "teleported"});
  if (plan.terrain.replicated && plan.marching) {
    ExpectOccurred(history.trial(), {"went by score alone"});
  }
  if (history.trial().restores()) ExpectOccurred(history.trial(), {"restored"});
  EXPECT_LE(10 * history.trial().doubted().size(), history.keys_used()) << "too much is in doubt";
}

// Enough watches for threads to share them, even in a tick that writes to few entities.
void RunLargeWatchedWorld(const WatchSubjectMaker& make_subjects) {
  Terrain terrain = {.dimensions = 2, .layout = Layout::kLattice};
  Random random(1);
  Churn churn(terrain, {kSanitized ? 600 : 2000}, random);
  WatchTrial trial(make_subjects, {2});
  const oracle::Writes first = churn.Begin();
  const oracle::GroundAxes ground = {0, 1};
  WatchMaker maker(churn.world(), terrain, ground, churn.favourites(), random);
  oracle::WatchChanges changes;
  oracle::Key key = 0;
  for (const bool lenient : {false, true}) {
    for (oracle::Watch& watch : changes.sets.emplace_back(maker.MakePlain(700, lenient))) {
      watch.key = key++;
    }
  }
  for (oracle::Watch& watch : changes.sets.emplace_back(maker.MakePlain(400, true))) {
    watch = {.key = ++key,
             .region = watch.region,
             .anchor = watch.anchor,
             .leave_margin = 1,
             .cap = 6,
             .bands = {1, 3},
             .budget = key % 2 == 0 ? 2U : 0};
  }
  ASSERT_TRUE(trial.Tick(0, first, changes));
  ASSERT_TRUE(trial.Tick(0, churn.Change(3, {})));
  ASSERT_TRUE(trial.Tick(0, churn.MoveAll()));
  terrain = Replicated(terrain, 2);
  ASSERT_TRUE(trial.Tick(0, churn.Change(200, {})));
  if (kSanitized) return;
  ASSERT_TRUE(trial.Tick(1, churn.Move(100, {})));
  ASSERT_TRUE(trial.Tick(0, churn.Change(1500, {})));
  ExpectOccurred(
      trial, {"replaced", "band", "ended", "removed", "capped", "unmatched", "lingered", "due"});
}

void RunTrace(const WatchSubjectMaker& make_subjects, const std::string& name, double radius,
              double margin) {
  std::vector<oracle::World> ticks = SharedTrace(name);
  if (ticks.empty()) GTEST_SKIP() << "no traces in " << SharedDir();
  ticks.resize(Repeats(ticks.size()));
  WatchTrial trial(make_subjects, {2});
  oracle::World last;
  for (const oracle::World& world : ticks) {
    oracle::Writes writes;
    oracle::WatchChanges changes;
    for (const auto& [id, entity] : last) {
      if (!world.contains(id)) writes.removes.push_back(id);
    }
    for (const auto& [id, entity] : world) {
      if (last.contains(id)) {
        writes.moves.emplace_back(id, entity.position);
        continue;
      }
      writes.upserts.emplace_back(id, entity);
      const oracle::Sphere around = {.radius = radius, .placement = oracle::Placement::kAnchored};
      changes.sets.push_back({{.key = id, .region = around, .anchor = id, .leave_margin = margin}});
    }
    ASSERT_TRUE(trial.Tick(0, writes, changes));
    last = world;
  }
  EXPECT_TRUE(trial.doubted().empty());
  ExpectOccurred(trial, {"entered", "unmatched"});
  if (margin > 0) ExpectOccurred(trial, {"lingered"});
  if (!kSanitized) ExpectOccurred(trial, {"ended", "removed"});
}

}  // namespace

std::vector<WatchProperty> WatchHistories() {
  using enum Layout;
  const Terrain lattice = {.layout = kLattice};
  const Terrain sighted_lattice = {.layout = kLattice, .sighted = true};
  const std::pair<std::string, Plan> plans[] = {
      {"Crowd", {{2}, lattice, {.entities = 600, .radius = 1}, 160, 0}},
      {"Crowd",
       {{3},
        Replicated({.layout = kFarAway}, 2),
        {.entities = 500, .radius = 0.5},
        70,
        0,
        false,
        12}},
      {"Lattice", {{1}, Replicated(sighted_lattice, 1), {200}, 16, 36}},
      {"Lattice", {{2}, Replicated(sighted_lattice, 15), {450}, 16, 42, false, 10}},
      {"Lattice", {{3, 2}, lattice, {450}, 20, 50}},
      {"Lattice", {{16}, sighted_lattice, {200}, 10, 40}},
      {"FarLattice",
       {{3}, Replicated({.layout = kLattice, .sighted = true, .origin = 1e9}, 0), {350}, 16, 36}},
      {"Bodies", {{2, 0, {1, 0}}, {.sighted = true}, {300, 0.2}, 10, 40}},
      {"Bodies", {{3, 1, {0, 2}}, Replicated({.sighted = true}, 3), {300, 0.2}, 8, 36}},
      {"FarAway", {{2}, {.layout = kFarAway}, {300}, 20, 40}},
      {"MixedRadii",
       {{3}, Replicated({.layout = kMixedRadii, .sighted = true}, 15), {300}, 16, 36}},
      {"MixedRadii", {{5}, {.layout = kMixedRadii}, {300, 0.1}, 10, 30}},
      {"March", {{2}, Replicated(sighted_lattice, 1), {400}, 36, 36, true}},
      {"March", {{3, 0, {0, 2}}, {.layout = kFarAway, .sighted = true}, {400, 0.05}, 50, 40, true}},
  };
  std::vector<WatchProperty> properties = {{"LargeWorld2d", RunLargeWatchedWorld}};
  for (auto [name, plan] : plans) {
    plan.seed = properties.size();
    properties.push_back(
        {name + std::to_string(plan.settings.dimensions) + "d",
         [plan](const WatchSubjectMaker& maker) { RunWatchedHistory(maker, plan); }});
  }
  return properties;
}

void RunKilledHistory(const WatchSubjectMaker& make_subjects) {
  WatchHistory history(make_subjects, {{3}, Replicated({.sighted = true}, 2), {200}, 16, 24});
  ASSERT_TRUE(history.Begin());
  for (size_t step = 1; step < 48; ++step) {
    ASSERT_TRUE(history.Step());
    if (step % 12 != 0) continue;
    ASSERT_TRUE(history.Kill());
  }
  ASSERT_TRUE(history.Finish());
  ExpectOccurred(history.trial(), {"band", "capped", "lingered", "due", "changed"});
}

std::vector<WatchProperty> WatchTraces() {
  std::vector<WatchProperty> properties;
  for (const auto& [name, radius] : {std::pair("students03", 2.0), {"football", 10.0}}) {
    for (const double margin : {0.0, radius / 4}) {
      properties.push_back(
          {std::string(name) + (margin > 0 ? "_with_margin" : ""),
           [=](const WatchSubjectMaker& maker) { RunTrace(maker, name, radius, margin); }});
    }
  }
  return properties;
}

}  // namespace ambit::test
