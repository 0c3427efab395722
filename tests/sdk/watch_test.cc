// Watch handles and subscriptions, against a real server behind a relay that delays and loses.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <chrono>
#include <map>
#include <numeric>
#include <optional>
#include <random>
#include <set>
#include <span>
#include <string>
#include <thread>
#include <utility>
#include <vector>

#include "ambit/client.h"
#include "client/cpp/src/watch/event_columns.h"
#include "proto/wire/messages.h"
#include "server/server.h"
#include "tests/harness/temp_dir.h"
#include "tests/sdk/faulty_relay.h"

namespace ambit::test {
namespace {

using namespace std::chrono_literals;
using ::testing::ElementsAre;
using ::testing::IsEmpty;
using ::testing::StartsWith;
using Ids = std::vector<EntityId>;

std::string Say(EntityId id, Change change) {
  constexpr const char* kWords[] = {"enter",   "replace", "band",     "ended",
                                    "removed", "capped",  "unmatched"};
  return kWords[static_cast<int>(change)] + (" " + std::to_string(id) + "; ");
}

std::string Say(const Events& events) {
  std::string text;
  events.ForEach([&](WatchKey, EntityId id, Change change, int) { text += Say(id, change); });
  for (const WatchKey key : events.ended) text += "end of " + std::to_string(key) + "; ";
  return text;
}

// As in "7: 1 2; ".
std::string Say(const Due& due) {
  std::string text;
  for (size_t i = 0, row = 0; i < due.keys.size(); ++i) {
    text += std::to_string(due.keys[i]) + ":";
    for (const EntityId id : due.ids.subspan(row, due.counts[i])) text += " " + std::to_string(id);
    row += due.counts[i];
    text += "; ";
  }
  return text;
}

template <typename T>
std::vector<T> Copy(std::span<const T> values) {
  return {values.begin(), values.end()};
}

Ids Members(const Watch& watch) { return Copy(watch.members()); }

Shape Near(double radius) { return Sphere({0}, radius); }

// The parameter turns recovery on.
class WatchTest : public ::testing::TestWithParam<bool> {
 protected:
  WatchTest() {
    for (const EntityId id : {1, 2, 3}) Put(id, 10.0 * id);
    EXPECT_TRUE(other_.Run(std::exchange(tick_, Tick(1))).ok());
  }

  void Put(EntityId id, double x) { ASSERT_TRUE(tick_.Upsert({id, {x}}).ok()); }

  WatchCallbacks Listen(const std::string& name = "") {
    const auto note = [this, name](const WatchEvent& e) { heard_ += name + Say(e.id, e.change); };
    return {note, note, note, note, [this, name](WatchKey) { heard_ += name + "end; "; }};
  }
  std::string Heard() { return std::exchange(heard_, ""); }

  Result<Reply> Run(const CallOptions& options = {}) {
    tick_.SetFrame(++sequence_);
    return world_.Run(std::exchange(tick_, Tick(1)), options);
  }
  void Send() {
    tick_.SetFrame(++sequence_);
    ASSERT_TRUE(world_.Send(std::exchange(tick_, Tick(1))).ok());
  }
  void RunAndLoseTheReply() {
    relay_.LoseReplyTo(sequence_ + 1);
    ASSERT_EQ(Run().status().code(), Code::kUnavailable);
  }
  void RunAndBeRefused() {
    ASSERT_TRUE(tick_.SetBody(1, "no such body").ok());
    ASSERT_EQ(Run().status().code(), Code::kNotFound);
  }

  // Adds a watch with key 7 and takes its first members.
  Watch Start(const WatchSpec& spec, const std::string& name = "") {
    Watch watch = tick_.AddWatch(7, spec, Listen(name)).value();
    EXPECT_TRUE(Run().ok());
    Heard();
    return watch;
  }

  void AgreeWhateverGoesWrong(bool with_callbacks);

