#include "server/session/session.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <numeric>
#include <string>
#include <thread>
#include <vector>

#include "absl/strings/str_cat.h"
#include "tests/server/stream.h"

namespace ambit::server {
namespace {

using absl::StatusCode;
using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::StartsWith;

class SessionTest : public ::testing::Test {
 protected:
  Engine engine_{2};
  Stream stream_{engine_};
};

TEST_F(SessionTest, PartsApplyTogetherAndOptionalColumnsAreFilled) {
  EXPECT_THAT(stream_.Send(Part(R"(more: true sequence: 9 frame: 0 time: 1.5
      upserts { ids: 1 positions: [1, 1] } moves { ids: 3 positions_f32: [7, 8] })")),
              IsEmpty());
  stream_.Send(Part("more: true upserts { ids: 2 positions_f32: [2, 2] radii_f32: 0.5 tags: 6 }"));
  EXPECT_THAT(Stream(engine_).Everything().ids(), IsEmpty());

  const v1::TickReply reply =
      stream_.Run(R"(world: "ignored" upserts { ids: 3 positions: [3, 3] })" + kEverything);
  EXPECT_EQ(reply.sequence(), 9);
  EXPECT_TRUE(reply.has_frame());
  EXPECT_EQ(reply.time(), 1.5);
  EXPECT_EQ(reply.version(), 1);
  EXPECT_THAT(reply.answers().at(0).positions(), ElementsAre(1, 1, 2, 2, 7, 8));
  EXPECT_THAT(reply.answers().at(0).radii(), ElementsAre(0, 0.5, 0));
  EXPECT_THAT(reply.answers().at(0).tags(), ElementsAre(0, 6, 0));
}

TEST_F(SessionTest, PartsMayMoveInFloatAndInDoubleInAnyOrder) {
  stream_.Run("upserts { ids: [1, 2, 3] positions: [0, 0, 0, 0, 0, 0] }");
  stream_.Send(Part("more: true moves { ids: 1 positions_f32: [1, 2] }"));
  stream_.Send(Part("more: true"));
  stream_.Send(Part("more: true moves { ids: 2 positions: [0.1, 4] }"));
  const std::string last = "moves { ids: 3 positions_f32: [5, 0.1] }";
  EXPECT_THAT(stream_.Run(last + kEverything).answers().at(0).positions(),
              ElementsAre(1, 2, 0.1, 4, 5, 0.1F));
  EXPECT_THAT(stream_.Run("moves { ids: 1 positions_f32: [7, 8] }" + kEverything)
                  .answers()
                  .at(0)
                  .positions(),
              ElementsAre(7, 8, 0.1, 4, 5, 0.1F));
}

// Each letter of `forms` is a part: in floats or doubles, and a capital if its ids are narrow.
TEST_F(SessionTest, LargeTicksOfMovesJoinInEveryForm) {
  constexpr int kMovesInPart = 40'000;
  constexpr int kCount = 3 * kMovesInPart;
  stream_.Send(Row(kCount, 0));
  double y = 0.1;
  for (const std::string forms : {"fff", "FFF", "ddd", "DDD", "fDf", "Dfd", "FfD"}) {
    std::vector<double> want;
    y += 1;
    for (int part = 0; part < 3; ++part) {
      v1::TickRequest tick = Part("more: true");
      v1::Moves& moves = *tick.mutable_moves();
      const char form = forms[part];
      const bool floats = form == 'f' || form == 'F';
      for (int id = part * kMovesInPart; id < (part + 1) * kMovesInPart; ++id) {
        form == 'F' || form == 'D' ? moves.add_ids_u32(id) : moves.add_ids(id);
        for (const double value : {id + y, y}) {
          const auto rounded = static_cast<float>(value);
          floats ? moves.add_positions_f32(rounded) : moves.add_positions(value);
          want.push_back(floats ? rounded : value);
        }
      }
      stream_.Send(tick);
    }
    const v1::TickReply reply = stream_.Run(kEverything);
    EXPECT_THAT(reply.unknown_moves(), IsEmpty()) << forms;
    EXPECT_TRUE(std::ranges::equal(reply.answers().at(0).positions(), want)) << forms;
  }
}

// Each request is gone by the next tick, which brings a spare copy of the world up to date.
TEST_F(SessionTest, MovesThatAreReadInPlaceAreKeptForTheHistory) {
  ASSERT_TRUE(engine_.worlds.Delete("w").ok());
  ASSERT_TRUE(engine_.worlds.Create("w", {.dimensions = 2, .history = 2}).ok());
  std::string all = "upserts {";
  for (int id = 0; id < 200; ++id) all += " ids: " + std::to_string(id) + " positions: [0, 0]";
  stream_.Run(all + "}");
  std::vector<double> want(400);
  for (int id = 0; id < 12; ++id) {
    want[2 * id] = id;
    want[2 * id + 1] = 9;
    const std::string moves = absl::StrCat("moves { ids: ", id, " positions_f32: [", id, ", 9] }");
    EXPECT_THAT(stream_.Run(moves + kEverything).answers().at(0).positions(),
                ::testing::ElementsAreArray(want));
  }
}

TEST_F(SessionTest, ABadPartRefusesTheWholeTickByName) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"moves { ids: 1 positions: 1 }", "moves.positions: "},
      {"moves { ids: 1 ids_u32: 2 positions: [1, 2, 3, 4] }", "moves.ids: "},
      {"moves { positions_f32: [1, 2] }", "moves.positions_f32: "},
      {"moves { ids: 1 positions: [1, 2] positions_f32: [1, 2] }", "moves.positions: "},
      {"moves { ids: 1 positions: [nan, 2] }", "moves.positions: "},
      {"moves { ids: 1 positions_f32: [1, 2e15] }", "moves.positions: "},
      {"upserts { ids: 1 }", "upserts.positions: "},
      {"upserts { ids: 1 positions: [1, 2] radii: [1, 2] }", "upserts.radii: "},
      {"upserts { ids: 1 positions: [1, 2] radii: 1 radii_f32: 1 }", "upserts.radii: "},
      {"upserts { ids: 1 positions: [1, 2] tags: [1, 2] }", "upserts.tags: "},
      {"upserts { ids: 1 positions: [1, 2] velocities: 1 }", "upserts.velocities: "},
      {"upserts { ids: 1 positions: [1, 2] orientations: 1 }", "upserts.orientations: "},
      {R"(upserts { ids: 1 positions: [1, 2] bodies: ["", ""] })", "upserts.bodies: "},
      {"upserts { ids: 1 positions: [1, 2] groups: [1, 2] }", "upserts.groups: "},
      {"upserts { ids: 1 positions: [1, 2] phases: [1, 2] }", "upserts.phases: "},
      {"upserts { ids: 1 positions: [1, 2] sights: -1 }", "upserts.sights: "},
      {"upserts { ids: 1 positions: [1, 2] visible_ranges: [1, 2] }", "upserts.visible_ranges: "},
      {"tracks { name: 't' points: [0, 0, 1, 1] left: 1 right: 1 }", "tracks[0].points: "},
      {"placings { track: 't' ids: 1 places { distances: 1 alongs: 1 } }", "placings[0].places."},
      {"watches { keys: 1 }", "watches[0].region: "},
      {"watches { keys: 1 region { all_of {} } stay { box { lo: [0, 0] hi: [1, 1] test: 3 } } }",
       "watches[0].stay.box.test: "},
      {"watches { keys: 1 region { all_of {} } cap: [1, 2] }", "watches[0].cap: "},
      {"queries { region { track_range { test: 3 } } }", "queries[1].region.track_range.test: "},
      {"queries { region { seen_by { track_range { placement: 3 } } } }",
       "queries[1].region.seen_by.track_range.placement: "},
      {"queries { region { margin { margin: 1 } } }", "queries[1].region.margin.region: "},
      {"queries { pairs {} standings { track: 't' } }", "queries[1].race: "},
      {"queries { cast { placement: 3 } }", "queries[1].cast.placement: "},
      {"queries { fit { body: 'b' placement: 3 } }", "queries[1].fit.placement: "},
      {"queries { fit { shape { cone { apex: [0, 0] direction: [1, 0] half_angle: 1 range: 1 "
       "test: 3 } } } }",
       "queries[1].fit.shape.cone.test: "},
      {"queries { region {} pairs {} }", "queries[1].region: "},
      {"patches { ids: 1 radii: -1 }", "patches[0].radii: "},
      {"queries {}", "queries[1].region: "},
      {"queries { region { all_of {} } order: 9 }", "queries[1].order: "},
      {"queries { region { negation { sphere { center: [0, 0] radius: 1 test: 7 } } } }",
       "queries[1].region.negation.sphere.test: "},
      {"queries { region { any_of { operands { box { placement: -1 } } } } }",
       "queries[1].region.any_of[0].box.placement: "}};
  for (const auto& [bad, field] : cases) {
    SCOPED_TRACE(bad);
    stream_.Send(Part("more: true sequence: 4 upserts { ids: 1 positions: [1, 1] }" + kEverything));
    EXPECT_THAT(stream_.Send(Part("more: true " + bad)), IsEmpty());
    const std::vector<v1::TickReply> replies = stream_.Send(Part(""));
    ASSERT_EQ(replies.size(), 1);
    EXPECT_EQ(replies[0].sequence(), 4);
    EXPECT_EQ(StatusCode{replies[0].error().code()}, StatusCode::kInvalidArgument);
    EXPECT_THAT(replies[0].error().message(), StartsWith(field));
    EXPECT_THAT(replies[0].answers(), IsEmpty());
    EXPECT_THAT(stream_.Everything().ids(), IsEmpty());
  }
}

