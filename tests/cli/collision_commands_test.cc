// nearest, cast and pairs, and the flags for bodies and moments, on answers worked out by hand.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <filesystem>
#include <string>
#include <utility>
#include <vector>

#include "tests/cli/ambit_process.h"
#include "tests/harness/temp_dir.h"

namespace ambit::test {
namespace {

using testing::AllOf;

ProcessResult Ask(const std::string& entities, const Arguments& arguments) {
  return Ambit(Join(arguments, {"--entities", "-"}), {.input = entities});
}

testing::Matcher<ProcessResult> PrintsRows(const Rows& rows) {
  std::vector<testing::Matcher<std::vector<double>>> matchers;
  matchers.reserve(rows.size());
  for (const auto& row : rows)
    matchers.push_back(testing::Pointwise(testing::DoubleNear(1e-9), row));
  return Prints(testing::ResultOf(ParseRows, testing::ElementsAreArray(matchers)));
}

TEST(NearestCommandTest, MeasuresToTheSurfaceAndBreaksTiesById) {
  const std::string world =
      "id,x,y,radius\n4,-2,4,0\n2,-8,-4,0\n18446744073709551615,-5,1,3\n1,-5,9,1.5\n";
  const Arguments at = {"nearest", "--at", "-5,0"};
  EXPECT_THAT(Ask(world, Join(at, {"-k", "9"})),
              Prints("18446744073709551615,0\n2,5\n4,5\n1,7.5\n"));
  EXPECT_THAT(Ask(world, Join(at, {"-k", "2"})), Prints("18446744073709551615,0\n2,5\n"));
  EXPECT_THAT(Ask(world, Join(at, {"-k", "9", "--within", "5"})),
              Prints("18446744073709551615,0\n2,5\n4,5\n"));
  EXPECT_THAT(Ask(world, Join(at, {"-k", "0"})), Prints(""));
  EXPECT_THAT(Ask("id,x,y\n", Join(at, {"-k", "1"})), Prints(""));
}

TEST(NearestCommandTest, FiltersFirstAndThenCuts) {
  EXPECT_THAT(Ask("id,x,y,z,tags\n1,1,0,0,1\n2,2,0,0,2\n",
                  {"nearest", "-k", "1", "--at", "0,0,0", "--where", "any_tag(2)"}),
              Prints("2,2\n"));
}

TEST(CastCommandTest, PrintsHitsInOrder) {
  const std::string world = "id,x,y,radius,tags\n1,3,0,1,1\n2,-1,0,1,2\n3,-4,0,0.5,2\n4,0,2,1,2\n";
  const Arguments ray = {"cast", "--from", "-4,0", "--to", "4,0"};
  EXPECT_THAT(Ask(world, ray), PrintsRows({{3, 0}, {2, 0.25}, {1, 0.75}}));
  EXPECT_THAT(Ask(world, Join(ray, {"--radius", "1"})),
              PrintsRows({{3, 0}, {2, 0.125}, {4, 0.5}, {1, 0.625}}));
  EXPECT_THAT(Ask(world, Join(ray, {"--first", "--ignore", "3"})), PrintsRows({{2, 0.25}}));
  EXPECT_THAT(Ask(world, Join(ray, {"--first", "--where", "any_tag(1)"})), PrintsRows({{1, 0.75}}));
  EXPECT_THAT(Ask(world, Join(ray, {"--ignore", "99"})),
              FailsWith("--ignore: there is no entity 99"));
}

TEST(CastCommandTest, ACastOfNoLengthTestsItsPoint) {
  const std::string world = "id,x,radius\n1,0,1\n";
  EXPECT_THAT(Ask(world, {"cast", "--from", "-.5", "--to", "-.5"}), Prints("1,0\n"));
  EXPECT_THAT(Ask(world, {"cast", "--from", "2", "--to", "2"}), Prints(""));
}

TEST(PairsCommandTest, LayersAndRegionsChooseThePairs) {
  const std::string world = "id,x,radius,tags\n3,0,1,1\n2,1,1,2\n1,2,1,2\n9,4,1,4\n";
  EXPECT_THAT(Ask(world, {"pairs"}), Prints("1,2\n1,3\n1,9\n2,3\n"));
  EXPECT_THAT(Ask(world, {"pairs", "--layer", "1,0x2"}), Prints("1,3\n2,3\n"));
  EXPECT_THAT(Ask(world, {"pairs", "--layer", "2,2", "--layer", "4,0"}), Prints("1,2\n1,9\n"));
  EXPECT_THAT(Ask(world, {"pairs", "--where", "not any_tag(1)"}), Prints("1,2\n1,9\n"));
}

TEST(PairsCommandTest, LooksAhead) {
  const std::string bullet = "id,x,y,z,radius,vx,vy,vz\n1,0,0,0,1,,,\n2,-5,0,0,0,10,0,0\n";
  EXPECT_THAT(Ask(bullet, {"pairs"}), Prints(""));
  EXPECT_THAT(Ask(bullet, {"pairs", "--within", "1"}), PrintsRows({{1, 2, 0.4}}));
  EXPECT_THAT(Ask(bullet, {"pairs", "--within", "0.3"}), Prints(""));
  EXPECT_THAT(Ask(bullet, {"pairs", "--ahead", "0.5"}), Prints("1,2\n"));
  EXPECT_THAT(Ask(bullet, {"query", "--ahead", "1", "sphere(5,0,0; 0)"}), Prints("2\n"));

  const std::string parting_and_level = "id,x,radius,vx\n1,0,1,-1\n2,1,1,1\n3,50,1,2\n4,53,1,2\n";
  EXPECT_THAT(Ask(parting_and_level, {"pairs", "--within", "10"}), Prints("1,2,0\n"));
}

TEST(PairsCommandTest, PrintsContacts) {
  EXPECT_THAT(Ask("id,x,y,radius\n1,0,0,2\n2,0,3,2\n", {"pairs", "--contacts"}),
              PrintsRows({{1, 2, 0, 0, 0, 1.5, 0, 1, 1}}));
  EXPECT_THAT(Ask("id,x,y,radius\n1,7,7,2\n2,7,7,2\n", {"pairs", "--contacts"}),
              PrintsRows({{1, 2, 0, 0, 7, 7, 1, 0, 4}}));
  EXPECT_THAT(Ask("id,x,radius,vx\n1,0,1,0\n2,6,1,-2\n", {"pairs", "--contacts", "--within", "3"}),
              PrintsRows({{1, 2, 2, 0, 0, 1, 1, 0}}));
}

TEST(CollisionCommandsTest, ABadFlagIsNamed) {
  const std::pair<Arguments, std::string> cases[] = {
      {{"nearest", "--at", "0,0"}, "-k is required"},
      {{"nearest", "-k", "-1", "--at", "0,0"}, "-k: \"-1\" is not a whole number"},
      {{"nearest", "-k", "4294967296", "--at", "0,0"}, "-k: 4294967296 is above 4294967295"},
      {{"nearest", "-k", "1", "--at", "0,nan"}, "--at: nan is not a finite number"},
      {{"nearest", "-k", "1", "--at", "0,0,0"}, "--at: the point is 3D, but the world is 2D"},
      {{"cast", "--from", "0,0", "--to", "1,"}, "--to: \"\" is not a number"},
      {{"cast", "--from", "0,0", "--to", "1,1", "--radius", "-1"}, "--radius: -1 is negative"},
      {{"pairs", "--layer", "1"}, "--layer: \"1\" is not two values"},
      {{"pairs", "--within", "1", "--within", "2"}, "--within"},
      {{"pairs", "--where", "all or"}, "--where: column 7: "},
      {{"pairs", "--at-frame", "1", "--at-time", "1"}, "only one of"},
      {{"pairs", "--ground-axes", "x,w"}, "--ground-axes: \"w\" is not an axis"},
      {{"pairs", "--bodies", "-"}, "only one file can be standard input"},
  };
  for (const auto& [flags, error] : cases) EXPECT_THAT(Ask("id,x,y\n", flags), FailsWith(error));
}

class BodiesTest : public testing::Test {
 protected:
  TempDir folder_;
  std::string dumbbell_ =
      folder_.Write("dumbbell.csv", "body,x,y,z,radius\nbell,-5,0,0,1\nbell,5,0,0,1\n");
  // A dumbbell at the origin, less its orientation, and a ball beside it.
  std::string world_ = "id,x,y,z,radius,body,qw,qx,qy,qz\n2,0,5,0,1,,,,,\n1,0,0,0,0,bell,";
};

TEST_F(BodiesTest, QuestionsAreDecidedOnTheTurnedSpheres) {
  const auto ask = [&](const char* turn, const Arguments& arguments) {
    return Ask(world_ + turn, Join(arguments, {"--bodies", dumbbell_}));
  };
  EXPECT_THAT(ask("1,0,0,0", {"pairs"}), Prints(""));
  EXPECT_THAT(ask("1,0,0,1", {"pairs"}), Prints("1,2\n"));
  EXPECT_THAT(ask(",,,", {"query", "sphere(0,0,0; 3)"}), Prints(""));
  EXPECT_THAT(ask("1,0,0,1", {"nearest", "-k", "1", "--at", "0,-9,0"}), PrintsRows({{1, 3}}));
  EXPECT_THAT(ask(",,,", {"cast", "--from", "0,0,0", "--to", "8,0,0"}), PrintsRows({{1, 0.5}}));
}

TEST_F(BodiesTest, AMissingOrUnfitBodiesFileIsExplained) {
  EXPECT_THAT(Ask(world_ + ",,,", {"pairs"}),
              AllOf(FailsWith("entity 1 has the body \"bell\""), FailsWith("--bodies FILE.csv")));
  EXPECT_THAT(Ask("id,x,y,z,body\n5,0,0,0,tank\n", {"pairs", "--bodies", dumbbell_}),
              FailsWith("entity 5 has the body \"tank\", which is not in the --bodies file"));
  EXPECT_THAT(Ask("id,x,y\n", {"pairs", "--bodies", dumbbell_}),
              FailsWith("dumbbell.csv: line 1: the bodies are 3D, but the world is 2D"));
}

TEST_F(BodiesTest, NamesThatDifferOnlyInCaseGetAWarning) {
  const std::string path = folder_.Write("typed.csv", "body,x,radius\ntank,0,1\nTank,2,1\n");
  EXPECT_THAT(Ask("id,x\n", {"pairs", "--bodies", path}),
              testing::FieldsAre(0, "", testing::HasSubstr(R"("tank" and "Tank" are different)")));
}

TEST_F(BodiesTest, DumpOfAFileReadsItsBodiesAndNeverOverwritesThem) {
  const std::string typed = "Body;X;Radius\nball;0;1\n";
  const std::string path = folder_.Write("typed.csv", typed);
  EXPECT_THAT(Ask("id,x,body\n1,0,ball\n",
                  {"dump", "--bodies", path, "--write-bodies", folder_.File("out.csv")}),
              Prints("id,x,radius,tags,body\n1,0,0,0,ball\n"));
  EXPECT_EQ(ReadFile(path), typed);
}

TEST_F(BodiesTest, AnOutputIsNeverAnInput) {
  const std::string entities = folder_.Write("map.csv", world_ + ",,,");
  const std::string bodies = ReadFile(dumbbell_);
  const std::string link = folder_.File("link.csv");
  std::filesystem::create_symlink(entities, link);
  for (const Arguments& command :
       {Arguments{"dump", "--write-bodies"}, Arguments{"query", "all", "--svg"}}) {
    const auto write_to = [&](const std::string& path) {
      return Ambit(Join(command, {path, "--entities", entities, "--bodies", dumbbell_}));
    };
    for (const std::string& path : {entities, dumbbell_, link}) {
      EXPECT_THAT(write_to(path), FailsWith("would overwrite " + path));
    }
    EXPECT_THAT(write_to("-"), FailsWith("needs a file"));
  }
  EXPECT_THAT(Ambit({"demo", "--svg", "-"}), FailsWith("needs a file"));
  EXPECT_EQ(ReadFile(entities), world_ + ",,,");
  EXPECT_EQ(ReadFile(dumbbell_), bodies);
}

class LoadedWorldTest : public BodiesTest {
 protected:
  ProcessResult Remote(const Arguments& arguments, const std::string& input = "") const {
    return Ambit(Join(arguments, {"--server", address_}), {.input = input});
  }
  int Load(const std::string& entities, const Arguments& flags = {}) const {
    return Remote(Join({"load", "-"}, flags), entities).exit_code;
  }

