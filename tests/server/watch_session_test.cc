// Watches, subscribers and ownership, without gRPC.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <atomic>
#include <chrono>
#include <cmath>
#include <condition_variable>
#include <future>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <thread>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "server/session/subscriber.h"
#include "tests/server/events.h"
#include "tests/server/stream.h"

namespace ambit::server {
namespace {

using absl::StatusCode;
using test::DueLists;
using test::DueOf;
using test::Lines;
using test::WatchText;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::SizeIs;
using ::testing::StartsWith;

wire::SubscribeRequest Request(const std::string& text) {
  return test::ToWire<wire::SubscribeRequest>(
      test::FromText<v1::SubscribeRequest>("world: 'w' " + text));
}

// A subscriber whose sending thread is stuck in each part until the test takes it.
class Feed {
 public:
  Feed(Engine& engine, const std::string& first, Right right = Right::kWrite)
      : subscriber_(Subscriber::Open(engine, Request(first), nullptr, right).value()),
        sending_(std::async(std::launch::async, [this] {
          return subscriber_->SendUpdates(
              [this](wire::Writer& part) { return Offer(test::ToProtobuf<v1::Update>(part)); });
        })) {}
  ~Feed() {
    Disconnect();
    subscriber_->End(absl::CancelledError());
  }
  Feed(const Feed&) = delete;
  Feed& operator=(const Feed&) = delete;

  void Send(const std::string& text) { subscriber_->Receive(Request(text)); }

  std::vector<v1::Update> NextParts() {
    std::vector<v1::Update> parts;
    std::unique_lock lock(mutex_);
    do {
      if (!changed_.wait_for(lock, std::chrono::seconds(120),
                             [this] { return offered_ != nullptr; })) {
        ADD_FAILURE() << "no update came";
        break;
      }
      parts.push_back(*std::exchange(offered_, nullptr));
      changed_.notify_all();
    } while (parts.back().more());
    return parts;
  }
  v1::Update Next() { return Join(NextParts()); }

  // The events of each update that is waiting, ahead of the answer to one more request.
  std::vector<v1::Events> Waiting() {
    Send(absl::StrCat("sequence: ", ++sequence_));
    std::vector<v1::Events> waiting;
    for (uint64_t seen = 0; seen != sequence_ && !::testing::Test::HasFailure();) {
      const v1::Update update = Next();
      if (update.has_events()) waiting.push_back(update.events());
      seen = update.sequence();
    }
    return waiting;
  }
  // Those of the one update that is waiting, or none.
  v1::Events Latest() {
    const std::vector<v1::Events> waiting = Waiting();
    EXPECT_LE(waiting.size(), 1);
    return waiting.empty() ? v1::Events() : waiting.back();
  }

  void Disconnect() {
    const std::lock_guard lock(mutex_);
    connected_ = false;
    changed_.notify_all();
  }

  absl::Status Ending() { return sending_.get(); }

 private:
  bool Offer(const v1::Update& part) {
    std::unique_lock lock(mutex_);
    offered_ = &part;
    changed_.notify_all();
    changed_.wait(lock, [this] { return offered_ == nullptr || !connected_; });
    return connected_;
  }

  std::mutex mutex_;
  std::condition_variable changed_;
  const v1::Update* offered_ = nullptr;
  bool connected_ = true;
  uint64_t sequence_ = 0;
  std::unique_ptr<Subscriber> subscriber_;
  std::future<absl::Status> sending_;
};

class WatchSessionTest : public ::testing::Test {
 protected:
  static constexpr size_t kPartBytes = 500;

  WatchSessionTest() { stream_.Send(Row(4, 0)); }

