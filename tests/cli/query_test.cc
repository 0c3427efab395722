#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <filesystem>
#include <iterator>
#include <sstream>
#include <string>
#include <utility>
#include <vector>

#include "tests/cli/ambit_process.h"
#include "tests/generators/query_maker.h"
#include "tests/harness/shared_data.h"
#include "tests/harness/temp_dir.h"
#include "tests/oracle/oracle.h"

namespace ambit::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

class QueryTest : public testing::Test {
 protected:
  ProcessResult Query(const Arguments& arguments, const ProcessOptions& options = {}) const {
    return Ambit(Join({"query", "--entities", map_}, arguments), options);
  }

  std::string Draw(const std::string& entities, const std::string& expression,
                   const Arguments& flags = {}) const {
    const std::string svg = folder_.File("picture.svg");
    EXPECT_THAT(Ambit(Join({"query", "--entities", "-", "--svg", svg, expression}, flags),
                      {.input = entities}),
                Prints(testing::_));
    std::string picture = ReadFile(svg);
    EXPECT_THAT(picture,
                AllOf(testing::EndsWith("</svg>\n"), Not(HasSubstr("nan")), Not(HasSubstr("inf"))));
    return picture;
  }

  TempDir folder_;
  std::string map_ =
      folder_.Write("map.csv", "id,x,y,radius,tags\n10,3,4,0,1\n9,0,0,1,3\n200,100,0,96,2\n");
};

TEST_F(QueryTest, PrintsIdsAscendingOrACount) {
  EXPECT_THAT(Query({"sphere(0,0; 5)"}), Prints("9\n10\n200\n"));
  EXPECT_THAT(Query({"center(sphere(0,0; 5)) and not all_tags(3)"}), Prints("10\n"));
  EXPECT_THAT(Query({"none"}), Prints(""));
  EXPECT_THAT(Query({"--count", "any_tag(2)"}), Prints("2\n"));
  EXPECT_THAT(Query({"--count", "none"}), Prints("0\n"));
}

TEST_F(QueryTest, EveryShapeSelects) {
  map_ = folder_.Write("map.csv", "id,x,y,z\n1,4,0,0\n2,3,3,0\n3,0,4,0\n4,4,0,9\n5,-4,0,0\n");
  const std::pair<std::string, std::string> cases[] = {
      {"cone(0,0,0; 1,0,0; 50deg; 20)", "1\n2\n"},
      {"cone(0,0,0; 1,0,0; 0.7; 20)", "1\n"},
      {"capsule(-4,0,0; 3,3,0; 0.5)", "2\n5\n"},
      {"oriented_box(0,0,0; 5,1,1; 45deg)", "2\n"},
      {"oriented_box(0,0,0; 5,1,1; 1,0,0,1)", "3\n"},
      {"circle(4,0; 1)", "1\n4\n"},
      {"circle(4,0; 1; height 5,9)", "4\n"},
      {"sector(0,0; 0,1; 50deg; 5)", "2\n3\n"},
      {"polygon(-5,-1; 5,-1; 5,5; 1,5; 1,1; -5,1; height -1,1)", "1\n2\n5\n"},
  };
  for (const auto& [text, ids] : cases) EXPECT_THAT(Query({text}), Prints(ids)) << text;
}

TEST_F(QueryTest, AFileGetsALineForEachExpression) {
  const ProcessOptions options = {.input = "\xEF\xBB\xBF# Tags\r\nany_tag(1)\r\n\r\nnone\r\nall"};
  EXPECT_THAT(Query({"--file", "-"}, options), Prints("9 10\n\n9 10 200\n"));
  EXPECT_THAT(Query({"--file", "-", "--count"}, options), Prints("2\n0\n3\n"));
}

