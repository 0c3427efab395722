// Bodies, motion, rewind and collision questions on their way through a session.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "server/codec/world_info.h"
#include "tests/server/stream.h"

namespace ambit::server {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;
using ::testing::StartsWith;

constexpr const char* kExtras = R"(queries { region { all_of {} } order: ORDER_ID
    fields { velocities: true orientations: true bodies: true } })";

class CollisionSessionTest : public ::testing::Test {
 protected:
  Engine engine_{2};
  Stream stream_{engine_};
};

TEST_F(CollisionSessionTest, ExtrasMissingFromSomePartsAreFilled) {
  stream_.Send(Part("more: true upserts { ids: 1 positions: [0, 0] }"));
  stream_.Send(Part(R"(more: true upserts { ids: 2 positions: [0, 0] velocities: [3, 4]
                                            orientations: [0, 0, 0, 1] bodies: "b" })"));
  stream_.Send(Part(R"(more: true patches { ids: 4 velocities: [5, 6] bodies: "b" })"));
  const v1::TickReply reply = stream_.Run(absl::StrCat(
      R"(bodies { name: "b" centers: [0, 0] radii: 1 }
         upserts { ids: [3, 4] positions: [0, 0, 0, 0] })",
      kExtras));
  const v1::Answers& answers = reply.answers().at(0);
  EXPECT_THAT(answers.velocities(), ElementsAre(0, 0, 3, 4, 0, 0, 5, 6));
  EXPECT_THAT(answers.orientations(), ElementsAre(1, 0, 0, 0, 0, 0, 0, 1, 1, 0, 0, 0, 1, 0, 0, 0));
  EXPECT_THAT(answers.bodies(), ElementsAre("", "b", "", "b"));
  EXPECT_TRUE(stream_.Run(R"(remove_bodies: "b")").has_error());
  EXPECT_FALSE(stream_.Run(R"(removes: [2, 4] remove_bodies: "b")").has_error());
}

TEST_F(CollisionSessionTest, TheFirstPartsClockIsRecordedWithTheTeleports) {
  ASSERT_TRUE(engine_.worlds.Create("h", {.dimensions = 1, .history = 4}).ok());
  stream_.Run(R"(world: "h" frame: 10 time: 1 upserts { ids: [1, 2] positions: [0, 0] })");
  stream_.Send(Part(R"(world: "h" more: true frame: 20 time: 2 teleports: 2)"));
  stream_.Run("frame: 99 time: 9 moves { ids: [1, 2] positions: [100, 100] }");
  const auto positions_at = [this](const std::string& moment) {
    return stream_
        .Run(absl::StrCat(R"(world: "h" queries { region { all_of {} } order: ORDER_ID
        fields { positions: true } moment {)",
                          moment, "} }"))
        .answers()
        .at(0)
        .positions();
  };
  EXPECT_THAT(positions_at("version: 1"), ElementsAre(0, 0));
  EXPECT_THAT(positions_at("frame: 20"), ElementsAre(100, 100));
  EXPECT_THAT(positions_at("time: 1.5"), ElementsAre(50, 0));
  EXPECT_THAT(positions_at("frame: 99"), IsEmpty());
}

TEST_F(CollisionSessionTest, EveryColumnIsCutIntoPartsThatJoinAgain) {
  constexpr size_t kPartBytes = 500;
  constexpr int kCount = 700;
  Engine narrow(2, {}, {.reply_part_bytes = kPartBytes});
  Stream cut(narrow);
  v1::TickRequest tick = Row(kCount, 0);
  const std::string name(100, 'b');
  tick.MergeFrom(
      Part(absl::StrCat(R"(bodies { name: ")", name, R"(" centers: [9, 9, 0, 0] radii: [0.1, 0.6] }
      queries { cast { from: [-5, 0] to: [999, 0] }
                fields { velocities: true orientations: true bodies: true contacts: true } }
      queries { pairs { standing: 7 seconds: 1 } fields { contacts: true } })")));
  for (int id = 0; id < kCount; ++id) tick.mutable_upserts()->add_bodies(name);

  const std::vector<v1::TickReply> parts = cut.Send(tick);
  for (const v1::TickReply& part : parts) EXPECT_LT(part.ByteSizeLong(), kPartBytes + 150);
  const v1::TickReply joined = Join(parts);
  const v1::TickReply whole = stream_.Send(tick).at(0);
  for (const int query : {0, 1}) {
    EXPECT_EQ(joined.answers().at(query).SerializeAsString(),
              whole.answers().at(query).SerializeAsString());
  }
  const v1::Answers& hits = joined.answers().at(0);
  EXPECT_EQ(hits.fractions_size(), kCount);
  EXPECT_EQ(hits.bodies_size(), kCount);
  EXPECT_EQ(hits.orientations_size(), 4 * kCount);
  EXPECT_THAT(hits.first_spheres(), ::testing::Each(0));
  EXPECT_THAT(hits.second_spheres(), ::testing::Each(1));
  const v1::Answers& pairs = joined.answers().at(1);
  EXPECT_EQ(pairs.report(), 1);
  for (const int size :
       {pairs.other_ids_size(), pairs.begun_size(), pairs.times_size(), pairs.first_spheres_size(),
        pairs.second_spheres_size(), pairs.depths_size(), pairs.contact_points_size() / 2,
        pairs.normals_size() / 2}) {
    EXPECT_EQ(size, kCount - 1);
  }
}

TEST_F(CollisionSessionTest, StandingPairsOutliveAnUnusuallyLargeTick) {
  const std::string standing = "queries { pairs { standing: 7 } }";
  EXPECT_EQ(stream_.Run(standing).answers().at(0).report(), 1);
  v1::TickRequest large = Part("");
  large.mutable_teleports()->Resize(2'200'000, 1);
  EXPECT_FALSE(stream_.Send(large).at(0).has_error());
  EXPECT_EQ(stream_.Run(standing).answers().at(0).report(), 2);
}

TEST_F(CollisionSessionTest, CancellingStopsTheQueriesAndKeepsTheWrites) {
  v1::TickRequest tick = Row(20'000, 0);
  tick.MergeFrom(Part(R"(queries { questions: 20000 count_only: true
                                   cast { from: [0, 0] to: [20000, 0] radius: 1 } })" +
                      kEverything));
  const v1::TickReply reply = Join(Stream(engine_, [] { return true; }).Send(tick));
  for (const int query : {0, 1}) {
    EXPECT_EQ(reply.answers().at(query).error().code(),
              static_cast<int>(absl::StatusCode::kCancelled));
  }
  EXPECT_EQ(stream_.Everything().ids_size(), 20'000);
}

TEST(WorldInfoTest, GroundAxesAreTwoOrNone) {
  const auto decode = [](const std::string& text) {
    return DecodeSettings(
        test::ToWire<wire::CreateWorldRequest>(test::FromText<v1::CreateWorldRequest>(text)));
  };
  EXPECT_EQ(decode("dimensions: 3 history: 5 ground_axes: [0, 2]").value(),
            (core::WorldSettings{.dimensions = 3, .history = 5, .ground_axes = {0, 2}}));
  EXPECT_EQ(decode("dimensions: 3").value(), core::WorldSettings());
  EXPECT_THAT(std::string(decode("ground_axes: 1").status().message()),
              StartsWith("ground_axes: "));
}

}  // namespace
}  // namespace ambit::server
