// track project and track place, and vehicles in the other commands.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cmath>
#include <filesystem>
#include <numbers>
#include <random>
#include <sstream>
#include <string>
#include <vector>

#include "ambit/client.h"
#include "tests/cli/ambit_process.h"
#include "tests/harness/shared_data.h"
#include "tests/harness/temp_dir.h"

namespace ambit::test {
namespace {

using testing::DoubleNear;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::StartsWith;

constexpr double kRingLength = 200 * std::numbers::pi;

// Radius 100, anticlockwise from (100, 0), 5 wide on the left and 10 on the right.
std::string RingFile() {
  std::ostringstream file("x,y,left,right\n", std::ios::ate);
  file.precision(17);
  for (int i = 0; i < 200; ++i) {
    const double angle = i * std::numbers::pi / 100;
    file << 100 * std::cos(angle) << ',' << 100 * std::sin(angle) << ",5,10\n";
  }
  return file.str();
}

std::string WithoutHeader(const std::string& text) { return text.substr(text.find('\n') + 1); }

auto IsPoint(double x, double y) { return ElementsAre(DoubleNear(x, 0.05), DoubleNear(y, 0.05)); }

auto IsRingPlace(double distance, double cross) {
  return ElementsAre(DoubleNear(distance, 2), DoubleNear(cross, 0.01),
                     DoubleNear(distance / 0x10000 * kRingLength, 0.05),
                     DoubleNear(cross * (cross < 0 ? 5 : 10), 0.05));
}

class TrackCommandsTest : public testing::Test {
 protected:
  ProcessResult Run(const char* command, const std::string& input,
                    const Arguments& flags = {}) const {
    return Ambit(Join({"track", command, track_, "-"}, flags), {.input = input});
  }

  Rows Project(const std::string& points, const Arguments& flags = {}) const {
    const ProcessResult result = Run("project", points, flags);
    EXPECT_THAT(result, Prints(StartsWith("distance,cross,along,offset\n")));
    return ParseRows(WithoutHeader(result.out));
  }

  Rows Place(const std::string& places, const Arguments& flags = {}) const {
    const ProcessResult result = Run("place", places, flags);
    EXPECT_THAT(result, Prints(StartsWith("x,y\n")));
    return ParseRows(WithoutHeader(result.out));
  }