TEST_F(QueryTest, AMistakeIsShownWithACaret) {
  EXPECT_THAT(Query({"sphere(0,0; -5)"}), FailsWith("ambit: column 13: radius: -5 is negative\n"
                                                    "  sphere(0,0; -5)\n"
                                                    "              ^\n"));
  EXPECT_THAT(Query({"--file", folder_.Write("q.txt", "all\n\nall or\n")}),
              AllOf(FailsWith("q.txt: line 3: column 7: "), FailsWith("  all or\n        ^\n")));
  EXPECT_THAT(Query({"all" + std::string(500, ' ') + "x"}),
              FailsWith("  ..." + std::string(48, ' ') + "x\n" + std::string(53, ' ') + "^\n"));
}

TEST_F(QueryTest, RefusesFlagsThatDoNotGoTogether) {
  EXPECT_THAT(Query({}), FailsWith("either an expression or --file"));
  EXPECT_THAT(Query({"all", "--file", "-"}), FailsWith("either an expression or --file"));
  EXPECT_THAT(Query({"--file", "-", "--svg", folder_.File("a.svg")}), FailsWith("--svg"));
  EXPECT_THAT(Query({"all", "--distance", "manhattan"}), FailsWith("--distance"));
  EXPECT_THAT(Ambit({"query", "--entities", "-", "--file", "-"}), FailsWith("standard input"));
}

TEST_F(QueryTest, FailsIfAFileCannotBeReadOrWritten) {
  EXPECT_THAT(Query({"--file", folder_.File("absent")}), FailsWith("absent: No such file"));
  EXPECT_THAT(Query({"--file", folder_.path()}), FailsWith("Is a directory"));
  EXPECT_THAT(Query({"all", "--svg", folder_.File("absent/a.svg")}), FailsWith("cannot write"));
  EXPECT_THAT(RunProcess({"/bin/sh", "-c", R"("$0" query --entities "$1" all > /dev/full)",
                          AMBIT_BINARY, map_}),
              FailsWith("cannot write standard output"));
}

TEST_F(QueryTest, TheEmbeddedServerLeavesNothingBehind) {
  const TempDir temporary;
  const ProcessOptions options = {.environment = {{"TMPDIR", temporary.path()}}};
  EXPECT_THAT(Query({"--count", "all"}, options), Prints("3\n"));
  EXPECT_THAT(Query({"oops"}, options), FailsWith("column 1"));
  EXPECT_TRUE(std::filesystem::is_empty(temporary.path()));
}

// The shapes in the first group of a class.
std::string Shapes(const std::string& picture, const std::string& name) {
  const size_t start = picture.find('\n', picture.find("class=\"" + name + "\""));
  return picture.substr(start, picture.find("</g>", start) - start);
}

// Entity 1 faces along y.
constexpr const char* kParty =
    "id,x,y,group,phase,sight,visible_range,qw,qz\n1,100,0,5,1,10,,1,1\n2,100,8,5,0,30,,,\n"
    "3,108,0,6,2,,,,\n4,100,35,6,1,,,,\n5,300,0,0,0,,200,,\n";

TEST_F(QueryTest, AsksWhoMaySeeWhom) {
  map_ = folder_.Write("map.csv", kParty);
  const std::pair<std::string, std::string> cases[] = {
      {"visible", "2\n5\n"},
      {"group(anchor) or ids(3,99)", "2\n3\n"},
      {"exact_phase(anchor)", "4\n"},
      {"phase(2)", "2\n3\n5\n"},
      {"seen_by(group(anchor)) and group(6)", "4\n"},
      {"seen_by(group(anchor)) and group(6) and any_phase", "3\n4\n"},
      {"margin(around(8); 50)", "2\n"},
      {"margin(around(8); 50) and any_phase", "2\n3\n"},
      {"anchored(box(1,-1; 9,1)) and any_phase", "3\n"},
      {"turned(box(1,-1; 9,1))", "2\n"},
  };
  for (const auto& [expression, ids] : cases) {
    EXPECT_THAT(Query({expression, "--anchor", "1"}), Prints(ids)) << expression;
    Draw(kParty, expression, {"--anchor", "1"});
  }
  EXPECT_THAT(Query({"visible", "--anchor", "99"}), FailsWith("the anchor does not exist"));
  EXPECT_THAT(Query({"track('\u00e9\u00e9') or visible"}),
              FailsWith("give --anchor ID\n  track('\u00e9\u00e9') or visible\n" +
                        std::string(17, ' ') + "^"));
}

