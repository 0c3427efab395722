// How a vehicle's place follows it.
#include <cstddef>

#include "tests/generators/track_shapes.h"
#include "tests/harness/race_fixture.h"

namespace ambit::test::race {
namespace {

void GridBehindTheLineGainsNoLap(const SubjectMaker& make) {
  RaceFixture fixture(make, {Ring()});
  EXPECT_NEAR(fixture.AddAt(1, "ring", Polar(100, -0.01)).distance, -655, 2);
  EXPECT_NEAR(fixture.AddAt(2, "ring", Polar(100, 0.005)).distance, 327, 2);
  EXPECT_EQ(fixture.Ask({Standings{"ring"}}).ids(), (Ids{2, 1}));
  EXPECT_NEAR(fixture.Move(1, Polar(100, 0.01)).distance, 655, 2);
  EXPECT_EQ(fixture.Ask({Standings{"ring"}}).ids(), (Ids{1, 2}));
}

void LapsCountUpAndDown(const SubjectMaker& make) {
  RaceFixture fixture(make, {Ring()});
  fixture.Add(1, "ring", AtDistance(0xFF00));
  for (const double turns : {1.01, 0.99, 1.0, 1.01, 1.0, 1.02}) {
    EXPECT_NEAR(fixture.Move(1, Polar(100, turns)).distance, turns * kLap, 2);
  }
  EXPECT_NEAR(fixture.Drive(1, Arc(104, 1, -2.5, 70)).back().distance, -0x28000, 2);
  // A fifth of a lap in each tick.
  EXPECT_NEAR(fixture.Drive(1, Arc(97, -2.5, 1.5, 20)).back().distance, 0x18000, 2);
}

void PlacesReadBackAsTheyWereGiven(const SubjectMaker& make) {
  RaceFixture fixture(make, {Ring(), Road(), Pit()});
  for (const int32_t distance : {0, 1, -1, 0xFFFF, kLap, -kLap, 0x1234567, INT32_MAX, INT32_MIN}) {
    for (const double cross : {-1.0, 1.0}) {
      const Row row = fixture.Add(1, "ring", AtDistance(distance, cross));
      EXPECT_EQ(row.distance, distance);
      EXPECT_EQ(row.cross, cross);
      EXPECT_EQ(row.surface, Surface::kOn);
    }
  }
  for (int32_t distance = -1000; distance < 1000; distance += 37) {
    EXPECT_EQ(fixture.Add(1, "ring", AtDistance(distance * 4099)).distance, distance * 4099);
    EXPECT_EQ(fixture.Add(1, "pit", AtDistance(distance + 7 * kLap)).distance, distance + 7 * kLap);
    const Row row = fixture.Add(1, "road", AtDistance(32'000 + distance * 31, 1));
    EXPECT_EQ(row.distance, 32'000 + distance * 31);
    EXPECT_EQ(row.surface, Surface::kOn);
  }
  const Row wrapped = fixture.Add(1, "ring", AtAlong(32'768.25 * fixture.LengthOf("ring")));
  EXPECT_NEAR(wrapped.distance, INT32_MIN + 0x4000, 1);
}

void KeepsToItsLegOfAHairpin(const SubjectMaker& make) {
  RaceFixture fixture(make, {Hairpin()});
  fixture.AddAt(1, "hairpin", {100, 0});
  const Row drifted = fixture.Drive(1, Line({100, 0}, {110, 5}, 5)).back();
  EXPECT_NEAR(drifted.along, 110, 0.05);
  EXPECT_NEAR(drifted.offset, -5, 0.05);
  EXPECT_EQ(drifted.surface, Surface::kOff);
  EXPECT_NEAR(fixture.Move(1, {180, 5}).along, 180, 0.05);
  EXPECT_NEAR(fixture.PlaceOf("hairpin", {180, 5}).offset, -3, 0.05);
  EXPECT_NEAR(fixture.Teleport(1, {181, 5}).offset, -3, 0.05);

  fixture.AddAt(2, "hairpin", {190, 0});
  const Path round = {{196, 0}, {202, 1}, {204, 4}, {202, 7},
                      {198, 8}, {196, 6}, {194, 4}, {192, 3}};
  const std::vector<Row> rows = fixture.Drive(2, round);
  EXPECT_TRUE(RunsForward(rows, 8));
  EXPECT_NEAR(rows.back().offset, -5, 0.05);

  fixture.AddAt(3, "hairpin", {196, 8});
  EXPECT_NEAR(fixture.Move(3, {190, 3}).offset, -5, 0.05);
  EXPECT_NEAR(fixture.Teleport(3, {190, 3}).offset, -3, 0.05);
}

void KeepsToItsStretchAtACrossing(const SubjectMaker& make) {
  Track eight{.name = "eight", .left = {6}, .right = {6}};
  const auto at = [](double turns) { return Spot{Polar(200, turns).x, Polar(80, 2 * turns).y}; };
  for (int i = 0; i < 400; ++i) eight.points.push_back(at(i / 400.0));
  Path path;
  for (int i = 10; i <= 1200; ++i) path.push_back(at(i / 600.0) + Spot{0, 3});
  RaceFixture fixture(make, {eight});
  fixture.AddAt(1, "eight", path[0]);
  const std::vector<Row> rows = fixture.Drive(1, path);
  EXPECT_TRUE(RunsForward(rows, 4));
  EXPECT_NEAR(rows.back().along, 2 * fixture.LengthOf("eight") + 3, 0.5);
}

void TeleportsAndRespawns(const SubjectMaker& make) {
  RaceFixture fixture(make, {Ring(), Road()});
  fixture.Add(1, "ring", AtDistance(0x51000));
  EXPECT_NEAR(fixture.Teleport(1, {0, -100}).distance, 0x4C000, 2);
  EXPECT_NEAR(fixture.After({.placings = {{"ring", 1}}}, 1).distance, 0x4C000, 2);
  EXPECT_NEAR(fixture.After({.placings = {{"ring", 1, {}, 9}}}, 1).distance, 0x9C000, 2);
  const Tick respawn{.entities = {.moves = {{1, {-100, 0}}}, .teleports = {1}},
                     .placings = {{"ring", 1, {}, 3}}};
  EXPECT_NEAR(fixture.After(respawn, 1).distance, 0x38000, 2);
  EXPECT_NEAR(fixture.AddAt(1, "ring", {0, 100}, -2).distance, -0x1C000, 2);

  EXPECT_EQ(fixture.After({.placings = {{"road", 1}}}, 1).track, "road");
  EXPECT_NEAR(fixture.After({.placings = {{"ring", 1}}}, 1).distance, 0x4000, 2);

  const Row nowhere{.id = 1, .position = {0, 100}};
  EXPECT_TRUE(fixture.After({.placings = {{"", 1}}}, 1) == nowhere);
  fixture.Add(1, "ring", AtDistance(0x30000));
  EXPECT_TRUE(fixture.After({.entities = {.upserts = {{1, {{0, 100}}}}}}, 1) == nowhere);

  // Whatever takes a removed vehicle's memory does not take its place.
  fixture.Add(1, "ring", AtDistance(0x30000));
  fixture.Add(2, "ring", AtDistance(0x40000));
  fixture.Run(
      {.entities = {.removes = {1}, .upserts = {{3, {{100, 0}}}}}, .placings = {{"ring", 99}}});
  EXPECT_EQ(fixture.Ask({Standings{"ring"}}).ids(), Ids{2});
  EXPECT_EQ(fixture.After({}, 2).distance, 0x40000);
}

void OtherGroundAxesIgnoreAndKeepHeight(const SubjectMaker& make) {
  RaceFixture fixture(make, {Ring()}, {3, 0, {2, 0}});
  const Row placed = fixture.Add(1, "ring", AtDistance(0x4000, 1), {{0, 77, 0}});
  EXPECT_TRUE(IsNear({placed.position[2], placed.position[0]}, {0, 110}));
  EXPECT_EQ(placed.position[1], 77);
  const Spot to = Polar(95, 0.3);
  const Row moved = fixture.After({.entities = {.moves = {{1, {to.y, -1e6, to.x}}}}}, 1);
  EXPECT_NEAR(moved.distance, 0.3 * kLap, 2);
  EXPECT_NEAR(moved.cross, -1, 0.01);
  EXPECT_TRUE(IsNear(fixture.AskRow({Steer{.ahead = {0}, .cross = {-1}}, {1}}).ground_point, to));
}

void BranchMapsOntoItsParent(const SubjectMaker& make) {
  const Track chord{.name = "chord",
                    .points = {{0, 50}, {-40, 50}},
                    .left = {2},
                    .right = {2},
                    .parent = "ring",
                    .parent_alongs = {150, 350}};
  RaceFixture fixture(make, {Ring(), Pit(), chord});
  EXPECT_NEAR(fixture.LengthOf("chord"), 40, 1e-9);
  const Row row = fixture.PlaceOf("chord", {-10, 51});
  EXPECT_NEAR(row.along, 200, 1e-6);
  EXPECT_NEAR(row.cross, 0.5, 1e-6);
  EXPECT_TRUE(RoundTrips(fixture, "chord", Line({5, 51}, {-45, 49}, 20)));

  EXPECT_NEAR(fixture.PlaceOf("pit", Polar(121, -0.05)).distance, 0.95 * kLap, 2);
  EXPECT_NEAR(fixture.PlaceOf("pit", Polar(121, 0.05)).distance, 0.05 * kLap, 2);
  EXPECT_TRUE(RoundTrips(fixture, "pit", Arc(118, -0.08, 0.08, 50)));
}

void PitStopAcrossTheLine(const SubjectMaker& make) {
  Track pit = Pit();
  const Path lane =
      Joined({Line(Polar(100, -0.12), Polar(120, -0.08), 30), Arc(120, -0.079, 0.079, 90),
              Line(Polar(120, 0.08), Polar(100, 0.12), 30)});
  pit.points = lane;
  RaceFixture fixture(make, {Ring(), pit});
  fixture.Add(1, "ring", AtDistance(0x2D000));
  const std::vector<Row> rows =
      fixture.Drive(1, Joined({Arc(100, -0.18, -0.121, 20), lane, Arc(100, 0.121, 0.25, 40)}));
  std::vector<std::string> tracks;
  for (size_t i = 0; i < rows.size(); ++i) {
    if (tracks.empty() || tracks.back() != rows[i].track) tracks.push_back(rows[i].track);
    ASSERT_EQ(rows[i].surface, Surface::kOn) << i;
    ASSERT_NEAR(rows[i].along, rows[i == 0 ? 0 : i - 1].along, 6) << i;
  }
  EXPECT_EQ(tracks, (std::vector<std::string>{"ring", "pit", "ring"}));
  EXPECT_NEAR(rows.back().distance, 0x34000, 2);

  // Backing out of the lane's entry gives the lap back.
  fixture.Add(2, "pit", AtDistance(0x30100));
  const Path backing(lane.rend() - 76, lane.rend());
  const Row out = fixture.Drive(2, Joined({backing, Arc(100, -0.121, -0.25, 9)})).back();
  EXPECT_EQ(out.track, "ring");
  EXPECT_NEAR(out.distance, 0x2C000, 2);

  // Passing the entry, wide or not, is no stop.
  fixture.Add(3, "ring", AtDistance(0xD000));
  for (const Row& row : fixture.Drive(3, Arc(109, -0.18, 0.18, 90))) ASSERT_EQ(row.track, "ring");
}

void RedefinitionPlacesVehiclesAfresh(const SubjectMaker& make) {
  RaceFixture fixture(make, {Ring(), Pit()});
  fixture.Add(1, "ring", AtDistance(0x34000));
  fixture.Add(2, "pit", AtDistance(0x30800));
  Track wider = Ring();
  for (Spot& point : wider.points) point = 1.04 * point;
  const Row row = fixture.After({.tracks = {wider}}, 1);
  EXPECT_TRUE(IsNear({row.position[0], row.position[1]}, {0, 100}));
  EXPECT_NEAR(row.distance, 0x34000, 2);
  EXPECT_NEAR(row.offset, -4, 0.05);
  const Row stopped = fixture.After({}, 2);
  EXPECT_EQ(stopped.track, "pit");
  EXPECT_NEAR(stopped.distance, 0x30800, 2);
  EXPECT_EQ(fixture.Select({.track = "ring", .distances = {0x3F00, 0x4100}}), Ids{1});
  EXPECT_NEAR(fixture.AskRow({Gap{{1}}, {2}}).gap, 104 * kTurn * 0x3800 / kLap, 0.1);
}

void RemovalWaitsForVehiclesAndBranches(const SubjectMaker& make) {
  RaceFixture fixture(make, {Ring(), Pit(), Road()});
  fixture.Add(1, "pit", AtDistance(0));
  fixture.Add(2, "road", AtAlong(9));
  EXPECT_NE(fixture.Try({.remove_tracks = {"pit"}}).error, "");
  EXPECT_NE(fixture.Try({.entities = {.removes = {1}}, .remove_tracks = {"ring"}}).error, "");
  EXPECT_EQ(fixture.After({}, 1).track, "pit");

  fixture.Run({.placings = {{"", 1}}, .remove_tracks = {"ring", "pit", "never"}});
  EXPECT_FALSE(fixture.Has("ring") || fixture.Has("pit"));
  EXPECT_EQ(fixture.Ask({Standings{"ring"}}).code, Code::kNotFound);
  EXPECT_EQ(fixture.After({.tracks = {Hairpin()}}, 2).track, "road");
  EXPECT_EQ(fixture.Ask({Standings{"hairpin"}}).ids(), Ids{});
  fixture.Run({.entities = {.removes = {2}}, .remove_tracks = {"road"}});
  EXPECT_FALSE(fixture.Has("road"));
}

void RewindsToATickButNotBetween(const SubjectMaker& make) {
  RaceFixture fixture(make, {Ring()}, {2, 4});
  fixture.Add(1, "ring", AtDistance(0xF000));
  fixture.Add(2, "ring", AtDistance(0x1F800));
  // Among so many, a tick that moves one is held as what it replaced.
  Tick spectators;
  for (Id id = 100; id < 140; ++id) spectators.entities.upserts.push_back({id, {{0, 0}}});
  fixture.Run(spectators);
  const Region sector{Range{.track = "ring", .distances = {0, 0x2000}}};
  const std::vector<Query> queries = {
      {.race = Standings{"ring"}, .fields = true}, {Overtake{}, {1, 2}}, {.region = sector}};
  std::vector<Reply> replies;
  for (int tick = 0; tick < 12; ++tick) {
    const Spot to = Polar(100, 0.05 * tick - 0.02);
    Tick next{.entities = {.moves = {{1, {to.x, to.y}}}, .time = tick}, .queries = queries};
    if (tick == 4) next.entities.teleports = {1};
    if (tick == 6) next.tracks = {Ring(31)};
    if (tick == 8) next.placings = {{"ring", 2, AtDistance(0x2F000)}, {"ring", 100}};
    if (tick == 9) next.entities.removes = {100};
    replies.push_back(fixture.Run(next));
    if (tick < 3) continue;
    Tick past{.queries = queries};
    for (Query& query : past.queries) query.moment.version = replies[tick - 3].version;
    EXPECT_TRUE(fixture.Run(past).answers == replies[tick - 3].answers) << tick;
  }

  for (Query query : {queries[0], queries[1], queries[2], Query{.fields = true}}) {
    query.moment = {.time = 10};
    EXPECT_EQ(fixture.Ask(query).code, Code::kOk);
    query.moment = {.time = 10.5};
    EXPECT_NE(fixture.Ask(query).code, Code::kOk);
    query.moment = {.ahead = 1};
    const Reply ahead = fixture.Try({.queries = {query}});
    EXPECT_TRUE(!ahead.error.empty() || ahead.answers[0][0].code != Code::kOk);
  }
}

}  // namespace

std::vector<Case> VehicleCases() {
  return {AMBIT_RACE_CASE(GridBehindTheLineGainsNoLap),
          AMBIT_RACE_CASE(LapsCountUpAndDown),
          AMBIT_RACE_CASE(PlacesReadBackAsTheyWereGiven),
          AMBIT_RACE_CASE(KeepsToItsLegOfAHairpin),
          AMBIT_RACE_CASE(KeepsToItsStretchAtACrossing),
          AMBIT_RACE_CASE(TeleportsAndRespawns),
          AMBIT_RACE_CASE(OtherGroundAxesIgnoreAndKeepHeight),
          AMBIT_RACE_CASE(BranchMapsOntoItsParent),
          AMBIT_RACE_CASE(PitStopAcrossTheLine),
          AMBIT_RACE_CASE(RedefinitionPlacesVehiclesAfresh),
          AMBIT_RACE_CASE(RemovalWaitsForVehiclesAndBranches),
          AMBIT_RACE_CASE(RewindsToATickButNotBetween)};
}

}  // namespace ambit::test::race
