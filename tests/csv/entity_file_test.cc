#include "client/cli/csv/entity_file.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <random>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "core/world/writes.h"
#include "tests/csv/parse.h"

namespace ambit::cli {
namespace {

using namespace std::string_literals;
using testing::ElementsAre;
using testing::HasSubstr;
using Case = std::pair<std::string, std::string>;

constexpr const char* kClean = "id,x,y,radius,tags\n7,1.5,-2,0.25,3\n8,1234.5,0,0,0\n";

// The file as it is written back, or the error.
std::string Reread(const std::string& bytes) {
  const absl::StatusOr<EntityTable> table = ParseAlone(ParseEntityFile, bytes);
  return table.ok() ? FormatEntityFile(*table) : std::string(table.status().message());
}

TEST(EntityFileTest, ReadsColumnsInAnyOrderAndIgnoresUnknownOnes) {
  const auto table =
      ParseAlone(ParseEntityFile, "y,kind,tags,x,id,kind\n2,elf,0x10,1,9,a\n4,,,3,0,b\n");
  ASSERT_EQ(table.status(), absl::OkStatus());
  EXPECT_EQ(table->dimensions, 2);
  EXPECT_THAT(table->rows.ids, ElementsAre(9, 0));
  EXPECT_THAT(table->rows.positions, ElementsAre(1, 2, 3, 4));
  EXPECT_THAT(table->rows.radii, ElementsAre(0, 0));
  EXPECT_THAT(table->rows.tags, ElementsAre(16, 0));
}

TEST(EntityFileTest, AnEmptyCellOrAnAbsentAxisMeansNone) {
  EXPECT_EQ(Reread("qz,body,vy,id,x,y,qw\n2,tank,3,1,0,0,1\n,,,2,0,0,\n"),
            "id,x,y,radius,tags,vx,vy,body,qw,qx,qy,qz\n"
            "1,0,0,0,0,0,3,tank,1,0,0,2\n2,0,0,0,0,0,0,,1,0,0,0\n");
}

TEST(EntityFileTest, ReadsWhoMaySeeWhomAndVehicles) {
  EXPECT_EQ(Reread("track,visible_range,id,x,y,offset,phase,along,sight,group,distance\n"
                   "Spa,500,1,0,0,-2,4294967295,-7.5,80,0xFFFFFFFFFFFFFFFF,\n"
                   "\"a,b\",,2,0,0,,,,,,-0x100000\n,,3,0,0,,,,,,\n"),
            "id,x,y,radius,tags,group,phase,sight,visible_range,track,distance,cross,along,offset\n"
            "1,0,0,0,0,18446744073709551615,4294967295,80,500,Spa,,,-7.5,-2\n"
            "2,0,0,0,0,0,0,0,0,\"a,b\",-1048576,0,,\n3,0,0,0,0,0,0,0,0,,,,,\n");
  EXPECT_EQ(Reread("id,x,group,phase,sight,visible_range,track\n1,2,0,0,0,0,\n"),
            "id,x,radius,tags\n1,2,0,0\n");
  // Without a track, these are columns like any other that is unknown.
  EXPECT_EQ(Reread("id,x,along,offset\n1,2,road,left\n"), "id,x,radius,tags\n1,2,0,0\n");
  const Case cases[] = {
      {"id,x,phase\n1,0,4294967296\n", "line 2: phase: \"4294967296\" is not from 0 to"},
      {"id,x,group\n1,0,-1\n", "line 2: group: \"-1\" is not a whole number"},
      {"id,x,sight\n1,0,-1\n", "line 2: sight: -1 is negative"},
      {"id,x,visible_range\n1,0,nan\n", "line 2: visible_range: nan is not"},
      {"id,x,track,along\n1,0,,5\n", "line 2: track: the cell is empty"},
      {"id,x,track,offset\n1,0,Spa,5\n", "line 2: offset: needs an along"},
      {"id,x,track,along,cross\n1,0,Spa,5,1\n", "line 2: cross: needs a distance"},
  };
  for (const auto& [file, error] : cases) EXPECT_THAT(Reread(file), HasSubstr(error));
}

TEST(EntityFileTest, AnEmptyPriorityIsOne) {
  EXPECT_EQ(Reread("id,x,detection,priority,concealment\n1,0,2,0.5,3\n2,0,,,\n"),
            "id,x,radius,tags,priority,concealment,detection\n1,0,0,0,0.5,3,2\n2,0,0,0,1,0,0\n");
  EXPECT_EQ(Reread("id,x,priority,concealment,detection\n1,2,1,0,0\n2,2,,,\n"),
            "id,x,radius,tags\n1,2,0,0\n2,2,0,0\n");
  const Case cases[] = {
      {"id,x,priority\n1,0,0\n", "line 2: priority: must be above 0"},
      {"id,x,priority\n1,0,-2\n", "line 2: priority: must be above 0"},
      {"id,x,priority\n1,0,nan\n", "line 2: priority: nan is not"},
      {"id,x,priority\n1,0,high\n", "line 2: priority: \"high\" is not"},
      {"id,x,concealment\n1,0,-1\n", "line 2: concealment: -1 is negative"},
      {"id,x,detection\n1,0,-1\n", "line 2: detection: -1 is negative"},
  };
  for (const auto& [file, error] : cases) EXPECT_THAT(Reread(file), HasSubstr(error));
}

TEST(EntityFileTest, OnlyTheExtrasInUseAreWritten) {
  EXPECT_EQ(Reread("id,x,vx,body,qw\n1,2,0,,\n"), "id,x,radius,tags\n1,2,0,0\n");
  for (const char* file : {"id,x0,x1,x2,x3,radius,tags,v0,v1,v2,v3\n1,0,0,0,0,0,0,0,-0,0,0\n",
                           "id,x,radius,tags,body\n1,0,0,0,\"'=a,b\"\n",
                           "id,x,y,z,radius,tags,qw,qx,qy,qz\n1,0,0,0,0,0,2,0,0,0\n"}) {
    EXPECT_EQ(Reread(file), file);
  }
}

TEST(EntityFileTest, AHeaderAloneIsAnEmptyWorld) {
  EXPECT_EQ(Reread("id,x"), "id,x,radius,tags\n");
  EXPECT_EQ(Reread("id,x1,x0\n"), "id,x,y,radius,tags\n");
  EXPECT_EQ(Reread("id,x0,x1,x2,x3\n"), "id,x0,x1,x2,x3,radius,tags\n");
}

TEST(EntityFileTest, AFileAsPeopleSaveItReadsAsTheCleanOne) {
  const std::string files[] = {
      kClean,
      absl::StrCat("\xEF\xBB\xBF", kClean),
      absl::StrCat("Units, turn 12\n\"unclosed\n\n", kClean),
      kClean + ",,,,\n \n\x1A"s,
      "\uFEFFid\tx\ty\tradius\ttags\t\U0001F3F9\n7\t1.5\t\u22122\t.25\t3\t\n8\t1234.5\t0\t0\t0\t",
      "id,x,y,radius,tags\r\n7,1.5,-2,0.25,3\r\n\r\n8,1234.5,0,0,0",
      "id,x,y,radius,tags\r7,1.5,-2,0.25,3\r8,1234.5,0,0,0\r",
      "id;x;y;radius;tags\n7;1,5;-2;0,25;3\n8;1234,5;0;0;0\n",
      "id;x;y;radius;tags\n7;1.500;-2;0.250;3\n8;1234.500;0;0;0\n",
      "id\tx\ty\tradius\ttags\n7\t1,500\t-2\t,25\t3\n8\t1,2345E+03\t0\t\t\n",
      "sep=:\nid:x:y:radius:tags\n7:1.5:-2:0.25:3\n8:1234.5:0:0:0\n",
      "# ID , X,\"Y\", Radius\u00A0,TAGS\n 7 , \"1.5\" ,-2,\" .25\",3\n+8,1234.5,0,0,0\n",
      "id,x,y,radius,tags,,\n7,\"1,5\",-2,\"0,25\",3,,\n8,\"1234,5\",0,0,0,,,,\n",
      ",id,x,y,radius,tags\n0,7.0,1.5,-2,0.25,3.00\n1,8.0,1234.5,0,0,0\n",
      "id,note,x,y,radius,tags\n7,\"a,\n\"\"b\"\"\",1.5,-2,0.25,3\n8,5\" \u00E9,1234.5,0,0,0\n",
  };
  for (const std::string& file : files) EXPECT_EQ(Reread(file), kClean) << file;
}

TEST(EntityFileTest, ThreeDecimalsAreFineWithTheDelimitersUsualMark) {
  for (const char* file : {"id,x\n1,1.234\n", "id\tx\n1\t1.234\n", "id;x\n1;1,234\n"}) {
    EXPECT_EQ(Reread(file), "id,x,radius,tags\n1,1.234,0,0\n");
  }
}

TEST(EntityFileTest, ABadHeaderGetsItsLineAndCause) {
  std::string seventeen = "id";
  for (int axis = 0; axis <= 16; ++axis) absl::StrAppend(&seventeen, ",x", axis);
  const Case cases[] = {
      {" \n", "line 1: expected a header such as \"id,x,y,z\", but the file is empty"},
      {"\n1,2,3\n", "line 2: expected a header such as \"id,x,y,z\", but found \"1,2,3\""},
      {"Title\nx,y\n", "line 2: the header has no column \"id\""},
      {"id,y\n", "line 1: the header has no column \"x\""},
      {"id,x,z\n", "line 1: the header has column \"z\" but no \"y\""},
      {"id,x0,x1,x3\n", "column \"x3\" but no \"x2\""},
      {"id,x1,x2\n", "no column \"x0\""},
      {"id,x,y,z,x3\n", "column \"x3\", but coordinates are named either"},
      {seventeen, "column \"x16\", but a world has at most 16 dimensions"},
      {"id,x,y,vz\n", "column \"vz\", but the velocity that goes with its coordinates is vx, vy"},
      {"id,x0,vx\n", "column \"vx\", but the velocity that goes with its coordinates is v0"},
      {"id,x,vx (km/h)\n", "has a unit"},
      {"id,x,y,qz\n", "no column \"qw\""},
      {"id,x,X\n", "line 1: the header has two columns \"x\""},
      {"id,x,Radius (px)\n", "column \"Radius (px)\" has a unit"},
      {"1,2\nid,x\n3,4\n", "line 1: has data, but is above the header on line 2"},
      {"PK\x03\x04\x14\0"s, "which a spreadsheet calls \"CSV UTF-8\""},
      {"\xFF\xFEi\0"s, "save the file as UTF-8"},
      {"id,x\n1,\0\n"s, "line 2: is not UTF-8 text"},
      {"id,x,note\r\n1,2,\r\n3,4,caf\xE9\r\n", "line 3: is not UTF-8 text; save the file as UTF-8"},
  };
  for (const auto& [file, error] : cases) EXPECT_THAT(Reread(file), HasSubstr(error)) << file;
}

TEST(EntityFileTest, ABadRowGetsItsLineAndCause) {
  const Case cases[] = {
      {"id,x\r\n5,1\r\n\r\n6,1\r\n5,2\r\n", "line 5: id 5 is already on line 2"},
      {"id,x,note\n1,1,\"a\nb\"\n2,no,c\n", "line 4: x: \"no\" is not a number"},
      {"id,x,y\n1,2\n", "line 2: has 2 cells, but the header has 3"},
      {"id,x,\n1,2,5\n", "line 2: has 3 cells, but the header has 2"},
      {"id,x,y\n1,,2\n", "line 2: x: the cell is empty"},
      {"id,x,vx\n1,0,inf\n", "line 2: vx: inf is not a finite number"},
      {"id,x,y,qw,qz\n1,0,0,,1\n", "line 2: qw: the cell is empty"},
      {"id,x,y,qw,qz\n1,0,0,0,0\n", "line 2: qw, qx, qy, qz: "},
      {"id,x,y,qw,qx\n1,0,0,1,1\n", "about z"},
      {"id,x,qw\n1,0,1\n", "line 2: qw, qx, qy, qz: orientations need 2 or 3 dimensions"},
      {"id,x\n1,nan\n", "line 2: x: nan is not a finite number"},
      {"id,x\n1,1e23\n", "line 2: x: 1e+23 is above 1e15"},
      {"id,x,radius\n1,1,-1.125\n", "line 2: radius: -1.125 is negative"},
      {"id,x\n-1,1\n", "line 2: id: \"-1\" is not a whole number"},
      {"id,x\n1.5,1\n", "line 2: id: \"1.5\" is not a whole number"},
      {"id,x\n18446744073709551616,1\n", "does not fit in 64 bits"},
      {"id,x\n9.0072E+15,1\n", "line 2: id: \"9.0072E+15\" is in exponent form"},
      {"id,x\n9007199254740992.0,1\n", "may have lost digits"},
      {"id;x\n1.000;1\n", "line 2: id: \"1.000\" seems to have a thousands separator"},
      {"id,x\n1,\"1,234.5\"\n", "line 2: x: \"1,234.5\" seems to have a thousands separator"},
      {"id;x\n1;-1.234,5\n", "thousands separator"},
      {"id;x\n1;1\u00A0234,5\n", "thousands separator"},
      {"id,x\n1,2\n2,\"1,234\"\n", "line 3: \"1,234\" may have a decimal mark or a thousands"},
      {"id;x\n1;1.234\n", "line 2: \"1.234\" may have a decimal mark or a thousands"},
      {"id;x\n1;1.234\n2;0,5\n", "line 3: x: \"0,5\" and \"1.234\" on line 2 mix"},
      {"id,x\n1,\"2\n3,4\n", "line 2: a quote is opened and never closed"},
      {"id,x,n\n1,2,\"a\n3,4,\"b\n", "line 2: a quoted cell goes on after its closing quote"},
  };
  for (const auto& [file, error] : cases) EXPECT_THAT(Reread(file), HasSubstr(error)) << file;
}

TEST(EntityFileTest, WhatIsWrittenReadsBackBitForBit) {
  std::mt19937_64 random(1);
  const auto any_real = [&random] {
    const int exponent = random() % 2 ? -static_cast<int>(random() % 1140) : -4 - random() % 70;
    return std::ldexp(static_cast<double>(random() >> 11), exponent - 4);
  };
  for (int dimensions = 1; dimensions <= core::kMaxDimensions; ++dimensions) {
    EntityTable table{.dimensions = dimensions};
    for (int row = 0; row < 200; ++row) {
      table.rows.ids.push_back(random());
      table.rows.radii.push_back(any_real());
      table.rows.tags.push_back(random());
      for (int axis = 0; axis < dimensions; ++axis) {
        table.rows.positions.push_back(random() % 2 ? any_real() : -any_real());
      }
    }
    const auto read = ParseAlone(ParseEntityFile, FormatEntityFile(table));
    ASSERT_EQ(read.status(), absl::OkStatus());
    EXPECT_EQ(read->dimensions, dimensions);
    EXPECT_EQ(read->rows.ids, table.rows.ids);
    EXPECT_EQ(read->rows.radii, table.rows.radii);
    EXPECT_EQ(read->rows.tags, table.rows.tags);
    const auto bits = [](double value) { return std::bit_cast<uint64_t>(value); };
    EXPECT_TRUE(std::ranges::equal(read->rows.positions, table.rows.positions, {}, bits, bits));
  }
}

TEST(EntityFileTest, ADamagedFileIsRefusedOrGivesUsableRows) {
  std::mt19937 random(2);
  constexpr std::string_view kBytes = ",;\t\"\n\r.-e#x0 \xC2\xA0";
  int refused = 0;
  for (int round = 0; round < 5000; ++round) {
    std::string file = kClean;
    for (int i = 0; i < 2; ++i) file[random() % file.size()] = kBytes[random() % kBytes.size()];
    const auto table = ParseAlone(ParseEntityFile, file);
    refused += !table.ok();
    if (table.ok()) {
      EXPECT_EQ(core::CheckWrites({.upserts = table->rows}, table->dimensions), absl::OkStatus())
          << file;
    } else {
      EXPECT_THAT(std::string(table.status().message()), testing::StartsWith("line ")) << file;
    }
  }
  EXPECT_THAT(refused, testing::AllOf(testing::Gt(0), testing::Lt(5000)));
}

TEST(EntityFileTest, ReportsProgressOnALongFile) {
  std::string file = "id,x\n";
  for (int id = 0; id < 100'000; ++id) absl::StrAppend(&file, id, ",1\n");
  std::vector<double> reports;
  FileContext context{.progress = [&](double done) { reports.push_back(done); }};
  const auto table = ParseEntityFile(file, context);
  ASSERT_EQ(table.status(), absl::OkStatus());
  EXPECT_EQ(table->size(), 100'000);
  ASSERT_GT(reports.size(), 2);
  EXPECT_TRUE(std::ranges::is_sorted(reports));
  EXPECT_NEAR(reports.back(), 0.95, 0.05);
}

}  // namespace
}  // namespace ambit::cli
