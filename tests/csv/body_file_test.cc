#include "client/cli/csv/body_file.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <random>
#include <string>
#include <utility>
#include <vector>

#include "core/base/limits.h"
#include "tests/csv/parse.h"

namespace ambit::cli {
namespace {

using testing::ElementsAre;
using testing::FieldsAre;
using testing::HasSubstr;

constexpr const char* kHeader = "body,x,y,radius\n";

// The file as it is written back, or the error.
std::string RereadBodies(const std::string& bytes, int dimensions = 2) {
  const auto bodies = ParseAlone(ParseBodyFile, bytes, dimensions);
  return bodies.ok() ? FormatBodyFile(*bodies, dimensions) : std::string(bodies.status().message());
}

std::string FileNaming(const std::string& name) {
  return FormatBodyFile(std::vector<core::BodyDefinition>{{name, {1, 2}, {3}}}, 2);
}

std::string NameIn(const std::string& file) {
  const auto bodies = ParseAlone(ParseBodyFile, file, 2);
  return bodies.ok() ? bodies->at(0).name : std::string(bodies.status().message());
}

TEST(BodyFileTest, GathersEachBodysSpheresInOrder) {
  const auto bodies =
      ParseAlone(ParseBodyFile, "Radius;Y;Body;X;note\n1;2;b;3;\n0,5;5;a;6;\n7;8; b ;9;\n", 2);
  ASSERT_EQ(bodies.status(), absl::OkStatus());
  EXPECT_THAT(*bodies, ElementsAre(FieldsAre("b", ElementsAre(3, 2, 9, 8), ElementsAre(1, 7)),
                                   FieldsAre("a", ElementsAre(6, 5), ElementsAre(0.5))));
  EXPECT_EQ(RereadBodies(kHeader), kHeader);
  const std::string wide = "body,x0,x1,x2,x3,radius\na,1,2,3,-0.1,5\n";
  EXPECT_EQ(RereadBodies(wide, 4), wide);
}

TEST(BodyFileTest, AMistakeGetsItsLineAndCause) {
  const std::string header = kHeader;
  std::string crowded = header;
  for (size_t sphere = 0; sphere <= core::kMaxBodySpheres; ++sphere) crowded += "a,0,0,1\n";
  const std::pair<std::string, std::string> cases[] = {
      {"body,x,y,z,radius\n",
       "line 1: the bodies are 3D, but the world is 2D; expected the columns body,x,y,radius"},
      {"body,x,radius\n", "line 1: the bodies are 1D"},
      {"id,x,y,radius\n", "line 1: the header has no column \"body\""},
      {"body,x,y\n", "line 1: the header has no column \"radius\""},
      {header + "a,0,0,1\n,1,1,1\n", "line 3: body: the cell is empty"},
      {header + "a,0,0,\n", "line 2: radius: the cell is empty"},
      {header + "a,0,0,-1\n", "line 2: radius: -1 is negative"},
      {header + "caf\xE9,0,0,1\n", "line 2: is not UTF-8 text; save the file as UTF-8"},
      {header + "'=caf\\xE9,0,0,1\n",
       R"(line 2: body: "=caf?" has \xNN escapes that are not UTF-8)"},
      {header + std::string(257, 'a') + ",0,0,1\n", "is longer than 256 bytes"},
      {crowded, "line 65538: body \"a\" has more than 65536 spheres"},
  };
  for (const auto& [file, error] : cases) EXPECT_THAT(RereadBodies(file), HasSubstr(error));
}

TEST(BodyFileTest, ANameIsQuotedAndNeverAFormula) {
  const std::pair<std::string, std::string> cells[] = {
      {"tank-2 \u00e9", "tank-2 \u00e9"},
      {"a,\"b\"", R"("a,""b""")"},
      {"a;=1", R"("a;=1")"},
      {"=SUM(A1,2)", R"x("'=SUM(A1,2)")x"},
      {"+1", "'+1"},
      {"-1", "'-1"},
      {"@a", "'@a"},
      {"\t=1", R"('\x09=1)"},
      {" =1 ", R"(' =1\x20)"},
      {"'a", "''a"},
  };
  for (const auto& [name, cell] : cells) {
    EXPECT_EQ(FileNaming(name), kHeader + cell + ",1,2,3\n");
    EXPECT_EQ(NameIn(FileNaming(name)), name);
  }
}

TEST(BodyFileTest, ANameThatAPersonTypedIsTakenAsItIs) {
  for (const std::string name : {"'tis", "=1", R"(a""b)", R"(dir\x41)"}) {
    EXPECT_EQ(NameIn(kHeader + name + ",1,2,3\n"), name);
  }
}

TEST(BodyFileTest, AnyNameReadsBackExactly) {
  const std::vector<std::string> pieces = {
      "a", "x", "41", "\\", "'",  "\"",     "=",      ",",
      ";", " ", "\t", "\r", "\n", "\u00A0", "\u00e9", std::string(1, '\0')};
  std::mt19937 random(3);
  for (int round = 0; round < 5000; ++round) {
    std::string name;
    for (int i = 0; i <= round % 6; ++i) name += pieces[random() % pieces.size()];
    ASSERT_EQ(NameIn(FileNaming(name)), name);
  }
}

}  // namespace
}  // namespace ambit::cli
