// What a snapshot keeps beside its tree: owners, the record of changes, vehicles and their lineups.
#include "core/world/snapshot.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <functional>
#include <map>
#include <optional>
#include <random>
#include <string>
#include <tuple>
#include <vector>

#include "core/world/admission.h"

namespace ambit::core {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Pair;

class SnapshotTest : public testing::Test {
 protected:
  // Returns why the writes were refused, or nothing.
  std::string Try(const Writes& writes) {
    absl::Status status = CheckWrites(writes, 2);
    if (status.ok()) status = CheckAdmission(world_, writes, {}, built_);
    if (status.ok()) world_.Apply(writes, workspace_, pool_, unknown_, &changes_, built_);
    return std::string(status.message());
  }
  void Apply(const Writes& writes) { ASSERT_EQ(Try(writes), ""); }

  // A square of 400, with a pit lane outside its first side and vehicle 1 at (5, 0).
  void BuildCircuit() {
    Apply({.upserts = {{1}, {5, 0}},
           .tracks = {Square(100),
                      {.name = "pit",
                       .points = {20, 0, 30, -12, 70, -12, 80, 0},
                       .left = {2},
                       .right = {2},
                       .parent = "main"}},
           .placings = {{.track = "main", .ids = {1}, .laps = {2}}}});
  }
  static TrackDefinition Square(double side) {
    return {
        .name = "main", .points = {0, 0, side, 0, side, side, 0, side}, .left = {5}, .right = {5}};
  }
  std::string MoveTo(double x, double y) {
    Apply({.moves = {{1}, {x, y}}});
    return world_.tracks()[world_.vehicles().track(world_.FindRow(1))].name();
  }
  const TrackPlace& PlaceOf(EntityId id) { return world_.vehicles().place(world_.FindRow(id)); }

  std::map<EntityId, int> Flags() const {
    std::map<EntityId, int> flags;
    for (const Touched& touched : changes_.touched())
      EXPECT_TRUE(flags.emplace(touched.id, touched.flags).second);
    return flags;
  }