  const TempDir directory_;
  const std::unique_ptr<server::Server> server_ =
      server::Server::Start({.listen = "unix:" + directory_.File("s")}).value();
  const Client direct_{server_->address(), {.timeout = 60s}};
  World other_ = direct_.CreateWorld("w", {.dimensions = 1}).value();
  FaultyRelay relay_{"unix:" + directory_.File("r"), server_->address()};
  const Client relayed_{"unix:" + directory_.File("r"), {.timeout = 60s}};
  World world_ = relayed_.OpenWorld("w", {.recover = GetParam()}).value();
  Tick tick_{1};
  uint64_t sequence_ = 0;
  std::string heard_;
};

TEST(WatchSpecTest, ABadValueIsNamed) {
  Tick tick(1);
  const auto refusal = [&](const WatchSpec& spec) {
    return tick.AddWatch(spec).status().message();
  };
  EXPECT_THAT(refusal(Around(1)), StartsWith("region.sphere.placement: "));
  EXPECT_THAT(refusal(!Visible()), StartsWith("region.negation.visible: needs anchors"));
  EXPECT_THAT(refusal(SeenBy(SeenBy(AnyTag(1)))),
              StartsWith("region.seen_by: cannot hold another"));
  EXPECT_THAT(refusal(Margin(Near(1), -1)), StartsWith("region.margin.margin: -1 is negative"));
  EXPECT_THAT(refusal(WatchSpec(Near(1)).StayWhile(SameGroup())), StartsWith("stay.group.group: "));
  EXPECT_THAT(refusal(WatchSpec(Near(1)).LeaveMargin(-1)), StartsWith("leave_margin: "));
  EXPECT_THAT(refusal(WatchSpec(Near(1)).Cap(1)), StartsWith("distance_from: "));
  EXPECT_THAT(refusal(WatchSpec(Near(1)).Budget(1)), StartsWith("distance_from: "));
  EXPECT_THAT(refusal(WatchSpec(Near(1)).For(1).Bands({2, 2})), StartsWith("bands: must rise"));
  EXPECT_THAT(refusal(WatchSpec(Near(1)).ForEach(Ids{1, 2})), StartsWith("anchors: has 2 rows"));
  EXPECT_THAT(tick.ChangeWatch(Watch(), Near(1)).message(), StartsWith("watch: is an empty"));
}

TEST(EventColumnsTest, NettingKeepsTheEffect) {
  internal::EventColumns events;
  for (const auto& [id, change] : {std::pair(1, Change::kEntered),
                                   {2, Change::kEntered},
                                   {3, Change::kLeftRemoved},
                                   {4, Change::kBand},
                                   {1, Change::kLeftCapped},
                                   {2, Change::kBand},
                                   {3, Change::kEntered},
                                   {4, Change::kLeftUnmatched}}) {
    events.AddRow(7, id, change, 0);
  }
  events.Net();
  EXPECT_EQ(Say(events.View()), "enter 2; replace 3; unmatched 4; ");
}

TEST(EventColumnsTest, DueIsJoinedAcrossPartsAndMustAddUp) {
  internal::EventColumns events;
  for (wire::Events piece : {wire::Events{.due = wire::Due{{8, 7}, {1, 1}, {5, 1}}}, wire::Events(),
                             wire::Events{.due = wire::Due{{7, 9}, {2, 1}, {2, 3, 4}}}}) {
    ASSERT_TRUE(events.AddPiece(piece));
  }
  EXPECT_TRUE(events.WellFormed());
  EXPECT_EQ(Say(events.due.View()), "8: 5; 7: 1 2 3; 9: 4; ");
  wire::Events short_of_ids{.due = wire::Due{{6}, {2}, {1}}};
  EXPECT_FALSE(events.AddPiece(short_of_ids) && events.WellFormed());
}

TEST(EventColumnsTest, JoinedDueIsTheUnionLessThoseThatHaveSinceLeft) {
  const auto tick = [](const Ids& due, const std::map<EntityId, Change>& changes) {
    internal::EventColumns events{.due = {{7}, {static_cast<uint32_t>(due.size())}, due}};
    for (const auto& [id, change] : changes) events.AddRow(7, id, change, 0);
    return events;
  };
  for (const bool netted : {false, true}) {
    internal::EventColumns events = tick({1, 2, 3, 4}, {{5, Change::kLeftCapped}});
    events.Append(tick({4}, {{1, Change::kLeftCapped}, {2, Change::kLeftCapped}}));
    if (netted) events.Net();
    internal::EventColumns later = tick({2, 5}, {{2, Change::kEntered}, {5, Change::kEntered}});
    later.Append(tick({6}, {{1, Change::kEntered}, {3, Change::kBand}}));
    events.Append(std::move(later));
    events.NetDue();
    EXPECT_EQ(Say(events.due.View()), "7: 2 3 4 5 6; ");
  }
}

TEST_P(WatchTest, EachWatchHasItsOwnBudgetInEveryTick) {
  const std::vector<uint32_t> budgets = {0, 2};
  const auto watches =
      tick_.AddWatches(Ids{6, 7}, WatchSpec(Near(99)).From({0}).Budget(Each(budgets))).value();
  EXPECT_EQ(Say(Run()->due()), "7: 1 2; ");
  const Reply idle = Run().value();
  EXPECT_EQ(Say(idle.due()), "7: 1 3; ");
  EXPECT_EQ(Say(idle.events()), "");
  ASSERT_TRUE(tick_.ChangeWatch(watches[1], Near(99)).ok());
  EXPECT_EQ(Say(Run()->due()), "");
}

TEST_P(WatchTest, WhoWasDueInALateOrOvertakenReplyIsDueInTheNextUnlessItLeft) {
  const Watch watch = tick_.AddWatch(7, WatchSpec(Near(99)).From({0}).Budget(1)).value();
  relay_.Hold();
  ASSERT_EQ(Run({.timeout = 1ms}).status().code(), Code::kDeadlineExceeded);
  relay_.Release();
  Send();
  tick_.Remove(2);
  EXPECT_EQ(Say(Run()->due()), "7: 1 3; ");
  EXPECT_EQ(Say(world_.Wait()->due()), "");
  Send();
  tick_.DropWatch(watch);
  EXPECT_EQ(Say(Run()->due()), "");
}

TEST_P(WatchTest, ABudgetIsSetAgainAfterABrokenStream) {
  const Watch watch = Start(WatchSpec(Near(25)).From({0}).Budget(2));
  RunAndLoseTheReply();
  RunAndBeRefused();
  EXPECT_EQ(Say(Run()->due()), "7: 1 2; ");
}

TEST_P(WatchTest, WatchesHoldingAnIdAreThoseWhoseHandlesContainIt) {
  const auto holding = [&](EntityId id) { return Copy(world_.WatchesHolding(id)); };
  auto watches =
      tick_.AddWatches(Ids{9, 4, 7}, WatchSpec(Around(15)).ForEach(Ids{1, 3, 3})).value();
  ASSERT_TRUE(Run().ok());
  EXPECT_THAT(holding(2), ElementsAre(4, 7, 9));
  EXPECT_THAT(holding(1), IsEmpty());
  watches[2] = {};
  EXPECT_THAT(holding(2), ElementsAre(4, 9));
  tick_.Remove(3);
  ASSERT_TRUE(Run().ok());
  EXPECT_THAT(holding(2), ElementsAre(9));

  ASSERT_TRUE(direct_.DeleteWorld("w").ok());
  world_ = direct_.CreateWorld("w", {.dimensions = 1}).value();
  EXPECT_THAT(holding(2), IsEmpty());
  Put(2, 0);
  ASSERT_TRUE(tick_.ChangeWatch(watches[0], Near(1)).ok());
  EXPECT_EQ(Say(Run()->events()), "");
  EXPECT_THAT(holding(2), ElementsAre(9));
}

TEST_P(WatchTest, AHandleKeepsMembersAndBands) {
  const Watch watch =
      tick_.AddWatch(7, WatchSpec(Near(25)).From({0}).Bands({15}), Listen()).value();
  EXPECT_FALSE(watch.active() || watch.ended());
  EXPECT_EQ(Say(Run()->events()), "enter 1; enter 2; ");
  EXPECT_EQ(Heard(), "enter 1; enter 2; ");
  EXPECT_EQ(watch.band(2), 1);
  ASSERT_TRUE(tick_.Move(1, {16}).ok());
  tick_.Remove(2);
  Put(2, 5);
  ASSERT_TRUE(Run().ok());
  EXPECT_EQ(Heard(), "band 1; replace 2; ");
  EXPECT_EQ(std::vector(watch.bands().begin(), watch.bands().end()), (std::vector<uint8_t>{1, 0}));
  tick_.DropWatch(watch);
  EXPECT_EQ(Say(Run()->events()), "ended 1; ended 2; end of 7; ");
  EXPECT_EQ(Heard(), "ended 1; ended 2; end; ");
  EXPECT_TRUE(watch.ended() && watch.members().empty());
}

TEST_P(WatchTest, TheOrderOfCallsWinsWithinATemplate) {
  const std::vector<Ids> parties = {{}, {9}, {3}, {2, 3}};
  std::vector<Watch> watches =
      tick_.AddWatches(WatchSpec(Sphere({0}, Each(Ids{35, 25, 15, 5}))).Always(Each(parties)))
          .value();
  tick_.DropWatch(watches[0]);
  watches[1] = {};
  tick_.DropWatch(watches[3]);
  ASSERT_TRUE(tick_.ChangeWatch(watches[3], Near(25)).ok());
  ASSERT_TRUE(Run().ok());
  EXPECT_TRUE(watches[0].ended());
  EXPECT_THAT(Members(watches[2]), ElementsAre(1, 3));
  EXPECT_THAT(Members(watches[3]), ElementsAre(1, 2));
  EXPECT_EQ(direct_.GetWorldInfo("w")->watches, 2);
}

TEST_P(WatchTest, AKeyPassesToANewHandle) {
  const Watch old = Start(Near(25), "old ");
  const Watch heir = tick_.AddWatch(7, Sphere({25}, 6), Listen("new ")).value();
  tick_.DropWatch(old);
  EXPECT_EQ(Say(Run()->events()), "unmatched 1; enter 3; ");
  EXPECT_EQ(Heard(), "old ended 1; old ended 2; old end; new enter 2; new enter 3; ");
  EXPECT_TRUE(heir.active());
}

TEST_P(WatchTest, DestroyingAHandleDropsItsWatchInSilence) {
  Start(Near(25));
  RunAndBeRefused();
  EXPECT_EQ(Say(Run()->events()), "ended 1; ended 2; end of 7; ");
  EXPECT_EQ(Heard(), "");
  EXPECT_EQ(direct_.GetWorldInfo("w")->watches, 0);
}

TEST_P(WatchTest, ARefusedTickLeavesHandlesAsTheyWere) {
  const Watch kept = Start(Near(25));
  const Watch added = tick_.AddWatch(Near(99), Listen()).value();
  tick_.DropWatch(kept);
  RunAndBeRefused();
  RunAndLoseTheReply();
  ASSERT_TRUE(Run().ok());
  EXPECT_EQ(Heard(), "");
  EXPECT_THAT(Members(kept), ElementsAre(1, 2));
  EXPECT_FALSE(added.active() || added.ended());
}

TEST_P(WatchTest, ALateReplysEventsComeWithTheNext) {
  const Watch watch = Start(Near(25));
  relay_.Hold();
  tick_.Remove(1);
  ASSERT_EQ(Run({.timeout = 1ms}).status().code(), Code::kDeadlineExceeded);
  relay_.Release();
  Put(1, 0);
  EXPECT_EQ(Say(Run()->events()), "removed 1; enter 1; ");
  EXPECT_EQ(Heard(), "removed 1; enter 1; ");
}

TEST_P(WatchTest, RunBringsTheEventsOfTheResultsThatItOvertakes) {
  const Watch watch = Start(Near(25));
  Put(3, 0);
  Send();
  tick_.Remove(3);
  EXPECT_EQ(Say(Run()->events()), "enter 3; removed 3; ");
  EXPECT_EQ(Heard(), "enter 3; removed 3; ");
  EXPECT_EQ(Say(world_.Wait()->events()), "");
}

TEST_P(WatchTest, AfterABrokenStreamOnlyTheDifferenceIsReported) {
  const Watch watch = Start(WatchSpec(Near(25)).LeaveMargin(10).From({0}).Bands({15}));
  ASSERT_TRUE(tick_.Move(2, {29}).ok());
  tick_.Remove(1);
  Put(4, 0);
  RunAndLoseTheReply();
  RunAndBeRefused();
  EXPECT_EQ(Say(Run()->events()), "removed 1; enter 4; ");
  EXPECT_THAT(Members(watch), ElementsAre(2, 4));
}

TEST_P(WatchTest, AChangeBehindARefusedRestorationLosesNoLeave) {
  const Watch watch = Start(Near(25));
  RunAndLoseTheReply();
  ASSERT_TRUE(tick_.SetBody(1, "no such body").ok());
  Send();
  ASSERT_TRUE(tick_.ChangeWatch(watch, Sphere({25}, 6)).ok());
  EXPECT_EQ(Say(Run()->events()), "unmatched 1; enter 3; ");
}

TEST_P(WatchTest, AWatchThatCannotBeSetAgainEnds) {
  const Watch good = Start(Near(25));
  World other = direct_.OpenWorld("w").value();
  Tick others = other.NewTick();
  const Watch holder = others.AddWatch(99, Near(1)).value();
  ASSERT_TRUE(other.Run(others).ok());
  const Watch bad = tick_.AddWatch(99, Near(25), Listen()).value();
  RunAndLoseTheReply();
  // With recovery, the catch-up has the watch, which fails alone.
  Code code = Code::kUnavailable;
  for (int tries = 0; tries < 9 && code == Code::kUnavailable; ++tries)
    code = Run().status().code();
  EXPECT_EQ(code, GetParam() ? Code::kOk : Code::kAlreadyExists);
  ASSERT_TRUE(Run().ok());
  EXPECT_EQ(Heard(), "end; ");
  EXPECT_EQ(bad.status().code(), Code::kAlreadyExists);
  EXPECT_THAT(Members(good), ElementsAre(1, 2));
}

TEST_P(WatchTest, AMistypedWatchWhoseReplyWasLostEndsAlone) {
  const Watch good = Start(Near(25));
  const Watch bad = tick_.AddWatch(Expression("nonsense"), Listen()).value();
  RunAndLoseTheReply();
  ASSERT_TRUE(Run().ok());
  EXPECT_EQ(Heard(), "end; ");
  EXPECT_EQ(bad.status().code(), Code::kInvalidArgument);
  EXPECT_THAT(Members(good), ElementsAre(1, 2));
}

TEST_P(WatchTest, AChangeOfAWatchThatHasJustEndedStartsItAgain) {
  const Watch watch = Start(WatchSpec(Around(10)).For(1));
  tick_.Remove(1);
  Send();
  ASSERT_TRUE(tick_.ChangeWatch(watch, WatchSpec(Around(10)).For(3)).ok());
  EXPECT_EQ(Say(Run()->events()), "ended 2; enter 2; ");
  EXPECT_EQ(Heard(), "ended 2; end; enter 2; ");
  EXPECT_TRUE(watch.active());
}

TEST_P(WatchTest, AHandleMovesToAnotherWorldOnlyOnceItsOwnIsGone) {
  const Watch watch = tick_.AddWatch(Near(25), Listen()).value();
  ASSERT_TRUE(Run().ok());
  ASSERT_TRUE(tick_.ChangeWatch(watch, Near(15)).ok());
  EXPECT_THAT(other_.Run(tick_).status().message(), StartsWith("watch: belongs to another"));
  ASSERT_TRUE(direct_.DeleteWorld("w").ok());
  world_ = direct_.CreateWorld("w", {.dimensions = 1}).value();
  Put(1, 0);
  ASSERT_TRUE(Run().ok());
  EXPECT_EQ(Heard(), "enter 1; enter 2; unmatched 2; ");
}

TEST_P(WatchTest, CallbacksMayDestroyAndAddWatchesAndDestroyTheWorld) {
  Watch first;
  Watch second;
  const auto replace = [&](const WatchEvent& event) {
    heard_ += Say(event.id, event.change);
    EXPECT_EQ(world_.Run(tick_).status().code(), Code::kFailedPrecondition);
    EXPECT_FALSE(world_.Poll());
    first = {};
    const auto reopen = [&](const WatchEvent& entered) {
      heard_ += Say(entered.id, entered.change);
      world_ = direct_.OpenWorld("w").value();
    };
    second = tick_.AddWatch(Sphere({25}, 6), {.on_enter = reopen}).value();
    Send();
  };
  first = tick_.AddWatch(Near(99), {.on_enter = replace}).value();
  ASSERT_TRUE(Run().ok());
  ASSERT_TRUE(world_.Wait().ok());
  EXPECT_EQ(Heard(), "enter 1; enter 2; enter 3; ");
}

void WatchTest::AgreeWhateverGoesWrong(bool with_callbacks) {
  constexpr WatchKey kKeys = 3;
  std::mt19937 random(5);
  std::vector<Watch> watches(kKeys);
  std::vector<std::optional<double>> radii(kKeys);
  std::map<WatchKey, std::set<EntityId>> called;
  std::map<WatchKey, std::set<EntityId>> read;
  const auto apply = [](std::set<EntityId>& members, EntityId id, Change change) {
    ASSERT_EQ(members.contains(id), change != Change::kEntered) << Say(id, change);
    if (change == Change::kEntered) members.insert(id);
    if (IsLeave(change)) members.erase(id);
  };
  size_t due = 0;
  const auto take = [&](const Result<Reply>& reply) {
    if (!reply.ok()) return false;
    reply->events().ForEach(
        [&](WatchKey key, EntityId id, Change change, int) { apply(read[key], id, change); });
    reply->due().ForEach([&](WatchKey key, EntityId id) { EXPECT_TRUE(read[key].contains(id)); });
    due += reply->due().ids.size();
    return true;
  };
  const auto note = [&](const WatchEvent& e) { apply(called[e.key], e.id, e.change); };

  const WatchCallbacks callbacks = with_callbacks ? WatchCallbacks{note, note} : WatchCallbacks();

  for (int round = 0; round < 120; ++round) {
    if (random() % 2 == 0) relay_.LoseReplyTo(sequence_ + 1 + random() % 3);
    for (int ticks = 0; ticks < 4; ++ticks) {
      const bool refused = random() % 5 == 0;
      if (refused) {
        ASSERT_TRUE(tick_.SetBody(1, "no such body").ok());
      }
      Put(random() % 8, random() % 40);
      for (int calls = refused ? 0 : random() % 3; calls > 0; --calls) {
        const WatchKey key = random() % kKeys;
        const double radius = random() % 40;
        const WatchSpec spec = WatchSpec(Near(radius)).From({0}).Budget(key);
        const int call = random() % 4;
        radii[key] = call < 2 ? std::optional(radius) : std::nullopt;
        if (call == 1 && !watches[key].ended()) {
          ASSERT_TRUE(tick_.ChangeWatch(watches[key], spec).ok());
        } else if (call == 2) {
          tick_.DropWatch(watches[key]);
        } else {
          watches[key] = {};
          called[key].clear();
          if (radii[key]) watches[key] = tick_.AddWatch(key, spec, callbacks).value();
        }
      }
      if (random() % 2 == 0) {
        Send();
      } else {
        take(Run({.timeout = random() % 3 == 0 ? 0ms : 60s}));
      }
      // The earlier rounds are played without the index.
      for (EntityId id = 0; id < 8 && round >= 80; ++id) {
        const Ids holding = Copy(world_.WatchesHolding(id));
        Ids want;
        for (WatchKey key = 0; key < kKeys; ++key) {
          if (watches[key].contains(id)) want.push_back(key);
        }
        ASSERT_EQ(holding, want) << "round " << round << ", id " << id;
      }
    }
    while (world_.in_flight() > 0) take(world_.Wait());
    // The first reply to come shows which edits were lost, and the second resends them.
    for (int replies = 0, tries = 0; replies < 2; ++tries) {
      ASSERT_LT(tries, 9);
      replies += take(Run()) ? 1 : 0;
    }
    for (WatchKey key = 0; key < kKeys; ++key) {
      Tick ask(1);
      const auto ticket = ask.Ask(radii[key] ? Region(Near(*radii[key])) : Nothing()).value();
      const Reply reply = other_.Run(ask).value();
      const std::set<EntityId> want(reply[ticket][0].ids.begin(), reply[ticket][0].ids.end());
      ASSERT_EQ(read[key], want) << "round " << round;
      ASSERT_EQ(called[key], with_callbacks ? want : std::set<EntityId>()) << "round " << round;
      if (!with_callbacks && round % 3 != 2) continue;
      ASSERT_EQ(Members(watches[key]), Ids(want.begin(), want.end())) << "round " << round;
    }
  }
  EXPECT_GT(due, 100);
}

TEST_P(WatchTest, HandlesCallbacksAndColumnsAgreeWhateverGoesWrong) {
  AgreeWhateverGoesWrong(true);
}

// Without callbacks, members are merged only when they are read or there is time.
TEST_P(WatchTest, HandlesThatAreSeldomReadAgreeWhateverGoesWrong) { AgreeWhateverGoesWrong(false); }

TEST_P(WatchTest, MembersThatWereNeverReadSurviveABrokenStreamAndTheirWorld) {
  const Watch watch = tick_.AddWatch(7, Near(25)).value();
  ASSERT_TRUE(Run().ok());
  tick_.Remove(1);
  RunAndLoseTheReply();
  RunAndBeRefused();
  Put(4, 0);
  EXPECT_EQ(Say(Run()->events()), "removed 1; enter 4; ");
  Put(5, 0);
  ASSERT_TRUE(Run().ok());
  world_ = direct_.OpenWorld("w").value();
  EXPECT_THAT(Members(watch), ElementsAre(2, 4, 5));
}

TEST_P(WatchTest, OwnershipBegunSurvivesALateReply) {
  EXPECT_THAT(direct_.OpenWorld("w", {.grace = -1ms}).status().message(), StartsWith("grace: "));
  EXPECT_FALSE(Run()->ownership_begun());
  world_ = relayed_.OpenWorld("w", {.grace = 1h}).value();
  relay_.Hold();
  Put(9, 0);
  ASSERT_EQ(Run({.timeout = 1ms}).status().code(), Code::kDeadlineExceeded);
  relay_.Release();
  EXPECT_TRUE(Run()->ownership_begun());
  EXPECT_FALSE(Run()->ownership_begun());
}

class SubscriptionTest : public WatchTest {
 protected:
  Update Next() { return subscription_.Wait(60s).value(); }
  std::vector<double> PositionOf(EntityId id) const {
    return {subscription_.position(id).begin(), subscription_.position(id).end()};
  }

