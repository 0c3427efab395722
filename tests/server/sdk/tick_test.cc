// What a Tick refuses, and what it puts on the wire. No server takes part.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cmath>
#include <numeric>
#include <string>
#include <vector>

#include "client/cpp/src/access.h"
#include "client/cpp/src/tick_encoder.h"
#include "grpcpp/support/proto_buffer_reader.h"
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
  for (grpc::ByteBuffer& bytes : encoded.parts) {
    grpc::ProtoBufferReader reader(&bytes);
    EXPECT_TRUE(parts.emplace_back().ParseFromZeroCopyStream(&reader));
  }
  return parts;
}

void ExpectSent(const Query& query, const std::string& text) {
  Tick tick(2);
  ASSERT_EQ(tick.Ask(query).status().message(), "");
  EXPECT_EQ(Parts(tick).at(0).queries(0).DebugString(),
            FromText<v1::Query>("fields {} " + text).DebugString());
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
    EXPECT_LT(part.ByteSizeLong(), 2 << 20);
    EXPECT_EQ(part.more(), &part != &parts.back());
    EXPECT_EQ(part.moves().ids_size(), part.moves().positions_size());
    whole.MergeFrom(part);
  }
  EXPECT_EQ(parts.at(0).world(), "w");
  EXPECT_TRUE(std::ranges::equal(whole.moves().ids(), ids));
  EXPECT_TRUE(std::ranges::equal(whole.moves().positions(), ids));
  ASSERT_EQ(whole.queries_size(), 40);
  for (int i = 0; i < 40; ++i) EXPECT_EQ(whole.queries(i).limit(), i);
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
  EXPECT_THAT(Refusal(Box({0, 2}, {1, 1})), StartsWith("region.box.lo: is above hi on axis 1"));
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