  Snapshot world_{{.dimensions = 2}};
  WriteWorkspace workspace_;
  ThreadPool pool_{1};
  UnknownIds unknown_;
  Changes changes_;
  std::optional<TrackSet> built_;
};

TEST_F(SnapshotTest, ChangesListEachEntityOnceAsItWas) {
  constexpr int kWritten = Touched::kMoved | Touched::kEdited;
  const Writes load = {.upserts = {{1, 2, 3, 4, 5}, {1, 0, 2, 0, 3, 0, 4, 0, 5, 0}}};
  const Writes writes = {.removes = {1, 2},
                         .upserts = {{2, 6}, {9, 9, 9, 9}},
                         .patches = {{.ids = {3}, .radii = {7}}},
                         .moves = {{4, 3, 4}, {8, 8, 8, 8, 9, 9}}};
  Apply(load);
  Apply(writes);
  EXPECT_THAT(Flags(), ElementsAre(Pair(1, Touched::kRemoved),
                                   Pair(2, Touched::kReplaced | kWritten), Pair(3, kWritten),
                                   Pair(4, Touched::kMoved), Pair(6, Touched::kAdded | kWritten)));
  for (size_t i = 0; i < changes_.touched().size(); ++i) {
    const Touched& touched = changes_.touched()[i];
    EXPECT_EQ(touched.row, world_.FindRow(touched.id));
    if (touched.id == 6) continue;
    EXPECT_THAT(std::vector(changes_.before(i), changes_.before(i) + 3),
                ElementsAre(touched.id, 0, 0));
  }

  Apply(load);
  changes_.set_detailed(false);
  Apply(writes);
  EXPECT_TRUE(changes_.everything());
  EXPECT_THAT(Flags(), ElementsAre(Pair(1, Touched::kRemoved), Pair(2, Touched::kReplaced)));
}

TEST_F(SnapshotTest, AnOwnerLosesOnlyWhatItLastUpserted) {
  Apply({.upserts = {{1, 2, 3, 4}, {0, 0, 0, 0, 0, 0, 0, 0}}, .owner = 7});
  Apply({.upserts = {{2}, {0, 0}}, .owner = 8});
  Apply({.upserts = {{3}, {0, 0}}});
  Apply({.remove_owners = {7, 7, 0, 9}});
  EXPECT_THAT(Flags(), ElementsAre(Pair(1, Touched::kRemoved), Pair(4, Touched::kRemoved)));
  EXPECT_EQ(world_.tree().size(), 2);
}

TEST_F(SnapshotTest, AVehicleKeepsItsLapThroughThePitLane) {
  BuildCircuit();
  EXPECT_EQ(MoveTo(22, -2), "main");
  EXPECT_EQ(MoveTo(27, -8), "pit");
  EXPECT_EQ(MoveTo(50, -16), "pit");
  EXPECT_FALSE(PlaceOf(1).on_track);
  EXPECT_NEAR(PlaceOf(1).along, 850, 1e-6);
  EXPECT_EQ(MoveTo(78, -2), "pit");
  EXPECT_EQ(MoveTo(84, 1), "main");
  EXPECT_NEAR(PlaceOf(1).along, 884, 1e-6);
}

TEST_F(SnapshotTest, OnlyTheLastMoveOfATickIsFollowed) {
  BuildCircuit();
  Apply({.moves = {{1, 1, 1, 1}, {100, 30, 50, 100, 0, 50, 6, 0}}});
  EXPECT_NEAR(PlaceOf(1).along, 806, 1e-6);
}

TEST_F(SnapshotTest, ATeleportOnTheSpotTakesTheNearestStretchUnlessItGivesAPlace) {
  const Placings astray = {"main", {1}, {.alongs = {50}, .offsets = {-97}}};
  BuildCircuit();
  for (const Moves& moves : {Moves(), Moves{{1}, {50, 97}}}) {
    Apply({.teleports = {1}, .placings = {astray}});
    EXPECT_EQ(PlaceOf(1).along, 50);
    ASSERT_EQ(PlaceOf(1).point, (GroundPoint{50, 97}));
    Apply({.moves = moves, .teleports = {1}});
    EXPECT_NEAR(PlaceOf(1).lap_along, 250, 1e-6);
    EXPECT_TRUE(Flags().contains(1));
  }
}

TEST_F(SnapshotTest, TracksAreBuiltOnceOrElseAgainAlike) {
  BuildCircuit();
  const TrackId id = world_.tracks().Find("main");
  Snapshot spare = world_;
  const Writes writes = {.tracks = {Square(200)}};
  Apply(writes);
  EXPECT_EQ(&world_.tracks()[id].definition(), &built_.value()[id].definition());
  spare.Apply(writes, workspace_, pool_, unknown_);
  EXPECT_EQ(spare.tracks()[id].length(), 800);
  EXPECT_EQ(spare.vehicles().place(spare.FindRow(1)), PlaceOf(1));
}

TEST_F(SnapshotTest, ANewDefinitionKeepsLapsAndRemapsBranches) {
  BuildCircuit();
  MoveTo(27, -8);
  Apply({.moves = {{1}, {50, -12}}, .tracks = {Square(200)}});
  EXPECT_TRUE(changes_.everything());
  EXPECT_NEAR(PlaceOf(1).along, 1650, 1e-6);
}

TEST_F(SnapshotTest, TracksAreRefusedWithACause) {
  BuildCircuit();
  TrackDefinition fine = Square(1e6);
  fine.spacing = 1;
  TrackDefinition orphan = Square(9);
  orphan.name = "other";
  orphan.parent = "nowhere";
  TrackDefinition twig = orphan;
  twig.parent = "pit";
  TrackDefinition freed = Square(9);
  freed.name = "pit";
  const uint64_t version = world_.version();
  EXPECT_THAT(Try({.tracks = {fine}}), HasSubstr("tracks[0].spacing: "));
  EXPECT_THAT(Try({.tracks = {Square(50), orphan}}), HasSubstr("tracks[1].parent: there is no"));
  EXPECT_THAT(Try({.tracks = {twig}}), HasSubstr("is itself a branch"));
  EXPECT_THAT(Try({.tracks = {freed}}), HasSubstr("must keep its parent"));
  EXPECT_THAT(Try({.placings = {{.track = "main",
                                 .ids = {1},
                                 .places = {.distances = {9}, .crosses = {1e15}}}}}),
              HasSubstr("above 1e15"));
  EXPECT_THAT(Try({.remove_tracks = {"main", "pit"}}), HasSubstr("still has 1 vehicle"));
  EXPECT_THAT(Try({.removes = {1}, .remove_tracks = {"main"}}), HasSubstr("the branch \"pit\""));
  EXPECT_EQ(world_.version(), version);
  EXPECT_EQ(world_.tracks()[world_.tracks().Find("main")].length(), 400);

  Apply({.placings = {{.ids = {1, 2}}}, .remove_tracks = {"main", "pit", "other"}});
  EXPECT_TRUE(world_.tracks().empty());
  EXPECT_THAT(unknown_.placings, ElementsAre(2));
}

TEST_F(SnapshotTest, LineupsAreSortedAtEverySize) {
  BuildCircuit();
  std::mt19937_64 random(3);
  for (const size_t count : {0, 20, 3000, 50'000}) {
    Writes writes = {.removes = {1}, .placings = {{.track = "main"}}};
    std::vector<std::tuple<int32_t, EntityId>> race;
    std::vector<std::tuple<int32_t, EntityId>> lap;
    for (EntityId id = count + 1; id > 1; --id) {
      const int32_t distance = static_cast<int32_t>(random() % 4000) * 64 - 0x8000;
      writes.placings[0].ids.push_back(id);
      writes.placings[0].places.distances.push_back(distance);
      race.emplace_back(-distance, id);
      lap.emplace_back(-(distance & 0xFFFF), id);
    }
    writes.upserts = {writes.placings[0].ids, std::vector<double>(2 * count)};
    Apply(writes);
    std::ranges::sort(race);
    std::ranges::sort(lap, std::greater());
    for (const auto& [kind, expected] :
         {std::pair(Lineup::Kind::kStandings, race), {Lineup::Kind::kFamily, lap}}) {
      const Lineup& lineup = world_.lineup(world_.tracks().Find("pit"), kind);
      ASSERT_EQ(lineup.ids.size(), count);
      for (size_t i = 0; i < count; ++i) ASSERT_EQ(lineup.ids[i], std::get<1>(expected[i])) << i;
    }
  }
}

}  // namespace
}  // namespace ambit::core
