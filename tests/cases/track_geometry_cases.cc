// Conversion between the world and tracks whose answers are worked out on paper.
#include <cmath>
#include <cstddef>
#include <utility>

#include "tests/generators/random.h"
#include "tests/generators/track_shapes.h"
#include "tests/harness/effort.h"
#include "tests/harness/race_fixture.h"

namespace ambit::test::race {
namespace {

// Requires a track like Ring() about `center`.
void ExpectRing(RaceFixture& fixture, Spot center = {}) {
  EXPECT_NEAR(fixture.LengthOf("ring"), 100 * kTurn, 0.3);
  const struct {
    Spot point;
    int32_t distance;
    double cross;
    double offset;
  } stated[] = {
      {{0, 95}, 0x4000, -1, -5}, {{-110, 0}, 0x8000, 1, 10}, {{0, -115}, 0xC000, 1.5, 15}};
  for (const auto& [point, distance, cross, offset] : stated) {
    const Row row = fixture.PlaceOf("ring", center + point);
    EXPECT_NEAR(row.distance, distance, 2);
    EXPECT_NEAR(row.cross, cross, 0.01);
    EXPECT_NEAR(row.offset, offset, 0.05);
  }
  EXPECT_EQ(fixture.PlaceOf("ring", center + Spot{0, -115}).surface, Surface::kOff);
  EXPECT_EQ(fixture.PlaceOf("ring", center + Spot{0, -109}).surface, Surface::kOn);

  const Path placed = fixture.SpotsOf("ring", {{0x1C000, 0x10000, -0x4000}});
  EXPECT_TRUE(IsNear(placed[0], center + Spot{0, -100}));
  EXPECT_TRUE(IsNear(placed[1], center + Spot{100, 0}));
  EXPECT_TRUE(IsNear(placed[2], center + Spot{0, -100}));
}

void RingMatchesItsCircle(const SubjectMaker& make) {
  RaceFixture fixture(make, {Ring()});
  ExpectRing(fixture);
  const double length = fixture.LengthOf("ring");
  Random random(1);
  Path points;
  Places places;
  for (size_t i = 0; i < Repeats(2000); ++i) {
    places.alongs.push_back(random.Real(0.001, 0.999) * length);
    places.offsets.push_back(random.Real(-8, 15));
    points.push_back(Polar(100 + places.offsets[i], places.alongs[i] / length));
  }
  const std::vector<Row> rows = fixture.Rows({"ring", points});
  const Path placed = fixture.SpotsOf("ring", places);
  for (size_t i = 0; i < points.size(); ++i) {
    ASSERT_NEAR(rows[i].along, places.alongs[i], 0.05);
    ASSERT_NEAR(rows[i].offset, places.offsets[i], 0.05);
    ASSERT_NEAR(rows[i].cross, rows[i].offset / (rows[i].offset < 0 ? 5 : 10), 1e-9);
    ASSERT_EQ(rows[i].distance, std::floor(rows[i].along / length * kLap));
    ASSERT_EQ(rows[i].line_offset, rows[i].offset);
    ASSERT_TRUE(IsNear(placed[i], points[i]));
  }
}

void RepeatedPointsAreIgnored(const SubjectMaker& make) {
  const Path probes = Arc(103, 0, 1, 77);
  const std::vector<Row> plain = RaceFixture(make, {Ring()}).Rows({"ring", probes});
  for (const auto& [from, to] : {std::pair{0, 200}, {0, 0}, {50, 50}, {199, 199}}) {
    Track ring = Ring();
    ring.points.insert(ring.points.begin() + to, 2, Spot(ring.points[from]));
    RaceFixture fixture(make, {ring});
    ExpectRing(fixture);
    EXPECT_TRUE(fixture.Rows({"ring", probes}) == plain) << from << " again at " << to;
  }
}

void AmbiguousPointsHaveOneFiniteAnswer(const SubjectMaker& make) {
  RaceFixture fixture(make, {Ring()});
  const Row first = fixture.PlaceOf("ring", {0, 0});
  EXPECT_NEAR(first.offset, -100, 0.05);
  EXPECT_TRUE(first.distance >= 0 && first.distance < kLap);
  EXPECT_TRUE(fixture.Rows({"ring", {{0, -100}, {0, 0}}})[1] == first);
  EXPECT_TRUE(RaceFixture(make, {Ring()}).PlaceOf("ring", {0, 0}) == first);

  fixture.AddAt(1, "ring", {0, 100});
  for (const Row& row : fixture.Drive(1, {{0, 0}, {1e15, -1e15}, {0, 0}, {1e-300, 0}})) {
    EXPECT_TRUE(std::isfinite(row.along) && std::isfinite(row.cross));
    EXPECT_EQ(row.surface, Surface::kOff);
  }
  EXPECT_NEAR(fixture.Move(1, {0, 100}).offset, 0, 0.05);
  EXPECT_NEAR(fixture.PlaceOf("ring", {1e15, 0}).offset, 1e15, 1e12);
}

void DirectionDecidesTheSides(const SubjectMaker& make) {
  Track clockwise = Ring();
  for (Spot& point : clockwise.points) point.y = -point.y;
  const Row row = RaceFixture(make, {clockwise}).PlaceOf("ring", {0, 95});
  EXPECT_NEAR(row.distance, 0xC000, 2);
  EXPECT_NEAR(row.cross, 0.5, 0.01);
}

void TrackFarFromTheOrigin(const SubjectMaker& make) {
  constexpr Spot kCenter = {1e9, -3e9};
  Track ring = Ring();
  for (Spot& point : ring.points) point = point + kCenter;
  RaceFixture fixture(make, {ring});
  ExpectRing(fixture, kCenter);
  Path path = Arc(108, 0, 2.5, 333);
  for (Spot& point : path) point = point + kCenter;
  EXPECT_TRUE(RoundTrips(fixture, "ring", path));
  EXPECT_NEAR(fixture.Rows({"ring", path, true}).back().distance, 0x28000, 2);
}

void AnyUnitOfLengthServes(const SubjectMaker& make) {
  for (const double scale : {1e-4, 1e6}) {
    Track ring = Ring();
    for (Spot& point : ring.points) point = scale * point;
    ring.left[0] *= scale;
    ring.right[0] *= scale;
    const Row row = RaceFixture(make, {ring}).PlaceOf("ring", scale * Polar(105, 0.3));
    EXPECT_NEAR(row.distance, 0.3 * kLap, 2) << scale;
    EXPECT_NEAR(row.cross, 0.5, 0.01) << scale;
  }
}

void BezierCurves(const SubjectMaker& make) {
  // Four such curves stray from a circle by 0.03% of its radius.
  constexpr double kHandle = 55.22847;
  Track ring{.name = "ring", .bezier = {{100, 0}}, .left = {5}, .right = {10}};
  for (const double turns : {0.0, 0.25, 0.5, 0.75}) {
    const Spot end = turns == 0.75 ? Spot{100, 0} : Polar(100, turns + 0.25);
    ring.bezier.insert(ring.bezier.end(), {Polar(100, turns) + Polar(kHandle, turns + 0.25),
                                           end + Polar(kHandle, turns), end});
  }
  Track half = ring;
  half.name = "half";
  half.bezier.resize(7);
  // Its parameter runs unevenly, and stands still at the start.
  const Track straight{.name = "straight",
                       .bezier = {{0, 0}, {0, 0}, {10, 0}, {100, 0}},
                       .left = {2, 6},
                       .right = {1},
                       .open = true};
  RaceFixture fixture(make, {ring, half, straight});
  ExpectRing(fixture);
  EXPECT_TRUE(RoundTrips(fixture, "ring", Arc(96, 0, 1, 500)));

  EXPECT_NEAR(fixture.LengthOf("half"), 50 * kTurn + 200, 1.5);
  EXPECT_NEAR(fixture.PlaceOf("half", {0, -4}).offset, 4, 0.05);

  EXPECT_TRUE(IsNear(fixture.SpotsOf("straight", {{0x4000}})[0], {25, 0}));
  EXPECT_NEAR(fixture.PlaceOf("straight", {0, 2}).cross, -1, 0.01);
  EXPECT_NEAR(fixture.PlaceOf("straight", {100, 3}).cross, -0.5, 0.01);
}

void OpenRoadCarriesOnPastItsEnds(const SubjectMaker& make) {
  RaceFixture fixture(make, {Road()});
  EXPECT_NEAR(fixture.LengthOf("road"), 500, 1e-9);
  const std::vector<Row> rows =
      fixture.Rows({"road", {{-125, 301}, {0, 300}, {250, 306}, {500, 297}, {625, 300}}});
  const double alongs[] = {-125, 0, 250, 500, 625};
  const double crosses[] = {-0.25, 0, -1, 1, 0};
  for (size_t i = 0; i < rows.size(); ++i) {
    EXPECT_NEAR(rows[i].along, alongs[i], 1e-9);
    EXPECT_NEAR(rows[i].distance, alongs[i] / 500 * kLap, 1);
    EXPECT_NEAR(rows[i].cross, crosses[i], 1e-9);
  }
  EXPECT_EQ(rows[0].surface, Surface::kOff);
  EXPECT_EQ(rows[1].surface, Surface::kOn);
  EXPECT_EQ(rows[4].surface, Surface::kOff);
  const Path placed = fixture.SpotsOf("road", {{-0x4000, kLap, 0x18000}, {1}});
  EXPECT_TRUE(IsNear(placed[0], {-125, 294}));
  EXPECT_TRUE(IsNear(placed[1], {500, 297}));
  EXPECT_TRUE(IsNear(placed[2], {750, 297}));
}

// Past one end of a road that curls round lies the road itself.
void OpenRoadPrefersItselfToItsContinuation(const SubjectMaker& make) {
  RaceFixture fixture(make, {{.name = "hook",
                              .points = {{0, 0}, {200, 0}, {200, 100}, {100, 100}, {100, 50}},
                              .left = {4},
                              .right = {4},
                              .open = true}});
  const Row row = fixture.PlaceOf("hook", {100, 2});
  EXPECT_NEAR(row.along, 100, 0.05);
  EXPECT_EQ(row.surface, Surface::kOn);
}

void SparsePolylinesKeepTheirStraights(const SubjectMaker& make) {
  const Path shapes[] = {{{0, 0}, {100, 0}, {100, 100}, {0, 100}},
                         {{0, 0}, {100, 0}, {0, 40}},
                         {{0, 0}, {100, 0}, {100, 1}, {101, 80}, {50, 30}, {0, 80}}};
  Random random(2);
  for (const Path& corners : shapes) {
    SCOPED_TRACE(corners.size());
    RaceFixture fixture(make, {{.name = "t", .points = corners, .left = {4}, .right = {4}}});
    EXPECT_NEAR(fixture.LengthOf("t") / Perimeter(corners), 1, 0.01);
    const Row middle = fixture.PlaceOf("t", {40, -3});
    EXPECT_NEAR(middle.along, 40, 1);
    EXPECT_NEAR(middle.offset, 3, 0.05);

    Path surface;
    Path lap;
    for (size_t side = 0; side < corners.size(); ++side) {
      for (const Spot point : Line(corners[side], corners[(side + 1) % corners.size()], 50)) {
        lap.push_back(point);
        surface.push_back(point + Polar(random.Real(0, 4), random.Real(0, 1)));
        surface.push_back(corners[side] + Polar(random.Real(0, 4), random.Real(0, 1)));
      }
      lap.pop_back();
    }
    EXPECT_TRUE(RoundTrips(fixture, "t", surface));
    const std::vector<Row> rows = fixture.Rows({"t", Joined({lap, lap}), true});
    EXPECT_TRUE(RunsForward(rows, 5));
    EXPECT_EQ(rows.back().distance / kLap, 1);
    for (const Row& row : rows) ASSERT_EQ(row.surface, Surface::kOn) << row.along;
  }
}

void SpacingAndUnevenPointsKeepTheShape(const SubjectMaker& make) {
  Track ring = Ring();
  ring.points = Joined({Arc(100, 0, 0.3, 900), Arc(100, 0.304, 0.996, 173)});
  for (const double spacing : {0.0, 0.05, 2.0}) {
    SCOPED_TRACE(spacing);
    ring.spacing = spacing;
    RaceFixture fixture(make, {ring});
    ExpectRing(fixture);
  }
}

void PathsAreFollowedFromWhereTheyStart(const SubjectMaker& make) {
  RaceFixture fixture(make, {Ring(), Hairpin()});
  const std::vector<Row> reversing = fixture.Rows({"ring", Arc(100, -0.25, -2.25, 50), true});
  EXPECT_NEAR(reversing.front().distance, -0x4000, 2);
  EXPECT_NEAR(reversing.back().distance, -0x24000, 2);

  const double lap = fixture.LengthOf("hairpin");
  const std::vector<Row> legs =
      fixture.Rows({"hairpin", {{100, 5}, {100, 3}}, false, {95 + 2 * lap, 310 - lap}});
  EXPECT_NEAR(legs[0].along, 100 + 2 * lap, 0.1);
  EXPECT_NEAR(legs[1].along, 100 - lap / 2, 0.1);
  EXPECT_TRUE(fixture.Rows({"ring", {}}).empty());
}

void RacingLineMayStartAnywhere(const SubjectMaker& make) {
  Track ring = Ring();
  const auto bulge = [](double turns) { return 2 + 4 * std::sin(kTurn * turns); };
  for (int i = 60; i < 360; ++i)
    ring.racing_line.push_back(Polar(100 + bulge(i / 300.0), i / 300.0));
  RaceFixture fixture(make, {ring});
  const double length = fixture.LengthOf("ring");
  for (const Row& row : fixture.Rows({"ring", Arc(101, -0.1, 2, 211), true})) {
    ASSERT_NEAR(row.line_offset, 1 - bulge(row.along / length), 0.05) << row.along;
  }
  fixture.Add(1, "ring", AtDistance(0x1F000));
  const Row steered = fixture.AskRow({Steer{.ahead_distances = {0x5000}}, {1}});
  EXPECT_TRUE(IsNear(steered.ground_point, {0, 106}));
}

}  // namespace

std::vector<Case> GeometryCases() {
  return {AMBIT_RACE_CASE(RingMatchesItsCircle),
          AMBIT_RACE_CASE(RepeatedPointsAreIgnored),
          AMBIT_RACE_CASE(AmbiguousPointsHaveOneFiniteAnswer),
          AMBIT_RACE_CASE(DirectionDecidesTheSides),
          AMBIT_RACE_CASE(TrackFarFromTheOrigin),
          AMBIT_RACE_CASE(AnyUnitOfLengthServes),
          AMBIT_RACE_CASE(BezierCurves),
          AMBIT_RACE_CASE(OpenRoadCarriesOnPastItsEnds),
          AMBIT_RACE_CASE(OpenRoadPrefersItselfToItsContinuation),
          AMBIT_RACE_CASE(SparsePolylinesKeepTheirStraights),
          AMBIT_RACE_CASE(SpacingAndUnevenPointsKeepTheShape),
          AMBIT_RACE_CASE(PathsAreFollowedFromWhereTheyStart),
          AMBIT_RACE_CASE(RacingLineMayStartAnywhere)};
}

}  // namespace ambit::test::race
