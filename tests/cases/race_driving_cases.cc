// What goes on in a real race: cuts, spins, pit entries, long cars and traffic.
#include <algorithm>
#include <array>
#include <cmath>
#include <string>
#include <vector>

#include "tests/generators/random.h"
#include "tests/generators/track_shapes.h"
#include "tests/harness/effort.h"
#include "tests/harness/race_fixture.h"

namespace ambit::test::race {
namespace {

// Its lap is 460.
Track GrassLoop(bool open = false) {
  return {.name = open ? "open" : "loop",
          .points = {{0, 0}, {200, 0}, {200, 30}, {0, 30}},
          .left = {5},
          .right = {5},
          .open = open};
}

// `along` is x, and `offset` is -y.
Track MainRoad() {
  return {.name = "main", .points = {{0, 0}, {1024, 0}}, .left = {7}, .right = {7}, .open = true};
}

// It forks from the centre line to the right, and merges into it again.
Track PitLane() {
  return {.name = "lane",
          .points = {{100, 0}, {200, -20}, {400, -20}, {500, 0}},
          .left = {3},
          .right = {3},
          .parent = "main"};
}

::testing::AssertionResult HasRoom(const Row& row, double left, double right) {
  if (IsNear({row.free_widths[0], row.free_widths[1]}, {left, right}, 1e-6)) {
    return ::testing::AssertionSuccess();
  }
  return ::testing::AssertionFailure() << row.free_widths[0] << " and " << row.free_widths[1];
}

Row Passing(RaceFixture& fixture, const Overtake& overtake = {}) {
  return fixture.AskRow({overtake, {1}});
}

// Where the path ends: for a vehicle, for a followed Project, and point by point from `along`.
std::vector<Row> EndsOf(RaceFixture& fixture, const std::string& track, const Path& path) {
  Row last = fixture.AddAt(1, track, path[0]);
  for (const Spot point : path) last = fixture.Rows({track, {point}, false, {last.along}}).at(0);
  return {fixture.Drive(1, path).back(), fixture.Rows({track, path, true}).back(), last};
}

void ACutEndsOnTheOtherStretch(const SubjectMaker& make) {
  RaceFixture fixture(make, {GrassLoop(), GrassLoop(true)});
  const struct {
    const char* track;
    Path corners;
    double along;
  } cuts[] = {
      {"loop", {{150, 0}, {150, 30}, {100, 30}}, 330},
      {"open", {{150, 0}, {150, 30}, {170, 30}}, 260},  // Then the wrong way.
      {"loop", {{150, 30}, {150, 0}, {170, 0}}, -290},  // Back, from the lap before the start.
      {"loop", {{50, 0}, {50, 30}, {40, 30}}, -70},     // Most of a lap ahead is a little behind.
      {"loop", {{50, 30}, {50, 0}, {60, 0}}, 60},       // Past the start line.
      {"open", {{50, 0}, {50, 30}, {40, 30}}, 390},
  };
  for (const auto& [track, corners, along] : cuts) {
    const Path path = Joined({Line(corners[0], corners[1], 30), Line(corners[1], corners[2], 50)});
    for (const Row& end : EndsOf(fixture, track, path)) {
      EXPECT_NEAR(end.along, along, 1e-6);
      EXPECT_NEAR(end.offset, 0, 1e-6);
    }
  }
}

// From 150 to 345 is under half a lap, though on the grass `along` falls to 85.
void ACutIsMeasuredFromWhereItBegan(const SubjectMaker& make) {
  RaceFixture fixture(make, {GrassLoop()});
  const Path path = Joined({Line({150, 0}, {150, 14}, 14), Line({150, 14}, {85, 14}, 65),
                            Line({85, 14}, {85, 30}, 16), Line({85, 30}, {75, 30}, 10)});
  fixture.AddAt(1, "loop", path[0]);
  EXPECT_NEAR(fixture.Drive(1, path).back().along, 355, 1e-6);
  EXPECT_NEAR(fixture.Rows({"loop", path, true}).back().along, 355, 1e-6);
}

void RunningWideOverAnotherStretchCostsNoLap(const SubjectMaker& make) {
  RaceFixture fixture(make, {GrassLoop()});
  for (int start = 10; start <= 100; start += 10) {
    for (const double wide : {26, 30, 34}) {
      const double x = start;
      const Path path =
          Joined({Line({x, 0}, {x + 40, wide}, 50), Line({x + 40, wide}, {x + 80, 0}, 50),
                  Line({x + 80, 0}, {x + 90, 0}, 10)});
      fixture.AddAt(1, "loop", path[0]);
      for (const Row& end :
           {fixture.Drive(1, path).back(), fixture.Rows({"loop", path, true}).back()}) {
        EXPECT_NEAR(end.along, x + 90, 1e-6) << "from " << x << ", out to " << wide;
      }
    }
  }
}

void ADriftKeepsItsStretchUntilItDrivesAlongAnother(const SubjectMaker& make) {
  // Its third straight runs beside its first, the same way.
  const Track spiral{.name = "spiral",
                     .points = {{0, 0}, {300, 0}, {300, 90}, {-90, 90}, {-90, 8}, {200, 8}},
                     .left = {3},
                     .right = {3},
                     .open = true};
  RaceFixture fixture(make, {Hairpin(), GrassLoop(), GrassLoop(true), spiral});
  const auto ends_at = [&](const char* track, const Path& path, double offset) {
    for (const Row& end : EndsOf(fixture, track, path)) {
      EXPECT_NEAR(end.offset, offset, 0.01) << track << " at " << path.back().x;
    }
  };
  ends_at("hairpin", Joined({Line({90, 0}, {110, 8}, 20), Line({110, 8}, {130, 8}, 20)}), -8);
  ends_at("hairpin", Joined({Line({90, 0}, {110, 8}, 20), Line({110, 8}, {100, 8}, 20)}), 0);
  ends_at("open", Line({50, 0}, {50, 29}, 29), -29);
  ends_at("loop", Joined({Line({90, 0}, {100, 20}, 20), Line({100, 20}, {80, 20}, 20)}), -20);
  ends_at("spiral", Joined({Line({90, 0}, {110, 5.1}, 20), Line({110, 5.1}, {120, 5.1}, 9)}), -5.1);
  ends_at("spiral", Joined({Line({90, 0}, {110, 8}, 20), Line({110, 8}, {130, 8}, 20)}), 0);

  // Restoring a place may move its point by a rounding, which is no drive.
  fixture.Add(1, "hairpin", AtAlong(100, -8));
  EXPECT_NEAR(fixture.Move(1, {100 - 1e-9, 8}).offset, -8, 0.01);
}

void RunningWideAtACrossingKeepsItsStretch(const SubjectMaker& make) {
  for (const double slope : {0.2, 0.5, 1.0, 3.0}) {
    const Track cross{.name = "cross",
                      .points = {{-300, 0},
                                 {300, 0},
                                 {300, -500},
                                 {-100, -500},
                                 {-100, -100 * slope},
                                 {100, 100 * slope}},
                      .left = {5},
                      .right = {5},
                      .open = true};
    RaceFixture fixture(make, {cross});
    const Path wide = Joined({Line({-200, 0}, {-150, 8}, 9), Line({-150, 8}, {90, 8}, 200)});
    for (const Row& row : fixture.Rows({"cross", wide, true})) ASSERT_LT(row.along, 400) << slope;
    // One that turns there is found on the road that it took.
    const Path turn = Joined({Line({-50, 0}, {0, 0}, 50), Line({0, 0}, {80, 80 * slope}, 200)});
    EXPECT_NEAR(fixture.Rows({"cross", turn, true}).back().offset, 0, 0.01) << slope;
  }
}

void BrushingThePitEntryIsNoStop(const SubjectMaker& make) {
  RaceFixture fixture(make, {MainRoad(), PitLane()});
  const auto steered = [&](const std::string& toward) {
    return fixture.AskRow({Steer{.ahead = {150}, .track = toward}, {1}}).ground_point.y;
  };
  for (const double over : {0.1, 1.0}) {
    fixture.AddAt(1, "main", {134, -6.9});
    const Row brushed = fixture.Move(1, {135, -7 - over});
    EXPECT_EQ(brushed.track, "main");
    EXPECT_EQ(brushed.surface, Surface::kOn);
    EXPECT_NEAR(steered(""), 0, 1e-6);
    EXPECT_NEAR(steered("lane"), -20, 1e-6);
    EXPECT_EQ(fixture.Add(1, "main", AtAlong(135, 7 + over)).surface, Surface::kOn);
    EXPECT_EQ(fixture.Add(1, "main", AtAlong(135, -7 - over)).surface, Surface::kOff);
  }

  // One that turns back is on the track again, though the lane's surface still overlaps it.
  fixture.AddAt(1, "main", {130, -6});
  EXPECT_EQ(fixture.Move(1, {133, -9}).track, "lane");
  EXPECT_NEAR(steered(""), -20, 1e-6);
  EXPECT_NEAR(steered("main"), 0, 1e-6);
  EXPECT_EQ(fixture.Move(1, {136, -6.9}).track, "main");

  // One that is put on the lane within the overlap goes down it.
  fixture.AddAt(1, "lane", {105, -1});
  for (const Row& row : fixture.Drive(1, Line({105, -1}, {200, -20}, 40))) {
    ASSERT_EQ(row.track, "lane");
  }
}

void SteeringTowardThePitDrivesThroughIt(const SubjectMaker& make) {
  RaceFixture fixture(make, {MainRoad(), PitLane(), Ring()});
  Spot at = {50, 0};
  fixture.AddAt(1, "main", at);
  std::vector<std::string> tracks;
  for (int tick = 0; tick < 130; ++tick) {
    const Spot aim = fixture.AskRow({Steer{.ahead = {10}, .track = "lane"}, {1}}).ground_point;
    at = at + (4 / Apart(aim, at)) * (aim - at);
    const Row row = fixture.Move(1, at);
    ASSERT_EQ(row.surface, Surface::kOn) << at.x;
    if (tracks.empty() || tracks.back() != row.track) tracks.push_back(row.track);
  }
  EXPECT_EQ(tracks, (std::vector<std::string>{"main", "lane", "main"}));
  EXPECT_EQ(fixture.Ask({Steer{.ahead = {1}, .track = "ring"}, {1}}).code,
            Code::kFailedPrecondition);
  EXPECT_EQ(fixture.Ask({Steer{.ahead = {1}, .track = "never"}, {1}}).code, Code::kNotFound);
}

void ASpunCarIsNotTheOneToPass(const SubjectMaker& make) {
  RaceFixture fixture(make, {MainRoad()});
  fixture.Add(1, "main", AtAlong(100), {.radius = 1});
  fixture.Add(3, "main", AtAlong(115), {.radius = 1});
  for (const double offset : {25.0, -25.0, 8.1}) {
    fixture.Add(2, "main", AtAlong(110, offset), {.radius = 1});
    EXPECT_EQ(Passing(fixture).id, 3);
    EXPECT_TRUE(HasRoom(Passing(fixture), 6, 6));
  }
  // Part of it is still on the road.
  fixture.Add(2, "main", AtAlong(110, 7.5), {.radius = 1});
  EXPECT_EQ(Passing(fixture).id, 2);
  EXPECT_TRUE(HasRoom(Passing(fixture), 13.5, 0));

  fixture.Add(1, "main", AtAlong(1020));
  fixture.Add(2, "main", AtAlong(1030));
  EXPECT_EQ(fixture.Ask({Overtake{}, {1}}).ids(), Ids{});
}

void SteeringPointsAreOnTheSurface(const SubjectMaker& make) {
  const Track funnel{.name = "funnel",
                     .points = {{0, 0}, {100, 0}, {150, 30}},
                     .left = {9, 2, 1},
                     .right = {9, 1, 4},
                     .open = true,
                     .racing_line = {{0, 5}, {100, 5}, {150, 35}}};
  RaceFixture fixture(make, {funnel});
  Random random(3);
  for (size_t round = 0; round < Repeats(60); ++round) {
    fixture.Add(1, "funnel", AtAlong(random.Real(0, 9), random.Real(-20, 20)), {.radius = 1});
    fixture.Add(2, "funnel", AtDistance(random.Whole(5000, kLap), random.Real(-1, 1)),
                {.radius = random.Real(0, 4)});
    const Row pass = Passing(fixture, {.lead = {random.Real(-50, 150)}});
    const Spot aim = fixture.AskRow({Steer{{random.Real(0, 145)}}, {1}}).ground_point;
    for (const Row& row :
         fixture.Rows({"funnel", {pass.steering_points[0], pass.steering_points[1], aim}})) {
      ASSERT_EQ(row.surface, Surface::kOn) << row.along << ", " << row.cross;
    }
  }
}

void ACarAlongsideTheOvertakerCounts(const SubjectMaker& make) {
  RaceFixture fixture(make, {MainRoad()});
  const auto put = [&](Id id, double along, double offset) {
    fixture.Add(id, "main", AtAlong(along, offset), {.radius = 1});
  };
  put(1, 100, -1);
  put(2, 115, -2);
  EXPECT_TRUE(HasRoom(Passing(fixture), 4, 8));
  for (const double along : {100.0, 98.5}) {
    put(3, along, 2);
    EXPECT_TRUE(HasRoom(Passing(fixture), 4, 2));
  }
  put(3, 96, 2);
  EXPECT_TRUE(HasRoom(Passing(fixture), 4, 8));
  EXPECT_TRUE(HasRoom(Passing(fixture, {.clearance = {2}}), 4, 2));
  // One that only follows is not in the way.
  put(3, 96, -1.5);
  EXPECT_TRUE(HasRoom(Passing(fixture, {.clearance = {2}}), 4, 8));
  // The room beyond the third is out of reach, and the room on this side of it is not.
  put(1, 100, 5);
  put(3, 100, 2);
  EXPECT_TRUE(HasRoom(Passing(fixture), 0, 4));
  EXPECT_TRUE(IsNear(Passing(fixture).steering_points[1], {115, -5}, 1e-6));
}

void ACarThatMergesFromThePitCounts(const SubjectMaker& make) {
  RaceFixture fixture(make, {MainRoad(), PitLane()});
  fixture.Add(1, "main", AtAlong(465, -2), {.radius = 1});
  fixture.Add(2, "main", AtAlong(480, -2), {.radius = 1});
  fixture.Add(3, "lane", AtAlong(300), {.radius = 1});
  EXPECT_TRUE(HasRoom(Passing(fixture), 4, 8));
  // Beside the overtaker, between the two, and beside the car ahead.
  for (const Spot point : {Spot{465, -7}, {472, -5}, {480, -4}, {481, -2}}) {
    ASSERT_EQ(fixture.Move(3, point).track, "lane");
    EXPECT_EQ(Passing(fixture).id, 2);
    EXPECT_TRUE(HasRoom(Passing(fixture), 4, -point.y));
  }

  // In the overtaker's path, it is the one to pass.
  fixture.Add(1, "main", AtAlong(470, 2), {.radius = 1});
  fixture.Add(2, "main", AtAlong(600), {.radius = 1});
  EXPECT_EQ(Passing(fixture).id, 3);
  EXPECT_NEAR(Passing(fixture).gap, 11, 1e-6);
  EXPECT_TRUE(HasRoom(Passing(fixture), 8, 4));
  // From the lane, so is a car on the track.
  fixture.Add(2, "main", AtAlong(491), {.radius = 1});
  EXPECT_EQ(fixture.AskRow({Overtake{}, {3}}).id, 2);
}

oracle::Point TurnOf(double turns) {
  return {std::cos(kTurn * turns / 2), 0, 0, std::sin(kTurn * turns / 2)};
}

void ALongCarIsAsWideAsItIsTurned(const SubjectMaker& make) {
  RaceFixture fixture(make, {MainRoad()});
  fixture.Run({.entities = {.bodies = {{"car", {{{-1.5, 0}, 1}, {{0, 0}, 1}, {{1.5, 0}, 1}}}}}});
  const auto put = [&](Id id, double along, double offset, double turns) {
    fixture.Add(id, "main", AtAlong(along, offset), {.orientation = TurnOf(turns), .body = "car"});
  };
  put(1, 100, 0, 0);
  put(2, 120, 0, 0.25);
  EXPECT_TRUE(HasRoom(Passing(fixture), 4.5, 4.5));
  put(2, 120, 0, 0);
  EXPECT_TRUE(HasRoom(Passing(fixture), 6, 6));
  put(3, 124.5, 4, 0);
  EXPECT_TRUE(HasRoom(Passing(fixture), 6, 2));
  put(3, 124.5, 4, 0.25);
  EXPECT_TRUE(HasRoom(Passing(fixture), 6, 6));
  // Beside the road it is out of the way, until it swings round.
  put(3, 110, 8.5, 0);
  EXPECT_EQ(Passing(fixture).id, 2);
  put(3, 110, 8.5, 0.25);
  EXPECT_EQ(Passing(fixture).id, 3);

  const Watch left_half{1, {Range{.track = "main", .cross = {-1, 0}}}};
  put(3, 110, 2, 0);
  EXPECT_FALSE(fixture.Run({.watches = {left_half}}).entered[1].contains(3));
  const Tick turn{.entities = {.patches = {{.id = 3, .orientation = TurnOf(0.25)}}}};
  EXPECT_TRUE(fixture.Run(turn).entered[1].contains(3));
}

// Lopsided bodies, on a road that runs at a slant, against the extremes of all their spheres.
void BodiesCoverWhatTheirSpheresDo(const SubjectMaker& make) {
  constexpr double kSlant = 0.37;
  Track road = MainRoad();
  road.points[1] = Polar(1024, kSlant);
  road.left = road.right = {20};
  RaceFixture fixture(make, {road});
  fixture.Add(1, "main", AtAlong(10));
  Random random(11);
  for (size_t round = 0; round < Repeats(40); ++round) {
    const double turns = random.Real(0, 1);
    oracle::Body body(1 + random.Below(random.Pick({2, 40})));
    std::array<double, 2> alongs = {1024, 0};
    std::array<double, 2> offsets = {20, -20};
    for (oracle::Ball& ball : body) {
      const double reach = random.Real(0, 6);
      const double bearing = random.Real(0, 0.4);
      ball = {{Polar(reach, bearing).x, Polar(reach, bearing).y}, random.Real(0, 1)};
      const Spot on_road = Polar(reach, bearing + turns - kSlant);
      alongs = {std::min(alongs[0], 100 + on_road.x - ball.radius),
                std::max(alongs[1], 100 + on_road.x + ball.radius)};
      offsets = {std::min(offsets[0], -on_road.y - ball.radius),
                 std::max(offsets[1], -on_road.y + ball.radius)};
    }
    fixture.Run({.entities = {.bodies = {{"odd", body}}}});
    fixture.Add(2, "main", AtAlong(100), {.orientation = TurnOf(turns), .body = "odd"});
    ASSERT_TRUE(HasRoom(Passing(fixture), 20 + offsets[0], 20 - offsets[1]));

    for (const double slack : {1e-6, -1e-6}) {
      const Ids selected = slack > 0 ? Ids{2} : Ids{};
      const Reals crosses = {offsets[0] / 20 - slack, offsets[1] / 20 + slack};
      for (const Range& range :
           {Range{.alongs = {50, alongs[0] + slack}},
            {.alongs = {alongs[1] - slack, 200}},
            {.alongs = {50, 200}, .cross = {crosses[1] - 2 * slack, 1}},
            {.alongs = {alongs[0] - slack, alongs[1] + slack}, .match = Match::kInside},
            {.alongs = {50, 200}, .cross = crosses, .match = Match::kInside}}) {
        Range named = range;
        named.track = "main";
        ASSERT_EQ(fixture.Select(named), selected) << "round " << round;
      }
    }
  }
}

}  // namespace

std::vector<Case> DrivingCases() {
  return {AMBIT_RACE_CASE(ACutEndsOnTheOtherStretch),
          AMBIT_RACE_CASE(ACutIsMeasuredFromWhereItBegan),
          AMBIT_RACE_CASE(RunningWideOverAnotherStretchCostsNoLap),
          AMBIT_RACE_CASE(ADriftKeepsItsStretchUntilItDrivesAlongAnother),
          AMBIT_RACE_CASE(RunningWideAtACrossingKeepsItsStretch),
          AMBIT_RACE_CASE(BrushingThePitEntryIsNoStop),
          AMBIT_RACE_CASE(SteeringTowardThePitDrivesThroughIt),
          AMBIT_RACE_CASE(ASpunCarIsNotTheOneToPass),
          AMBIT_RACE_CASE(SteeringPointsAreOnTheSurface),
          AMBIT_RACE_CASE(ACarAlongsideTheOvertakerCounts),
          AMBIT_RACE_CASE(ACarThatMergesFromThePitCounts),
          AMBIT_RACE_CASE(ALongCarIsAsWideAsItIsTurned),
          AMBIT_RACE_CASE(BodiesCoverWhatTheirSpheresDo)};
}

}  // namespace ambit::test::race
