// One race, written in each engine's axes, has the same answers before and after a restart.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <chrono>
#include <string>
#include <vector>

#include "ambit/client.h"
#include "tests/recovery/sidecar.h"

namespace ambit::test {
namespace {

struct RaceAxes {
  // Each takes points that are so far along the first ground axis, and so far to its left.
  std::vector<double> Ground(std::vector<double> points) const {
    for (size_t i = 1; i < points.size(); i += 2) points[i] *= left_sign;
    return points;
  }
  std::vector<double> Position(double ahead, double left) const {
    std::vector<double> position(settings.dimensions);
    position[0] = ahead;
    position[second_axis] = left * left_sign;
    return position;
  }

  std::string name;
  WorldSettings settings;
  int second_axis;
  double left_sign;  // Of that axis.
};

void PrintTo(const RaceAxes& axes, std::ostream* out) { *out << axes.name; }

auto RealsNear(const std::vector<double>& values) {
  return ::testing::Pointwise(::testing::DoubleNear(1e-6), values);
}

class RaceAxesTest : public ::testing::TestWithParam<RaceAxes> {};

TEST_P(RaceAxesTest, RightIsTheDriversRight) {
  using ::testing::ElementsAre;
  const RaceAxes& axes = GetParam();
  Sidecar sidecar;
  sidecar.Start();
  const Client client(sidecar.address(), {.timeout = std::chrono::seconds(60)});
  World world = client.CreateWorld("w", axes.settings).value();
  Tick tick = world.NewTick();
  const auto run = [&] {
    EXPECT_TRUE(world.Run(tick).ok());
    tick.Clear();
  };
  const auto add = [&](EntityId id, double ahead, double left, const char* body = "") {
    EXPECT_TRUE(
        tick.Upsert({.id = id, .position = axes.Position(ahead, left), .radius = 0.5, .body = body})
            .ok());
    EXPECT_TRUE(tick.PutOnTrack(id, "loop").ok());
  };

  ASSERT_TRUE(tick.DefineTrack({.name = "loop",
                                .points = axes.Ground({0, 0, 200, 0, 200, 30, 0, 30}),
                                .left = {1},
                                .right = {5},
                                .racing_line = axes.Ground({-1, -1, 201, -1, 201, 31, -1, 31})})
                  .ok());
  ASSERT_TRUE(tick.DefineTrack({.name = "pit",
                                .bezier = axes.Ground({60, -20, 70, -20, 80, -20, 90, -20}),
                                .left = {1},
                                .right = {4},
                                .parent = "loop"})
                  .ok());
  // Its one sphere is 1 to the right of its centre.
  ASSERT_TRUE(tick.DefineBody({"sidecar", axes.Position(0, -1), {0.5}}).ok());
  add(1, 50, -1);
  add(2, 60, -0.5, "sidecar");
  add(3, 150, 0);
  add(4, 0, 0);
  add(5, 70, 0);
  ASSERT_TRUE(tick.MoveOnTrack(4, "loop", AtAlong(460 + 100, -0.75)).ok());
  run();
  ASSERT_TRUE(tick.Move(1, axes.Position(50, -2)).ok());
  ASSERT_TRUE(tick.Move(5, axes.Position(70, -22)).ok());
  for (const double ahead : {150, 140}) {
    ASSERT_TRUE(tick.Move(3, axes.Position(ahead, 33)).ok());
    run();
  }

  const QueryTicket order =
      tick.Ask(Standings("loop").WithPlaces().WithTracks().WithLineOffsets().WithPositions())
          .value();
  const QueryTicket on_left = tick.Ask(Center(TrackRange("loop").Cross(-1, 0))).value();
  const QueryTicket pass = tick.Ask(Overtake(1)).value();
  const QueryTicket line = tick.Ask(Steer(1, 25)).value();
  const QueryTicket pit = tick.Ask(Steer(1, 25).Toward("pit").Cross(1)).value();
  const QueryTicket projected = tick.Ask(Project("loop", axes.Ground({50, -2, 50, 2}))).value();
  const QueryTicket located = tick.Ask(Locate("loop", AtAlong(50, 2))).value();
  for (const bool restarted : {false, true}) {
    SCOPED_TRACE(restarted ? "after a restart" : "at first");
    if (restarted) sidecar.Restart();
    const Reply reply = RunWhenWhole(world, tick).value();
    const Answer cars = reply[order][0];
    EXPECT_THAT(cars.ids, ElementsAre(4, 3, 5, 2, 1));
    EXPECT_THAT(cars.tracks, ElementsAre("loop", "loop", "pit", "loop", "loop"));
    EXPECT_THAT(cars.alongs, RealsNear({560, 290, 70, 60, 50}));
    EXPECT_THAT(cars.offsets, RealsNear({-0.75, 3, 2, 0.5, 2}));
    EXPECT_THAT(cars.crosses, RealsNear({-0.75, 0.6, 0.5, 0.1, 0.4}));
    EXPECT_THAT(cars.line_offsets, RealsNear({-1.75, 2, 2, -0.5, 1}));
    EXPECT_THAT(cars.surfaces, ::testing::Each(Surface::kOnTrack));
    EXPECT_THAT(cars.positions.first(world.dimensions()), RealsNear(axes.Position(100, 0.75)));
    EXPECT_THAT(reply[on_left][0].ids, ElementsAre(4));
    EXPECT_THAT(reply[pass][0].free_widths, RealsNear({2, 3}));
    EXPECT_THAT(reply[pass][0].steering_points, RealsNear(axes.Ground({60, 0, 60, -3.5})));
    EXPECT_THAT(reply[line][0].ground_points, RealsNear(axes.Ground({75, -1})));
    EXPECT_THAT(reply[pit][0].ground_points, RealsNear(axes.Ground({75, -24})));
    EXPECT_THAT(reply[projected][0].crosses, RealsNear({0.4, -2}));
    EXPECT_THAT(reply[located][0].ground_points, RealsNear(axes.Ground({50, -2})));
  }
}

INSTANTIATE_TEST_SUITE_P(
    , RaceAxesTest,
    ::testing::Values(RaceAxes{"ZUp", {.axes = Axes::kZUp}, 1, 1},
                      RaceAxes{"Unity", {.axes = Axes::kUnity}, 2, 1},
                      RaceAxes{"Unreal", {.axes = Axes::kUnreal}, 1, -1},
                      RaceAxes{"Godot", {.axes = Axes::kGodot}, 2, -1},
                      RaceAxes{"FlatGodot", {.dimensions = 2, .axes = Axes::kGodot}, 1, -1},
                      RaceAxes{"OnlyGroundAxes", {.ground_axes = {0, 2}}, 2, 1}),
    ::testing::PrintToStringParamName());

}  // namespace
}  // namespace ambit::test