TEST_F(QueryTest, APictureShowsAnAnchoredShapeWhereItIs) {
  const auto outline = [&](const char* expression) {
    return Shapes(Draw(kParty, expression, {"--anchor", "1"}), "included");
  };
  EXPECT_THAT(outline("visible"), AllOf(HasSubstr("<circle"), outline("sphere(100,0; 10)")));
  EXPECT_EQ(outline("anchored(circle(5,0; 3))"), outline("circle(105,0; 3)"));
  EXPECT_EQ(outline("turned(box(1,-1; 9,1))"), outline("polygon(101,1; 101,9; 99,9; 99,1)"));
}

TEST_F(QueryTest, APictureExcludesShapesUnderAnOddNumberOfNots) {
  const std::string picture =
      Draw("id,x,y\n1,0,0\n2,9,9\n", "not (box(8,8; 10,10) or not sphere(0,0; 5))");
  EXPECT_THAT(Shapes(picture, "included"), AllOf(HasSubstr("<circle"), Not(HasSubstr("<rect"))));
  EXPECT_THAT(Shapes(picture, "excluded"), AllOf(HasSubstr("<rect"), Not(HasSubstr("<circle"))));
  EXPECT_THAT(picture, AllOf(HasSubstr(">1 selected<"), HasSubstr(">1 not selected<")));
}

// The width and height of the first included polygon, in pixels.
std::pair<double, double> PolygonSize(const std::string& picture) {
  const std::string shapes = Shapes(picture, "included");
  const size_t start = shapes.find('"') + 1;
  std::string points = shapes.substr(start, shapes.find('"', start) - start);
  std::ranges::replace(points, ' ', '\n');
  const Rows corners = ParseRows(points);
  const auto size = [&](int axis) {
    const auto [lo, hi] = std::ranges::minmax(corners, {}, [&](const auto& c) { return c[axis]; });
    return hi[axis] - lo[axis];
  };
  return {size(0), size(1)};
}

TEST_F(QueryTest, APictureShowsEachShapeFromAbove) {
  const std::pair<std::string, double> widths_over_heights[] = {
      {"cone(0,0,0; 1,0,0; 30deg; 10)", 1},        {"cone(0,0,0; 0,0,-1; 30deg; 10)", 1},
      {"cone(0,0,0; 1,0,1; 30deg; 10)", 0.9659},  // Its lowest ray is 15 degrees up.
      {"cone(0,0,0; 1,0,0; 120deg; 10)", 0.75},    {"capsule(0,0,0; 6,0,50; 1)", 4},
      {"oriented_box(0,0,0; 4,1,2; 90deg)", 0.25}, {"oriented_box(0,0,0; 4,1,2; 1,0,1,0)", 2},
      {"sector(0,0; 0,1; 90deg; 10)", 2},          {"polygon(0,0; 6,0; 1,1; 0,2)", 3},
  };
  for (const auto& [shape, ratio] : widths_over_heights) {
    const auto [width, height] = PolygonSize(Draw("id,x,y,z\n1,0,0,0\n", shape));
    EXPECT_NEAR(width / height, ratio, 0.01) << shape;
  }
  const std::string y_up =
      Draw("id,x,y,z\n1,0,0,0\n", "capsule(0,0,0; 0,50,6; 1)", {"--ground-axes", "x,z"});
  EXPECT_NEAR(PolygonSize(y_up).first / PolygonSize(y_up).second, 0.25, 0.01);
  EXPECT_THAT(y_up, HasSubstr(", z from "));
}

TEST_F(QueryTest, APictureLooksDownInEachEnginesAxes) {
  // In each, the circle is to the right of one who faces along the first ground axis.
  const std::pair<std::string, std::string> rights[] = {
      {"z-up", "-9"}, {"unity", "-9"}, {"unreal", "9"}, {"godot", "9"}};
  for (const auto& [axes, right] : rights) {
    const std::string picture =
        Draw("id,x,y,z\n1,0,0,0\n", "circle(0," + right + "; 1)", {"--axes", axes});
    const std::string circle = Shapes(picture, "included");
    const double down_the_page = std::stod(circle.substr(circle.find("cy=") + 4));
    const double height = std::stod(picture.substr(picture.find("height=") + 8));
    EXPECT_GT(down_the_page, height / 2) << axes;
  }
}

