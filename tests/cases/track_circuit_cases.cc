// Real circuits, judged by their files alone.
#include <algorithm>
#include <cmath>
#include <cstddef>
#include <utility>

#include "tests/generators/random.h"
#include "tests/generators/track_shapes.h"
#include "tests/harness/effort.h"
#include "tests/harness/race_fixture.h"
#include "tests/harness/shared_data.h"

namespace ambit::test::race {
namespace {

// Width times curvature, above which places are squeezed too tightly to be held to a tolerance.
constexpr double kFold = 0.8;

// The surface that a file describes. Rows count on round the lap.
class Survey {
 public:
  explicit Survey(const Track& track) : track_(track), alongs_{0} {
    for (size_t row = 0; row < rows(); ++row) {
      alongs_.push_back(alongs_.back() + Apart(Center(row), Center(row + 1)));
    }
  }

  size_t rows() const { return track_.points.size(); }
  double along(size_t row) const { return alongs_[row]; }

  Spot At(size_t row, double cross) const {
    const Spot heading = Center(row + 1) - Center(row + rows() - 1);
    const double reach = cross * Width(row, cross) / Apart(heading, {});
    return Center(row) + reach * Spot{heading.y, -heading.x};
  }

  // Once round at one cross, with `steps` points to a row.
  Path Lap(double cross, int steps) const {
    Path path;
    for (size_t row = 0; row < rows(); ++row) {
      for (const Spot point : Line(At(row, cross), At(row + 1, cross), steps))
        path.push_back(point);
      path.pop_back();
    }
    return path;
  }

  // Width times curvature, which is above 0 on the inside of a bend.
  double Squeeze(size_t row, double cross) const {
    const Spot in = Center(row) - Center(row + rows() - 1);
    const Spot out = Center(row + 1) - Center(row);
    const double leftward =
        2 * (in.x * out.y - in.y * out.x) / (Apart(in, {}) * Apart(out, {}) * Apart(in + out, {}));
    return -cross * Width(row, cross) * leftward;
  }

  bool FoldsNear(size_t row, double cross) const {
    return std::max({Squeeze(row + rows() - 1, cross), Squeeze(row, cross), Squeeze(row + 1, cross),
                     Squeeze(row + 2, cross)}) > kFold;
  }

  // Whether a distant part of the lap passes so near that the surfaces may overlap.
  bool Crosses(size_t row) const {
    for (size_t other = row + 20; other < row + rows() - 20; ++other) {
      if (Apart(Center(row), Center(other)) < 15) return true;
    }
    return false;
  }

 private:
  Spot Center(size_t row) const { return track_.points[row % rows()]; }
  double Width(size_t row, double cross) const {
    return (cross < 0 ? track_.left : track_.right)[row % rows()];
  }

