// Bad input that the SDK would never send.
#include <gmock/gmock.h>

#include <string>
#include <utility>

#include "absl/strings/str_cat.h"
#include "tests/e2e/wire_fixture.h"

namespace ambit::test {
namespace {

using ::testing::HasSubstr;
using ::testing::StartsWith;

class WireRefusalTest : public WireFixture {
 protected:
  // On the stream, which must stay open, and as a single call. Returns the message.
  std::string ExpectRefused(const std::string& text, const std::string& field,
                            grpc::StatusCode code = grpc::INVALID_ARGUMENT) {
    SCOPED_TRACE(text.substr(0, 200));
    const std::string before = State();
    const v1::TickRequest request = Request("sequence: 41 removes: 3 " + text);
    const v1::TickReply reply = Run(request);
    EXPECT_EQ(reply.error().code(), code);
    EXPECT_THAT(reply.error().message(), StartsWith(field));
    EXPECT_EQ(reply.sequence(), 41);
    EXPECT_EQ(reply.answers_size(), 0);

    v1::TickReply unused;
    const grpc::Status status = stub_->TickOnce(NewContext(), request, &unused);
    EXPECT_EQ(status.error_code(), code);
    EXPECT_EQ(status.error_message(), reply.error().message());
    EXPECT_EQ(State(), before);
    return reply.error().message();
  }

  std::string BadQuery(const std::string& query, const std::string& field) {
    return ExpectRefused("queries { region { all_of {} } } queries {" + query + "}",
                         "queries[1]." + field);
  }

  std::string BadRegion(const std::string& region, const std::string& field) {
    return BadQuery("region {" + region + "}", "region" + field);
  }

