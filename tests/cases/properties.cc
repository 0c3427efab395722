#include "tests/cases/properties.h"

#include <gtest/gtest.h>

#include <array>
#include <cmath>
#include <cstddef>
#include <filesystem>
#include <map>
#include <memory>
#include <utility>

#include "tests/cases/skirmish.h"
#include "tests/generators/scenes.h"
#include "tests/harness/effort.h"
#include "tests/harness/shared_data.h"

namespace ambit::test {
namespace {

using oracle::Settings;

Terrain Sighted(bool sighted, bool replicated, Layout layout = Layout::kScattered) {
  if (!sighted || !replicated) return {.layout = layout, .sighted = sighted};
  return {.layout = layout, .sighted = true, .replicated = true, .priority_decades = 2};
}

// Ties are what lattices and piles are for, and those of inexact tests lie within the band.
void ExpectSearching(const Trial& trial, Layout layout) {
  const bool ties = layout == Layout::kLattice || layout == Layout::kPiles;
  Tally all;
  for (const auto& [kind, tally] : trial.tallies()) {
    if (tally.questions >= 50) {
      EXPECT_GE(10 * tally.with_rows, tally.questions) << kind << " is nearly always empty";
    }
    all.questions += tally.questions;
    all.with_rows += tally.with_rows;
    all.with_doubt += tally.with_doubt;
  }
  EXPECT_GE(5 * all.with_rows, 2 * all.questions) << "too many answers are empty";
  // A sanitizer's run has too few questions for so fine a share.
  constexpr size_t kQuestionsPerDoubt = kSanitized ? 20 : 50;
  EXPECT_LE((ties ? 2 : kQuestionsPerDoubt) * all.with_doubt, all.questions)
      << "the band is used too often";
}

void RunHistory(const SubjectMaker& make_subjects, const Settings& settings, const Terrain& terrain,
                double bodied, uint64_t seed) {
  const Layout layout = terrain.layout;
  Skirmish skirmish(make_subjects, settings, terrain, seed);
  skirmish.SetLoad({.queries = kSanitized ? 1 : 2, .questions = 5});
  ASSERT_TRUE(skirmish.Begin(layout == Layout::kPiles ? 70 : 150, bodied));
  for (size_t round = 0; round < Repeats(2); ++round) {
    for (const size_t odds : {1, 40, 4}) ASSERT_TRUE(skirmish.Step(odds));
  }
  EXPECT_TRUE(skirmish.Audit());
  ExpectSearching(skirmish.trial(), layout);
}

// Most of these ticks are held as what they replaced, and a few whole.
void RunSparseHistory(const SubjectMaker& make_subjects, int dimensions, double bodied) {
  Skirmish skirmish(make_subjects, {dimensions, 7}, Sighted(true, dimensions == 3), dimensions);
  skirmish.SetLoad({.queries = 1, .questions = 3, .pairs = dimensions == 2});
  ASSERT_TRUE(skirmish.Begin(200, bodied));
  for (size_t tick = 1; tick <= (kSanitized ? 5 : 24); ++tick) {
    ASSERT_TRUE(skirmish.Step(tick % 11 == 0 ? 2 : 16));
  }
  EXPECT_TRUE(skirmish.Audit());
}

// Copies of one dungeon on one spot, each in a phase of its own, and a few who are in all of them.
void RunInstances(const SubjectMaker& make_subjects, Layout layout) {
  const Terrain terrain = {.dimensions = 2, .layout = layout};
  Random random(2);
  oracle::World world;
  for (oracle::Id serial = 0; serial < (kSanitized ? 300 : 700); ++serial) {
    world[serial * 0x9E37'79B9'7F4A'7C15] = {
        .position = terrain.Position(random, 6),
        .radius = terrain.Radius(random),
        .tags = RandomTags(random),
        .phase = serial < 3 ? 0 : static_cast<uint32_t>(serial / 7) << 20};
  }
  const oracle::Sphere around = {.radius = 4, .placement = oracle::Placement::kAnchored};
  const oracle::Options nearest = {.order = oracle::Order::kDistance, .limit = 3};
  const std::pair<oracle::Region, oracle::Options> kinds[] = {
      {around && oracle::Phase{}, {}},
      {oracle::Phase{.exact = true}, {}},
      {oracle::Phase{}, nearest},
      {oracle::AnyPhase{}, nearest},
      {oracle::AnyTag{1} && oracle::AnyPhase{}, {.count_only = true}},
      {oracle::AnyTag{1}, {.count_only = true}},
      {around && (oracle::AnyTag{2} || oracle::AnyPhase{}), {}},
      {around && !(oracle::AnyTag{2} && oracle::AnyPhase{}), {}}};
  std::vector<oracle::Query> queries = {{{{.collision = oracle::Pairs{}}}}};
  for (const auto& [region, options] : kinds) {
    oracle::Query& query = queries.emplace_back(oracle::Query{.options = options});
    for (const auto& [id, entity] : world) {
      if (entity.phase == 0 || random.OneIn(12)) query.questions.push_back({region, id});
    }
  }
  Trial trial(make_subjects({2}), {2});
  ASSERT_TRUE(trial.Run(UpsertsOf(world), queries));
  oracle::Writes writes;
  for (const auto& [id, entity] : world) {
    if (random.OneIn(9)) writes.patches.push_back({.id = id, .phase = entity.phase ^ 1U << 20});
  }
  ASSERT_TRUE(trial.Run(writes, queries));
}

void RunEveryoneAsks(const SubjectMaker& make_subjects, int dimensions, double bodied,
                     bool sighted) {
  Skirmish skirmish(make_subjects, {dimensions, 1}, Sighted(sighted, dimensions == 3), dimensions);
  skirmish.SetLoad({.queries = 1, .questions = 0});
  // Phases keep entities apart, so in a smaller sighted world too few would touch.
  ASSERT_TRUE(skirmish.Begin(kSanitized && !sighted ? 100 : 300, bodied));
  ASSERT_TRUE(skirmish.Step(1));
  ExpectSearching(skirmish.trial(), Layout::kScattered);
}

// Deep enough a tree for threads to share the pairs.
void RunLargeWorld(const SubjectMaker& make_subjects, int dimensions, double bodied, bool sighted) {
  Skirmish skirmish(make_subjects, {dimensions, 1}, Sighted(sighted, dimensions == 2), dimensions);
  skirmish.SetLoad({.queries = 1, .questions = 4});
  ASSERT_TRUE(skirmish.Begin(kSanitized ? 600 : 2500, bodied));
  ASSERT_TRUE(skirmish.Step(2));
}

// Armies whose fronts overlap. Every unit has a sight, and some are seen from afar.
oracle::World Armies(Random& random, const Terrain& terrain, size_t units) {
  oracle::World world;
  for (oracle::Id id = 0; id < units; ++id) {
    oracle::Entity& unit = world[id] = {terrain.Position(random, units), terrain.Radius(random)};
    terrain.GiveVisibility(random, unit);
    unit.group = id % 4;
    const double side = terrain.spacing * std::pow(units, 1.0 / terrain.dimensions);
    unit.position[0] += std::round(0.7 * side) * static_cast<double>(unit.group);
  }
  return world;
}

// Each unit asks for the nearest enemy that its team can see. The oracle finds what a team sees
// once, rather than for each of its units.
void RunFogOfWar(const SubjectMaker& make_subjects, int dimensions) {
  const Terrain terrain = {
      dimensions, dimensions == 2 ? Layout::kLattice : Layout::kFarAway, 3, 2, false, true};
  Random random(dimensions);
  const oracle::World world = Armies(random, terrain, kSanitized ? 500 : 3000);
  const oracle::Group team;
  oracle::Query query{
      .options = {.order = oracle::Order::kDistance, .limit = 1, .distances = true}};
  for (const oracle::Id id : IdsOf(world)) {
    query.questions.push_back({!team && oracle::SeenBy{{team}}, id});
  }
  const Subjects subjects = make_subjects({dimensions});
  std::vector<ObservedTick> ticks;
  for (const std::unique_ptr<Subject>& subject : subjects) {
    ticks.push_back(subject->Run(UpsertsOf(world), {query}));
    ASSERT_EQ(ticks.back().error, "") << subject->Name();
    ASSERT_TRUE(ticks.back().answers == ticks[0].answers) << subject->Name();
  }

  size_t hidden = 0;  // Units whose nearest enemy is not seen.
  for (uint64_t group = 0; group < 4; ++group) {
    const oracle::Group given = {group};
    const std::vector<oracle::Id> seen = Select(world, !given && oracle::SeenBy{{given}});
    std::map<uint32_t, oracle::World> enemies_by_phase;
    for (oracle::Id id = group; id < world.size(); id += 4) {
      const uint32_t phase = world.at(id).phase;
      const auto [entry, first] = enemies_by_phase.try_emplace(phase);
      oracle::World& enemies = entry->second;
      if (first) {
        for (const oracle::Id enemy : seen) {
          if (oracle::SharePhase(phase, world.at(enemy).phase)) enemies[enemy] = world.at(enemy);
        }
      }
      const oracle::Question question = {.distance_from = world.at(id).position};
      const Observed& observed = ticks[0].answers[0][id];
      ASSERT_EQ(Verdict(enemies, question, query.options).Fault(observed, 1), "") << "unit " << id;
      if (group == 0 || id > 400) continue;
      if (Answer(world, {!team, id}, query.options) != observed.ids) ++hidden;
    }
  }
  EXPECT_GE(hidden, 10) << "the fog hides too little";
}

void RunMaps(const SubjectMaker& make_subjects) {
  if (SharedMaps().empty()) GTEST_SKIP() << "no maps in " << SharedDir();
  for (const std::filesystem::path& path : SharedMaps()) {
    SCOPED_TRACE(path);
    const oracle::World map = ReadMap(path);
    Skirmish skirmish(make_subjects, {3, 1}, {.spacing = 10, .flat = true}, map.size());
    // Every pair of the largest maps is too many to try often.
    const bool small = map.size() < 1000;
    if (kSanitized && !small) continue;
    skirmish.SetLoad({.queries = small ? 4U : 1U, .questions = 4, .pairs = small});
    ASSERT_TRUE(skirmish.Begin(map, 0.03));
    ASSERT_TRUE(skirmish.Step(10));

    Trial at_rest(make_subjects({}));
    const oracle::Pairs units_against_all = {{{1, 0}}};
    const oracle::Question question = {.collision =
                                           map.size() < 5000 ? oracle::Pairs{} : units_against_all};
    ASSERT_TRUE(at_rest.Run(UpsertsOf(map), {{{question}, {.contacts = true}}}));
    EXPECT_EQ(at_rest.tallies().at("pairs").with_rows, 1);
  }
}

void RunRobots(const SubjectMaker& make_subjects) {
  const oracle::Bodies robots = SharedRobots();
  if (robots.empty()) GTEST_SKIP() << "no robots in " << SharedDir();
  const Terrain terrain = {.spacing = 0.45};
  Random random(1);
  oracle::World world;
  for (oracle::Id id = 0; id < 20; ++id) {
    world[id] = {terrain.Position(random, 20), 0.1, RandomTags(random)};
  }
  Skirmish skirmish(make_subjects, {3, 1}, terrain, 1);
  skirmish.SetLoad({.queries = kSanitized ? 1 : 2, .questions = 4});
  ASSERT_TRUE(skirmish.Begin(world, 0.9, robots));
  for (size_t tick = 0; tick < Repeats(2); ++tick) ASSERT_TRUE(skirmish.Step(1));
  ExpectSearching(skirmish.trial(), terrain.layout);
}

oracle::GroundAxes GroundFor(int dimensions, size_t serial) {
  if (dimensions == 1 || serial % 3 == 0) return {0, 1};
  if (dimensions == 2) return {1, 0};
  return serial % 3 == 1 ? oracle::GroundAxes{0, 2} : oracle::GroundAxes{dimensions - 1, 0};
}

}  // namespace

std::vector<Property> Properties() {
  using enum Layout;
  std::vector<Property> properties = {{"Maps", RunMaps}, {"Robots", RunRobots}};
  const auto add = [&properties](const std::string& name, int dimensions, auto run,
                                 auto... arguments) {
    properties.push_back({name + std::to_string(dimensions) + "d",
                          [=](const SubjectMaker& maker) { run(maker, arguments...); }});
  };
  const std::pair<std::string, Layout> layouts[] = {{"Scattered", kScattered},
                                                    {"FarAway", kFarAway},
                                                    {"MixedRadii", kMixedRadii},
                                                    {"Lattice", kLattice},
                                                    {"Piles", kPiles}};
  size_t serial = 0;
  for (const int dimensions : {1, 2, 3, 4, 8, 16}) {
    for (const auto& [name, layout] : layouts) {
      // Worlds with no bodies or no history may take other paths.
      const Settings settings = {dimensions, serial % 7 == 6 ? 0U : 3U,
                                 GroundFor(dimensions, serial)};
      const double bodied = serial % 4 == 0 ? 0 : 0.3;
      add(name, dimensions, RunHistory, settings, Terrain{.layout = layout}, bodied, serial);
      if (dimensions == 2 || dimensions == 3 || serial % 4 == 3) {
        add("Sighted" + name, dimensions, RunHistory, settings,
            Sighted(true, serial % 3 != 2, layout), bodied, 100 + serial);
      }
      ++serial;
    }
  }
  for (const auto& [dimensions, bodied] : {std::pair(2, 0.1), {3, 0.0}}) {
    for (const bool sighted : {false, true}) {
      const std::string kind = sighted ? "Sighted" : "";
      add(kind + "EveryoneAsks", dimensions, RunEveryoneAsks, dimensions, bodied, sighted);
      add(kind + "LargeWorld", dimensions, RunLargeWorld, dimensions, bodied, sighted);
    }
    add("FogOfWar", dimensions, RunFogOfWar, dimensions);
    add("SparseHistory", dimensions, RunSparseHistory, dimensions, bodied);
  }
  add("Instances", 2, RunInstances, kScattered);
  add("PiledInstances", 2, RunInstances, kPiles);
  return properties;
}

}  // namespace ambit::test
