// Each field of tracks, races and visibility crosses the session with its meaning intact.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <string>
#include <vector>

#include "server/codec/world_info.h"
#include "tests/server/stream.h"

namespace ambit::server {
namespace {

using ::testing::DoubleNear;
using ::testing::ElementsAre;
using ::testing::IsEmpty;
using ::testing::Pointwise;
using ::testing::StartsWith;

auto Near(const std::vector<double>& values) { return Pointwise(DoubleNear(1e-6), values); }

// It runs along the first axis, so the driver's right is below.
const std::string kRoad = R"(name: "road" points: [0, 0, 1024, 0] left: 4 right: 8 open: true
                             spacing: 16 racing_line: [0, -1, 1024, -1])";
const std::string kPit = R"(name: "pit" bezier: [0, 50, 10, 50, 20, 50, 30, 50] left: 2 right: 2
                            parent: "road" parent_alongs: [200, 260])";

class TrackSessionTest : public ::testing::Test {
 protected:
  TrackSessionTest() {
    stream_.Send(Part("more: true tracks {" + kRoad + R"(}
        upserts { ids: [1, 2, 3] positions: [0, 0, 0, 0, 15, 50] radii: [1, 1, 1] }
        placings { track: "road" ids: [1, 8] places { distances: [4096, 0] crosses: 0.5 } })"));
    const v1::TickReply reply = stream_.Run("tracks {" + kPit + R"(}
        upserts { ids: 4 positions: [9, 9] }
        placings { track: "road" ids: [2, 9] places { alongs: [128, 0] offsets: -1 } }
        placings { track: "pit" ids: 3 })");
    EXPECT_EQ(reply.error().message(), "");
    EXPECT_THAT(reply.unknown_placings(), ElementsAre(8, 9));
  }

  v1::Answers Ask(const std::string& query) {
    const v1::TickReply reply = stream_.Run("queries {" + query + "}");
    EXPECT_EQ(reply.error().message(), "");
    return reply.answers().empty() ? v1::Answers() : reply.answers(0);
  }

  auto Select(const std::string& region, const std::string& rest = "") {
    return Ask("order: ORDER_ID region {" + region + "}" + rest).ids();
  }

  // Parts this small cut every column.
  Engine engine_{2, {}, {.reply_part_bytes = 16}};
  Stream stream_{engine_};
};

TEST_F(TrackSessionTest, VehiclesAreReadInBothCoordinates) {
  const v1::Answers rows = Ask(R"(region { ids { ids: [1, 2, 4] } } order: ORDER_ID
      fields { positions: true tracks: true places: true line_offsets: true })");
  EXPECT_THAT(rows.positions(), Near({64, -4, 128, 1, 9, 9}));
  EXPECT_THAT(rows.tracks(), ElementsAre("road", "road", ""));
  EXPECT_THAT(rows.track_distances(), ElementsAre(4096, 8192, 0));
  EXPECT_THAT(rows.crosses(), Near({0.5, -0.25, 0}));
  EXPECT_THAT(rows.alongs(), Near({64, 128, 0}));
  EXPECT_THAT(rows.offsets(), Near({4, -1, 0}));
  EXPECT_THAT(rows.line_offsets(), Near({3, -2, 0}));
  EXPECT_THAT(rows.surfaces(),
              ElementsAre(v1::SURFACE_ON_TRACK, v1::SURFACE_ON_TRACK, v1::SURFACE_NO_TRACK));
}

TEST_F(TrackSessionTest, ConversionsHaveRowsWithoutIds) {
  const v1::Answers places = Ask("project { track: 'road' points: [10, 2, 20, -16] }");
  EXPECT_THAT(places.counts(), ElementsAre(2));
  EXPECT_THAT(places.ids(), IsEmpty());
  EXPECT_THAT(places.crosses(), Near({-0.5, 2}));
  EXPECT_THAT(places.surfaces(), ElementsAre(v1::SURFACE_ON_TRACK, v1::SURFACE_OFF_TRACK));
  EXPECT_THAT(Ask("locate { track: 'road' places { alongs: [5, 6] offsets: 3 } }").ground_points(),
              Near({5, -3, 6, -3}));
}

TEST_F(TrackSessionTest, LapsAreGivenAndFollowed) {
  stream_.Run(R"(tracks { name: 'ring' points: [0, 0, 90, 0, 90, 90, 0, 90] left: 5 right: 5 }
                 placings { track: 'ring' ids: 4 laps: 3 })");
  EXPECT_EQ(Ask("region { ids { ids: 4 } } fields { places: true }").track_distances().at(0) >> 16,
            3);
  const auto lap = [this](const std::string& how) {
    return Ask("project { track: 'ring' points: [0, 45] " + how + "}").track_distances().at(0) >>
           16;
  };
  EXPECT_EQ(lap(""), 0);
  EXPECT_EQ(lap("follow: true"), -1);
  EXPECT_EQ(lap("from_alongs: 680"), 1);
}

TEST_F(TrackSessionTest, RaceQuestions) {
  EXPECT_THAT(Ask("standings { track: 'road' }").ids(), ElementsAre(3, 2, 1));
  const v1::Answers gap = Ask("anchors: 2 gap { others: 1 }");
  EXPECT_THAT(gap.gaps(), Near({-64}));
  EXPECT_THAT(gap.gap_distances(), ElementsAre(-4096));
  EXPECT_THAT(Ask("anchors: [1, 1] neighbors { whole_family: true max_gap: [70, 500] }").ids(),
              ElementsAre(2, 2, 3));
  EXPECT_THAT(Ask("anchors: 2 neighbors { behind: true }").ids(), ElementsAre(1));

  const v1::Answers pass =
      Ask("anchors: [1, 1] overtake { max_gap: [70, 7] clearance: 1 lead: 10 }");
  EXPECT_THAT(pass.counts(), ElementsAre(1, 0));
  EXPECT_THAT(pass.free_widths(), Near({2, 8}));
  EXPECT_THAT(pass.steering_points(), Near({138, 3, 138, -4}));

  EXPECT_THAT(Ask("anchors: 1 steer { ahead: 6 cross: -1 }").ground_points(), Near({70, 4}));
  const v1::Answers steer = Ask("anchors: [1, 4] steer { ahead_distances: 64 }");
  EXPECT_THAT(steer.ground_points(), Near({65, -1}));
  EXPECT_EQ(absl::StatusCode{steer.failures().at(0).error().code()},
            absl::StatusCode::kFailedPrecondition);
}

TEST_F(TrackSessionTest, SteerNamesATrackOfTheFamily) {
  stream_.Run("tracks { name: 'other' points: [0, 900, 9, 900] left: 1 right: 1 open: true }");
  EXPECT_THAT(Ask("anchors: [1, 2] steer { ahead: 102 track: 'pit' }").ground_points(),
              Near({166, -1, 15, 50}));
  EXPECT_THAT(Ask("anchors: 3 steer { ahead: 10 track: 'road' }").ground_points(), Near({240, -1}));
  EXPECT_EQ(Ask("anchors: 1 steer { ahead: 1 track: 'never' }").error().message(),
            "steer.track: there is no track named \"never\"");
  const v1::Answers unrelated = Ask("anchors: 1 steer { ahead: 1 track: 'other' }");
  EXPECT_EQ(absl::StatusCode{unrelated.failures().at(0).error().code()},
            absl::StatusCode::kFailedPrecondition);
}

TEST_F(TrackSessionTest, ATrailThatCutsAcrossTheGrassIsFollowed) {
  stream_.Run(R"(tracks { name: "loop" points: [0, 0, 200, 0, 200, 30, 0, 30] left: 5 right: 5 }
      placings { track: "loop" ids: 4 places { alongs: 1070 } })");
  stream_.Run(R"(moves { ids: 4 positions: [100, 30] }
      trails { id: 4 points: [150, 10, 150, 20, 150, 30, 140, 30, 120, 30] })");
  const v1::Answers rows = Ask("region { ids { ids: 4 } } fields { places: true }");
  EXPECT_THAT(rows.alongs(), Near({2 * 460 + 330}));
  EXPECT_THAT(rows.offsets(), Near({0}));
}

TEST_F(TrackSessionTest, TrackRanges) {
  EXPECT_THAT(Select("track_range { track: 'road' distances: [0, 5000] }"), ElementsAre(1));
  EXPECT_THAT(Select("track_range { track: 'road' cross: [-1, 0.1] }"), ElementsAre(2));
  EXPECT_THAT(Select("track_range { track: 'road' alongs: [128.5, 300] test: TEST_CENTER "
                     "whole_family: true }"),
              ElementsAre(3));
  EXPECT_THAT(
      Select("track_range { alongs: [60, 70] placement: PLACEMENT_ANCHORED }", "anchors: 1"),
      ElementsAre(2));
}

TEST_F(TrackSessionTest, TracksAreDescribedAndRemoved) {
  const auto describe = [this](bool whole) {
    wire::WorldInfo info;
    EXPECT_TRUE(DescribeTracks(**engine_.worlds.Find("w"), whole, info).ok());
    wire::Writer written;
    written.PutFields(info);
    return test::ToProtobuf<v1::WorldInfo>(written).tracks();
  };
  const auto text = [](const std::string& track) {
    return test::FromText<v1::Track>(track).DebugString();
  };
  const auto brief = describe(false);
  ASSERT_EQ(brief.size(), 2);
  EXPECT_EQ(brief[0].track().DebugString(), text("name: 'pit' parent: 'road'"));
  EXPECT_EQ(brief[1].track().DebugString(), text("name: 'road' open: true"));
  EXPECT_NEAR(brief[1].length(), 1024, 1e-6);
  EXPECT_EQ(brief[1].segments(), 64);
  EXPECT_EQ(describe(true)[0].track().DebugString(), text(kPit));
  EXPECT_EQ(describe(true)[1].track().DebugString(), text(kRoad));

  EXPECT_THAT(stream_.Run("remove_tracks: 'pit'").error().message(), StartsWith("remove_tracks"));
  stream_.Run("remove_tracks: 'pit' placings { ids: 3 }");
  EXPECT_EQ(describe(false).size(), 1);
}

TEST_F(TrackSessionTest, VisibilityFieldsAreFilledAcrossPartsAndSelected) {
  stream_.Send(Part("more: true upserts { ids: 1 positions: [1, 0] }"));
  stream_.Send(Part(R"(more: true
      upserts { ids: 2 positions: [2, 0] groups: 5 phases: 6 sights: 1 visible_ranges: 0.5 })"));
  stream_.Run(R"(upserts { ids: [3, 4] positions: [30, 0, 40, 0] }
                 patches { ids: 4 groups: 5 phases: 7 sights: 10 visible_ranges: 99 })");
  const v1::Answers rows = Ask(R"(region { all_of {} } order: ORDER_ID
      fields { groups: true phases: true sights: true visible_ranges: true })");
  EXPECT_THAT(rows.groups(), ElementsAre(0, 5, 0, 5));
  EXPECT_THAT(rows.phases(), ElementsAre(0, 6, 0, 7));
  EXPECT_THAT(rows.sights(), ElementsAre(0, 1, 0, 10));
  EXPECT_THAT(rows.visible_ranges(), ElementsAre(0, 0.5, 0, 99));

  EXPECT_THAT(Select("group { group: 5 }"), ElementsAre(2, 4));
  EXPECT_THAT(Select("phase { phase: 6 }"), ElementsAre(1, 2, 3));
  EXPECT_THAT(Select("phase { phase: 6 exact: true }"), ElementsAre(2));
  EXPECT_THAT(Select("ids { ids: [4, 1, 2] counts: [1, 2] }", "questions: 2"),
              ElementsAre(4, 1, 2));
  EXPECT_THAT(Select("margin { margin: 50 region { visible {} } }", "anchors: 2"), ElementsAre(1));
  EXPECT_THAT(Select("seen_by { phase { phase: 7 exact: true } }"), ElementsAre(3, 4));
}

}  // namespace
}  // namespace ambit::server
