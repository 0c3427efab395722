// `unblocked` in queries and watches, against the oracle.
#include "tests/level/occlusion.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <map>
#include <optional>
#include <string>

#include "core/expression/expression.h"
#include "tests/harness/effort.h"
#include "tests/oracle/budget.h"
#include "tests/oracle/oracle.h"
#include "tests/oracle/watch.h"

namespace ambit::test {
namespace {

// Terrain, walls and doors, and a crowd that is plain in even seeds. In odd ones it has phases,
// beacons, priorities and stealth. The first ids, which are never removed, are the anchors.
class Town {
 public:
  static constexpr oracle::Id kAnchors = 24;

  Town(const Venue& venue, uint64_t seed, size_t crowd, int reach)
      : maker(venue, seed, reach), trial(venue.settings), crowd_(crowd), plain_(seed % 2 == 0) {
    for (int i = 0; i < 4; ++i) trial.Define(std::to_string(i), maker.Geometry());
    for (int i = 0; i < reach * reach / 24; ++i) AddWall();
    if (maker.dimensions() == 3) {
      oracle::Point corner(3, venue.offset - reach);
      corner[oracle::HeightAxis(venue.settings.ground)] = venue.offset - 3;
      trial.Define("terrain", maker.Field(reach + 1, reach + 1, 2));
      trial.Put(kTerrain, {.geometry = "terrain", .position = corner, .tags = 5});
    }
    for (oracle::Id id = 0; id < crowd; ++id) Spawn(id);
    EXPECT_EQ(trial.Commit(), absl::OkStatus());
  }

  Random& random() { return maker.random(); }

  core::Region RegionOf(const Formula& formula) {
    if (formula.text.empty() || random().OneIn(2)) return formula.region;
    return core::ParseExpression(formula.text, trial.world().settings().space()).value();
  }

  std::vector<oracle::Id> Anchors(size_t count) {
    std::vector<oracle::Id> anchors(count);
    for (oracle::Id& anchor : anchors) anchor = random().Below(kAnchors);
    return anchors;
  }

  oracle::Stage Stage() const {
    return {std::make_shared<oracle::World>(trial.entities()), {}, trial.settings().ground, 0};
  }

  // The writes of a tick, which is most often small.
  void Stir() {
    for (size_t count = random().Pick({0, 0, 1, 1, 1, 2, 30}); count > 0; --count) EditLevel();
    const size_t writes = random().Pick<size_t>({0, 0, 1, 1, 2, 4, crowd_ / 3, crowd_});
    for (size_t i = 0, first = random().Below(crowd_); i < writes; ++i) {
      const oracle::Id id = (first + i) % crowd_;
      if (!trial.entities().contains(id)) {
        Spawn(id);
      } else if (id >= kAnchors && random().OneIn(10)) {
        trial.writes().removes.push_back(id);
      } else if (random().OneIn(10)) {
        trial.writes().moves.emplace_back(id, maker.Spot());
        trial.writes().teleports.push_back(id);
      } else {
        trial.writes().moves.emplace_back(
            id, oracle::Plus(trial.entities().at(id).position, maker.Way(1)));
      }
    }
  }

  LevelMaker maker;
  LevelTrial trial;

 private:
  static constexpr oracle::Id kTerrain = 1'000'000;

  void Spawn(oracle::Id id) {
    trial.Spawn(id, {.position = maker.Spot(),
                     .radius = random().Pick({0.0, 0.5, 2.0}),
                     .tags = maker.Mask(),
                     .orientation = maker.Orientation(),
                     .group = random().Below(16),
                     .phase = plain_ ? 0 : maker.Phase(),
                     .sight = random().Whole(4, 9),
                     .visible_range = !plain_ && random().OneIn(12) ? 25.0 : 0,
                     .priority = plain_ ? 1 : random().Pick({1.0, 1.0, 0.5, 3.0}),
                     .concealment = plain_ ? 0 : random().Pick({0.0, 0.0, 2.0, 6.0}),
                     .detection = plain_ ? 0 : random().Pick({0.0, 0.0, 3.0})});
  }