  std::string address_ = "unix:" + folder_.File("socket");
  ServeProcess server_{{"--listen", address_}};
};

TEST_F(LoadedWorldTest, ADumpWithBodiesLoadsBackExactly) {
  const std::string bodies =
      "body,x,y,z,radius\n\"'=A1,\"\"x\"\"\",0.1,-0,1e-07,0.3\nb,1,2,3,4\nb,0,0,0,0\n";
  const std::string entities =
      "id,x,y,z,radius,tags,vx,vy,vz,body,qw,qx,qy,qz\n"
      "1,0,0,0,0.5,3,0.1,-2,0,\"'=A1,\"\"x\"\"\",0.1,0.2,-0.3,7\n"
      "2,1,1,1,0,0,0,0,0,,1,0,0,0\n";
  ASSERT_EQ(Load(entities, {"--bodies", folder_.Write("in.csv", bodies)}), 0);
  EXPECT_THAT(Remote({"dump"}),
              testing::FieldsAre(0, entities, testing::HasSubstr("--write-bodies")));
  EXPECT_THAT(Remote({"dump", "--write-bodies", folder_.File("out.csv")}), Prints(entities));
  EXPECT_EQ(ReadFile(folder_.File("out.csv")), bodies);
}

TEST_F(LoadedWorldTest, OnlyLoadReplacesABody) {
  EXPECT_EQ(Load(world_ + ",,,"), 1);
  EXPECT_THAT(Remote({"dump"}), FailsWith("default"));  // The failed load made no world.
  ASSERT_EQ(Load("id,x,y,z\n", {"--bodies", dumbbell_}), 0);
  ASSERT_EQ(Load(world_ + ",,,"), 0);

  const std::string fat = folder_.Write("fat.csv", "body,x,y,z,radius\nbell,0,0,0,4\n");
  for (const std::string command : {"pairs", "dump"}) {
    EXPECT_THAT(Remote({command, "--bodies", fat}), FailsWith("ambit load"));
  }
  EXPECT_THAT(Remote({"pairs", "--bodies", dumbbell_}), Prints(""));
  ASSERT_EQ(Load("id,x,y,z\n", {"--bodies", fat}), 0);
  EXPECT_THAT(Remote({"pairs"}), Prints("1,2\n"));
}

TEST_F(LoadedWorldTest, AGoodQuestionAddsTheBodiesThatTheWorldLacks) {
  ASSERT_EQ(Load("id,x,y,z\n"), 0);
  EXPECT_THAT(Remote({"pairs", "--bodies", dumbbell_, "--where", "oops"}), FailsWith("column 1"));
  EXPECT_EQ(Load(world_ + ",,,"), 1);
  EXPECT_THAT(Remote({"pairs", "--bodies", dumbbell_}), Prints(""));
  EXPECT_EQ(Load(world_ + ",,,"), 0);
}

TEST_F(LoadedWorldTest, EveryAskingCommandRewinds) {
  ASSERT_EQ(
      Load("id,x,radius\n1,0,1\n2,50,1\n", {"--history", "4", "--frame", "10", "--time", "-1"}), 0);
  ASSERT_EQ(Load("id,x,radius\n1,100,1\n", {"--frame", "11", "--time", "1"}), 0);
  EXPECT_THAT(Remote({"query", "sphere(0; 1)"}), Prints(""));
  EXPECT_THAT(Remote({"query", "sphere(0; 1)", "--at-version", "1"}), Prints("1\n"));
  EXPECT_THAT(Remote({"nearest", "-k", "1", "--at", "3", "--at-frame", "10"}), Prints("1,2\n"));
  EXPECT_THAT(Remote({"pairs", "--at-time", "0"}), Prints("1,2\n"));
  EXPECT_THAT(Remote({"cast", "--from", "20", "--to", "28", "--at-time", "-0.5"}),
              PrintsRows({{1, 0.5}}));
  EXPECT_THAT(Remote({"pairs", "--at-time", "-7"}), FailsWith("-1"));
  EXPECT_THAT(Remote({"load", "-", "--history", "5"}, "id,x\n"), FailsWith("history"));
}

TEST_F(LoadedWorldTest, AWorldKeepsItsGroundAxes) {
  ASSERT_EQ(Load("id,x,y,z\n1,0,9,0\n", {"--ground-axes", "x,z"}), 0);
  ASSERT_EQ(Load("id,x,y,z\n2,0,0,9\n"), 0);
  EXPECT_THAT(Remote({"query", "circle(0,0; 1; height 8,10)"}), Prints("1\n"));
  EXPECT_THAT(Remote({"query", "all", "--ground-axes", "0,1"}), FailsWith("goes with --entities"));
}

}  // namespace
}  // namespace ambit::test