  Engine engine_{2, {}, {.reply_part_bytes = kPartBytes}};
  Stream stream_{engine_};
};

TEST_F(WatchSessionTest, EverySettingReachesTheCoreFromAnyPart) {
  stream_.Send(Part(R"(more: true watches { keys: 1 anchors: 0 include_anchor: true leave_margin: 1
      region { sphere { radius: 1 placement: PLACEMENT_ANCHORED } } always { ids: 3 } })"));
  EXPECT_THAT(Lines(stream_
                        .Run(R"(
      watches { keys: 2 region { all_of {} } cap: 2 bands: 0.5 distance_from: [3, 0]
                members { ids: [0, 2] } member_bands: [0, 1] }
      watches { keys: 3 region { expression: 'sphere(1,0; 0)' } stay { all_of {} } })")
                        .events()),
              ElementsAre("1: ENTERED 0", "1: ENTERED 1", "1: ENTERED 3", "2: LEFT_CAPPED 0",
                          "2: ENTERED 3", "3: ENTERED 1"));

  stream_.Send(Part("more: true drop_watches: 2"));
  EXPECT_THAT(Lines(stream_.Run("moves { ids: 1 positions: [2, 0] }").events()),
              ElementsAre("2: LEFT_ENDED 2", "2: LEFT_ENDED 3", "2: ended"));
  EXPECT_FALSE(stream_.Run("").has_events());
}

TEST_F(WatchSessionTest, ARefusedTickLeavesItsEventsForTheNext) {
  stream_.Run(WatchText(7, 1));
  Stream(engine_).Run("removes: 1");
  EXPECT_FALSE(stream_.Run("drop_watches: 7 moves { ids: 1 }").has_events());
  EXPECT_THAT(Lines(stream_.Run("").events()), ElementsAre("7: LEFT_REMOVED 1"));
}

TEST_F(WatchSessionTest, TickOnceRefusesWatches) {
  for (const auto& [text, field] : {std::pair(WatchText(7, 1), "watches: only Tick"),
                                    {"drop_watches: 7", "drop_watches: only Tick"}}) {
    v1::TickReply reply;
    const absl::Status status = test::TickOnce(engine_, Part("removes: 1 " + text), reply);
    EXPECT_THAT(std::string(status.message()), StartsWith(field));
  }
  EXPECT_THAT(stream_.Everything().ids(), SizeIs(4));
}

TEST_F(WatchSessionTest, EventsAreCutIntoPartsAndJoinAgain) {
  constexpr int kEntities = 300;
  stream_.Send(Row(kEntities, 0));
  // One watch spans many parts, only some of them with bands, and many watches share a part.
  std::string watches =
      "watches { keys: 0 region { all_of {} } bands: [149, 279] distance_from: [0, 0] }";
  std::vector<std::string> want;
  want.reserve(kEntities);
  for (int id = 0; id < kEntities; ++id) {
    want.push_back(absl::StrCat("0: ENTERED ", id, id > 279 ? " in 2" : id > 149 ? " in 1" : ""));
  }
  for (int key = 1; key < 200; ++key) {
    const bool ends = key % 2 == 0;
    absl::StrAppend(&watches, "watches { keys: ", key, " anchors: ", ends ? kEntities : 9,
                    " region { ids { ids: 5 } } }");
    want.push_back(absl::StrCat(key, ends ? ": ended" : ": ENTERED 5"));
  }
  const auto expect_whole = [&](const auto& parts) {
    for (const auto& part : parts) EXPECT_LT(part.ByteSizeLong(), kPartBytes + 100);
    EXPECT_EQ(Lines(Join(parts).events()), want);
  };
  expect_whole(stream_.Send(Part(watches + kEverything)));

  const std::vector<v1::Update> parts = Feed(engine_, "positions: true " + watches).NextParts();
  expect_whole(parts);
  test::Mirror mirror;
  mirror.Apply(Join(parts).events());
  EXPECT_THAT(mirror.positions, SizeIs(kEntities));
  for (const auto& [id, at] : mirror.positions) EXPECT_EQ(at, (std::pair<double, double>(id, 0)));
}

TEST_F(WatchSessionTest, ASubscribersRequestsAreAnsweredInOrder) {
  stream_.Run(WatchText(8, 0));
  Feed feed(engine_, "sequence: 1" + WatchText(7, 1));
  feed.Send(
      "sequence: 2 drops: 7 watches { keys: 9 region { sphere { center: [0, 0] radius: 1 test: 5 } "
      "} }");
  feed.Send("sequence: 3 drops: 7 follows: 8");
  EXPECT_THAT(Lines(feed.Next().events()), ElementsAre("7: ENTERED 0", "7: ENTERED 1"));
  const v1::Update refusal = feed.Next();
  EXPECT_EQ(refusal.sequence(), 2);
  EXPECT_THAT(refusal.error().message(), StartsWith("watches[0].region.sphere.test: "));
  EXPECT_FALSE(refusal.has_events());
  const v1::Update last = feed.Next();
  EXPECT_EQ(last.sequence(), 3);
  EXPECT_FALSE(last.has_error());
  EXPECT_THAT(Lines(last.events()),
              ElementsAre("7: LEFT_ENDED 0", "7: LEFT_ENDED 1", "7: ended", "8: ENTERED 0"));
}

TEST_F(WatchSessionTest, AStalledSubscriberHoldsUpNoWriter) {
  constexpr int kTicks = 200;
  Feed feed(engine_, WatchText(7, 3));
  for (int tick = 1; tick <= kTicks; ++tick) stream_.Send(Row(4, tick % 2 == 0 ? 2 : 5));
  // Changes that cancel out make no update, so the last is unlike any before it.
  const uint64_t version = stream_.Run("removes: 0").version();
  test::Mirror mirror;
  int updates = 0;
  for (uint64_t seen = 0; seen < version && !HasFailure(); ++updates) {
    const v1::Update update = feed.Next();
    mirror.Apply(update.events());
    seen = update.version();
  }
  EXPECT_LT(updates, kTicks / 4);
  EXPECT_THAT(mirror.members[7], ElementsAre(1, 2));
}

// A watch of everything within 100 of the origin.
std::string Budgeted(int key, int budget) {
  return absl::StrCat(" watches { keys: ", key, " budget: ", budget,
                      " distance_from: [0, 0] region { sphere { center: [0, 0] radius: 100 } } } ");
}

TEST_F(WatchSessionTest, AStreamsWatchIsScoredInItsOwnTicksAndItsFollowersHearTheSame) {
  Feed follower(engine_, "follows: 7");
  Feed reader(engine_, "follows: 7", Right::kRead);
  const auto expect_due = [&](const v1::TickReply& reply, const DueLists& want) {
    EXPECT_EQ(DueOf(reply.events()), want);
    EXPECT_EQ(DueOf(follower.Latest()), want);
    EXPECT_EQ(DueOf(reader.Latest()), want);
  };
  expect_due(stream_.Run(Budgeted(7, 1)), {{7, {0}}});
  expect_due(stream_.Run(""), {{7, {1}}});
  expect_due(stream_.Run("moves { ids: 1 }"), {});
  expect_due(Stream(engine_).Run("removes: 0"), {});
  const v1::TickReply after = stream_.Run("removes: 1");
  EXPECT_THAT(Lines(after.events()), ElementsAre("7: LEFT_REMOVED 0", "7: LEFT_REMOVED 1"));
  expect_due(after, {{7, {2}}});
}

TEST_F(WatchSessionTest, ADuplicateHasOneTurnAndACatchUpHasNone) {
  Feed own(engine_, Budgeted(8, 1));
  const std::string tick = "writer: 5 sequence: 1 patches { ids: 0 tags: 1 }" + Budgeted(7, 1);
  EXPECT_EQ(DueOf(stream_.Run(tick).events()), (DueLists{{7, {0}}}));
  const v1::TickReply again = stream_.Run(tick);
  EXPECT_TRUE(again.duplicate());
  EXPECT_EQ(DueOf(again.events()), (DueLists{{7, {1}}}));
  own.Waiting();

  const v1::TickReply catch_up = stream_.Run(absl::StrCat(
      "writer: 5 sequence: 2 patches { ids: 0 tags: 2 } recovery { kind: KIND_CATCH_UP instance: ",
      engine_.instance, " }"));
  EXPECT_FALSE(catch_up.has_error());
  EXPECT_THAT(DueOf(catch_up.events()), IsEmpty());
  EXPECT_THAT(DueOf(own.Latest()), IsEmpty());
  EXPECT_EQ(DueOf(stream_.Run("").events()), (DueLists{{7, {2}}}));
}

TEST_F(WatchSessionTest, ASubscribersWatchIsScoredInEachTickOfAStreamThatHasWritten) {
  Feed own(engine_, Budgeted(7, 1));
  Feed reader(engine_, Budgeted(7, 2), Right::kRead);
  const auto expect_due = [&](const DueLists& of_own, const DueLists& of_reader) {
    EXPECT_EQ(DueOf(own.Latest()), of_own);
    EXPECT_EQ(DueOf(reader.Latest()), of_reader);
  };
  expect_due({}, {});

  Stream other(engine_);
  other.Run("moves { ids: 1 }");
  other.Run("upserts { ids: 9 positions: [0, 0] bodies: 'unknown' }");
  other.Run(WatchText(8, 1));
  stream_.Run("moves { ids: 1 }");
  const v1::TickReply aside = stream_.Run(absl::StrCat(
      "writer: 5 sequence: 1 recovery { aside: true instance: ", engine_.instance, " }"));
  EXPECT_TRUE(aside.aside() && !aside.has_error());
  expect_due({}, {});

  EXPECT_FALSE(stream_.Run("").has_events());
  expect_due({{7, {0}}}, {{7, {0, 1}}});
  other.Run("removes: 9");
  expect_due({{7, {1}}}, {{7, {2, 3}}});
  other.Run("");
  EXPECT_EQ(DueOf(own.Latest()), (DueLists{{7, {2}}}));
}

TEST_F(WatchSessionTest, DueListsAndFieldsAreCutIntoPartsAndJoinAgain) {
  constexpr int kEntities = 100;
  stream_.Send(Row(kEntities, 0));
  // One list spans many parts, and many lists share a part.
  std::string watches = Budgeted(0, kEntities);
  DueLists want;
  for (int id = 0; id < kEntities; ++id) want[0].push_back(id);
  for (int key = 1; key < 100; ++key) {
    watches += Budgeted(key, 2);
    want[key] = {0, 1};
  }
  const auto joined = [](const auto& parts) {
    for (const auto& part : parts) EXPECT_LT(part.ByteSizeLong(), kPartBytes + 100);
    return Join(parts).events();
  };
  Feed feed(engine_, "follows: [0, 1] fields { positions: true tags: true bodies: true }");
  feed.Next();
  EXPECT_EQ(DueOf(joined(stream_.Send(Part(watches)))), want);

  const v1::Events events = joined(feed.NextParts());
  EXPECT_EQ(DueOf(events), (DueLists{{0, want[0]}, {1, want[1]}}));
  v1::Answers rows = stream_
                         .Run(R"(queries { region { all_of {} } order: ORDER_ID
      fields { positions: true tags: true bodies: true } })")
                         .answers(0);
  rows.clear_counts();
  EXPECT_EQ(events.changed().DebugString(), rows.DebugString());
  EXPECT_THAT(events.located_ids(), IsEmpty());
}

TEST_F(WatchSessionTest, ASubscriberHearsOfItsOwnFieldsOnlyWhenTheirValuesChange) {
  stream_.Run(WatchText(7, 2) + WatchText(8, 2));
  Feed located(engine_, "follows: [7, 8] positions: true");
  Feed speeds(engine_, "follows: [7, 8] fields { velocities: true }");
  Feed both(engine_, "positions: true fields { tags: true }" + WatchText(7, 2));
  EXPECT_THAT(located.Latest().located_ids(), ElementsAre(0, 1, 2));
  EXPECT_THAT(speeds.Latest().changed().ids(), ElementsAre(0, 1, 2));
  EXPECT_THAT(both.Latest().changed().tags(), ElementsAre(0, 1, 2));
  const auto expect = [](Feed& feed, const std::string& text) {
    EXPECT_EQ(feed.Latest().DebugString(), test::FromText<v1::Events>(text).DebugString());
  };

  stream_.Run("patches { ids: [0, 1, 3] velocities: [0, 0, 5, 6, 7, 8] radii: [0.5, 0, 0] }");
  expect(located, "");
  expect(speeds, "changed { ids: 1 velocities: [5, 6] }");
  expect(both, "");

  stream_.Run(R"(moves { ids: [0, 1] positions: [0, 0, 1, 1] }
      patches { ids: [1, 2] tags: [9, 9] } patches { ids: 1 tags: 1 })");
  expect(located, "located_ids: 1 positions: [1, 1]");
  expect(speeds, "");
  expect(both, "located_ids: 1 positions: [1, 1] changed { ids: 2 tags: 9 }");

  // An upsert clears what it does not give.
  stream_.Run("upserts { ids: 1 positions: [1, 1] tags: 1 }");
  expect(located, "");
  expect(speeds, "changed { ids: 1 velocities: [0, 0] }");
  expect(both, "");

  stream_.Run("removes: 0 upserts { ids: 0 positions: [0, 0] }");
  EXPECT_THAT(speeds.Latest().changed().ids(), ElementsAre(0));
}

TEST_F(WatchSessionTest, APlaceOnATrackChangesByAMoveOrANewTrack) {
  const auto road = [](int start) {
    return absl::StrCat("tracks { name: 'road' points: [", start,
                        ", 0, 64, 0] left: 4 right: 4 open: true }");
  };
  stream_.Run(road(0) + "placings { track: 'road' ids: [1, 2] }");
  Feed feed(engine_, "fields { places: true }" + WatchText(7, 9));
  EXPECT_THAT(feed.Latest().changed().alongs(), ElementsAre(0, 1, 2, 0));
  stream_.Run("moves { ids: [0, 1, 2] positions: [0, 1, 4, 0, 2, 0] }");
  EXPECT_THAT(feed.Latest().changed().alongs(), ElementsAre(4));
  stream_.Run(road(0));
  EXPECT_THAT(feed.Waiting(), IsEmpty());
  stream_.Run(road(-64));
  EXPECT_THAT(feed.Latest().changed().alongs(), ElementsAre(68, 66));
  stream_.Run("placings { ids: 2 }");
  EXPECT_THAT(feed.Latest().changed().surfaces(), ElementsAre(v1::SURFACE_NO_TRACK));
}

TEST_F(WatchSessionTest, TeleportsGoToThoseWhoGetPositions) {
  Feed located(engine_, "positions: true" + WatchText(7, 2));
  Feed chosen(engine_, "fields { positions: true }" + WatchText(7, 2));
  Feed tagged(engine_, "fields { tags: true }" + WatchText(7, 2));
  for (Feed* feed : {&located, &chosen, &tagged}) feed->Latest();
  stream_.Run(
      "moves { ids: [0, 1, 2, 3] positions: [0, 1, 1, 1, 9, 9, 0, 0] } teleports: [3, 2, 1, 77]");
  EXPECT_THAT(located.Latest().teleported_ids(), ElementsAre(1, 3));
  EXPECT_THAT(chosen.Latest().teleported_ids(), ElementsAre(1, 3));
  EXPECT_THAT(tagged.Latest().teleported_ids(), IsEmpty());

  located.Send(WatchText(8, 2));
  EXPECT_THAT(located.Latest().teleported_ids(), IsEmpty());
  stream_.Run("moves { ids: 1 positions: [1, 0] }");
  EXPECT_THAT(located.Latest().teleported_ids(), IsEmpty());
}

TEST_F(WatchSessionTest, ARejoiningSubscriberGetsTheFieldsOfTheMembersThatItKeeps) {
  Feed feed(engine_, absl::StrCat("rejoin { instance: ", engine_.instance, R"( dimensions: 2 }
      fields { tags: true }
      watches { keys: 7 region { ids { ids: [1, 2] } } members { ids: [1, 3] } })"));
  const v1::Events first = feed.Latest();
  EXPECT_THAT(Lines(first), ElementsAre("7: ENTERED 2", "7: LEFT_UNMATCHED 3"));
  EXPECT_THAT(first.changed().tags(), ElementsAre(1, 2));
}

TEST_F(WatchSessionTest, AMergedUpdateHasTheUnionOfWhatWasDueAndTheLatestValues) {
  stream_.Send(Row(6, 0));
  Feed feed(engine_, "positions: true fields { tags: true }" + Budgeted(7, 6));
  feed.Latest();
  // These fill the queue, so that all the rest are merged.
  for (int tick = 0; tick < 20; ++tick) stream_.Run("");
  stream_.Run("moves { ids: [0, 1, 2] positions: [0, 1, 500, 0, 2, 1] } teleports: [0, 1]");
  stream_.Run(
      "moves { ids: [0, 1] positions: [0, 2, 1, 2] } patches { ids: [3, 5] tags: [30, 50] }");
  for (int tick = 1; tick <= 50; ++tick) {
    stream_.Run(absl::StrCat("patches { ids: 4 tags: ", 100 + tick, " }"));
  }
  feed.Send(Budgeted(7, 0));
  stream_.Run("removes: 5");

  const std::vector<v1::Events> waiting = feed.Waiting();
  ASSERT_THAT(waiting, SizeIs(::testing::AllOf(::testing::Gt(0), ::testing::Lt(20))));
  const v1::Events& merged = waiting.back();
  EXPECT_THAT(Lines(merged), ElementsAre("7: LEFT_REMOVED 5"));
  EXPECT_EQ(DueOf(merged), (DueLists{{7, {0, 1, 2, 3, 4}}}));
  EXPECT_THAT(merged.located_ids(), ElementsAre(0, 1, 2));
  EXPECT_THAT(merged.positions(), ElementsAre(0, 2, 1, 2, 2, 1));
  EXPECT_THAT(merged.teleported_ids(), ElementsAre(0, 1));
  EXPECT_THAT(merged.changed().ids(), ElementsAre(1, 3, 4));
  EXPECT_THAT(merged.changed().tags(), ElementsAre(1, 30, 150));
}

// Hangs up at the subscriber's first update, unless it has been cut off.
bool WasCutOffForTime(Subscriber& subscriber) {
  const absl::Status end = subscriber.SendUpdates([](wire::Writer& /*part*/) { return false; });
  if (end.code() == StatusCode::kCancelled) return false;
  EXPECT_THAT(std::string(end.message()), HasSubstr("limit of time for read-only clients"));
  return true;
}

TEST(ReadersBudgetTest, ReadersPayForComparingTheFieldsThatOnlyTheyChose) {
  Engine engine(1, {}, {.reader_share = 1});
  Stream stream(engine);
  const v1::TickRequest upserts = Row(50'000, 0);
  stream.Send(upserts);
  const auto follow = [&](const std::string& fields, Right right) {
    const std::string request = "follows: 7 fields {" + fields + "}";
    return Subscriber::Open(engine, Request(request), nullptr, right).value();
  };
  const auto idle =
      follow("radii: true velocities: true orientations: true bodies: true", Right::kRead);
  for (int tick = 0; tick < 5; ++tick) stream.Send(upserts);
  EXPECT_FALSE(WasCutOffForTime(*idle)) << "it follows no watch that exists";

  stream.Run("watches { keys: 7 region { ids { ids: 1 } } }");
  const auto game = follow("tags: true", Right::kWrite);
  const auto sharing = follow("tags: true", Right::kRead);
  const auto costly =
      follow("radii: true velocities: true orientations: true bodies: true", Right::kRead);
  for (int tick = 0; tick < 10; ++tick) stream.Send(upserts);
  EXPECT_TRUE(WasCutOffForTime(*costly));
  EXPECT_FALSE(WasCutOffForTime(*game));
  EXPECT_FALSE(WasCutOffForTime(*sharing));
}

TEST(ReadersBudgetTest, AReaderPaysForScoringItsOwnWatches) {
  Engine engine(1, {}, {.reader_share = 2});
  Stream stream(engine);
  stream.Send(Row(2000, 0));
  const auto watch = [](int key) {
    return Request(absl::StrCat("watches { keys: ", key,
                                " budget: 1 distance_from: [0, 0] region { all_of {} } }"));
  };
  const auto game = Subscriber::Open(engine, watch(0)).value();
  const auto reader = Subscriber::Open(engine, watch(0), nullptr, Right::kRead).value();
  // One at a time, so that no request overruns.
  for (int key = 1; key < 50; ++key) reader->Receive(watch(key));
  for (int tick = 0; tick < 200; ++tick) stream.Run("");
  EXPECT_TRUE(WasCutOffForTime(*reader));
  EXPECT_FALSE(WasCutOffForTime(*game));
}

TEST(ReadersBudgetTest, FollowersPayForTheirCopiesOfDueListsInTicksWithNoWrites) {
  Engine engine(1, {}, {.reader_share = 1});
  Stream stream(engine);
  stream.Send(Row(8000, 0));
  stream.Run("watches { keys: 7 budget: 8000 distance_from: [0, 0] region { all_of {} } }");
  std::vector<std::unique_ptr<Subscriber>> followers(100);
  for (auto& follower : followers) {
    follower = Subscriber::Open(engine, Request("follows: 7"), nullptr, Right::kRead).value();
  }
  EXPECT_THAT(stream.Run("").events().due().ids(), SizeIs(8000));
  EXPECT_FALSE(WasCutOffForTime(*followers.front()));
  EXPECT_TRUE(WasCutOffForTime(*followers.back()));
}

TEST_F(WatchSessionTest, AFloodOfBadRequestsIsHeldBackUntilItsRefusalsAreRead) {
  constexpr int kRequests = 6000;
  Feed feed(engine_, "");
  std::atomic<int> received = 0;
  const std::jthread flood([&] {
    for (; received < kRequests; ++received) feed.Send("watches {}");
  });
  while (received < 1000) std::this_thread::yield();
  feed.Next();
  for (int read = 0; read < kRequests / 2 && !HasFailure(); ++read) {
    EXPECT_LT(received - read, 2100);
    EXPECT_TRUE(feed.Next().has_error());
  }
  feed.Disconnect();
  EXPECT_EQ(feed.Ending().code(), StatusCode::kCancelled);
}

TEST_F(WatchSessionTest, ASubscriberEndsWithItsWorldOrTheServer) {
  EXPECT_EQ(Subscriber::Open(engine_, {}).status().code(), StatusCode::kNotFound);
  Feed deleted(engine_, WatchText(7, 1));
  deleted.Next();
  const std::weak_ptr<core::World> world = *engine_.worlds.Find("w");
  ASSERT_TRUE(engine_.worlds.Delete("w").ok());
  EXPECT_EQ(deleted.Ending().code(), StatusCode::kNotFound);
  EXPECT_TRUE(world.expired());

  const Stream creator(engine_);
  Feed stopped(engine_, "");
  stopped.Next();
  engine_.stopping.request_stop();
  EXPECT_EQ(stopped.Ending().code(), StatusCode::kUnavailable);
  EXPECT_EQ(Feed(engine_, "").Ending().code(), StatusCode::kUnavailable);
}

std::string Owned(int writer, double grace) {
  return absl::StrCat("writer: ", writer, " sequence: 1 grace: ", grace, " upserts { ids: ", writer,
                      " positions: [0, 0] }");
}

TEST_F(WatchSessionTest, TheTimerRemovesEachWritersEntitiesInTurn) {
  Feed feed(engine_, WatchText(7, 0));
  test::Mirror mirror;
  // The timer must be brought forward from the first of these, and set itself for the second.
  for (const auto& [writer, grace] : {std::pair(10, 3600.0), {11, 0.1}, {12, 0.0}}) {
    EXPECT_TRUE(Stream(engine_).Run(Owned(writer, grace)).ownership_begun());
  }
  for (uint64_t version = 0; version < 5 || mirror.members[7].size() > 2;) {
    const v1::Update update = feed.Next();
    ASSERT_FALSE(HasFailure());
    mirror.Apply(update.events());
    version = update.version();
  }
  EXPECT_THAT(mirror.members[7], ElementsAre(0, 10));
}

TEST_F(WatchSessionTest, AWriterThatReturnsInTimeKeepsItsEntities) {
  const auto expire = [this] {
    core::ExpireOwners(**engine_.worlds.Find("w"),
                       core::Instant::clock::now() + std::chrono::hours(2), engine_.pool,
                       engine_.tick);
    return stream_.Everything().ids();
  };
  Stream(engine_).Run(Owned(10, 3600));
  std::optional<Stream> back(std::in_place, engine_);
  EXPECT_FALSE(back->Run("writer: 10 sequence: 2 grace: 3600").ownership_begun());
  EXPECT_THAT(expire(), ElementsAre(0, 1, 2, 3, 10));
  back.reset();
  EXPECT_THAT(expire(), ElementsAre(0, 1, 2, 3));
}

TEST_F(WatchSessionTest, AGraceNeedsAWriterAndASaneLength) {
  for (const std::string& bad :
       {std::string("grace: 1"), Owned(10, -1), Owned(10, 86'401), Owned(10, NAN)}) {
    EXPECT_THAT(stream_.Run(bad).error().message(), StartsWith("grace: ")) << bad;
  }
  EXPECT_THAT(stream_.Everything().ids(), SizeIs(4));
}

}  // namespace
}  // namespace ambit::server