  // It fails only its own query.
  std::string BadExpression(const std::string& text) {
    const v1::TickReply reply = Run(Request(
        "queries { region { all_of {} } } queries { region { expression: '" + text + "' } }"));
    EXPECT_FALSE(reply.has_error() || reply.answers().at(0).has_error());
    const v1::Error& error = reply.answers().at(1).error();
    EXPECT_EQ(error.code(), grpc::INVALID_ARGUMENT);
    EXPECT_THAT(error.message(), StartsWith("region.expression"));
    return error.message();
  }
};

std::string Nested(int levels, const std::string& open, const std::string& close) {
  std::string region = "any_tag { mask: 1 }";
  for (int level = 1; level < levels; ++level) region = absl::StrCat(open, region, close);
  return region;
}

TEST_F(WireRefusalTest, RealsOutOfRange) {
  for (const std::string bad : {"nan", "inf", "-inf", "1e23"}) {
    for (const std::string list : {"upserts", "moves"}) {
      for (const std::string column : {"positions", "positions_f32"}) {
        EXPECT_THAT(
            ExpectRefused(absl::StrCat(list, " { ids: [1, 2] ", column, ": [0, 0, 0, ", bad, "] }"),
                          list + ".positions"),
            HasSubstr("id 2"));
      }
    }
    BadRegion("sphere { center: [" + bad + ", 0] radius: 1 }", ".sphere.center");
    BadRegion("box { lo: [0, 0] hi: [1, " + bad + "] }", ".box.hi");
    BadQuery("region { all_of {} } order: ORDER_DISTANCE distance_from: [0, " + bad + "]",
             "distance_from");
    ExpectRefused("time: " + bad, "time");
  }
}

TEST_F(WireRefusalTest, NegativeRadii) {
  ExpectRefused("upserts { ids: 1 positions: [0, 0] radii: -1 }", "upserts.radii");
  ExpectRefused("upserts { ids: 1 positions: [0, 0] radii_f32: -1 }", "upserts.radii");
  ExpectRefused("patches { ids: 1 radii: 1 } patches { ids: 1 radii: -1 }", "patches[1].radii");
  BadRegion("sphere { center: [0, 0] radius: -1 }", ".sphere.radius");
}

TEST_F(WireRefusalTest, TheWrongNumberOfDimensions) {
  ExpectRefused("upserts { ids: 1 positions: [0, 0, 0] }", "upserts.positions");
  ExpectRefused("moves { ids: 1 positions_f32: 0 }", "moves.positions");
  BadRegion("sphere { center: [0, 0, 0] radius: 1 }", ".sphere.center");
  BadRegion("box { lo: 0 hi: [1, 1] }", ".box.lo");
  BadExpression("sphere(0,0,0; 1)");
}

TEST_F(WireRefusalTest, ColumnsOfUnequalLength) {
  ExpectRefused("upserts { ids: [1, 2] positions: [0, 0, 0, 0] radii: 1 }", "upserts.radii");
  ExpectRefused("upserts { ids: 1 positions: [0, 0] tags: [1, 2] }", "upserts.tags");
  ExpectRefused("patches { ids: [1, 2] set_tags: 1 }", "patches[0].set_tags");
  ExpectRefused("moves { positions: [0, 0] }", "moves.positions");
  ExpectRefused("moves { ids: [1, 2] positions: [0, 0] positions_f32: [0, 0] }", "moves.positions");
  BadQuery("region { any_tag { mask: [1, 2] } } questions: 3", "region.any_tag");
  BadQuery("region { all_of {} } questions: 3 anchors: [1, 2]", "anchors");
}

TEST_F(WireRefusalTest, MalformedRegions) {
  BadRegion("box { lo: [0, 2] hi: [1, 1] }", ".box");
  BadRegion("sphere { radius: 1 placement: PLACEMENT_ANCHORED }", ".sphere");
  BadRegion("any_of { operands { all_of {} } operands {} }", ".any_of");
  BadQuery("", "region");
  EXPECT_THAT(BadExpression("sphere(0,0; 1) and ?"), HasSubstr("column 20"));
}

// A newer client must not be given the answer to a different question.
TEST_F(WireRefusalTest, UnknownEnumValues) {
  BadRegion("sphere { center: [0, 0] radius: 1 test: 99 }", ".sphere.test");
  BadRegion("box { lo: [0, 0] hi: [1, 1] placement: 99 }", ".box.placement");
  BadQuery("region { all_of {} } order: 99", "order");
}

TEST_F(WireRefusalTest, RegionsNestUpToTheLimit) {
  for (const auto& [open, close] : {std::pair("negation {", "}"), {"any_of { operands {", "}}"}}) {
    const v1::TickReply deepest =
        Run("queries { region {" + Nested(core::kMaxRegionDepth, open, close) + "} }");
    ASSERT_EQ(deepest.answers_size(), 1) << open << deepest.error().message();
    BadRegion(Nested(core::kMaxRegionDepth + 1, open, close), "");
  }
}

// Protobuf's parser has a limit of its own, at 100 messages.
TEST_F(WireRefusalTest, ARegionNestedFarTooDeep) { BadRegion(Nested(150, "negation {", "}"), ""); }

TEST_F(WireRefusalTest, AnUnknownWorldOrEpoch) {
  EXPECT_THAT(ExpectRefused("world: 'abyss'", "world", grpc::NOT_FOUND), HasSubstr("abyss"));
  ExpectRefused("epoch: " + std::to_string(~Run("").epoch()), "epoch", grpc::FAILED_PRECONDITION);
}

TEST_F(WireRefusalTest, MoreQuestionsThanTheLimit) {
  ExpectRefused("queries { region { all_of {} } questions: 4294967295 }", "queries",
                grpc::RESOURCE_EXHAUSTED);
}

TEST_F(WireRefusalTest, OneBadPartRefusesItsWholeTickOnce) {
  const std::string before = State();
  ASSERT_TRUE(stream_->Write(Request("more: true removes: 1")));
  // Together these two would be well formed, but each must be so by itself.
  ASSERT_TRUE(stream_->Write(Request("more: true moves { ids: 2 positions: [7, 7, 7] }")));
  EXPECT_THAT(Run("moves { ids: 3 positions: 7 }").error().message(),
              StartsWith("moves.positions"));
  EXPECT_EQ(State(), before);
}

TEST_F(WireRefusalTest, BytesThatAreNotARequestEndOnlyTheirOwnStream) {
  const std::string before = State();
  const std::string garbage = "\xff\xff\xff";
  const Exchange exchange =
      SendBytes("/ambit.v1.Ambit/Tick", {Request("more: true removes: 1").SerializeAsString(),
                                         garbage, Request("removes: 2").SerializeAsString()});
  EXPECT_EQ(exchange.status.error_code(), grpc::INVALID_ARGUMENT);
  for (const std::string method : {"TickOnce", "Ask", "CreateWorld"}) {
    EXPECT_FALSE(SendBytes("/ambit.v1.Ambit/" + method, {garbage}).status.ok()) << method;
  }
  EXPECT_EQ(State(), before);
}

TEST_F(WireRefusalTest, ARefusedQueryFailsAsk) {
  const auto reader = stub_->Ask(NewContext(), FromText<v1::AskRequest>(R"(
      world: 'arena' query { region { sphere { center: [nan, 0] radius: 1 } } })"));
  v1::TickReply reply;
  EXPECT_FALSE(reader->Read(&reply));
  const grpc::Status status = reader->Finish();
  EXPECT_EQ(status.error_code(), grpc::INVALID_ARGUMENT);
  EXPECT_THAT(status.error_message(), StartsWith("query.region.sphere.center"));
}

TEST_F(WireRefusalTest, BadWorldSettings) {
  const auto refusal = [this](const std::string& text) {
    v1::WorldInfo info;
    const grpc::Status status =
        stub_->CreateWorld(NewContext(), FromText<v1::CreateWorldRequest>(text), &info);
    EXPECT_EQ(status.error_code(), grpc::INVALID_ARGUMENT) << text;
    return status.error_message();
  };
  for (const std::string dimensions : {"0", "17", "4294967295"}) {
    EXPECT_THAT(refusal("name: 'abyss' dimensions: " + dimensions), StartsWith("dimensions"));
  }
  EXPECT_THAT(refusal("dimensions: 3"), StartsWith("name"));
  EXPECT_THAT(refusal("dimensions: 3 name: '" + std::string(257, 'a') + "'"), StartsWith("name"));
  EXPECT_EQ(server_.Connect().ListWorlds()->size(), 1);
}

}  // namespace
}  // namespace ambit::test