  void AddWall() {
    trial.Put(random().Below(2 * crowd_), maker.Obstacle(std::to_string(random().Below(4))));
  }

  void EditLevel() {
    const auto& all = trial.level().obstacles();
    if (all.empty() || random().OneIn(8)) return AddWall();
    auto [id, door] = *std::next(all.begin(), static_cast<int>(random().Below(all.size())));
    if (id == kTerrain || (maker.dimensions() == 3 && random().OneIn(3)))
      return trial.Rewrite(maker.Heights("terrain", trial.level().geometry("terrain")));
    const size_t kind = random().Below(12);
    if (kind < 2) return trial.Remove(id);
    if (kind == 2) return trial.Define(door.geometry, maker.Geometry());
    if (kind == 3) door.tags = maker.Mask();
    if (kind == 4) door.phase = maker.Phase();
    if (kind > 6) door.position[trial.settings().ground[kind % 2]] += random().Pick({-2, 1});
    trial.Patch(id, kind == 5 || kind == 6 ? maker.Obstacle(door.geometry) : door);
  }

  const size_t crowd_;
  const bool plain_;
};

class OcclusionTest : public ::testing::TestWithParam<Venue> {
 protected:
  uint64_t Seed(size_t round) const {
    return 1001 * round + 20 * GetParam().settings.ground[0] + 2 * GetParam().settings.ground[1];
  }
};

TEST_P(OcclusionTest, QueriesMatchTheOracle) {
  size_t rows = 0;
  for (size_t round = 0; round < Cases(2, 30); ++round) {
    Town town(GetParam(), Seed(round), 120, 14);
    for (size_t i = 0; i < 14; ++i) {
      town.Stir();
      const size_t questions = i % 5 == 0 ? 200 : 1 + town.random().Below(3);
      const Formula formula = RandomFormula(town.maker, questions);
      core::Query query = {.region = town.RegionOf(formula),
                           .questions = questions,
                           .anchors = town.Anchors(questions),
                           .order = core::Order::kDistance};
      const std::vector<HitRows> nearest = town.trial.AskEveryWay(query);
      query.order = core::Order::kId;
      const std::vector<HitRows> by_id = town.trial.Ask(query);
      const oracle::Stage stage = town.Stage();
      for (size_t q = 0; q < questions; q += 1 + questions / 8) {
        SCOPED_TRACE(::testing::Message()
                     << "round " << round << ", query " << i << " " << formula.text);
        const oracle::Id anchor = query.anchors[q];
        const oracle::Question question = {formula.judged({town.trial, anchor, q}, false), anchor};
        ASSERT_EQ(IdsIn(by_id[q]), oracle::Answer(stage, question, {.order = oracle::Order::kId}));
        ASSERT_EQ(IdsIn(nearest[q]),
                  oracle::Answer(stage, question, {.order = oracle::Order::kDistance}));
        rows += by_id[q].size();
      }
    }
  }
  EXPECT_GT(rows, 20);
}

// A watch as its client knows it, from the events.
struct KnownWatch {
  Formula formula;
  std::optional<Formula> stay;
  size_t question;
  oracle::Watch settings;
  oracle::Members members;
  oracle::Scores scores;
};
using KnownWatches = std::map<core::WatchKey, KnownWatch>;

// Adds watches with keys from `first` on.
void SetWatches(Town& town, core::WatchKey first, size_t count, KnownWatches& known) {
  Random& random = town.random();
  const Formula formula = RandomFormula(town.maker, count);
  const std::optional<Formula> stay =
      random.OneIn(5) ? std::optional(RandomStay(town.maker, count)) : std::nullopt;
  core::Watches watches = {.region = town.RegionOf(formula),
                           .anchors = town.Anchors(count),
                           .leave_margin = {random.Pick({0.0, 0.0, 2.0})},
                           .cap = {random.Pick<uint32_t>({0, 0, 0, 3})},
                           .budget = {random.Pick<uint32_t>({0, 2})}};
  if (stay) watches.stay = town.RegionOf(*stay);
  if (random.OneIn(4)) watches.bands = {3.1, 6.1};
  for (size_t i = 0; i < count; ++i) {
    watches.keys.push_back(first + i);
    known[first + i] = {formula,
                        stay,
                        i,
                        {.anchor = watches.anchors[i],
                         .leave_margin = watches.leave_margin[0],
                         .cap = watches.cap[0],
                         .bands = watches.bands,
                         .budget = watches.budget[0]}};
  }
  town.trial.Watch(std::move(watches));
}

void TakeEvents(const core::Events& events, KnownWatches& known) {
  for (size_t watch = 0, row = 0; watch < events.keys.size(); ++watch) {
    oracle::Members& members = known.at(events.keys[watch]).members;
    for (const size_t end = row + events.counts[watch]; row < end; ++row) {
      const oracle::Id id = events.ids[row];
      ASSERT_NE(members.erase(id) > 0, events.changes[row] == core::Change::kEntered);
      if (events.changes[row] <= core::Change::kBand)
        members[id] = events.bands.empty() ? 0 : events.bands[row];
    }
  }
}

std::vector<oracle::Id> DueIn(const core::Events& events, core::WatchKey key) {
  std::vector<oracle::Id> ids;
  for (size_t watch = 0, row = 0; watch < events.due.keys.size(); ++watch) {
    for (const size_t end = row + events.due.counts[watch]; row < end; ++row) {
      if (events.due.keys[watch] == key) ids.push_back(events.due.ids[row]);
    }
  }
  return ids;
}

// No tag or phase of an entity changes in these histories, so no roster needs its objections.
TEST_P(OcclusionTest, WatchesMatchTheOracle) {
  // Many watches of one template share their searches. Only the first two are judged.
  constexpr size_t kMostPerTemplate = 32;
  size_t patches = 0;
  size_t events = 0;
  size_t judged = 0;
  size_t in_doubt = 0;
  for (size_t round = 0; round < Cases(4, 12); ++round) {
    Town town(GetParam(), Seed(round), round % 4 < 2 ? 90 : 300, round % 4 < 2 ? 14 : 28);
    KnownWatches known;
    for (size_t tick = 0; tick < 8 + Cases(12, 80); ++tick) {
      if (tick < 4)
        SetWatches(town, kMostPerTemplate * tick, tick == 0 ? kMostPerTemplate : 2, known);
      std::map<oracle::Id, double> concealments;
      for (const auto& [id, entity] : town.trial.entities()) concealments[id] = entity.concealment;
      if (tick > 0) town.Stir();
      ASSERT_EQ(town.trial.Commit(), absl::OkStatus());
      const KnownWatches before = known;
      TakeEvents(town.trial.result().events, known);
      events += tick < 4 ? 0 : town.trial.result().events.ids.size();

      const oracle::Stage stage = town.Stage();
      for (auto& [key, watch] : known) {
        if (watch.question >= 2) continue;
        const Outlook outlook = {town.trial, *watch.settings.anchor, watch.question};
        watch.settings.region = watch.formula.judged(outlook, false);
        if (watch.stay) watch.settings.stay = watch.stay->judged(outlook, false);
        if (watch.settings.budget > 0) {
          watch.scores.Follow(watch.members, {});
          ASSERT_EQ(DueIn(town.trial.result().events, key),
                    watch.scores.Tick(stage, watch.settings).due)
              << "round " << round << ", tick " << tick << ", watch " << key;
        }
        oracle::Roster last = oracle::SeedOf(before.at(key).members);
        last.concealments = concealments;
        const oracle::Roster roster = oracle::RosterOf(stage, watch.settings, last);
        ++(roster.in_doubt ? in_doubt : judged);
        if (roster.in_doubt) continue;
        ASSERT_EQ(watch.members, roster.members)
            << "round " << round << ", tick " << tick << ", watch " << key << " "
            << watch.formula.text << ", margin " << watch.settings.leave_margin << ", cap "
            << watch.settings.cap << (watch.stay ? ", stay " + watch.stay->text : "");
      }
    }
    patches += core::WatchWorkOf(town.trial.world()).patches;
  }
  EXPECT_GT(judged, 0);
  if (kSanitized) return;
  EXPECT_GT(judged, 4 * in_doubt);
  EXPECT_GT(events, judged / 10);
  EXPECT_GT(patches, 0);
}

INSTANTIATE_TEST_SUITE_P(Venues, OcclusionTest,
                         ::testing::Values(EveryVenue()[0], EveryVenue()[2], EveryVenue()[6]),
                         ::testing::PrintToStringParamName());

// An anchor at the origin watches 20 entities in a row at x = 10, over terrain. A door hides some.
class LineWorkTest : public ::testing::TestWithParam<const char*> {
 protected:
  static constexpr oracle::Id kAnchor = 100;
  static constexpr oracle::Id kDoor = 200;
  static constexpr oracle::Id kFarDoor = 201;
  static constexpr oracle::Id kCrowd = 1000;

