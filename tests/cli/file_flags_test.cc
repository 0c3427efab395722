// How the commands read files: --column, --axes, --width, units, and the note of unread columns.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <string>
#include <tuple>
#include <vector>

#include "ambit/client.h"
#include "tests/cli/ambit_process.h"
#include "tests/harness/shared_data.h"
#include "tests/harness/temp_dir.h"

namespace ambit::test {
namespace {

using testing::AllOf;
using testing::DoubleNear;
using testing::ElementsAre;
using testing::FieldsAre;
using testing::HasSubstr;

// A square circuit, 100 on a side, in a game where y is up.
constexpr const char* kHillySquare =
    "x,y,z,left,right\n0,0,0,5,5\n100,1,0,5,5\n100,3,100,5,5\n0,2,100,5,5\n";

std::string Unread(const std::string& file, const std::string& columns) {
  return "ambit: note: " + file + ": columns not read: " + columns + "\n";
}

// The along and the offset that end the last line of the output.
std::vector<double> LastPlace(const ProcessResult& result) {
  EXPECT_EQ(result.exit_code, 0) << result.err;
  const size_t start = result.out.rfind(',', result.out.rfind(',') - 1) + 1;
  const Rows rows = ParseRows(result.out.substr(start));
  return rows.empty() ? std::vector<double>() : rows[0];
}

auto IsPlace(double along, double offset) {
  return ElementsAre(DoubleNear(along, 1e-9), DoubleNear(offset, 1e-9));
}

class FileFlagsTest : public testing::Test {
 protected:
  static ProcessResult Dump(const std::string& entities, const Arguments& flags = {}) {
    return Ambit(Join({"dump", "--entities", "-"}, flags), {.input = entities});
  }

  ProcessResult OnTrack(const char* command, const std::string& track, const std::string& rows,
                        const Arguments& flags = {}) const {
    return Ambit(Join({"track", command, folder_.Write("t.csv", track), "-"}, flags),
                 {.input = rows});
  }