TEST_F(SessionTest, PartsCannotMakeUpForEachOthersSizes) {
  stream_.Send(Part("more: true upserts { ids: 1 positions: [1] }"));
  EXPECT_THAT(stream_.Run("upserts { ids: 2 positions: [1, 2, 3] }").error().message(),
              StartsWith("upserts.positions: "));
}

TEST_F(SessionTest, RegionsNestTo64Levels) {
  const auto ask = [this](int depth) {
    v1::TickRequest tick = Part("");
    v1::Region* region = tick.add_queries()->mutable_region();
    for (int level = 1; level < depth; ++level) region = region->mutable_negation();
    region->mutable_all_of();
    return Join(stream_.Send(tick)).error().message();
  };
  EXPECT_EQ(ask(64), "");
  EXPECT_THAT(ask(65), AllOf(StartsWith("queries[0].region"), HasSubstr("64 levels")));
  EXPECT_EQ(ask(500), ask(65));
}

TEST_F(SessionTest, TheHeaderIsChecked) {
  EXPECT_THAT(stream_.Run("time: inf").error().message(), StartsWith("time: "));
  const v1::Error missing = stream_.Run(R"(world: "x")").error();
  EXPECT_EQ(StatusCode{missing.code()}, StatusCode::kNotFound);
  EXPECT_THAT(missing.message(), StartsWith("world: "));

  const uint64_t epoch = stream_.Run("").epoch();
  EXPECT_FALSE(stream_.Run(absl::StrCat("epoch: ", epoch)).has_error());
  const v1::Error stale = stream_.Run(absl::StrCat("epoch: ", epoch ^ 1)).error();
  EXPECT_EQ(StatusCode{stale.code()}, StatusCode::kFailedPrecondition);
  EXPECT_THAT(stale.message(), StartsWith("epoch: "));
}

