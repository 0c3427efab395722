// Tracks made by hand, whose corners are far sharper and sparser than a real circuit's.
#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <hwy/targets.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <random>
#include <string>
#include <utility>
#include <vector>

#include "core/schema/checks.h"
#include "core/track/center_line.h"
#include "core/track/place.h"
#include "core/track/track.h"

namespace ambit::core {
namespace {

using ::testing::HasSubstr;
using ::testing::StartsWith;

constexpr double kPi = std::numbers::pi;

TrackDefinition Line(std::vector<double> points, double width, bool open = false) {
  return {
      .name = "t", .points = std::move(points), .left = {width}, .right = {width}, .open = open};
}

TrackDefinition Ring(double center = 0, double radius = 100) {
  TrackDefinition ring = {.name = "ring", .left = {5}, .right = {10}};
  for (int i = 0; i < 200; ++i) {
    ring.points.insert(ring.points.end(), {center + radius * std::cos(i * kPi / 100),
                                           center + radius * std::sin(i * kPi / 100)});
  }
  return ring;
}

TrackDefinition Square() { return Line({0, 0, 100, 0, 100, 100, 0, 100}, 5); }
TrackDefinition Triangle() { return Line({0, 0, 200, 0, 100, 173}, 5); }
TrackDefinition Hairpin() { return Line({0, 0, 200, 0, 200, 8, 0, 8}, 3, true); }

Track Make(const TrackDefinition& definition, const Track* parent = nullptr) {
  EXPECT_EQ(CheckTrack(definition), absl::OkStatus());
  return Track::Make(definition, parent).value();
}

class TrackGeometryTest : public testing::Test {
 protected:
  double Uniform(double lo, double hi) { return std::uniform_real_distribution(lo, hi)(random_); }