  Subscription subscription_ =
      relayed_.Subscribe("w", {.positions = true, .recover = GetParam()}).value();
};

TEST_P(SubscriptionTest, PositionsAreKeptWhileAnyWatchHasTheMember) {
  EXPECT_FALSE(subscription_.Poll());
  EXPECT_EQ(subscription_.Wait(1ms).status().code(), Code::kDeadlineExceeded);
  const auto watches = subscription_.AddWatches(Sphere({0}, Each(Ids{15, 25}))).value();
  Next();
  EXPECT_THAT(PositionOf(1), ElementsAre(10));
  ASSERT_TRUE(tick_.MoveAll(Ids{1, 2}, std::vector{21.0, 99.0}).ok());
  sequence_ = 39;
  const uint64_t version = Run()->version();
  const Update update = Next();
  EXPECT_EQ(update.version(), version);
  EXPECT_EQ(update.frame(), 40);
  EXPECT_EQ(Ids(update.moved().begin(), update.moved().end()), Ids{1});
  EXPECT_THAT(PositionOf(1), ElementsAre(21));
  EXPECT_THAT(PositionOf(2), IsEmpty());
}

TEST_P(SubscriptionTest, ChosenFieldsAreKeptAndTheirChangesHeard) {
  EXPECT_THAT(direct_.Subscribe("w", {.fields = Fields().WithDistances()}).status().message(),
              StartsWith("fields.distances: "));
  for (const uint32_t number : {0, 64, 65}) {
    EXPECT_EQ(direct_.Subscribe("w", {.fields = Fields().WithField(number)}).status().message(),
              "fields: WithField() takes a number from 1 to 63");
    EXPECT_THAT(Tick(1).Ask(Query().WithField(number)).status().message(),
                ::testing::HasSubstr("from 1 to 63"));
  }
  subscription_ =
      relayed_
          .Subscribe("w", {.recover = GetParam(), .fields = Fields().WithPriorities().WithBodies()})
          .value();
  const Watch watch = subscription_.AddWatch(Near(25)).value();
  EXPECT_THAT(Copy(Next().changed().priorities), ElementsAre(1, 1));
  ASSERT_TRUE(tick_.DefineBody({"cart", {0}, {1}}).ok() && tick_.SetBody(2, "cart").ok());
  ASSERT_TRUE(tick_.Move(1, {11}).ok() && tick_.SetPriority(3, 4).ok());
  ASSERT_TRUE(Run().ok());
  const Update update = Next();
  EXPECT_THAT(Copy(update.changed().ids), ElementsAre(2));
  EXPECT_THAT(Copy(update.changed().bodies), ElementsAre("cart"));
  EXPECT_TRUE(update.moved().empty() && PositionOf(2).empty());
  EXPECT_EQ(subscription_.fields(3).count, 0);

  relay_.LoseNextUpdate();
  ASSERT_TRUE(tick_.SetPriority(2, 5).ok() && tick_.MoveAll(Ids{1, 3}, std::vector{99., 0.}).ok());
  ASSERT_TRUE(Run().ok());
  EXPECT_EQ(subscription_.Wait(60s).status().code(), Code::kUnavailable);
  EXPECT_EQ(Say(Next().events()), "unmatched 1; enter 3; ");
  const Answer kept = subscription_.fields(2);
  EXPECT_EQ(kept.count, 1);
  EXPECT_THAT(Copy(kept.ids), ElementsAre(2));
  EXPECT_THAT(Copy(kept.priorities), ElementsAre(5));
  EXPECT_THAT(Copy(kept.bodies), ElementsAre("cart"));
  EXPECT_TRUE(kept.positions.empty() && kept.tags.empty());
  EXPECT_THAT(Copy(subscription_.fields(3).priorities), ElementsAre(4));
  EXPECT_EQ(subscription_.fields(1).count, 0);
}

TEST_P(SubscriptionTest, AChangeOfPositionOrOfAnotherChosenFieldGivesBoth) {
  subscription_ =
      direct_.Subscribe("w", {.fields = Fields().WithPositions().WithPriorities()}).value();
  const Watch watch = subscription_.AddWatch(Near(25)).value();
  Next();
  ASSERT_TRUE(tick_.SetPriority(1, 4).ok() && tick_.Move(2, {21}).ok() && Run().ok());
  const Update update = Next();
  EXPECT_THAT(Copy(update.moved()), ElementsAre(2));
  EXPECT_THAT(Copy(update.changed().ids), ElementsAre(1, 2));
  EXPECT_THAT(Copy(update.changed().positions), ElementsAre(10, 21));
  EXPECT_THAT(Copy(update.changed().priorities), ElementsAre(4, 1));
}

TEST_P(SubscriptionTest, ChoosingPositionsAsAFieldAlsoTellsMovesFromTeleports) {
  subscription_ = direct_.Subscribe("w", {.fields = Fields().WithPositions()}).value();
  const Watch watch = subscription_.AddWatch(Near(25)).value();
  Next();
  ASSERT_TRUE(tick_.Move(1, {1}).ok() && tick_.Teleport(2, {2}).ok());
  ASSERT_TRUE(Run().ok());
  const Update update = Next();
  EXPECT_EQ(update.moved().size(), 2);
  EXPECT_THAT(Copy(update.teleported()), ElementsAre(2));
  EXPECT_THAT(Copy(update.changed().positions), ::testing::UnorderedElementsAre(1, 2));
  EXPECT_THAT(Copy(subscription_.fields(2).positions), ElementsAre(2));
  EXPECT_THAT(PositionOf(2), ElementsAre(2));
}

TEST_P(SubscriptionTest, MembersThatAHandleBringsFromAnotherSubscriptionHaveTheirFields) {
  const Watch watch = subscription_.AddWatch(7, Near(15)).value();
  Next();
  subscription_ =
      direct_
          .Subscribe("w", {.positions = true, .recover = GetParam(), .fields = Fields().WithTags()})
          .value();
  ASSERT_TRUE(subscription_.ChangeWatch(watch, Near(25)).ok());
  EXPECT_EQ(Say(Next().events()), "enter 2; ");
  EXPECT_THAT(PositionOf(1), ElementsAre(10));
  EXPECT_THAT(Copy(subscription_.fields(1).tags), ElementsAre(0));
  EXPECT_TRUE(subscription_.fields(1).positions.empty());
}

// Over 4 MiB of each.
TEST_P(SubscriptionTest, DueAndFieldsComeWholeFromManyParts) {
  Ids ids(40'000);
  std::iota(ids.begin(), ids.end(), 10);
  const std::string body(120, 'b');
  ASSERT_TRUE(tick_.DefineBody({body, {0}, {1}}).ok());
  for (const EntityId id : ids) {
    ASSERT_TRUE(tick_.Upsert({.id = id, .position = {0}, .tags = id, .body = body}).ok());
  }
  const Ids keys(ids.begin(), ids.begin() + 15);
  const auto watches =
      tick_.AddWatches(keys, WatchSpec(Near(1)).From({0}).Budget(ids.size())).value();
  const Reply reply = other_.Run(tick_).value();
  EXPECT_THAT(Copy(reply.due().counts), ::testing::ElementsAreArray(Ids(15, ids.size())));
  EXPECT_TRUE(Copy(reply.due().ids.last(ids.size())) == ids);

  subscription_ = direct_.Subscribe("w", {.fields = Fields().WithTags().WithBodies()}).value();
  const Watch follower = subscription_.Follow(keys[0]).value();
  EXPECT_EQ(Next().changed().count, ids.size());
  EXPECT_TRUE(std::ranges::all_of(ids, [&](EntityId id) {
    const Answer row = subscription_.fields(id);
    return row.count == 1 && row.tags[0] == id && row.bodies[0] == body;
  }));
}

TEST_P(SubscriptionTest, AFollowerHearsWhoIsDueAndKnowsWhoSeesWhom) {
  const Watch source = Start(WatchSpec(Near(25)).From({0}).Budget(1));
  const Watch follower = subscription_.Follow(7).value();
  const Watch own = subscription_.AddWatch(3, Near(15)).value();
  while (subscription_.in_flight() > 0) Next();
  EXPECT_THAT(Copy(subscription_.WatchesHolding(1)), ElementsAre(3, 7));
  EXPECT_EQ(Say(Run()->due()), "7: 2; ");
  EXPECT_EQ(Say(Next().due()), "7: 2; ");
  subscription_.DropWatch(follower);
  Next();
  EXPECT_THAT(Copy(subscription_.WatchesHolding(1)), ElementsAre(3));
  EXPECT_THAT(Copy(subscription_.WatchesHolding(2)), IsEmpty());
}

TEST_P(SubscriptionTest, AFollowedKeyOutlivesItsWatch) {
  const Watch follower = subscription_.Follow(7, Listen()).value();
  Next();
  for (int use = 0; use < 2; ++use) {
    Watch watch = tick_.AddWatch(7, Near(15)).value();
    ASSERT_TRUE(Run().ok());
    Next();
    EXPECT_TRUE(follower.active());
    watch = {};
    ASSERT_TRUE(Run().ok());
    Next();
    EXPECT_TRUE(follower.ended());
    EXPECT_EQ(Heard(), "enter 1; ended 1; end; ");
  }
}

TEST_P(SubscriptionTest, ARefusedWatchEndsAlone) {
  const Watch bad = subscription_.AddWatch(Expression("nonsense"), Listen()).value();
  const Watch good = subscription_.AddWatch(Near(15), Listen()).value();
  EXPECT_EQ(subscription_.Wait(60s).status().code(), Code::kInvalidArgument);
  Next();
  EXPECT_EQ(Heard(), "end; enter 1; ");
  EXPECT_EQ(bad.status().code(), Code::kInvalidArgument);
  EXPECT_EQ(subscription_.in_flight(), 0);
}

TEST_P(SubscriptionTest, AfterABrokenStreamOnlyTheDifferenceIsReported) {
  const Watch source = Start(Near(25), "source ");
  const Watch follower = subscription_.Follow(7).value();
  Next();
  relay_.LoseNextUpdate();
  ASSERT_TRUE(tick_.MoveAll(Ids{1, 2, 3}, std::vector{99.0, 2.0, 3.0}).ok());
  ASSERT_TRUE(Run().ok());
  EXPECT_EQ(subscription_.Wait(60s).status().code(), Code::kUnavailable);
  EXPECT_EQ(Say(Next().events()), "unmatched 1; enter 3; ");
  EXPECT_THAT(PositionOf(2), ElementsAre(2));
}

TEST_P(SubscriptionTest, DeletingTheWorldLeavesNoGhosts) {
  subscription_ = direct_.Subscribe("w").value();
  const Watch watch = subscription_.AddWatch(7, Near(15), Listen()).value();
  Next();
  EXPECT_THAT(Copy(subscription_.WatchesHolding(1)), ElementsAre(7));
  ASSERT_TRUE(direct_.DeleteWorld("w").ok());
  EXPECT_EQ(Say(Next().events()), "ended 1; end of 7; ");
  EXPECT_TRUE(subscription_.WatchesHolding(1).empty());
  EXPECT_EQ(Heard(), "enter 1; ended 1; end; ");
  EXPECT_EQ(subscription_.Poll()->status().code(), Code::kNotFound);
  EXPECT_FALSE(subscription_.Poll());
  EXPECT_EQ(subscription_.Wait(60s).status().code(), Code::kNotFound);
  EXPECT_EQ(subscription_.Follow(1).status().code(), Code::kNotFound);
}

// Its world has run far ahead of it.
class SlowReaderTest : public SubscriptionTest {
 protected:
  static constexpr int kTicks = 400;

  void SetUp() override {
    Ids ids(500);
    std::iota(ids.begin(), ids.end(), 0);
    for (const EntityId id : ids) Put(id, 0);
    ASSERT_TRUE(Run().ok());
    subscription_ = direct_.Subscribe("w", {.positions = true}).value();
    watch_ = subscription_.AddWatch(Near(kTicks)).value();
    Next();
    for (int step = 1; step <= kTicks; ++step) {
      tick_.Clear();
      ASSERT_TRUE(tick_.MoveAll(ids, std::vector<double>(ids.size(), step)).ok());
      version_ = other_.Run(tick_)->version();
    }
  }

  Watch watch_;
  uint64_t version_ = 0;
};

TEST_P(SlowReaderTest, UpdatesThatAreNotTakenAreMerged) {
  int updates = 1;
  while (Next().version() < version_) ++updates;
  EXPECT_LT(updates, kTicks / 2);
  EXPECT_THAT(PositionOf(499), ElementsAre(kTicks));
}

TEST_P(SlowReaderTest, ARefusalAmongMergedUpdatesLosesNoMembers) {
  const Watch before = subscription_.AddWatch(OneOf({1})).value();
  const Watch bad = subscription_.AddWatch(Expression("nonsense")).value();
  const Watch after = subscription_.AddWatch(OneOf({2})).value();
  for (int tries = 0; direct_.GetWorldInfo("w")->watches < 3; ++tries) {
    ASSERT_LT(tries, 3000);
    std::this_thread::sleep_for(10ms);
  }
  while (subscription_.in_flight() > 0) {
    ASSERT_NE(subscription_.Wait(60s).status().code(), Code::kDeadlineExceeded);
  }
  EXPECT_THAT(Members(before), ElementsAre(1));
  EXPECT_TRUE(bad.ended());
  EXPECT_THAT(Members(after), ElementsAre(2));
}

INSTANTIATE_TEST_SUITE_P(Recovery, WatchTest, ::testing::Bool());
INSTANTIATE_TEST_SUITE_P(Recovery, SubscriptionTest, ::testing::Bool());
INSTANTIATE_TEST_SUITE_P(Recovery, SlowReaderTest, ::testing::Values(true));

}  // namespace
}  // namespace ambit::test