TEST_F(SessionTest, AWorldReplacedBetweenPartsRefusesTheTick) {
  stream_.Send(Part("more: true upserts { ids: 1 positions: [1, 1] }"));
  ASSERT_TRUE(engine_.worlds.Delete("w").ok());
  Stream recreated(engine_);
  EXPECT_THAT(stream_.Run("").error().message(), StartsWith("epoch: "));
  EXPECT_THAT(recreated.Everything().ids(), IsEmpty());
}

TEST_F(SessionTest, AStreamThatEndsMidTickAppliesNothing) {
  {
    Stream broken(engine_);
    broken.Send(Part("more: true upserts { ids: 1 positions: [1, 1] }"));
    EXPECT_TRUE(broken.session().mid_tick());
  }
  EXPECT_THAT(stream_.Everything().ids(), IsEmpty());
}

TEST_F(SessionTest, AResendIsAnsweredButAppliedOnce) {
  const std::string stamp = "writer: 5 sequence: 1 ";
  EXPECT_FALSE(stream_.Run(stamp + "upserts { ids: 1 positions: [1, 1] }").duplicate());
  const v1::TickReply again = Stream(engine_).Run(stamp + "removes: 1 " + kEverything);
  EXPECT_TRUE(again.duplicate());
  EXPECT_THAT(again.answers().at(0).ids(), ElementsAre(1));
}