TEST_F(QueryTest, APictureShowsABodyAsItsTurnedSpheres) {
  const std::string bodies = folder_.Write("bodies.csv", "body,x,y,radius\nb,-5,0,1\nb,5,0,1\n");
  // One above the other, in the middle of the page.
  EXPECT_THAT(Draw("id,x,y,body,qw,qz\n1,0,0,b,1,1\n", "all", {"--bodies", bodies}),
              testing::ContainsRegex("(<circle cx=\"500.0\" cy=\"[0-9.]+\" r=\"62.9\"/>\n){2}"));
}

TEST_F(QueryTest, APictureCopesWithAnyWorld) {
  EXPECT_THAT(Draw("id,x,y\n", "all"), HasSubstr(">0 selected<"));
  EXPECT_THAT(Shapes(Draw("id,x\n1,5\n", "sphere(5; 0)"), "included"), HasSubstr("<rect"));
  EXPECT_THAT(Draw("id,x,y\n1,1e15,0\n2,1e15,5e-324\n", "all"), HasSubstr(">2 selected<"));

  std::string crowd = "id,x,y\n1000000,1e12,0\n";
  for (int id = 0; id < 200'000; ++id) {
    crowd +=
        std::to_string(id) + "," + std::to_string(id % 50) + "," + std::to_string(id % 7) + "\n";
  }
  const std::string picture = Draw(crowd, "sphere(0,-1e15; 1e15)");
  EXPECT_THAT(picture, AllOf(HasSubstr("x from -1.47 to 50.47"), HasSubstr("1 out of view")));
  EXPECT_LT(picture.size(), 20'000);
  EXPECT_LT(PolygonSize(Draw(crowd, "polygon(-1e15,3; 1e15,3; 0,1e15)")).first, 1100);
}

std::vector<std::vector<oracle::Id>> ParseAnswers(const std::string& text) {
  std::vector<std::vector<oracle::Id>> answers;
  std::istringstream lines(text);
  for (std::string line; std::getline(lines, line);) {
    std::istringstream ids(line);
    answers.emplace_back(std::istream_iterator<oracle::Id>(ids),
                         std::istream_iterator<oracle::Id>());
  }
  return answers;
}

TEST_F(QueryTest, AnswersOnARealMapEqualBruteForce) {
  if (SharedMaps().empty()) GTEST_SKIP() << "no maps in " << SharedDir();
  map_ = std::ranges::min(SharedMaps(), {},
                          [](const auto& path) { return std::filesystem::file_size(path); });
  const oracle::World world = ReadMap(map_);
  Random random(1);
  QueryMaker maker(world, 3, random);
  ProcessOptions options;
  std::vector<std::vector<oracle::Id>> expected;
  for (int i = 0; i < 2500; ++i) {  // More than one tick's worth.
    const oracle::Region region = maker.MakeRegion();
    options.input += oracle::ToExpression(region) + "\n";
    expected.push_back(oracle::Select(world, region));
  }
  for (const char* kernel : {"squared", "sorted"}) {
    const Arguments flags = {"--file", "-", "--distance", kernel};
    const auto exact = ParseAnswers(Query(flags, options).out);
    const auto loose = ParseAnswers(Query(Join(flags, {"--conservative"}), options).out);
    ASSERT_EQ(exact.size(), expected.size());
    ASSERT_EQ(loose.size(), expected.size());
    for (size_t i = 0; i < expected.size(); ++i) {
      ASSERT_EQ(exact[i], expected[i]) << kernel << ", line " << i + 1;
      ASSERT_TRUE(std::ranges::includes(loose[i], expected[i])) << kernel << ", line " << i + 1;
    }
  }
}

}  // namespace
}  // namespace ambit::test