  TempDir folder_;
  std::string track_ = folder_.Write("ring.csv", RingFile());
};

TEST_F(TrackCommandsTest, TheRingConvertsBothWays) {
  for (const char* closing_point : {"", "100,0,5,10\n"}) {
    track_ = folder_.Write("ring.csv", RingFile() + closing_point);
    EXPECT_THAT(
        Project("x,y\n0,95\n-110,0\n0,-115\n"),
        ElementsAre(IsRingPlace(0x4000, -1), IsRingPlace(0x8000, 1), IsRingPlace(0xC000, 1.5)));
    EXPECT_THAT(Place("distance,cross\n0x1C000,0\n65536,0\n-0x4000,0\n-16384,1\n"),
                ElementsAre(IsPoint(0, -100), IsPoint(100, 0), IsPoint(0, -100), IsPoint(0, -110)));
  }
  EXPECT_THAT(Place("offset,along\n-5,157.08\n"), ElementsAre(IsPoint(0, 95)));
  EXPECT_THAT(Project("x,y\n0,0\n"), ElementsAre(testing::Each(DoubleNear(0, 0x10000))));
  EXPECT_THAT(Project("x,y\n"), testing::IsEmpty());
  EXPECT_THAT(Place("along,offset\n"), testing::IsEmpty());
}

TEST_F(TrackCommandsTest, OnlyAFollowedPathHasLaps) {
  const std::string path = "x,y\n0,-100\n100,0\n0,100\n-100,0\n0,-100\n100,0\n0,100\n";
  const Rows followed = Project(path, {"--follow"});
  ASSERT_EQ(followed.size(), 7);
  for (int row = 0; row < 7; ++row) EXPECT_THAT(followed[row], IsRingPlace((row - 1) * 0x4000, 0));
  EXPECT_THAT(Project(path).front(), IsRingPlace(0xC000, 0));
  EXPECT_THAT(Project(path).back(), IsRingPlace(0x4000, 0));
}

TEST_F(TrackCommandsTest, AnOpenRoadDoesNotWrap) {
  track_ = folder_.Write("road.csv", "x,y,left,right\n0,0,2,4\n128,0,2,4\n");
  EXPECT_THAT(Run("project", "x,y\n32.0009765625,-2\n", {"--open"}),
              Prints(HasSubstr("\n16384,0.5,")));
  EXPECT_THAT(Place("distance,cross\n0x18000,-1\n", {"--open"}), ElementsAre(IsPoint(192, 2)));
  EXPECT_THAT(Run("project", "x,y\n"),
              FailsWith("road.csv: line 2: track \"road\": points: has 2"));
}

TEST_F(TrackCommandsTest, AFileOfSeveralTracksNeedsAChoice) {
  track_ = folder_.Write(
      "roads.csv", "track,open,x,y,left,right\na,1,0,0,1,1\na,,9,0,,\nb,1,0,5,1,1\nb,,9,5,,\n");
  EXPECT_THAT(Place("along,offset\n3,0\n", {"--track", "b"}), ElementsAre(IsPoint(3, 5)));
  EXPECT_THAT(Run("place", "along,offset\n"), FailsWith("choose one with --track"));
  EXPECT_THAT(Run("place", "along,offset\n", {"--track", "c"}), FailsWith("has no track \"c\""));
}

TEST_F(TrackCommandsTest, RefusesBadInput) {
  EXPECT_THAT(Ambit({"track"}), FailsWith("subcommand"));
  EXPECT_THAT(Run("project", "x,y\n1,2\n3,nan\n"), FailsWith("standard input: line 3: y: nan"));
  EXPECT_THAT(Run("place", "distance,cross\n0.5,0\n"), FailsWith("line 2: distance"));
  track_ = folder_.Write("ring.csv", RingFile() + "1,1,0,1\n");
  EXPECT_THAT(Run("project", "x,y\n"), FailsWith("ring.csv: line 202: left: the width is 0"));
  track_ = folder_.Write("pit.csv", "x,y,left,right,parent\n0,0,1,1,main\n9,0,,,\n");
  EXPECT_THAT(Run("project", "x,y\n"), FailsWith("has no track \"main\", the parent of \"pit\""));
  track_ = folder_.Write("ring.csv", "x,y,left,right\n");
  EXPECT_THAT(Run("project", "x,y\n"), FailsWith("the track has no points"));
}

TEST_F(TrackCommandsTest, ThreeLapsOfSuzukaRunForwardAndPlaceBackWhereTheyWere) {
  const std::filesystem::path data = SharedDir() / "data/tracks";
  track_ = data / "tracks/Suzuka.csv";
  if (!std::filesystem::exists(track_)) GTEST_SKIP() << "no tracks in " << SharedDir();
  const std::string line = ReadFile(data / "racelines/Suzuka.csv");
  const std::string path = line + WithoutHeader(line) + WithoutHeader(line);
  const ProcessResult projected = Run("project", path, {"--follow"});
  const Rows points = ParseRows(WithoutHeader(path));
  const Rows places = ParseRows(WithoutHeader(projected.out));
  const ProcessResult placed = Run("place", projected.out);
  EXPECT_THAT(placed.err, HasSubstr(R"(columns not read: "distance", "cross")"));
  const Rows back = ParseRows(WithoutHeader(placed.out));
  ASSERT_EQ(places.size(), points.size());
  ASSERT_EQ(back.size(), points.size());
  for (size_t row = 1; row < points.size(); ++row) {
    ASSERT_GT(places[row][0], places[row - 1][0]) << row;
    ASSERT_LT(std::abs(places[row][1]), 1.03) << row;
    ASSERT_LT(std::hypot(back[row][0] - points[row][0], back[row][1] - points[row][1]), 0.01)
        << row;
  }
  EXPECT_NEAR(places.back()[0], 0x30000, 0x80);

  // This form of file gives the right width before the left.
  const std::vector<double> first = ParseRows(WithoutHeader(ReadFile(track_)))[0];
  const Rows edges = Place("distance,cross\n0,1\n0,-1\n");
  EXPECT_NEAR(std::hypot(edges[0][0] - first[0], edges[0][1] - first[1]), first[2], 0.03);
  EXPECT_NEAR(std::hypot(edges[1][0] - first[0], edges[1][1] - first[1]), first[3], 0.03);
}

TEST_F(TrackCommandsTest, AQueryFindsTheVehiclesOfAFile) {
  // On the grid; just over the line in the fourth lap; a quarter of the way round; not a vehicle.
  const std::string cars =
      "id,x,y,track,distance\n1,100,-1,ring,\n2,105,1,ring,0x30000\n3,0,97,ring,\n4,100,0,,\n";
  const auto query = [&](const Arguments& arguments) {
    return Ambit(Join({"query", "--entities", "-", "--tracks", track_}, arguments),
                 {.input = cars});
  };
  EXPECT_THAT(query({"track('ring'; distance 0xF000,0x1000)"}), Prints("1\n2\n"));
  EXPECT_THAT(query({"track('ring'; cross -1,-0.1)", "--svg", folder_.File("a.svg")}),
              Prints("3\n"));
  EXPECT_THAT(query({"anchored(track(along -5,5))", "--anchor", "2"}), Prints("1\n"));
  EXPECT_THAT(query({"track('Ring')"}),
              testing::FieldsAre(0, "", HasSubstr("has no track \"Ring\"")));
  EXPECT_THAT(Ambit({"dump", "--entities", "-"}, {.input = cars}),
              FailsWith("give it with --tracks"));
  EXPECT_THAT(Ambit({"dump", "--entities", "-", "--tracks", track_, "--write-tracks", track_}),
              FailsWith("would overwrite"));

  const std::string dump =
      Ambit({"dump", "--entities", "-", "--tracks", track_}, {.input = cars}).out;
  EXPECT_THAT(dump, testing::AllOf(HasSubstr("\n1,100,-1,0,0,ring,-105,"),
                                   HasSubstr("\n2,105,1,0,0,ring,196707,")));
}

TEST_F(TrackCommandsTest, VehiclesLoadBackExactlyHoweverTheyGotWhereTheyAre) {
  const std::string address = "unix:" + folder_.File("socket");
  const ServeProcess server({"--listen", address});
  World world = Client(address).CreateWorld("default", {.ground_axes = {0, 2}}).value();
  const auto check = [](const Status& status) { EXPECT_EQ(status.message(), ""); };
  Tick tick = world.NewTick();
  // It crosses itself, so a centre alone does not give the stretch.
  check(tick.DefineTrack({.name = "eight",
                          .bezier = {0, 0, 150, 150, 150, -150, 0, 0, -150, 150, -150, -150, 0, 0},
                          .left = {4, 7, 4},
                          .right = {6}}));
  check(tick.DefineTrack(
      {.name = "a pit", .points = {30, 40, 90, 55}, .left = {2}, .right = {2}, .parent = "eight"}));
  std::mt19937 random(5);
  const auto real = [&](double most) {
    return std::uniform_real_distribution(-most, most)(random);
  };
  for (EntityId id = 0; id < 300; ++id) {
    check(tick.Upsert({.id = id,
                       .position = {real(20), real(5), real(20)},
                       .group = id % 3,
                       .phase = 7,
                       .sight = 1.5,
                       .visible_range = 9}));
    const TrackPlace place =
        id % 2 == 0 ? AtAlong(real(9000), real(8)) : AtDistance(real(0x90000), real(1.2));
    check(tick.MoveOnTrack(id, id % 7 == 0 ? "a pit" : "eight", place));
  }
  const QueryTicket ticket = tick.Ask(Query().OrderById().WithPositions()).value();
  const Reply placed = world.Run(tick).value();
  tick.Clear();
  for (EntityId id = 0; id < 100; ++id) {
    const double* at = &placed[ticket][0].positions[3 * id];
    check(tick.Move(id, {at[0] + real(2), at[1], at[2] + real(2)}));
  }
  tick.TakeOffTrack(299);
  check(world.Run(tick).status());

  const std::string tracks = folder_.File("tracks.csv");
  const std::string again = folder_.File("again.csv");
  const ProcessResult dump = Ambit({"dump", "--server", address, "--write-tracks", tracks});
  ASSERT_THAT(dump,
              Prints(StartsWith("id,x,y,z,radius,tags,group,phase,sight,visible_range,track,")));
  EXPECT_THAT(Ambit({"dump", "--entities", "-", "--ground-axes", "x,z", "--tracks", tracks,
                     "--write-tracks", again},
                    {.input = dump.out}),
              Prints(dump.out));
  EXPECT_EQ(ReadFile(again), ReadFile(tracks));

  // A world that has the tracks needs no file of them.
  EXPECT_EQ(Ambit({"load", "--server", address, "-"}, {.input = dump.out}).exit_code, 0);
  EXPECT_THAT(Ambit({"dump", "--server", address}),
              testing::FieldsAre(0, dump.out, HasSubstr("--write-tracks")));
}

}  // namespace
}  // namespace ambit::test