TEST_F(SessionTest, AWriterNeedsASequence) {
  const v1::TickReply reply = stream_.Run("writer: 5 upserts { ids: 1 positions: [1, 1] }");
  EXPECT_THAT(reply.error().message(), testing::StartsWith("sequence: is 0"));
  EXPECT_THAT(stream_.Everything().ids(), IsEmpty());
}

TEST(SessionLimitsTest, ATickPastALimitIsRefused) {
  Engine engine(1, {}, {.tick_bytes = 1000, .messages = 1});
  Stream stream(engine);
  v1::TickRequest part = Row(30, 0);
  part.set_more(true);
  stream.Send(part);
  stream.Send(part);
  EXPECT_EQ(StatusCode{stream.Run("").error().code()}, StatusCode::kResourceExhausted);
  EXPECT_THAT(stream.Run(kEverything + kEverything).error().message(), StartsWith("queries: "));
  for (const std::string list : {"patches", "tracks", "placings", "watches"}) {
    EXPECT_THAT(stream.Run(absl::StrCat(list, " {} ", list, " {}")).error().message(),
                StartsWith(list + ": "));
  }
  EXPECT_THAT(stream.Everything().ids(), IsEmpty());
}

TEST(SessionLimitsTest, EveryRepeatedFieldIsCutAndJoinsAgain) {
  constexpr size_t kPartBytes = 500;
  Engine engine(1, {}, {.reply_part_bytes = kPartBytes});
  Stream stream(engine);
  stream.Send(Row(400, 0));
  v1::TickRequest tick = Part(R"(queries { region { sphere { radius: 1 placement: 1 } }
      order: ORDER_ID fields { positions: true radii: true tags: true distances: true } })");
  v1::Patch& patch = *tick.add_patches();
  std::vector<uint64_t> unknown(600);
  std::iota(unknown.begin(), unknown.end(), 400);
  for (int anchor = 0; anchor < 1000; ++anchor) tick.mutable_queries(0)->add_anchors(anchor);
  for (const uint64_t id : unknown) {
    tick.add_removes(id);
    patch.add_ids(id);
    patch.add_radii(1);
    tick.mutable_moves()->add_ids(id);
    tick.mutable_moves()->mutable_positions()->Resize(2 * tick.moves().ids_size(), 0);
  }
  for (int i = 0; i < 300; ++i) tick.add_queries()->mutable_region()->mutable_any_of();

  const std::vector<v1::TickReply> parts = stream.Send(tick);
  for (const v1::TickReply& part : parts) EXPECT_LT(part.ByteSizeLong(), kPartBytes + 200);
  v1::TickReply joined = Join(parts);
  EXPECT_THAT(joined.unknown_moves(), ::testing::ElementsAreArray(unknown));
  EXPECT_EQ(joined.answers().at(0).ids_size(), 2 * 399);

  // Apart from how failures are grouped, it is the reply that comes in one message.
  v1::TickReply whole;
  ASSERT_TRUE(test::TickOnce(engine, tick, whole).ok());
  for (v1::TickReply* reply : {&joined, &whole}) {
    std::vector<uint64_t> failed;
    for (const v1::Failure& failure : reply->answers().at(0).failures()) {
      EXPECT_EQ(StatusCode{failure.error().code()}, StatusCode::kNotFound);
      failed.insert(failed.end(), failure.questions().begin(), failure.questions().end());
    }
    EXPECT_EQ(failed, unknown);
    reply->mutable_answers(0)->clear_failures();
    reply->clear_version();
  }
  EXPECT_TRUE(joined.SerializeAsString() == whole.SerializeAsString());
}

