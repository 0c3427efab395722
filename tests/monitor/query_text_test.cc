#include "server/monitor/slow_tick.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <string>

#include "core/base/quoting.h"
#include "core/expression/expression.h"

namespace ambit::server {
namespace {

TEST(QueryTextTest, EveryFormReadsAsItWasWritten) {
  for (const char* text : {
           "all",
           "none or not all",
           "sphere(1,2,3.5; 30) and not (any_tag(4) or all_tags(18446744073709551615))",
           "(group(7) and phase(anchor)) or (group(anchor) and exact_phase(2))",
           "center(around(5)) and inside(anchored(box(-1,-1,-1; 1,1,1)))",
           "turned(cone(0,0,0; 1,0,0; 0.5; 9)) or capsule(0,0,0; 1,1,1; 2)",
           "oriented_box(0,0,0; 1,2,3) or oriented_box(0,0,0; 1,2,3; 0,1,0,0)",
           "circle(1,2; 3) or sector(0,0; 1,0; 1; 30; height -1,4)",
           "polygon(0,0; 4,0; 0,4; height 0,2)",
           R"(track("a ""b"""; distance -5,9; cross -1,1; family) or anchored(track(along 1,2)))",
           "seen_by(ids(1,2,3)) and margin(visible or around(2); 0.5) and not ids()",
           "shares_tag(6) and (visible(on_ground) or visible(on_ground; unblocked(eye 2)))",
           "visible(unblocked) or seen_by(group(1); on_ground; shares_tag(3); unblocked)",
       }) {
    const absl::StatusOr<core::Region> region = core::ParseExpression(text, {3});
    ASSERT_TRUE(region.ok()) << text << ": " << region.status();
    EXPECT_EQ(RegionText({.region = *region}, 3), text);
  }
}

TEST(QueryTextTest, ATemplateShowsItsFirstQuestion) {
  const core::Region sphere{core::Sphere{.center = {1, 2, 3, 4}, .radius = {5, 6}}};
  const core::Region ids{core::IdLists{.ids = {7, 8, 9}, .counts = {1, 2}}};
  EXPECT_EQ(RegionText({.region = {core::AllOf{{sphere, ids}}}, .questions = 2}, 2),
            "sphere(1,2; 5) and ids(7)");
}

TEST(QueryTextTest, ALongRegionIsCutBetweenCharacters) {
  for (std::string name : {"", "a", "aa"}) {
    for (int i = 0; i < 80; ++i) name += "€";
    const std::string text = RegionText({.region = {core::TrackRange{.track = name}}}, 2);
    EXPECT_TRUE(core::IsUtf8(text));
    EXPECT_THAT(text, testing::EndsWith("€..."));
    EXPECT_LE(text.size(), 203U);
  }
}

TEST(QueryTextTest, NamesTheKind) {
  EXPECT_STREQ(KindOf({}), "region");
  EXPECT_STREQ(KindOf({.count_only = true}), "count");
  EXPECT_STREQ(KindOf({.order = core::Order::kDistance, .limit = 3}), "nearest");
  EXPECT_STREQ(KindOf({.collision = core::LineOfSight{}}), "line_of_sight");
  EXPECT_STREQ(KindOf({.collision = core::Pairs{}}), "pairs");
  EXPECT_STREQ(KindOf({.race = core::Steer{}}), "steer");
}

}  // namespace
}  // namespace ambit::server
