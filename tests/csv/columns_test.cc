// What every kind of file shares: names, units, mappings, and the list of unread columns.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "client/cli/csv/body_file.h"
#include "client/cli/csv/entity_file.h"
#include "client/cli/csv/ground_files.h"
#include "client/cli/csv/track_file.h"

namespace ambit::cli {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

template <typename T, typename Show>
std::string Shown(const absl::StatusOr<T>& parsed, Show show) {
  return parsed.ok() ? show(*parsed) : std::string(parsed.status().message());
}

std::string Joined(const std::vector<double>& values) { return absl::StrJoin(values, " "); }

// Each gives the values that it read, or the error.
std::string ShowEntities(const std::string& file, FileContext& context) {
  return Shown(ParseEntityFile(file, context), FormatEntityFile);
}
std::string ShowTrace(const std::string& file, FileContext& context) {
  return Shown(ParseTraceFile(file, context), [](const Trace& trace) {
    return absl::StrCat(trace.frames.at(0).tick, " ", Joined(trace.table.rows.positions));
  });
}
std::string ShowBodies(const std::string& file, FileContext& context) {
  return Shown(ParseBodyFile(file, 2, context), [](const auto& bodies) {
    return Joined(bodies.at(0).centers) + " " + Joined(bodies.at(0).radii);
  });
}
std::string ShowTracks(const std::string& file, FileContext& context) {
  return Shown(ParseTrackFile(file, {.name = "road", .open = true}, context), [](const auto& all) {
    std::string text;
    for (const core::TrackDefinition& track : all) {
      absl::StrAppend(&text, Joined(track.points), " | ", Joined(track.left), " | ",
                      Joined(track.right), ";");
    }
    return text;
  });
}
std::string ShowPoints(const std::string& file, FileContext& context) {
  return Shown(ParsePointFile(file, context), Joined);
}
std::string ShowPlaces(const std::string& file, FileContext& context) {
  return Shown(ParsePlaceFile(file, context), [](const core::Places& places) {
    return Joined(places.alongs) + " " + Joined(places.offsets);
  });
}

using ShowFile = std::string (*)(const std::string&, FileContext&);

std::string ShowWith(ShowFile show, const std::string& file, FileContext context = {}) {
  return show(file, context);
}

struct KindOfFile {
  // The file with these cells for its two lengths, and one more column if `extra` is given.
  std::string With(const std::string& a, const std::string& b,
                   const std::string& extra = "") const {
    const std::string header = absl::StrCat(a, ",", b, other_columns, extra, "\n");
    return header + absl::StrReplaceAll(rows, {{"\n", extra.empty() ? "\n" : ",0\n"}});
  }