  void SetUp() override {
    trial_.Define("door", {.half_extents = {0.1, 0.6, 3}});
    trial_.Put(kDoor, {"door", {5, 0, 0}});
    trial_.Put(kFarDoor, {"door", {500, 0, 0}});
    trial_.Put(202, FlatField(64, 4), {.position = {-40, -40, -1}});
    trial_.Spawn(kAnchor, {.position = {0, 0, 0}, .sight = 30});
    for (int i = 0; i < 20; ++i) trial_.Spawn(i, {{10, i - 10.0, 0}});
    StirCrowd();
    trial_.Watch({.keys = {1},
                  .region = core::ParseExpression(GetParam(), {}).value(),
                  .anchors = {kAnchor}});
    ASSERT_GE(LinesTested(), 20);
    ASSERT_EQ(trial_.result().events.ids.size(), 17);
  }

  // Makes the tick so large that every watch is reviewed in full.
  void StirCrowd() {
    ++stirs_;
    for (int i = 0; i < 500; ++i) trial_.Spawn(kCrowd + i, {{1000.0 + i, stirs_, 0}});
  }

  size_t LinesTested() {
    const size_t before = core::WatchWorkOf(trial_.world()).lines;
    EXPECT_EQ(trial_.Commit(), absl::OkStatus());
    return core::WatchWorkOf(trial_.world()).lines - before;
  }

