// --level and --terrain, cast --file, ground, and dump --write-level.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <filesystem>
#include <string>

#include "ambit/client.h"
#include "tests/cli/ambit_process.h"
#include "tests/harness/shared_data.h"
#include "tests/harness/temp_dir.h"

namespace ambit::test {
namespace {

using testing::FieldsAre;
using testing::HasSubstr;

class LevelCommandsTest : public testing::Test {
 protected:
  // A square from -10 to 10 that faces up.
  std::string Floor(const std::string& name, const std::string& z) const {
    std::filesystem::create_directories((folder_.path() / name).parent_path());
    return folder_.Write(name, "v -10 -10 " + z + "\nv 10 -10 " + z + "\nv 10 10 " + z +
                                   "\nv -10 10 " + z + "\nf 1 2 3 4\n");
  }

  static ProcessResult Piped(const Arguments& arguments, const std::string& input) {
    return Ambit(arguments, {.input = input});
  }

  TempDir folder_;
  std::string address_ = "unix:" + folder_.File("socket");
  std::string first_id_ = "18446744073709551615";
  std::string second_id_ = "18446744073709551614";
  Arguments floors_ = {"--level", Floor("a/floor.obj", "0"), "--level", Floor("b/floor.obj", "10")};
};

TEST_F(LevelCommandsTest, CastListsEachFileAsAnObstacleAmongTheEntities) {
  const Arguments cast = Join({"cast", "--from", "1,2,15", "--to", "1,2,-5"}, floors_);
  EXPECT_THAT(Ambit(cast), Prints(second_id_ + ",0.25\n" + first_id_ + ",0.75\n"));
  EXPECT_THAT(Piped(Join(cast, {"--entities", "-", "--obstacle-mask", "0x8000000000000000"}),
                    "id,x,y,z,radius\n7,1,2,4,1\n"),
              Prints(second_id_ + ",0.25\n7,0.5\n" + first_id_ + ",0.75\n"));
}

TEST_F(LevelCommandsTest, CastPrintsALineForEachSegment) {
  const Arguments cast = Join({"cast", "--file", "-"}, floors_);
  const std::string rows = "\n1,2,15,1,2,-5\n50,0,1,50,0,-1\n0,0,-1,0,0,1\n";
  const std::string file = "from_x,from_y,from_z,to_x,to_y,to_z" + rows;
  const std::string rest = "\n\n" + first_id_ + ",0.5\n";
  EXPECT_THAT(Piped(cast, file), Prints(second_id_ + ",0.25 " + first_id_ + ",0.75" + rest));
  EXPECT_THAT(Piped(Join(cast, {"--first", "--column", "to_z=end"}),
                    "From X (m),from_y_m,from_z,to_x,to_y,end" + rows),
              Prints(second_id_ + ",0.25" + rest));
  EXPECT_THAT(Piped(cast, "from_x,from_y,from_z,to_x,to_y,to_z\n"), Prints(""));

  EXPECT_THAT(Piped(cast, file + "0,0,0,0,0,nan\n"), FailsWith("line 5"));
  EXPECT_THAT(Piped(cast, "from_x,from_y,to_x,to_y,to_z\n"), FailsWith("from_z"));
  EXPECT_THAT(Piped(cast, "from_x,from_y,to_x,to_y\n0,0,1,1\n"), FailsWith("have 2 coordinates"));
  EXPECT_THAT(Piped(Join(cast, {"--ignore", "7"}), file), FailsWith("there is no entity 7"));
  EXPECT_THAT(Piped(Join(cast, {"--to", "0,0,0"}), file), FailsWith("either --from and --to"));
}

TEST_F(LevelCommandsTest, GroundPrintsALineForEachPointOfALongFile) {
  std::string points = "x,y,z\n";
  std::string heights;
  for (int i = 0; i < 6000; ++i) {
    points += "0,0,9.9\n1,1,5\n1,1,-1\n";
    heights += "10\n0\n\n";
  }
  EXPECT_THAT(Piped(Join({"ground", "-", "--step", "0.5"}, floors_), points), Prints(heights));
  EXPECT_THAT(Piped(Join({"ground", "-"}, floors_), "x,y,z\n0,0,9.9\n"), Prints("0\n"));
}

TEST_F(LevelCommandsTest, TerrainLiesOnTheGroundAxesAndFollowsTheLevels) {
  const std::filesystem::path map = SharedDir() / "data/terrain/coastline_2.png";
  if (!exists(map)) GTEST_SKIP() << "no terrain in " << SharedDir();
  const Arguments terrain = {"--terrain", map, "--cell", "4", "--height-scale", "0.01"};
  const ProcessResult z_up =
      Piped(Join({"ground", "-"}, terrain), "x,y,z\n41,600,999\n769,0,999\n");
  EXPECT_THAT(z_up, Prints(testing::MatchesRegex("[12][0-9][0-9][.0-9]*\n\n")));
  EXPECT_THAT(
      Piped(Join({"ground", "-", "--axes", "godot"}, terrain), "x,y,z\n41,999,600\n769,999,0\n"),
      Prints(z_up.out));
  EXPECT_THAT(Ambit(Join({"cast", "--from", "5,5,999", "--to", "5,5,-1", "--first"},
                         Join(terrain, floors_))),
              Prints(testing::StartsWith("18446744073709551613,")));
}

TEST_F(LevelCommandsTest, FlagsThatDoNotFitAreRefused) {
  const Arguments dump = Join({"dump"}, floors_);
  EXPECT_THAT(Ambit(Join(dump, {"--server", address_})),
              FailsWith("--level cannot go with --server"));
  EXPECT_THAT(Ambit({"dump", "--terrain", "a.png", "--cell", "4"}), FailsWith("together"));
  EXPECT_THAT(Ambit({"dump", "--level", "a.fbx"}), FailsWith(".glb or .level"));
  EXPECT_THAT(Ambit({"load", "--server", address_}), FailsWith("give an entity FILE, --level"));
  EXPECT_THAT(Piped(Join(dump, {"--entities", "-"}), "id,x,y\n"),
              FailsWith("floor.obj: it has 3 dimensions, but the world has 2"));
  EXPECT_THAT(Ambit(Join(dump, {"--write-bodies", floors_[1]})), FailsWith("would overwrite"));
  EXPECT_THAT(Ambit(Join(dump, {"--write-level", folder_.File("a.bin")})),
              FailsWith("end in .level"));
}

TEST_F(LevelCommandsTest, ServeHasItsLevelAndALoadIsOneTickOrNone) {
  const ServeProcess server({"--listen", address_, "--level", floors_[1]});
  const Arguments ground = {"ground", "-", "--server", address_};
  EXPECT_THAT(Piped(ground, "x,y,z\n0,0,99\n"), Prints("0\n"));

  const Arguments load = Join({"load", "-", "--server", address_}, floors_);
  const std::string entities = "id,x,y,z\n1,0,0,5\n2,0,0,6\n3,0,0,11\n";
  const std::string broken = folder_.Write("broken.obj", "v 0 0 0\nf 1 1 2\n");
  EXPECT_THAT(Piped(Join(load, {"--level", broken}), entities), FailsWith("broken.obj: line 2"));
  EXPECT_EQ(Client(address_).GetWorldInfo("default")->version, 1);
  EXPECT_THAT(Piped(load, entities), FieldsAre(0, "", HasSubstr("3 entities and 2 obstacles")));
  EXPECT_EQ(Client(address_).GetWorldInfo("default")->version, 2);
  EXPECT_THAT(Piped(ground, "x,y,z\n0,0,99\n"), Prints("10\n"));
  EXPECT_THAT(Ambit({"query", "unblocked", "--anchor", "1", "--server", address_}), Prints("2\n"));
}

TEST_F(LevelCommandsTest, ALaterLoadReplacesOnlyTheFileOfItsName) {
  const ServeProcess server({"--listen", address_, "--level", floors_[1]});
  const Arguments cast = {"cast", "--from", "1,2,15", "--to", "1,2,-5", "--server", address_};
  for (const auto& [z, fraction] : {std::pair("5", "0.5"), std::pair("10", "0.25")}) {
    EXPECT_EQ(Ambit({"load", "--level", Floor("roof.obj", z), "--server", address_}).exit_code, 0);
    EXPECT_THAT(Ambit(cast), Prints(second_id_ + "," + fraction + "\n" + first_id_ + ",0.75\n"));
  }
}

TEST_F(LevelCommandsTest, ADumpedLevelLoadsBackExactly) {
  const ServeProcess server({"--listen", address_});
  for (const int dimensions : {2, 3}) {
    const bool flat = dimensions == 2;
    const std::string name = flat ? "flat" : "solid";
    auto world = Client(address_).CreateWorld(
        name, {.dimensions = dimensions, .ground_axes = {0, dimensions - 1}}, {.recover = false});
    ASSERT_TRUE(world.ok());
    Tick tick = world->NewTick();
    const Point half = flat ? Point{1, 2} : Point{1, 2, 0.3};
    ASSERT_TRUE(tick.DefineGeometry(Geometry::Box("door", half)).ok());
    ASSERT_TRUE(tick.DefineGeometry(flat ? Geometry::Polygon("spare", {0, 0, 1, 0, 0, 0.1})
                                         : Geometry::HeightField("spare", {0, 1, 2, 0.1}, 2, 4))
                    .ok());
    ASSERT_TRUE(
        tick.UpsertObstacle({9, "door", half, Quaternion::FromWxyz(3, 0, 0, 1), 0.7, 4, 2}).ok());
    ASSERT_TRUE(tick.UpsertObstacle({.id = UINT64_MAX, .geometry = "door", .tags = 1}).ok());
    ASSERT_TRUE(world->Run(tick).ok());

    const Arguments dump = {"dump", "--server", address_, "--world", name};
    const std::string file = folder_.File(name + ".level");
    const std::string copy = folder_.File("copy.level");
    EXPECT_THAT(Ambit(dump),
                FieldsAre(0, testing::_, HasSubstr("obstacles that were not written")));
    const ProcessResult first = Ambit(Join(dump, {"--write-level", file}));
    EXPECT_THAT(Ambit({"dump", "--level", file, "--write-level", copy, "--ground-axes",
                       flat ? "x,y" : "x,z"}),
                Prints(first.out));
    EXPECT_EQ(ReadFile(copy), ReadFile(file));
  }
  const std::string solid = folder_.File("solid.level");
  EXPECT_THAT(Ambit({"dump", "--level", solid}),
              FailsWith("its ground is x,z, but the world's is x,y"));
  EXPECT_THAT(Ambit({"dump", "--level", solid, "--level", solid}), FailsWith("9 is given twice"));
  // A mesh takes the next id that the saved level does not.
  EXPECT_THAT(Ambit({"cast", "--from", "0,-1,5", "--to", "0,-1,-5", "--axes", "unity", "--level",
                     floors_[1], "--level", solid, "--obstacle-mask", "2"}),
              Prints(second_id_ + ",0.5\n"));
}

}  // namespace
}  // namespace ambit::test