TEST_F(SessionTest, LargeAnswersComeInPartsOrFailAloneInOneMessage) {
  constexpr int kCount = 500'000;  // Also enough to make the session give back its buffers.
  stream_.Send(Row(kCount, 0));
  const std::vector<v1::TickReply> parts = stream_.Send(Part(kEverything));
  for (const v1::TickReply& part : parts) EXPECT_LT(part.ByteSizeLong(), kMaxReplyBytes);
  const v1::Answers all = Join(parts).answers().at(0);
  EXPECT_TRUE(std::ranges::equal(all.ids(), Row(kCount, 0).upserts().ids()));
  EXPECT_TRUE(std::ranges::equal(all.tags(), all.ids()));

  const std::string ids = "queries { region { all_of {} } }";  // 4,000,000 bytes.
  const std::string count = "queries { region { all_of {} } count_only: true }";
  v1::TickReply reply;
  ASSERT_TRUE(test::TickOnce(engine_, Part(kEverything + ids + ids + count), reply).ok());
  EXPECT_LT(reply.ByteSizeLong(), kMaxReplyBytes);
  ASSERT_EQ(reply.answers_size(), 4);
  EXPECT_EQ(StatusCode{reply.answers(0).error().code()}, StatusCode::kResourceExhausted);
  EXPECT_EQ(reply.answers(1).ids_size(), kCount);
  EXPECT_EQ(StatusCode{reply.answers(2).error().code()}, StatusCode::kResourceExhausted);
  EXPECT_THAT(reply.answers(3).counts(), ElementsAre(kCount));

  int writes = 0;
  EXPECT_FALSE(test::Receive(engine_, stream_.session(), Part(ids),
                             [&](const v1::TickReply&) { return ++writes < 2; }));
  EXPECT_EQ(writes, 2);
}

TEST_F(SessionTest, SingleCallsReturnTheirRefusals) {
  v1::TickReply reply;
  EXPECT_THAT(std::string(test::TickOnce(engine_, Part("more: true"), reply).message()),
              StartsWith("more: "));
  const auto ask = [&](const std::string& region) {
    const auto request =
        test::FromText<v1::AskRequest>(R"(world: "w" query { region {)" + region + "}}");
    const auto keep = [&](const v1::TickReply& part) {
      reply = part;
      return true;
    };
    return std::string(test::Ask(engine_, request, keep).message());
  };
  stream_.Send(Row(3, 0));
  EXPECT_THAT(ask("sphere { center: [0, 0] radius: -1 }"),
              StartsWith("query.region.sphere.radius: "));
  EXPECT_EQ(ask("sphere { center: [2, 0] radius: 0 }"), "");
  EXPECT_THAT(reply.answers().at(0).ids(), ElementsAre(2));
}

TEST_F(SessionTest, ConcurrentSessionsSeeWholeTicksAndTheirOwnWrites) {
  constexpr int kCount = 300;
  stream_.Send(Row(kCount, -1));
  const auto expect_level = [](const v1::Answers& all, std::optional<double> own_y) {
    ASSERT_EQ(all.positions_size(), 2 * kCount);
    const double y = own_y.value_or(all.positions(1));
    for (int i = 0; i < kCount; ++i) ASSERT_EQ(all.positions(2 * i + 1), y);
  };
  std::vector<std::jthread> clients;
  constexpr int kClients = 4;
  clients.reserve(kClients);
  for (int client = 0; client < kClients; ++client) {
    clients.emplace_back([&, client] {
      Stream stream(engine_);
      for (int step = 0; step < 100; ++step) {
        if (client < 2) {
          v1::TickRequest part = Row(kCount, 2 * step + client);
          part.set_more(true);
          stream.Send(part);
        }
        expect_level(stream.Everything(),
                     client < 2 ? std::optional<double>(2 * step + client) : std::nullopt);
      }
    });
  }
}

}  // namespace
}  // namespace ambit::server