  LevelTrial trial_;
  double stirs_ = 0;
};

TEST_P(LineWorkTest, NoLineIsTestedWhileOnlyWhatIsFarOffChanges) {
  for (int tick = 0; tick < 100; ++tick) {
    const size_t reviews = core::WatchWorkOf(trial_.world()).reviews;
    StirCrowd();
    trial_.Patch(kFarDoor, {"door", {500, stirs_, 0}});
    trial_.Rewrite({"of 202", 50, 50, 1, {tick % 3 * 1.0}});
    // Writing an end again, where it is, is no change.
    trial_.writes().moves = {{3, {10, -7, 0}}, {kAnchor, {0, 0, 0}}};
    EXPECT_EQ(LinesTested(), 0) << "tick " << tick;
    EXPECT_EQ(core::WatchWorkOf(trial_.world()).reviews, reviews + 1);
  }
}

TEST_P(LineWorkTest, OnlyTheLinesThatAChangeReachesAreTestedAgain) {
  StirCrowd();
  trial_.writes().moves = {{3, {11, -7, 0}}};
  EXPECT_EQ(LinesTested(), 1);

  trial_.Patch(kDoor, {"door", {5, 3, 0}});
  EXPECT_EQ(LinesTested(), 6);
  EXPECT_THAT(trial_.result().events.ids, ::testing::ElementsAre(9, 10, 11, 15, 16, 17));

  trial_.writes().moves = {{kAnchor, {0, 0, 0.5}}};
  EXPECT_GE(LinesTested(), 20);
}

INSTANTIATE_TEST_SUITE_P(Regions, LineWorkTest,
                         ::testing::Values("anchored(sphere(0,0,0; 30)) and unblocked",
                                           "visible(unblocked(eye 1))"));

}  // namespace
}  // namespace ambit::test