  const Track& track_;
  Reals alongs_;
};

void HasItsLengthAndEdges(RaceFixture& fixture, const Track& track) {
  const double length = fixture.LengthOf(track.name);
  EXPECT_NEAR(length / Perimeter(track.points), 1, 0.002);
  const Survey survey(track);
  for (const double cross : {-1.0, 0.0, 1.0}) {
    Project project{track.name, survey.Lap(cross, 1)};
    const std::vector<Row> nearest = fixture.Rows(project);
    for (size_t row = 0; row < survey.rows(); ++row) {
      project.from_alongs.push_back(survey.along(row) + length);
    }
    const std::vector<Row> followed = fixture.Rows(project);
    for (size_t row = 0; row < survey.rows(); ++row) {
      const bool folds = survey.Squeeze(row, cross) > kFold;
      ASSERT_NEAR(followed[row].cross, cross, folds ? 0.3 : 0.03) << "row " << row;
      ASSERT_NEAR(followed[row].along, project.from_alongs[row], 12) << "row " << row;
      ASSERT_TRUE(nearest[row].distance >= 0 && nearest[row].distance < kLap) << "row " << row;
      if (std::abs(nearest[row].cross - cross) <= (folds ? 0.3 : 0.03)) continue;
      ASSERT_TRUE(survey.Crosses(row)) << "row " << row << " has cross " << nearest[row].cross;
    }
  }
}

void ConvertsBothWays(RaceFixture& fixture, const Track& track) {
  const Survey survey(track);
  for (const double cross : {-1.0, -0.9, -0.4, 0.0, 0.5, 0.9, 1.0}) {
    SCOPED_TRACE(cross);
    EXPECT_TRUE(RoundTrips(fixture, track.name, survey.Lap(cross, kSanitized ? 1 : 3)));

    Places places{.crosses = {cross}};
    const double step = fixture.LengthOf(track.name) / kLap;
    for (int32_t distance = 0; distance < kLap; distance += 97)
      places.distances.push_back(distance);
    const std::vector<Row> back =
        fixture.Rows({track.name, fixture.SpotsOf(track.name, places), true});
    for (size_t i = 0, row = 0; i < back.size(); ++i) {
      while (row + 1 < survey.rows() && survey.along(row + 1) < places.distances[i] * step) ++row;
      if (survey.FoldsNear(row, cross)) continue;
      ASSERT_NEAR(back[i].along, places.distances[i] * step, 0.01);
      ASSERT_NEAR(back[i].cross, cross, 0.002) << "at " << back[i].along;
    }
  }
}

// On the inside of a bend `along` runs faster than the point does: fivefold where folds begin.
void IsContinuous(RaceFixture& fixture, const Track& track) {
  constexpr int kSteps = kSanitized ? 3 : 12;
  const Survey survey(track);
  for (const double cross : {-1.0, 1.0}) {
    SCOPED_TRACE(cross);
    const Path path = survey.Lap(cross, kSteps);
    const std::vector<Row> rows = fixture.Rows({track.name, path, true});
    for (size_t i = 1; i < rows.size(); ++i) {
      const double moved = Apart(path[i], path[i - 1]);
      const double gained = rows[i].along - rows[i - 1].along;
      const bool folds = survey.FoldsNear(i / kSteps, cross);
      ASSERT_GT(gained, folds ? -10 : 0.3 * moved) << "at " << rows[i].along;
      ASSERT_LT(gained, folds ? 15 : 8 * moved) << "at " << rows[i].along;
      ASSERT_NEAR(rows[i].offset, rows[i - 1].offset, (folds ? 0.3 : 0) + 1.5 * moved)
          << "at " << rows[i].along;
    }

    constexpr int32_t kStride = 64 / kSteps;
    Places places{.crosses = {cross}};
    for (int32_t at = -50; at < kLap + 50; at += kStride) places.distances.push_back(at);
    const Path edge = fixture.SpotsOf(track.name, places);
    const double stride = kStride * fixture.LengthOf(track.name) / kLap;
    for (size_t i = 1; i < edge.size(); ++i) {
      ASSERT_TRUE(IsNear(edge[i], edge[i - 1], 3 * stride)) << "at " << places.distances[i];
    }
  }
}

void FindsTheNearestStretch(RaceFixture& fixture, const Track& track) {
  Random random(track.points.size());
  Path points;
  for (size_t i = 0; i < Repeats(600); ++i) {
    const double reach = random.Pick({5.0, 30.0, 500.0});
    points.push_back(random.Pick(track.points) + Polar(random.Real(0, reach), random.Real(0, 1)));
  }
  const std::vector<Row> rows = fixture.Rows({track.name, points});
  for (size_t i = 0; i < points.size(); ++i) {
    const double nearest = DistanceTo(track.points, points[i]);
    // A smooth line may leave the file's chords by half a metre.
    ASSERT_NEAR(std::abs(rows[i].offset), nearest, 0.5 + 0.02 * nearest)
        << points[i].x << ", " << points[i].y;
    ASSERT_EQ(rows[i].surface, std::abs(rows[i].cross) <= 1 ? Surface::kOn : Surface::kOff);
  }
}

void FollowsTheRacingLine(RaceFixture& fixture, const Track& track) {
  constexpr size_t kStride = kSanitized ? 4 : 1;
  const Path& line = track.racing_line;
  Path path;
  for (size_t i = 0; i < 3 * line.size() + 20; i += kStride) path.push_back(line[i % line.size()]);
  const std::vector<Row> projected = fixture.Rows({track.name, path, true});
  EXPECT_TRUE(RunsForward(projected, 25 * kStride));
  EXPECT_EQ(projected.back().distance / kLap, 3);

  fixture.AddAt(1, track.name, path[0]);
  const std::vector<Row> driven = fixture.Drive(1, path);
  for (size_t i = 0; i < path.size(); ++i) {
    ASSERT_NEAR(driven[i].along, projected[i].along, 1e-6) << "point " << i;
    ASSERT_NEAR(driven[i].offset, projected[i].offset, 1e-6) << "point " << i;
    ASSERT_LT(std::abs(driven[i].cross), 1.1) << "point " << i;
    ASSERT_NEAR(driven[i].line_offset, 0, 0.3) << "point " << i;
  }
}

// Each car drives some rows, cuts straight to another part of the lap, and drives on from there. A
// cut may skip ahead or fall back, and may pass over the start line or a third stretch.
void FindsCarsAfterCuts(RaceFixture& fixture, const Track& track) {
  constexpr size_t kRowsDriven = 6;
  constexpr double kLongestCut = 300;
  const Survey survey(track);
  const size_t rows = survey.rows();
  const double length = fixture.LengthOf(track.name);
  const auto along = [&](size_t row) {
    const size_t lap = row / rows;
    return survey.along(row % rows) + static_cast<double>(lap) * length;
  };
  Random random(rows);
  for (size_t cuts = 0; cuts < Repeats(60);) {
    // Rows count from the lap before.
    const size_t leave = rows + random.Below(rows);
    const size_t rejoin = leave + random.Below(24 * rows / 25) - 12 * rows / 25;
    const double cross = random.Real(-0.9, 0.9);
    const double cut = Apart(survey.At(leave, cross), survey.At(rejoin, cross));
    const size_t first = leave - kRowsDriven;
    const bool hugs_the_track = std::abs(along(rejoin) - along(leave)) < 2 * cut;
    if (cut > kLongestCut || (hugs_the_track && !random.OneIn(10))) continue;
    // At the crossing, a point alone does not say which stretch it is on.
    if (survey.Crosses(first % rows) || survey.Crosses((rejoin + kRowsDriven) % rows)) continue;

    Path path;
    for (size_t row = first; row < leave; ++row) path.push_back(survey.At(row, cross));
    const int steps = 1 + static_cast<int>(cut / random.Pick({1.0, 3.0, 8.0}));
    path = Joined({path, Line(survey.At(leave, cross), survey.At(rejoin, cross), steps)});
    for (size_t row = rejoin + 1; row <= rejoin + kRowsDriven; ++row) {
      path.push_back(survey.At(row, cross));
    }
    const double gained = along(rejoin + kRowsDriven) - along(first);
    SCOPED_TRACE(::testing::Message()
                 << "from row " << leave << " to " << rejoin << " of " << rows);

    std::vector<std::vector<Row>> runs = {fixture.Rows({track.name, path, true})};
    if (cuts++ % 20 == 0) {
      fixture.AddAt(1, track.name, path[0], 3);
      runs.push_back(fixture.Drive(1, path));
    }
    for (const std::vector<Row>& run : runs) {
      // In a tight bend, a row's own line across the track is not quite the product's.
      EXPECT_NEAR(run.back().along - run.front().along, gained, 5);
      EXPECT_EQ(run.back().surface, Surface::kOn);
    }
  }
}

}  // namespace

std::vector<Case> CircuitCases() {
  const std::pair<const char*, void (*)(RaceFixture&, const Track&)> checks[] = {
      {"HasItsLengthAndEdges", HasItsLengthAndEdges},
      {"ConvertsBothWays", ConvertsBothWays},
      {"IsContinuous", IsContinuous},
      {"FindsTheNearestStretch", FindsTheNearestStretch},
      {"FollowsTheRacingLine", FollowsTheRacingLine},
      {"FindsCarsAfterCuts", FindsCarsAfterCuts}};
  std::vector<Case> cases;
  for (const char* circuit : {"IMS", "Monza", "Norisring", "Shanghai", "Spa", "Suzuka"}) {
    for (const auto& check : checks) {
      const auto run = [circuit, check](const SubjectMaker& make) {
        const std::optional<Track> track = SharedCircuit(circuit);
        if (!track) GTEST_SKIP() << "no circuits in " << SharedDir();
        RaceFixture fixture(make, {*track});
        check.second(fixture, *track);
      };
      cases.push_back({std::string(circuit) + check.first, run});
    }
  }
  return cases;
}

}  // namespace ambit::test::race
