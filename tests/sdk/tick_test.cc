// What a Tick refuses, and what it puts on the wire. No server takes part.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <array>
#include <cmath>
#include <numeric>
#include <random>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "ambit/v1/tick.pb.h"
#include "client/cpp/src/access.h"
#include "client/cpp/src/tick/reply_assembler.h"
#include "client/cpp/src/tick/tick_encoder.h"
#include "core/schema/checks.h"
#include "proto/wire/reader.h"
#include "tests/server/messages.h"

namespace ambit::test {

Result<QueryTicket> AskAsAGameWould(Tick& tick);

namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::StartsWith;
using Ids = std::vector<EntityId>;
using Reals = std::vector<double>;

std::vector<v1::TickRequest> Parts(const Tick& tick) {
  std::vector<v1::TickRequest> parts;
  internal::EncodedTick encoded =
      internal::TickEncoder("w", 1).Encode(internal::Access::Data(tick));
  for (const wire::Writer& part : encoded.parts) {
    EXPECT_TRUE(parts.emplace_back().ParseFromString(std::string(part.view())));
  }
  return parts;
}

void ExpectSent(const Query& query, const std::string& text, int dimensions = 2) {
  Tick tick(dimensions);
  ASSERT_EQ(tick.Ask(query).status().message(), "");
  EXPECT_EQ(Parts(tick).at(0).queries(0).DebugString(), FromText<v1::Query>(text).DebugString());
}

std::string Refusal(const Query& query) { return Tick(2).Ask(query).status().message(); }

TEST(TickTest, ABadWriteIsNamedAndAddsNothing) {
  Tick tick(2);
  EXPECT_EQ(tick.Move(7, {NAN, 0}).message(), "position: nan is not a finite number (id 7)");
  EXPECT_THAT(tick.Move(7, {1e23, 0}).message(), HasSubstr("above 1e15"));
  EXPECT_THAT(tick.Move(7, {1, 2, 3}).message(), StartsWith("position: has 3 coordinates"));
  EXPECT_THAT(tick.Upsert({.id = 7, .position = {0, 0}, .radius = -1}).message(),
              StartsWith("radius: -1 is negative"));
  EXPECT_THAT(tick.SetRadius(7, INFINITY).message(), StartsWith("radius: "));
  EXPECT_THAT(tick.SetTime(NAN).message(), StartsWith("time: "));
  EXPECT_THAT(tick.MoveAll(Ids{1, 2}, Reals{0, 0, 0}).message(), StartsWith("positions: has 3"));
  EXPECT_THAT(tick.MoveAll(Ids{1, 2}, Reals{0, 0, -NAN, 0}).message(), HasSubstr("(id 2)"));
  EXPECT_THAT(tick.MoveAll(Ids{1}, std::vector{0.F, std::nextafter(1e15F, INFINITY)}).message(),
              HasSubstr("(id 1)"));
  EXPECT_FALSE(tick.Ask(Sphere({0, 0}, -1)).ok());
  const v1::TickRequest sent = Parts(tick).at(0);
  EXPECT_FALSE(sent.has_moves() || sent.has_upserts() || sent.has_time());
  EXPECT_EQ(sent.patches_size() + sent.queries_size(), 0);
  EXPECT_TRUE(tick.MoveAll(Ids{1}, Reals{-1e15, 1e15}).ok());
}

TEST(TickTest, MovesGoAsFloatsUntilOneNeedsDoubles) {
  Tick tick(1);
  ASSERT_TRUE(tick.MoveAll(Ids{1}, std::vector{0.1F}).ok());
  ASSERT_TRUE(tick.Move(2, {0.2F}).ok());
  EXPECT_THAT(Parts(tick).at(0).moves().positions_f32(), ElementsAre(0.1F, 0.2F));
  ASSERT_TRUE(tick.Move(3, {0.3}).ok());
  ASSERT_TRUE(tick.MoveAll(Ids{4}, std::vector{0.4F}).ok());
  const v1::Moves moves = Parts(tick).at(0).moves();
  EXPECT_THAT(moves.positions(), ElementsAre(0.1F, 0.2F, 0.3, 0.4F));
  EXPECT_TRUE(moves.positions_f32().empty());
}

TEST(TickTest, ALargeTickGoesInWellFormedParts) {
  Ids ids(200'000);
  std::iota(ids.begin(), ids.end(), 0);
  Tick tick(1);
  ASSERT_TRUE(tick.MoveAll(ids, Reals(ids.begin(), ids.end())).ok());
  for (uint32_t i = 0; i < 40; ++i) {
    ASSERT_TRUE(tick.Ask(Query(Around(1)).ForEach(std::span(ids).first(10'000)).Limit(i)).ok());
  }
  const std::vector<v1::TickRequest> parts = Parts(tick);
  v1::TickRequest whole;
  for (const v1::TickRequest& part : parts) {
    EXPECT_LT(part.ByteSizeLong(), 3 << 20);
    EXPECT_EQ(part.more(), &part != &parts.back());
    EXPECT_EQ(part.moves().ids_u32_size(), part.moves().positions_size());
    whole.MergeFrom(part);
  }
  EXPECT_EQ(parts.at(0).world(), "w");
  EXPECT_TRUE(std::ranges::equal(whole.moves().ids_u32(), ids));
  EXPECT_TRUE(std::ranges::equal(whole.moves().positions(), ids));
  ASSERT_EQ(whole.queries_size(), 40);
  for (int i = 0; i < 40; ++i) EXPECT_EQ(whole.queries(i).limit(), i);
}

TEST(TickTest, ABadBodyOrMotionIsNamedAndAddsNothing) {
  Tick tick(2);
  const Quaternion tilted = Quaternion::FromWxyz(1, 1, 0, 0);
  const std::vector<std::pair<Status, std::string>> cases = {
      {tick.SetVelocity(7, {1}), "velocity: has 1 coordinates"},
      {tick.SetVelocities(Ids{1, 2}, Reals{0, 0, NAN, 0}), "velocities: nan"},
      {tick.SetOrientation(7, Quaternion::FromWxyz(0, 0, 0, 0)),
       "orientation: the quaternion is zero (id 7)"},
      {tick.SetOrientation(7, Quaternion::FromHeading(NAN)), "orientation: "},
      {tick.SetOrientations(Ids{1, 2}, std::vector{Quaternion(), tilted}),
       "orientations: in 2 dimensions a turn must be about z"},
      {tick.SetOrientations(Ids{1}, {}), "orientations: has 0"},
      {Tick(4).SetOrientation(7, {}), "orientation: orientations need 2 or 3 dimensions"},
      {tick.Teleport(7, {NAN, 0}), "position: nan"},
      {tick.Upsert({.position = {0, 0}, .velocity = {0, 1e16}}), "velocity: "},
      {tick.Upsert({.position = {0, 0}, .orientation = tilted}), "orientation: "},
      {tick.Upsert({.position = {0, 0}, .body = "\xff"}), "body: is not UTF-8"},
      {tick.SetBody(7, std::string(257, 'a')), "body: has 257 bytes"},
      {tick.RemoveBody(""), "name: has 0 bytes"},
      {tick.DefineBody({.name = "b"}), "radii: the body \"b\" has 0 spheres"},
      {tick.DefineBody({"b", {0, 0, 0}, {1}}), "centers: has 3 values"},
      {tick.DefineBody({"b", {0, 0}, {-1}}), "radii: -1 is negative"}};
  for (const auto& [status, start] : cases) EXPECT_THAT(status.message(), StartsWith(start));
  EXPECT_EQ(Parts(tick).at(0).ByteSizeLong(), Parts(Tick(2)).at(0).ByteSizeLong());
}

TEST(TickTest, AQuaternionIsReadByName) {
  struct Xyzw {
    float x, y, z, w;
  };
  EXPECT_EQ(Quaternion(Xyzw{1, 2, 3, 4}).wxyz()[0], 4);
  EXPECT_EQ(Quaternion(Xyzw{1, 2, 3, 4}), Quaternion::FromXyzw(1, 2, 3, 4));
  EXPECT_EQ(Quaternion::FromXyzw(1, 2, 3, 4), Quaternion::FromWxyz(4, 1, 2, 3));
  static_assert(!std::is_constructible_v<Quaternion, double, double, double, double>);
}

TEST(TickTest, InterleavedCallsStayColumnar) {
  constexpr int kCount = 100'000;
  Tick tick(2);
  for (int id = 0; id < kCount; ++id) {
    ASSERT_TRUE(tick.Move(id, {id, 0}).ok() && tick.SetVelocity(id, {0, id}).ok() &&
                tick.SetOrientation(id, Quaternion::FromHeading(id)).ok());
  }
  int velocities = 0;
  int orientations = 0;
  for (const v1::TickRequest& part : Parts(tick)) {
    EXPECT_LT(part.ByteSizeLong(), 3 << 20);
    EXPECT_LE(part.patches_size(), 2);
    for (const v1::Patch& patch : part.patches()) {
      EXPECT_EQ(patch.velocities_size() / 2 + patch.orientations_size() / 4, patch.ids_size());
      velocities += patch.velocities_size();
      orientations += patch.orientations_size();
    }
  }
  EXPECT_EQ(velocities, 2 * kCount);
  EXPECT_EQ(orientations, 4 * kCount);
}

TEST(TickTest, ColumnsAreAddedAsTheirRowsWouldBeOrNotAtAll) {
  const Quaternion turned = Quaternion::FromWxyz(0, 0, 0, 1);
  Tick rows(2);
  Tick columns(2);
  for (Tick* tick : {&rows, &columns}) {
    ASSERT_TRUE(tick->Upsert({.id = 1, .position = {0, 0}, .sight = 4}).ok());
    ASSERT_TRUE(tick->SetRadius(2, 9).ok());
  }
  ASSERT_TRUE(rows.Upsert({.id = 2, .position = {1, 2}}).ok());
  ASSERT_TRUE(rows.Upsert({.id = 3, .position = {3, 4}, .orientation = turned}).ok());
  ASSERT_TRUE(rows.SetBody(3, "b").ok() && rows.SetRadius(3, 5).ok());
  rows.SetTags(3, 0b1010);

  core::Upserts upserts{.ids = {2, 3}, .positions = {1, 2, 3, 4}, .radii = {0, -1}};
  upserts.extras.orientations = {1, 0, 0, 0, 0, 0, 0, 1};
  EXPECT_EQ(internal::UpsertAll(columns, upserts).message(), "radius: -1 is negative (id 3)");
  upserts.radii = {0, 0};
  EXPECT_TRUE(internal::UpsertAll(columns, upserts).ok());
  core::Patch patch{.ids = {3}, .radii = {5}, .tags = {0b11}, .clear_tags = {1}, .set_tags = {8}};
  patch.extras.bodies = {"b", "c"};
  EXPECT_THAT(internal::PatchAll(columns, patch).message(), StartsWith("body: has 2 values"));
  patch.extras.bodies = {"b"};
  EXPECT_TRUE(internal::PatchAll(columns, patch).ok());

  v1::TickRequest sent = Parts(columns).at(0);
  const v1::TickRequest expected = Parts(rows).at(0);
  sent.set_writer(expected.writer());
  EXPECT_EQ(sent.DebugString(), expected.DebugString());
  EXPECT_THAT(sent.upserts().sights(), ElementsAre(4, 0, 0));
  EXPECT_THAT(sent.upserts().orientations(), ElementsAre(1, 0, 0, 0, 1, 0, 0, 0, 0, 0, 0, 1));
  EXPECT_THAT(sent.upserts().radii(), ElementsAre());
}

TEST(TickTest, APriorityIsOneUnlessItIsGivenAndMustBeAboveZero) {
  Tick tick(1);
  ASSERT_TRUE(tick.Upsert({.id = 1, .position = {0}}).ok());
  for (const auto& [bad, cause] : {std::pair(0.0, "priority: must be above 0 (id 2)"),
                                   {-1.0, "priority: must be above 0 (id 2)"},
                                   {NAN, "priority: nan is not a finite number (id 2)"}}) {
    EXPECT_EQ(tick.Upsert({.id = 2, .position = {0}, .priority = bad}).message(), cause);
    EXPECT_EQ(tick.SetPriority(2, bad).message(), cause);
    core::Upserts upserts{.ids = {2}, .positions = {0}};
    upserts.extras.priorities = {bad};
    EXPECT_EQ(internal::UpsertAll(tick, upserts).message(), cause);
    EXPECT_EQ(internal::PatchAll(tick, {.ids = {2}, .extras = upserts.extras}).message(), cause);
  }
  EXPECT_THAT(Parts(tick).at(0).upserts().priorities(), ElementsAre());
  ASSERT_TRUE(tick.Upsert({.id = 2, .position = {0}, .priority = 3}).ok());
  ASSERT_TRUE(internal::UpsertAll(tick, {.ids = {3}, .positions = {0}}).ok());
  EXPECT_THAT(Parts(tick).at(0).upserts().priorities(), ElementsAre(1, 3, 1));
}

TEST(TickTest, NarrowIdsComeFirstInAJoinedAnswer) {
  internal::ReplyAssembler assembler;
  bool is_first = true;
  for (const char* text : {"more: true answers { counts: 4 ids_u32: 1 ids: 3 }",
                           "answers { ids_u32: 2 } answers { ids: 4 }"}) {
    const std::string bytes = FromText<v1::TickReply>(text).SerializeAsString();
    ASSERT_TRUE(
        assembler.Read(std::array<std::string_view, 1>{bytes}, std::exchange(is_first, false)));
  }
  const Reply reply = assembler.Finish({.dimensions = 2, .queries = {{.questions = 1}}}, 0).value();
  EXPECT_TRUE(std::ranges::equal(reply[QueryTicket()][0].ids, Ids{1, 2, 3, 4}));
}

TEST(TickTest, TheLastCallOnABodyWins) {
  Tick tick(1);
  ASSERT_TRUE(tick.RemoveBody("kept").ok() && tick.DefineBody({"kept", {0}, {1}}).ok());
  ASSERT_TRUE(tick.DefineBody({"gone", {0}, {1}}).ok() && tick.RemoveBody("gone").ok());
  const v1::TickRequest sent = Parts(tick).at(0);
  EXPECT_EQ(sent.bodies_size(), 2);
  EXPECT_THAT(sent.remove_bodies(), ElementsAre("gone"));
}

TEST(AskTest, EachShapeFillsItsOwnFields) {
  const auto expect = [](const Shape& shape, const std::string& text) {
    ExpectSent(Query(shape).For(9), "questions: 1 anchors: 9 region {" + text + "}", 3);
  };
  expect(Turned(Cone({1, 2, 3}, {4, 5, 6}, 0.5, 7)),
         "cone { apex: [1, 2, 3] direction: [4, 5, 6] half_angle: 0.5 range: 7 placement: 2 }");
  expect(Inside(Capsule({1, 2, 3}, {4, 5, 6}, 7)),
         "capsule { from: [1, 2, 3] to: [4, 5, 6] radius: 7 test: 2 }");
  expect(OrientedBox({1, 2, 3}, {4, 5, 6}, Quaternion::FromXyzw(1, 2, 3, 4)),
         "oriented_box { center: [1, 2, 3] half_extents: [4, 5, 6] orientation: [4, 1, 2, 3] }");
  expect(Circle({1, 2}, 3).Height(4, 5), "circle { center: [1, 2] radius: 3 height: [4, 5] }");
  expect(Sector({1, 2}, {3, 4}, 0.5, 6),
         "sector { center: [1, 2] direction: [3, 4] half_angle: 0.5 radius: 6 }");
  expect(Polygon({{0, 0}, {1, 0}, {0, 1}}).Height(2, 3),
         "polygon { corners: [0, 0, 1, 0, 0, 1] height: [2, 3] }");
}

TEST(AskTest, CollisionQueriesFillTheirOwnFields) {
  const std::string all = "region { all_of {} } ";
  ExpectSent(
      Cast({1, 2}, {3, 4}).For(9).Radius(5).Where(AnyTag(6)).Turned().FirstHit().AtTime(7).Ahead(8),
      R"(questions: 1 anchors: 9 limit: 1 region { any_tag { mask: 6 } } moment { time: 7 ahead: 8 }
                cast { from: [1, 2] to: [3, 4] radius: 5 placement: PLACEMENT_TURNED })");
  ExpectSent(Course(9, Each(Reals{1, 2, 3, 4}), 5).AtVersion(0),
             all + R"(questions: 2 anchors: [9, 9] moment { version: 0 }
                      course { velocity: [1, 2, 3, 4] seconds: 5 })");
  ExpectSent(LineOfSight(Ids{1, 2}, 3).AtFrame(4),
             all + "questions: 2 anchors: [1, 2] moment { frame: 4 } line_of_sight { targets: 3 }");
  ExpectSent(
      Touch(1, Ids{2, 3}).WithContacts(),
      all + "questions: 2 anchors: [1, 1] fields { contacts: true } touch { others: [2, 3] }");
  ExpectSent(
      Fit("hut", {1, 2}, Quaternion()),
      all + R"(questions: 1 fit { body: "hut" position: [1, 2] orientation: [1, 0, 0, 0] })");
  ExpectSent(Fit(Sphere({1, 2}, 3)).For(9).Anchored(),
             all +
                 "questions: 1 anchors: 9 fit { shape { sphere { center: [1, 2] radius: 3 "
                 "placement: 1 } } }");
  ExpectSent(Pairs().Layer(1, 2).Within(0),
             all + "questions: 1 pairs { layers { tags: 1 other_tags: 2 } seconds: 0 }");
  ExpectSent(Nearest(8).Where(AnyTag(1)).Within(40).ForEach(Ids{5, 6}),
             R"(questions: 2 anchors: [5, 6] order: ORDER_DISTANCE limit: 8 max_distance: 40
                region { any_tag { mask: 1 } })");
}

TEST(AskTest, ABadShapeOrCollisionQueryIsNamed) {
  const Cast ray({0, 0}, {1, 1});
  const std::vector<std::pair<Query, std::string>> cases = {
      {Cone({0, 0}, {0, 0}, 1, 1), "region.cone.direction: is zero"},
      {Sector({0, 0}, {1, 0}, Each(Reals{1, 4}), 1),
       "region.sector.half_angle: is above pi; angles are radians (question 1)"},
      {OrientedBox({0, 0}, {1, -1}), "region.oriented_box.half_extents: -1"},
      {Circle({0, 0}, 1).Height(0, 1), "region.circle.height: needs 3 dimensions"},
      {Turned(Capsule({0, 0}, {1, 1}, 1)), "region.capsule.placement: "},
      {Polygon({{0, 0, 0}, {1, 0, 0}, {0, 1, 0}, {1, 1, 0}}),
       "region.polygon.corners: has 1 values, but needs 2"},
      {Nearest(1), "distance_from: "},
      {Nearest(1).For(1).Within(-1), "max_distance: -1"},
      {Query().WithContacts(), "fields.contacts: "},
      {Query().AtTime(NAN), "moment.time: "},
      {Query().Ahead(-1), "moment.ahead: "},
      {Query(ray).OrderById(), "order: "},
      {Cast(ray).Radius(1).Body("b"), "cast.radius: "},
      {Cast(ray).Body(""), "cast.body: "},
      {Cast(ray).Anchored(), "cast.placement: "},
      {Fit("b", {0, 0}, Quaternion::FromWxyz(0, 0, 0, 0)), "fit.orientation: "},
      {Fit(Sphere({0, 0}, -1)), "fit.shape.sphere.radius: "},
      {Course(1, {0, 0}, -1), "course.seconds: "},
      {Touch(Ids{1, 2}, Ids{3}), "touch.others: has 1 rows, but anchors has 2"},
      {Pairs().For(1), "anchors: "},
      {Pairs().WithTags(), "fields.tags: "},
      {Pairs().Within(NAN), "pairs.seconds: "},
      {ContactTracker(Pairs().Limit(1)).NextQuery(), "limit: "}};
  for (const auto& [query, start] : cases) EXPECT_THAT(Refusal(query), StartsWith(start));
}

TEST(AskTest, APolygonMayBeConcaveButNotTouchItself) {
  const auto refusal = [](const Reals& corners) { return Refusal(Polygon(corners)); };
  EXPECT_EQ(refusal({0, 0, 2, 0, 4, 0, 4, 0, 4, 4, 2, 1e-300, 0, 4, 0, 0}), "");
  EXPECT_THAT(refusal({0, 0, 4, 0, 4, 4, 2, 0, 0, 4}), HasSubstr("touches itself"));
  EXPECT_THAT(refusal({0, 0, 1, 1, 1, 0, 0, 1}),
              HasSubstr("from (0, 0) meets the edge from (1, 0)"));
  EXPECT_THAT(refusal({0, 0, 1, 1, 2, 2}), HasSubstr("touches itself"));
  EXPECT_THAT(refusal({0, 0, 1, 1, 0, 0}), HasSubstr("has 2 distinct corners"));
  EXPECT_THAT(refusal({}), HasSubstr("has 0 distinct corners"));
}

TEST(AskTest, PolygonsAreJudgedAsOnTheServer) {
  std::mt19937 random(14);
  int accepted = 0;
  for (int trial = 0; trial < 5000; ++trial) {
    Reals corners(2 * (3 + random() % 4));
    for (double& value : corners) value = 0.1 * static_cast<double>(random() % 7);
    const bool good = core::CheckRegion({core::Polygon{corners}}, {.dimensions = 2}).ok();
    ASSERT_EQ(Refusal(Polygon(corners)).empty(), good) << ::testing::PrintToString(corners);
    accepted += good ? 1 : 0;
  }
  EXPECT_GT(accepted, 1000);
  EXPECT_LT(accepted, 4000);
}

TEST(AskTest, ChainsAreFlattened) {
  ExpectSent(AnyTag(1) && (AnyTag(2) && Everything()) && (AllTags(3) || !Nothing() || AnyTag(4)),
             R"(questions: 1 region { all_of {
                  operands { any_tag { mask: 1 } } operands { any_tag { mask: 2 } }
                  operands { all_of {} }
                  operands { any_of { operands { all_tags { mask: 3 } }
                                      operands { negation { any_of {} } }
                                      operands { any_tag { mask: 4 } } } } } })");
}

TEST(AskTest, ColumnsOfIntegersMakeRealsAndMasks) {
  ExpectSent(Center(Sphere(Each(std::vector{-1, 2, 3, -4}), Each(std::vector{5, 6}))) &&
                 AnyTag(Each(std::vector<uint64_t>{~uint64_t{0}, 1})),
             R"(questions: 2 region { all_of {
                  operands { sphere { center: [-1, 2, 3, -4] radius: [5, 6] test: TEST_CENTER } }
                  operands { any_tag { mask: [18446744073709551615, 1] } } } })");
}

TEST(AskTest, ABadQueryIsNamed) {
  const Ids three = {1, 2, 3};
  EXPECT_THAT(Refusal(Everything() && !Sphere({NAN, 0}, 1)),
              StartsWith("region.all_of[1].negation.sphere.center: nan"));
  EXPECT_THAT(Refusal(Sphere({0, 0, 0}, 1)), StartsWith("region.sphere.center: has 3"));
  EXPECT_THAT(Refusal(Sphere(Each(Reals{0, 0, 0}), 1)), StartsWith("region.sphere.center: has 3"));
  EXPECT_THAT(Refusal(Box({0, 2}, {1, 1})),
              StartsWith("region.box.lo: the box is inverted: lo is above hi on axis 1"));
  EXPECT_THAT(Refusal(Box({0, 0}, Each(Reals{1, 1, -1, 1}))), HasSubstr("axis 0 (question 1)"));
  EXPECT_THAT(Refusal(Around(1)), StartsWith("region.sphere.placement: "));
  EXPECT_EQ(Refusal(Query(Around(Each(Reals{1}))).ForEach(three)),
            "region.sphere.radius: has 1 rows, but anchors has 3");
  EXPECT_THAT(Refusal(Query(Everything()).OrderByDistance()), StartsWith("distance_from: "));
  EXPECT_THAT(Refusal(Query(Everything()).WithDistances()), StartsWith("distance_from: "));
  for (const char* text : {"\xff", "a\xc3", "\xc0\x80", "\xed\xa0\x80"}) {
    EXPECT_THAT(Refusal(Expression(text)), StartsWith("region.expression: is not UTF-8"));
  }
  EXPECT_EQ(Refusal(Expression("é€𝄞")), "");
}

TEST(AskTest, DepthAndSizeAreBoundedAsOnTheServer) {
  const auto grown = [](int steps, auto step) {
    Region region = AnyTag(1);
    for (int i = 0; i < steps; ++i) region = step(region);
    return Refusal(region);
  };
  const auto negate = [](const Region& region) { return !region; };
  const auto extend = [](const Region& region) { return region || AnyTag(1); };
  EXPECT_EQ(grown(63, negate), "");
  EXPECT_THAT(grown(64, negate), AllOf(StartsWith("region: "), HasSubstr("64 levels")));
  EXPECT_THAT(grown(500'000, negate), HasSubstr("64 levels"));
  EXPECT_EQ(grown(4094, extend), "");
  EXPECT_THAT(grown(4095, extend), HasSubstr("4096 parts"));
  EXPECT_THAT(grown(100, [](const Region& r) { return r && r; }), HasSubstr("4096 parts"));
}

TEST(AskTest, WorksWithoutExceptionsOrRtti) {
  Tick flat(2);
  Tick solid(3);
  EXPECT_TRUE(AskAsAGameWould(flat).ok());
  EXPECT_EQ(AskAsAGameWould(solid).status().code(), Code::kInvalidArgument);
}

}  // namespace
}  // namespace ambit::test
