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
using test::Lines;
using test::WatchText;
using ::testing::ElementsAre;
using ::testing::SizeIs;
using ::testing::StartsWith;

wire::SubscribeRequest Request(const std::string& text) {
  return test::ToWire<wire::SubscribeRequest>(
      test::FromText<v1::SubscribeRequest>("world: 'w' " + text));
}

// A subscriber whose sending thread is stuck in each part until the test takes it.
class Feed {
 public:
  Feed(Engine& engine, const std::string& first)
      : subscriber_(Subscriber::Open(engine, Request(first)).value()),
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