  TempDir folder_;
};

TEST_F(FileFlagsTest, ATrackAndItsPointsLieOnTheGroundAxes) {
  for (const char* track :
       {kHillySquare, "x,z,left,right\n0,0,5,5\n100,0,5,5\n100,100,5,5\n0,100,5,5\n",
        "x,y,left,right\n0,0,5,5\n100,0,5,5\n100,100,5,5\n0,100,5,5\n"}) {
    for (const Arguments& axes : {Arguments{"--ground-axes", "x,z"}, {"--axes", "unity"}}) {
      EXPECT_THAT(LastPlace(Dump("id,x,y,z,track\n1,100,2,50,t\n",
                                 Join(axes, {"--tracks", folder_.Write("t.csv", track)}))),
                  IsPlace(150, 0));
      EXPECT_THAT(LastPlace(OnTrack("project", track, "x,y,z\n100,2,50\n", axes)), IsPlace(150, 0));
      EXPECT_EQ(OnTrack("place", track, "along,offset\n150,0\n", axes).out, "x,y\n100,50\n");
    }
  }
  // A world of 2 dimensions is the engine's ground.
  EXPECT_THAT(LastPlace(Dump("id,x,y,track\n1,100,50,t\n", {"--axes", "godot", "--tracks",
                                                            folder_.Write("t.csv", kHillySquare)})),
              IsPlace(150, 0));
}

TEST_F(FileFlagsTest, ACarOnTheDriversRightHasTheSameOffsetInEveryEngine) {
  const std::string road = "open,x,y,z,left,right\n1,0,0,0,1,5\n,100,0,0,,\n";
  const Arguments tracks = {"--tracks", folder_.Write("t.csv", road)};
  for (const auto& [engine, car, ground] : {std::tuple("z-up", "50,-2,0", "x,y\n50,-2\n"),
                                            {"unity", "50,0,-2", "x,y\n50,-2\n"},
                                            {"unreal", "50,2,0", "x,y\n50,2\n"},
                                            {"godot", "50,0,2", "x,y\n50,2\n"}}) {
    SCOPED_TRACE(engine);
    const Arguments axes = {"--axes", engine};
    EXPECT_THAT(LastPlace(OnTrack("project", road, std::string("x,y,z\n") + car, axes)),
                IsPlace(50, 2));
    EXPECT_EQ(OnTrack("place", road, "along,offset\n50,2\n", axes).out, ground);
    const ProcessResult dump = Dump(std::string("id,track,x,y,z\n1,t,") + car, Join(axes, tracks));
    EXPECT_THAT(LastPlace(dump), IsPlace(50, 2));
    EXPECT_EQ(Dump(dump.out, Join(axes, tracks)).out, dump.out);
  }
}

TEST_F(FileFlagsTest, AReplayKeepsPhasesApart) {
  EXPECT_THAT(Ambit({"replay", "-", "--watch-radius", "1"},
                    {.input = "tick,id,x,phase\n0,1,0,5\n0,2,0,6\n1,1,0,5\n1,2,0,5\n"}),
              Prints("1,1,enter,2\n1,2,enter,1\n"));
}

TEST_F(FileFlagsTest, ATrackThatDoesNotLieOnTheDefaultGroundIsRefused) {
  EXPECT_THAT(OnTrack("project", kHillySquare, "x,y,z\n100,2,50\n"), FailsWith("give --axes"));
  for (const char* track : {kHillySquare, "x,z,left,right\n0,0,5,5\n9,0,5,5\n9,9,5,5\n"}) {
    EXPECT_THAT(Dump("id,x,y,z\n", {"--tracks", folder_.Write("t.csv", track)}),
                FailsWith("--ground-axes x,z"));
  }
  const std::string z_up = "x,y,z,left,right\n0,0,0,5,5\n100,0,1,5,5\n100,100,3,5,5\n0,100,2,5,5\n";
  EXPECT_THAT(LastPlace(OnTrack("project", z_up, "x,y,z\n100,50,2\n")), IsPlace(150, 0));
}

TEST_F(FileFlagsTest, AWorldKeepsItsAxes) {
  const std::string address = "unix:" + folder_.File("socket");
  const ServeProcess server({"--listen", address});
  const auto load = [&](const std::string& entities, const Arguments& flags) {
    return Ambit(Join({"load", "-", "--server", address}, flags), {.input = entities});
  };
  EXPECT_THAT(load("id,x\n", {"--axes", "unity"}), FailsWith("unity needs 2 or 3 dimensions"));
  EXPECT_THAT(load("id,x,y,z\n", {"--axes", "y-up"}), FailsWith("{z-up,unity,unreal,godot}"));
  EXPECT_THAT(load("id,x,y,z\n", {"--column", "tags=kind"}), FailsWith("--column tags=kind: no"));
  EXPECT_EQ(Client(address).GetWorldInfo("default").status().code(), Code::kNotFound);

  ASSERT_EQ(load("id,x,y,z\n", {"--axes", "godot"}).exit_code, 0);
  EXPECT_EQ(Client(address).GetWorldInfo("default").value().settings.axes, Axes::kGodot);
  const Arguments tracks = {"--tracks", folder_.Write("t.csv", kHillySquare)};
  for (const Arguments& same : {Arguments{}, {"--axes", "godot"}, {"--ground-axes", "x,z"}}) {
    ASSERT_EQ(load("id,x,y,z,track\n1,100,2,50,t\n", Join(same, tracks)).exit_code, 0);
    EXPECT_THAT(LastPlace(Ambit({"dump", "--server", address})), IsPlace(150, 0));
  }
  EXPECT_THAT(load("id,x,y,z\n", {"--axes", "unity"}), FailsWith("the axes godot, not unity"));
  EXPECT_THAT(load("id,x,y,z\n", {"--ground-axes", "x,y"}),
              FailsWith("the ground of godot is x,z"));
  EXPECT_THAT(Ambit({"dump", "--server", address, "--axes", "godot"}),
              FailsWith("--axes goes with --entities"));
}

TEST_F(FileFlagsTest, AUnitIsPartOfAColumnsName) {
  for (const std::string header : {"id,x,y,z_m", "id,x_m,y_m,z_m"}) {
    EXPECT_THAT(Dump(header + "\n1,2,3,4\n"), Prints("id,x,y,z,radius,tags\n1,2,3,4,0,0\n"));
  }
  EXPECT_THAT(Dump("id,x_m,y_cm\n"), FailsWith(R"("y_cm" is in cm, but "x_m" is in m)"));
  EXPECT_THAT(Dump("id,x_m\n", {"--bodies", folder_.Write("b.csv", "body,x_cm,radius\n")}),
              FailsWith(R"(b.csv: line 1: column "x_cm" is in cm, but "x_m" is in m)"));
}

TEST_F(FileFlagsTest, OneLineForEachFileListsTheColumnsThatWereNotRead) {
  const std::string bodies = folder_.Write("b.csv", "body,x,radius,mass\n");
  const std::string entities = "id,x,x_quat,rot_x,Yaw,\"a\nb\"\n1,2,3,4,5,6\n";
  EXPECT_THAT(Dump(entities, {"--bodies", bodies}),
              FieldsAre(0, "id,x,radius,tags\n1,2,0,0\n",
                        Unread("standard input", R"("x_quat", "rot_x", "Yaw", "a?b")") +
                            Unread(bodies, R"("mass")")));
  EXPECT_THAT(Ambit({"replay", "-", "--watch-radius", "1"}, {.input = "tick,id,x,yaw\n"}),
              FieldsAre(0, "", Unread("standard input", R"("yaw")")));
  EXPECT_EQ(OnTrack("project", kHillySquare, "t,x,z\n", {"--axes", "unity"}).err,
            Unread(folder_.File("t.csv"), R"("y")") + Unread("standard input", R"("t")"));
}

TEST_F(FileFlagsTest, CommonNamesOfWidthsAndTicksAreRead) {
  EXPECT_THAT(OnTrack("place", "x,y,right_width,left_width\n0,0,5,1\n9,0,5,1\n",
                      "distance,cross\n0,1\n0,-1\n", {"--open"}),
              Prints("x,y\n0,-5\n0,1\n"));
  EXPECT_THAT(
      Ambit({"replay", "-", "--watch-radius", "1"}, {.input = "frame,id,x,y\n4,1,0,0\n4,2,1,0\n"}),
      Prints("4,1,enter,2\n4,2,enter,1\n"));
}

TEST_F(FileFlagsTest, EveryCommandShowsAndTakesTheColumnFlag) {
  const std::string units = "#,x,y\n7,1,2\n8,1,2\n";
  for (const Arguments& command : {Arguments{"dump"},
                                   {"query", "all"},
                                   {"pairs"},
                                   {"nearest", "-k", "1", "--at", "0,0"},
                                   {"cast", "--from", "0,2", "--to", "2,2"}}) {
    const Arguments arguments = Join(command, {"--entities", "-"});
    EXPECT_THAT(Ambit(arguments, {.input = units}),
                AllOf(FailsWith(R"("#", "x", "y")"), FailsWith("--column id=#")));
    EXPECT_THAT(Ambit(Join(arguments, {"--column", "id=#"}), {.input = units}),
                Prints(HasSubstr("7")));
  }
  const std::string bodies = folder_.Write("b.csv", "Model,E,size\nlong,5,1\n");
  EXPECT_THAT(Ambit({"replay", "-", "--watch-radius", "1", "--bodies", bodies, "--column", "tick=t",
                     "--column", "x=e", "--column", "body=model", "--column", "radius=size"},
                    {.input = "t,id,e,model\n0,1,0,long\n0,2,7,\n"}),
              Prints("0,2,enter,1\n"));
  EXPECT_THAT(OnTrack("place", "e,y,left,right\n0,0,1,1\n9,0,1,1\n", "s,offset\n3,0\n",
                      {"--open", "--column", "x=e", "--column", "along=s"}),
              Prints("x,y\n3,0\n"));
}

TEST_F(FileFlagsTest, AMappingThatAppliesToNoFileIsAMistake) {
  const auto unused = FailsWith("no file that was read has a column");
  EXPECT_THAT(Dump("id,x,size\n", {"--column", "radius=sise"}), unused);
  EXPECT_THAT(Dump("id,x,size\n", {"--column", "raduis=size"}), unused);
  EXPECT_THAT(OnTrack("project", kHillySquare, "x,y\n", {"--axes", "unity", "--column", "id=x"}),
              unused);
  EXPECT_THAT(
      Ambit({"replay", "-", "--watch-radius", "1", "--column", "y=b"}, {.input = "tick,id,x\n"}),
      unused);
  EXPECT_THAT(Dump("id,x\n", {"--column", "id"}), FailsWith("is not NAME=HEADER"));
}

TEST_F(FileFlagsTest, AFlagGivesTheWidthOfACentreLine) {
  const std::string line = "x,y\n0,0\n100,0\n100,100\n0,100\n";
  const std::string edges = "distance,cross\n0x2000,-1\n0x2000,1\n";
  EXPECT_THAT(OnTrack("place", line, edges), FailsWith("give --width W"));
  EXPECT_THAT(OnTrack("place", line, edges, {"--width", "12"}), Prints("x,y\n50,6\n50,-6\n"));
  EXPECT_THAT(Ambit({"query", "track('t'; cross 0.4,0.6)", "--entities", "-", "--width", "12",
                     "--tracks", folder_.Write("t.csv", line)},
                    {.input = "id,x,y,track\n1,50,-3,t\n2,50,-6,t\n"}),
              Prints("1\n"));
  EXPECT_THAT(OnTrack("place", line, edges, {"--width", "0"}), FailsWith("must be above 0"));
  EXPECT_THAT(OnTrack("place", kHillySquare, edges, {"--axes", "unity", "--width", "12"}),
              FailsWith("--width: no track"));
}

TEST_F(FileFlagsTest, TheFilesOfTheFirstReleaseOpenWhole) {
  const std::string entities =
      R"(id,x,y,z,radius,tags,vx,vy,vz,body,qw,qx,qy,qz,group,phase,sight,visible_range,track,distance,cross,along,offset
1,50,2,-8.5,0,4,1.5,0,0,car,0.6,0,0.8,0,7,2,80,120.5,pit,8192,0.25,50,0.5
2,3.25,0,4.5,0.5,0,0,0,0,'=odd,1,0,0,0,0,0,0,0,,,,,
)";
  const std::string bodies = R"(body,x,y,z,radius
'=odd,0,0,0,2
car,-1,0,0,1
car,1.5,0,0.25,1
)";
  const std::string tracks = R"(track,role,x,y,left,right,open,spacing,parent,parent_from,parent_to
pit,center,20,-8,2,2,0,0,ring,20,80
pit,center,80,-8,,,,,,,
ring,center,0,0,5,4,0,2.5,,,
ring,center,100,0,,,,,,,
ring,center,100,100,,,,,,,
ring,center,0,100,,,,,,,
ring,racing_line,1,1,,,,,,,
ring,racing_line,99,1,,,,,,,
ring,racing_line,99,99,,,,,,,
ring,racing_line,1,99,,,,,,,
)";
  EXPECT_THAT(Dump(entities, {"--ground-axes", "x,z", "--bodies", folder_.Write("b.csv", bodies),
                              "--tracks", folder_.Write("t.csv", tracks), "--write-bodies",
                              folder_.File("b2.csv"), "--write-tracks", folder_.File("t2.csv")}),
              Prints(entities));
  EXPECT_EQ(ReadFile(folder_.File("b2.csv")), bodies);
  EXPECT_EQ(ReadFile(folder_.File("t2.csv")), tracks);
}

TEST_F(FileFlagsTest, AFileThatIsNotUtf8GetsAWayToSaveIt) {
  const std::string wide("\xFF\xFEi\0d\0", 6);
  EXPECT_THAT(Dump(wide), FailsWith("save the file as UTF-8"));
  EXPECT_THAT(Ambit({"distance"}, {.input = wide}), FailsWith("save the file as UTF-8"));
}

}  // namespace
}  // namespace ambit::test