  std::mt19937_64 random_{5};
};

TEST_F(TrackGeometryTest, ConversionsAreInversesOnTheWholeSurface) {
  for (const TrackDefinition& definition : {Ring(), Ring(1e9), Square(), Triangle(), Hairpin()}) {
    const Track track = Make(definition);
    for (int i = 0; i < 5000; ++i) {
      const TrackPlace place = track.AtAlongAndCross(Uniform(0, track.length()), Uniform(-1, 1));
      const TrackPlace back = track.Project(place.point);
      ASSERT_NEAR(back.along, place.along, 1e-5) << track.length() << " " << place.cross;
      ASSERT_NEAR(back.cross, place.cross, 1e-5) << track.length() << " " << place.along;
    }
  }
}

TEST_F(TrackGeometryTest, EdgesAreContinuousThroughCorners) {
  constexpr double kStep = 0.05;
  for (const TrackDefinition& definition : {Square(), Triangle(), Hairpin()}) {
    const Track track = Make(definition);
    for (const double cross : {-1.0, 1.0}) {
      TrackPlace last = track.AtAlongAndCross(-5, cross);
      for (int i = 1; i * kStep < track.length() + 10; ++i) {
        const TrackPlace next = track.AtAlongAndCross(i * kStep - 5, cross);
        ASSERT_LT(Norm(next.point - last.point), 2.5 * kStep) << next.along;
        last = track.Follow(next.point, last);
        ASSERT_NEAR(last.along, next.along, 1e-6);
      }
    }
  }
}

TEST_F(TrackGeometryTest, SparseLegsStayStraightAndKeepTheirLength) {
  const Track square = Make(Square());
  EXPECT_DOUBLE_EQ(square.length(), 400);
  for (int x = 15; x <= 85; x += 5) {
    const TrackPlace place = square.Project({static_cast<double>(x), 4});
    EXPECT_NEAR(place.along, x, 1e-9);
    EXPECT_NEAR(place.offset, -4, 1e-9);
  }
  EXPECT_NEAR(square.Project({100, 0}).offset, 0, 0.025);
  const Track triangle = Make(Triangle());
  EXPECT_NEAR(triangle.Project({200, 0}).offset, 0, 0.025);
}

TEST_F(TrackGeometryTest, StripTreeFindsWhatAScanFinds) {
  for (const size_t segments : {4, 5, 16, 17, 19, 63, 64, 65, 1000}) {
    std::vector<Rib> ribs(segments + 1);
    for (size_t i = 1; i < ribs.size(); ++i) {
      ribs[i].point = ribs[i - 1].point + GroundPoint{Uniform(-1, 1), Uniform(-1, 1)};
    }
    const StripTree tree(ribs);
    for (int i = 0; i < 100; ++i) {
      const GroundPoint point = {Uniform(-20, 20), Uniform(-20, 20)};
      const auto first = static_cast<int64_t>(random_() % segments);
      const auto end = first + 1 + static_cast<int64_t>(random_() % (segments - first));
      double least = HUGE_VAL;
      for (int64_t j = first; j < end; ++j) {
        const GroundPoint step = ribs[j + 1].point - ribs[j].point;
        const double t = std::clamp(Dot(point - ribs[j].point, step) / Dot(step, step), 0.0, 1.0);
        least = std::min(least, Norm(point - (ribs[j].point + step * t)));
      }
      StripTree::Nearest nearest;
      tree.Search(ribs, point, first, end, nearest);
      ASSERT_NEAR(nearest.distance, least, 2e-6 * least);
    }
  }
}

TEST_F(TrackGeometryTest, EveryPointHasAFiniteAnswerOnAnyScribble) {
  std::vector<TrackDefinition> definitions = {Ring(),
                                              Ring(0, 2),
                                              Line({0, 0, 5, 0, 10, 0}, 1),
                                              Line({0, 0, 9, 0, 0, 0}, 1, true),
                                              Line({0, 0, 1e-8, 0, 0, 1e-8}, 1e15),
                                              Line({-1e15, 0, 1e15, 0, 0, 1e15}, 1e-300)};
  for (int i = 0; i < 40; ++i) {
    TrackDefinition scribble = Line({0, 0, 1, 0, 1, 1}, Uniform(0.1, 9), i % 2 == 0);
    for (int j = 0; j < 2 * (i % 7); ++j) scribble.points.push_back(std::round(Uniform(-3, 3)));
    definitions.push_back(scribble);
  }
  for (TrackDefinition& definition : definitions) {
    definition.spacing = Uniform(0, 1) < 0.3 ? 1e15 : std::max(0.1, definition.points[2] / 99);
    const Track track = Make(definition);
    TrackPlace last = track.AtAlong(Uniform(-1e15, 1e15));
    for (const double scale : {0.0, 1.0, 5.0, 1e3, 1e15, 1.0, 0.0}) {
      for (int i = 0; i < 10; ++i) {
        const GroundPoint point = {Uniform(-1, 1) * scale, Uniform(-1, 1) * scale};
        last = track.Follow(point, last);
        for (const TrackPlace& place : {last, track.Project(point)}) {
          ASSERT_TRUE(std::isfinite(place.along) && std::isfinite(place.offset) &&
                      std::isfinite(place.cross));
          ASSERT_TRUE(!track.wraps() || (place.lap_along >= 0 && place.lap_along < track.length()));
          ASSERT_TRUE(std::isfinite(Norm(track.AtAlong(place.along, place.offset).point)));
        }
      }
    }
  }
}

TEST_F(TrackGeometryTest, DistancesComeBackExactly) {
  for (const TrackDefinition& definition : {Ring(), Triangle(), Hairpin()}) {
    const Track track = Make(definition);
    for (int i = 0; i < 3000; ++i) {
      const auto distance = static_cast<int32_t>(i < 9 ? (i - 4) * kStepsPerLap : random_());
      ASSERT_EQ(track.AtAlong(track.AlongOf(distance)).distance, distance);
      const TrackPlace place = track.AtDistance(distance & 0xFFFF, Uniform(-0.9, 0.9));
      ASSERT_EQ(track.Project(place.point).distance, distance & 0xFFFF);
      if (!track.wraps()) continue;
      ASSERT_EQ(track.AtDistance(distance).lap_along, place.lap_along);
      const TrackPlace moved = track.InLap(place, distance >> 16);
      ASSERT_EQ(moved.distance, distance);
      ASSERT_EQ(track.AtAlong(moved.along).distance, distance);
    }
  }
}

TEST_F(TrackGeometryTest, FollowingKeepsItsLegUnlessTheStepWentRoundTheBend) {
  const Track track = Make(Hairpin());
  EXPECT_NEAR(track.Project({100, 5}).along, 308, 1e-6);
  for (const double x : {20.0, 100.0, 185.0}) {
    EXPECT_NEAR(track.Follow({x, 5}, track.AtAlong(x)).along, x, 1e-6);
  }
  for (const double step : {1.0, 7.0, 25.0, 30.0}) {
    for (int start = 0; start < step; ++start) {
      TrackPlace place = track.AtAlong(start);
      while (place.along < 400) {
        const TrackPlace next = track.AtAlong(place.along + step);
        place = track.Follow(next.point, place);
        ASSERT_NEAR(place.along, next.along, 1e-6) << step;
      }
    }
  }
}

TEST_F(TrackGeometryTest, ASidewaysStepNearTheBendDoesNotGoRoundIt) {
  const Track track = Make(Hairpin());
  EXPECT_NEAR(track.Follow({188, 3}, track.Project({194, 8})).offset, -5, 0.1);
  EXPECT_NEAR(track.Follow({194, 5}, track.Project({188, 0})).offset, -5, 0.5);
}

TEST_F(TrackGeometryTest, ALongStepIsFollowedRoundAWideHairpin) {
  const Track track = Make(Line({0, 0, 900, 0, 900, 40, 0, 40}, 7));
  for (int along = 600; along < 1000; ++along) {
    const TrackPlace next = track.AtAlong(along + 300);
    ASSERT_NEAR(track.Follow(next.point, track.AtAlong(along)).along, next.along, 1e-6);
  }
  EXPECT_NEAR(track.Follow({500, 40}, track.AtAlong(500)).along, 500, 1e-6);
}

TEST_F(TrackGeometryTest, LongStepsCountLapsBothWays) {
  const Track ring = Make(Ring());
  TrackPlace place = ring.AtAlong(0);
  for (int i = 0; i < 2000; ++i) {
    const TrackPlace next = ring.AtAlong(place.along + Uniform(-280, 280), Uniform(-20, 20));
    place = ring.Follow(next.point, place);
    ASSERT_NEAR(place.along, next.along, 1e-6);
  }
}

TEST_F(TrackGeometryTest, ABatchOfStepsEndsAsSingleStepsDo) {
  for (const TrackDefinition& definition : {Ring(), Ring(1e9), Square(), Hairpin()}) {
    const Track track = Make(definition);
    std::vector<TrackPlace> places(3000);
    std::vector<TrackPlace> expected;
    std::vector<TrackStep> steps;
    for (TrackPlace& place : places) {
      place = track.AtAlongAndCross(Uniform(-0.1, track.wraps() ? 3 : 1.1) * track.length(),
                                    Uniform(-1.1, 1.1));
      const double reach = std::array{0.0, 1.0, 1.0, 1.0, 30.0}[steps.size() % 5];
      steps.push_back({&place, place.point + GroundPoint{Uniform(-1, 1), Uniform(-1, 1)} * reach});
      expected.push_back(track.Follow(steps.back().point, place));
    }
    const std::vector<TrackPlace> starts = places;
    for (const int64_t target : hwy::SupportedAndGeneratedTargets()) {
      SCOPED_TRACE(hwy::TargetName(target));
      std::ranges::copy(starts, places.begin());
      std::vector<TrackStep> rest = steps;
      hwy::SetSupportedTargetsForTest(target);
      rest.resize(track.FollowUsual(rest));
      hwy::SetSupportedTargetsForTest(0);
      EXPECT_LT(rest.size(), places.size() * 2 / 3);
      for (const TrackStep& step : rest) *step.place = track.Follow(step.point, *step.place);
      for (size_t i = 0; i < places.size(); ++i) ASSERT_TRUE(places[i] == expected[i]) << i;
    }
  }
}

TEST_F(TrackGeometryTest, CurvesAreResampledEvenly) {
  // One straight curve whose control points pace it unevenly, and then a quarter circle.
  constexpr double kArm = 55.22847;
  const Track track =
      Make({.name = "t",
            .bezier = {0, 0, 1, 0, 2, 0, 100, 0, 100 + kArm, 0, 200, 100 - kArm, 200, 100},
            .left = {2, 4, 4},
            .right = {3},
            .open = true});
  EXPECT_NEAR(track.length(), 100 + 50 * kPi, 0.05);
  EXPECT_NEAR(track.AtAlong(50).point.x, 50, 1e-6);
  EXPECT_NEAR(track.WidthsAt(50).left, 3, 1e-6);
  for (int along = 100; along < 257; ++along) {
    EXPECT_NEAR(Norm(track.AtAlong(along, 3).point - GroundPoint{100, 100}), 103, 0.05);
  }
}

TEST_F(TrackGeometryTest, ABranchMapsEvenlyOverTheStartLine) {
  const Track square = Make(Square());
  TrackDefinition definition = Line({-20, 40, -20, -20, 40, -20}, 2);
  definition.name = "pit";
  definition.parent = "t";
  const Track pit = Make(definition, &square);
  TrackPlace place = pit.ProjectNear({-21, 40}, 760);
  EXPECT_NEAR(place.along, 760, 1e-6);
  EXPECT_NEAR(place.cross, 0.5, 1e-6);
  for (const GroundPoint point : {GroundPoint{-20, 0}, {-20, -20}, {10, -20}})
    place = pit.Follow(point, place);
  EXPECT_NEAR(place.along, 820, 1e-6);
  EXPECT_NEAR(pit.AtAlong(20).point.x, 10, 1e-6);
  EXPECT_TRUE(pit.Covers(-39));
  EXPECT_FALSE(pit.Covers(41));
  EXPECT_FALSE(pit.Follow({41, -20}, place).on_track);

  definition.parent_alongs = {30, 30};
  EXPECT_THAT(std::string(Track::Make(definition, &square).status().message()),
              StartsWith("parent_alongs: "));
}

TEST_F(TrackGeometryTest, TheRacingLineMayStartAnywhereButNotRunBackwards) {
  TrackDefinition definition = Ring();
  definition.racing_line = Ring(2, 101).points;
  std::ranges::rotate(definition.racing_line, definition.racing_line.begin() + 150);
  const Track track = Make(definition);
  for (int along = -700; along < 700; along += 7) {
    const GroundPoint point = track.AtAlong(along, track.LineOffsetAt(along)).point;
    ASSERT_NEAR(Norm(point - GroundPoint{2, 2}), 101, 0.03) << along;
  }
  for (size_t y = 1; y < definition.racing_line.size(); y += 2) definition.racing_line[y] *= -1;
  EXPECT_THAT(std::string(Track::Make(definition).status().message()), HasSubstr("driving order"));
}

}  // namespace
}  // namespace ambit::core
