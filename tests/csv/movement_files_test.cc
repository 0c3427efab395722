// Traces, tracks, points and places.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cstdint>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "client/cli/csv/entity_file.h"
#include "client/cli/csv/ground_files.h"
#include "client/cli/csv/track_file.h"
#include "tests/csv/parse.h"

namespace ambit::cli {
namespace {

using testing::ElementsAre;
using testing::FieldsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using Case = std::pair<std::string, std::string>;

template <typename T>
std::string ErrorOf(const absl::StatusOr<T>& result) {
  return std::string(result.status().message());
}

auto ParseTracks(const std::string& bytes) {
  return ParseAlone(ParseTrackFile, bytes, TrackDefaults{.name = "lone"});
}

auto FieldsOf(const core::TrackDefinition& t) {
  return std::tie(t.name, t.points, t.bezier, t.left, t.right, t.open, t.spacing, t.racing_line,
                  t.parent, t.parent_alongs);
}

TEST(TraceFileTest, SortsRowsIntoTheTicksThatAreListed) {
  const auto trace = ParseAlone(
      ParseTraceFile, "id,x,tick,radius\n9,1,10,\n2,2,-3,0.5\n4,3,10.0,\n9,4,2,\n2,5,10,\n");
  ASSERT_EQ(trace.status(), absl::OkStatus());
  EXPECT_THAT(trace->frames,
              ElementsAre(FieldsAre(-3, ElementsAre(1)), FieldsAre(2, ElementsAre(3)),
                          FieldsAre(10, ElementsAre(4, 2, 0))));
  EXPECT_THAT(trace->table.rows.positions, ElementsAre(1, 2, 3, 4, 5));
  EXPECT_THAT(trace->table.rows.radii, ElementsAre(0, 0.5, 0, 0, 0));
  EXPECT_THAT(ParseAlone(ParseTraceFile, "tick,id,x\n")->frames, IsEmpty());
}

TEST(TraceFileTest, AnErrorNamesTheLineAndTheCause) {
  const Case cases[] = {
      {"id,x\n1,2\n", "line 1: the header has no column \"tick\""},
      {"tick,id,x\n0,7,0\n1,7,0\n\n0,7,1\n", "line 5: id 7 is already in tick 0, on line 2"},
      {"tick,id,x\n0.5,7,0\n", "line 2: tick: \"0.5\" is not a whole number"},
      {"tick,id,x\n9223372036854775808,7,0\n", "line 2: tick: \"9223372036854775808\" is not from"},
      {"tick,id,x\n-9223372036854775809,7,0\n",
       "line 2: tick: \"-9223372036854775809\" is not from"},
      {"tick,id,x\n,7,0\n", "line 2: tick: the cell is empty"},
      {"tick,id,x\n0,7,NaN\n", "line 2: x: nan is not a finite number"},
  };
  for (const auto& [file, error] : cases)
    EXPECT_THAT(ErrorOf(ParseAlone(ParseTraceFile, file)), HasSubstr(error));
}

TEST(TrackFileTest, EveryFormGivesTheSameSides) {
  const core::TrackDefinition want = {
      .name = "lone", .points = {0, 0, 9, 0, 9, 9}, .left = {1, 3, 5}, .right = {2, 4, 6}};
  for (const char* file : {"x,y,left,right\n0,0,1,2\n9,0,3,4\n9,9,5,6\n",
                           "# x_m,y_m,w_tr_right_m,w_tr_left_m\n0,0,2,1\n9,0,4,3\n9,9,6,5\n",
                           "x,y,right_width,left_width\n0,0,2,1\n9,0,4,3\n9,9,6,5\n",
                           "Right;note;Y;X;Left\r\n2,0;a;0;0;1\r\n4;;0;9;3\r\n6;;9;9;5\r\n"}) {
    const auto tracks = ParseTracks(file);
    ASSERT_EQ(tracks.status(), absl::OkStatus());
    ASSERT_EQ(tracks->size(), 1);
    EXPECT_EQ(FieldsOf(tracks->front()), FieldsOf(want)) << file;
  }
}

TEST(TrackFileTest, EveryKindOfTrackIsReadBackExactlyWithParentsFirst) {
  const std::vector<core::TrackDefinition> tracks = {
      {.name = "=pit, \"lane\"",
       .points = {0, 1, 5, 1},
       .left = {1},
       .right = {1, 2},
       .parent = " ring",
       .parent_alongs = {0.1, 5}},
      {.name = " ring",
       .bezier = {0, 0, 5, 0, 9, 4, 9, 9, 4, 9, 0, 5, 0, 0},
       .left = {1, 2, 1.0 / 3},
       .right = {4},
       .spacing = 0.25,
       .racing_line = {1, 0, 8, 8, 0, 5}},
      {.name = "stage", .points = {0, 0, 1e9, -1e-9}, .left = {2}, .right = {3}, .open = true}};
  const auto read = ParseTracks(FormatTrackFile(tracks));
  ASSERT_EQ(read.status(), absl::OkStatus());
  ASSERT_EQ(read->size(), 3);
  EXPECT_EQ(FieldsOf((*read)[0]), FieldsOf(tracks[1]));
  EXPECT_EQ(FieldsOf((*read)[1]), FieldsOf(tracks[2]));
  EXPECT_EQ(FieldsOf((*read)[2]), FieldsOf(tracks[0]));
  EXPECT_THAT(*ParseTracks(FormatTrackFile({})), IsEmpty());
}

TEST(TrackFileTest, AnErrorNamesTheLineAndTheCause) {
  const Case cases[] = {
      {"x,y,left\n", "line 1: the header has no column \"right\""},
      {"x (m),x_m,y,left,right\n", "line 1: the header has two columns \"x\""},
      {"x,y,left,right\n0,0,1,1\n1,0,0,1\n", "line 3: left: the width is 0, but must be above 0"},
      {"x,y,left,right\n0,0,1,-2\n", "line 2: right: the width is -2"},
      {"x,y,left,right\n0,0,,1\n", "line 2: left: the cell is empty"},
      {"x,y,left,right\n0,0,1,1\n1,0,,1\n1,1,1,1\n", "line 3: left: the cell is empty; give every"},
      {"x,y,left,right\n0,0,1,1\n1,0,1,1\n1,1,1,\n",
       "line 4: right: the cell is empty; give every"},
      {"x,y,left,right\n0,nan,1,1\n", "line 2: y: nan is not a finite number"},
      {"x,y,left,right\n0,0,1,1\n1,0,1,1\n0,0,1,1\n",
       "line 2: track \"lone\": points: has 2 distinct"},
      {"x,y,left,right,track\n0,0,1,1,\n", "line 2: track: the cell is empty"},
      {"x,y,left,right,role\n0,0,1,1,edge\n", "line 2: role: \"edge\" is not center"},
      {"x,y,left,right,open\n0,0,1,1,maybe\n", "line 2: open: \"maybe\" is not"},
      {"x,y,left,right,open\n0,0,1,1,TRUE\n1,0,1,1,0.0\n", "line 3: open: differs from an earlier"},
      {"x,y,left,right,parent_to\n0,0,1,1,4\n", "line 2: track \"lone\": give both parent_from"},
  };
  for (const auto& [file, error] : cases) EXPECT_THAT(ErrorOf(ParseTracks(file)), HasSubstr(error));
}

TEST(PointFileTest, ReadsBothForms) {
  EXPECT_THAT(*ParseAlone(ParsePointFile, "t,y,x\n0,2,1\n1,4,3\n"), ElementsAre(1, 2, 3, 4));
  EXPECT_THAT(*ParseAlone(ParsePointFile, "# x_m,y_m\n1,2\n"), ElementsAre(1, 2));
  EXPECT_THAT(*ParseAlone(ParsePointFile, "y_m,# x_m\n2,1\n"), ElementsAre(1, 2));
  EXPECT_THAT(ErrorOf(ParseAlone(ParsePointFile, "1,2\n")), HasSubstr("line 1: expected a header"));
  EXPECT_THAT(ErrorOf(ParseAlone(ParsePointFile, "x,y\n1,\n")),
              HasSubstr("line 2: y: the cell is empty"));
}

TEST(PlaceFileTest, ADistanceIsDecimalOrHexadecimalWithEitherSign) {
  const auto places = ParseAlone(
      ParsePlaceFile,
      "cross,distance\n1,0x1C000\n0,-0x4000\n0,-5.0\n0,\u22127\n0,+2147483647\n0,-2147483648\n");
  ASSERT_EQ(places.status(), absl::OkStatus());
  EXPECT_THAT(places->distances, ElementsAre(0x1C000, -0x4000, -5, -7, INT32_MAX, INT32_MIN));
  EXPECT_THAT(places->crosses, ElementsAre(1, 0, 0, 0, 0, 0));
}

TEST(PlaceFileTest, WorldUnitsWinWhereAFileHasBoth) {
  EXPECT_THAT(*ParseAlone(ParsePlaceFile, "distance,cross,along,offset\n1,2,3,4\n"),
              FieldsAre(IsEmpty(), IsEmpty(), ElementsAre(3), ElementsAre(4)));
}

TEST(PlaceFileTest, AnErrorNamesTheLineAndTheCause) {
  const Case cases[] = {
      {"distance,offset\n1,2\n", "line 1: the header has no column \"along\""},
      {"distance,cross\n0.25,0\n", "line 2: distance: \"0.25\" is not a whole number"},
      {"distance,cross\n0x80000000,0\n", "line 2: distance: \"0x80000000\" is not from"},
      {"distance,cross\n--1,0\n", "line 2: distance: \"--1\" is not a whole number"},
      {"distance,cross\n\"16,384\",0\n", "line 2: distance: \"16,384\" seems to have a thousands"},
      {"distance;cross\n16.000;0\n", "line 2: distance: \"16.000\" seems to have a thousands"},
      {"along,offset\n1,inf\n", "line 2: offset: inf is not a finite number"},
  };
  for (const auto& [file, error] : cases)
    EXPECT_THAT(ErrorOf(ParseAlone(ParsePlaceFile, file)), HasSubstr(error));
}

}  // namespace
}  // namespace ambit::cli