  ShowFile show;
  std::string first;
  std::string second;
  std::string other_columns;
  std::string rows;
  std::string values;
};

const KindOfFile kKinds[] = {
    {ShowEntities, "x", "y", ",id", "1,2,7\n", "id,x,y,radius,tags\n7,1,2,0,0\n"},
    {ShowTrace, "x", "y", ",id,tick", "1,2,7,5\n", "5 1 2"},
    {ShowBodies, "x", "y", ",body,radius", "1,2,a,3\n", "1 2 3"},
    {ShowTracks, "x", "y", ",left,right", "1,2,3,4\n5,6,,\n", "1 2 5 6 | 3 | 4;"},
    {ShowPoints, "x", "y", "", "1,2\n", "1 2"},
    {ShowPlaces, "along", "offset", "", "1,2\n", "1 2"},
};

TEST(ColumnsTest, AUnitMeansTheSameInEveryKindOfFile) {
  for (const KindOfFile& kind : kKinds) {
    for (const char* unit : {"", "_m", " (m)", "[M]", " metres", "_cm", " ( ft )"}) {
      FileContext context;
      EXPECT_EQ(kind.show(kind.With(kind.first + unit, kind.second + unit), context), kind.values);
      EXPECT_THAT(context.unread, IsEmpty()) << kind.values << unit;
    }
    EXPECT_EQ(ShowWith(kind.show, kind.With(kind.first, kind.second + "_m")), kind.values);
  }
  EXPECT_EQ(ShowWith(ShowEntities,
                     "id,x0_m,x1_m,radius (m),v0_mps,v1 (m/s),Visible Range [m]\n1,2,3,4,5,6,7\n"),
            "id,x,y,radius,tags,vx,vy,visible_range\n1,2,3,4,0,5,6,7\n");
}

TEST(ColumnsTest, MixedUnitsAreRefusedWithinAFileAndAcrossFiles) {
  for (const KindOfFile& kind : kKinds) {
    const auto mixed =
        testing::AllOf(HasSubstr(" is in cm, but "), HasSubstr("\" is in m; give every"));
    EXPECT_THAT(ShowWith(kind.show, kind.With(kind.first + "_m", kind.second + "_cm")), mixed);
    EXPECT_THAT(ShowWith(kind.show, kind.With("a_m", "b (cm)"),
                         {.mappings = {{kind.first, "a_m"}, {kind.second, "b (cm)"}}}),
                mixed);
    FileContext context;
    ASSERT_EQ(ShowPoints("x_m,y_m\n1,2\n", context), "1 2");
    EXPECT_THAT(kind.show(kind.With(kind.first + "_cm", kind.second + "_cm"), context), mixed);
  }
  for (const char* header : {"id,x,y,z_cm", "id,x_cm,y", "id,x,radius_mm", "id,x,vx (ft/s)"}) {
    EXPECT_THAT(ShowWith(ShowEntities, header), HasSubstr("\" has no unit; give every length"));
  }
}

TEST(ColumnsTest, AUnitThatIsNotKnownIsReadOnlyOnRequest) {
  const std::string file = "id,x,vx (km/h)\n1,2,3\n";
  EXPECT_THAT(ShowWith(ShowEntities, file), HasSubstr("give --column 'vx=vx (km/h)'"));
  EXPECT_EQ(ShowWith(ShowEntities, file, {.mappings = {{"vx", "vx (km/h)"}}}),
            "id,x,radius,tags,vx\n1,2,0,0,3\n");
  // A distance is a share of a lap, so one in metres is something else.
  EXPECT_THAT(ShowWith(ShowPlaces, "distance_m,offset_m\n1,2\n"),
              HasSubstr("--column along=distance_m"));
}

TEST(ColumnsTest, EveryColumnThatIsNotReadIsListed) {
  for (const KindOfFile& kind : kKinds) {
    for (const std::string extra : {"x_quat", "Rot_X", "yaw", "#"}) {
      FileContext context;
      EXPECT_EQ(kind.show(kind.With(kind.first, kind.second, "," + extra), context), kind.values);
      EXPECT_THAT(context.unread, ElementsAre(extra));
    }
  }
  // The usual name wins over another spelling, and a place needs its track.
  FileContext context;
  EXPECT_EQ(ShowTrace(",frame,tick,id,x_m,x,along\n0,1,2,3,4,5,6\n", context), "2 5");
  EXPECT_THAT(context.unread, ElementsAre("", "frame", "x_m", "along"));
}

TEST(ColumnsTest, AMissingColumnGetsTheHeaderAndAFlagThatReadsTheFile) {
  for (const KindOfFile& kind : kKinds) {
    const std::string file = "A title, of sorts, in parts\n" + kind.With("#", kind.second);
    EXPECT_THAT(ShowWith(kind.show, file),
                testing::AllOf(HasSubstr("its columns are \"#\", \"" + kind.second),
                               HasSubstr("--column " + kind.first + "=#")));
    FileContext context{.mappings = {{kind.first, "#"}, {"tags", "absent"}}};
    EXPECT_EQ(kind.show(file, context), kind.values);
    EXPECT_THAT(context.unread, IsEmpty());
    EXPECT_TRUE(context.mappings[0].used);
    EXPECT_FALSE(context.mappings[1].used);
  }
  EXPECT_THAT(ShowWith(ShowEntities, "Units\nUnit;Pos X;Pos Y\n1;2;3\n"),
              testing::AllOf(HasSubstr("line 2: "), HasSubstr(R"("Unit", "Pos X", "Pos Y")"),
                             HasSubstr("--column id=Unit")));
  EXPECT_THAT(ShowWith(ShowEntities, "id,name,it's X\n"), HasSubstr(R"(--column 'x=it'\''s X')"));
}

TEST(ColumnsTest, AMappingTakesTheColumnFromItsOwnName) {
  EXPECT_EQ(ShowWith(ShowEntities, "id,x,y,z\n1,2,3,4\n", {.mappings = {{"y", "Z"}, {"Z", "y"}}}),
            "id,x,y,z,radius,tags\n1,2,4,3,0,0\n");
  FileContext context{.mappings = {{"id", "unit"}, {"id", "unit"}, {"body", "x"}}};
  EXPECT_EQ(ShowPoints("x,y\n1,2\n", context), "1 2");  // Points have no body.
  EXPECT_FALSE(context.mappings[2].used);
  context.mappings.pop_back();
  EXPECT_EQ(ShowEntities("id,unit,x\n1,2,3\n", context), "id,x,radius,tags\n2,3,0,0\n");
  EXPECT_THAT(context.unread, ElementsAre("id"));
  EXPECT_EQ(ShowWith(ShowTracks, "x,y,half\n0,0,2\n9,0,3\n",
                     {.mappings = {{"left", "half"}, {"right", "half"}}}),
            "0 0 9 0 | 2 3 | 2 3;");
  EXPECT_THAT(ShowWith(ShowPoints, "a,b,y\n", {.mappings = {{"x", "a"}, {"x", "b"}}}),
              HasSubstr(R"(two columns "x": "a", "b")"));
}

TEST(ColumnsTest, GroundAxesChooseAmongCoordinatesAndXYAloneAreTheGround) {
  const FileContext y_up = {.ground = {{0, 2}}, .flat = false};
  for (const char* file : {"x,y,z\n1,9,2\n", "z_m,x_m\n2,1\n", "x,y\n1,2\n", "x0,x1,x2\n1,9,2\n"}) {
    EXPECT_EQ(ShowWith(ShowPoints, file, y_up), "1 2") << file;
  }
  EXPECT_EQ(ShowWith(ShowPoints, "x,y,z\n1,2,3\n", {.ground = {{2, 0}}}), "3 1");
  EXPECT_EQ(ShowWith(ShowPoints, "x,y\n1,2\n", {.ground = {{1, 0}}}), "1 2");
  EXPECT_EQ(ShowWith(ShowPoints, "x0,x1,x3\n1,2,3\n", {.ground = {{1, 3}}}), "2 3");
  EXPECT_THAT(ShowWith(ShowPoints, "x,z\n1,2\n", {.ground = {{0, 1}}}), HasSubstr("no column \"y"));
}

TEST(ColumnsTest, WithNoGroundGivenOnlyAFileThatLeavesNoDoubtIsRead) {
  FileContext z_up;
  EXPECT_EQ(ShowPoints("x,y,z\n0,0,1\n50,40,3\n9,9,\n", z_up), "0 0 50 40 9 9");
  EXPECT_THAT(z_up.unread, ElementsAre("z"));
  EXPECT_EQ(ShowPoints("x,y,z\n0,0,1\n0,0,3\n", z_up), "0 0 0 0");
  EXPECT_THAT(ShowWith(ShowPoints, "x,y,z\n0,1,0\n50,3,40\n"), HasSubstr("z may not be up"));

  FileContext y_up;
  EXPECT_EQ(ShowPoints("x,z\n1,2\n", y_up), "1 2");
  EXPECT_EQ(ShowPoints("x,y,z\n1,9,2\n", y_up), "1 2");
  EXPECT_THAT(ShowWith(ShowPoints, "x,z\n1,2\n", {.flat = false}), HasSubstr("--ground-axes x,z"));
}

TEST(ColumnsTest, TheWidthGivenServesOnlyATrackThatHasNone) {
  const std::string file = "track,x,y,left,right\na,0,0,1,2\na,9,0,,\nb,0,5,,\nb,9,5,,\n";
  EXPECT_EQ(ShowWith(ShowTracks, file, {.width = 7}), "0 0 9 0 | 1 | 2;0 5 9 5 | 3.5 | 3.5;");
  EXPECT_THAT(ShowWith(ShowTracks, file),
              testing::AllOf(HasSubstr("line 4: left"), HasSubstr("--width W")));
  EXPECT_THAT(ShowWith(ShowTracks, "x,y,left\n0,0,1\n9,0,1\n", {.width = 7}),
              HasSubstr("no column \"right\""));
  EXPECT_THAT(ShowWith(ShowTracks, "x,y,left,right\n0,0,1,\n9,0,1,\n", {.width = 7}),
              HasSubstr("line 2: right: the cell is empty"));
  EXPECT_THAT(ShowWith(ShowTracks, "x,y,left,right\n0,0,,\n9,0,1,1\n", {.width = 7}),
              HasSubstr("line 2: left: the cell is empty"));
}

}  // namespace
}  // namespace ambit::cli
