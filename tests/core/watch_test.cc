// What the models of watches cannot see: refusals, limits, memory, work, ownership and threads.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <atomic>
#include <chrono>
#include <cmath>
#include <map>
#include <memory>
#include <numeric>
#include <set>
#include <string>
#include <thread>
#include <vector>

#include "absl/strings/str_cat.h"
#include "core/tick/population.h"
#include "core/tick/subscription.h"
#include "core/world/registry.h"
#include "tests/core/tick_fixture.h"
#include "tests/generators/random.h"

namespace ambit::test {
namespace {

using core::Change;
using core::EntityId;
using std::chrono::seconds;
using ::testing::ElementsAre;
using ::testing::IsEmpty;
using ::testing::StartsWith;

// Such as "1: +3 -4u; end 1", by key.
std::string Text(const core::Events& events) {
  static constexpr std::array kSigns = {"+", "~", "=", "-", "-", "-", "-"};
  static constexpr std::array kReasons = {"", "", "", "e", "r", "c", "u"};
  std::map<uint64_t, std::string> runs;
  for (size_t run = 0, row = 0; run < events.keys.size(); ++run) {
    for (const size_t end = row + events.counts[run]; row < end; ++row) {
      const auto change = static_cast<size_t>(events.changes[row]);
      absl::StrAppend(&runs[events.keys[run]], " ", kSigns[change], events.ids[row],
                      kReasons[change]);
    }
  }
  std::string text;
  const auto separator = [&text] { return text.empty() ? "" : "; "; };
  for (const auto& [key, rows] : runs) absl::StrAppend(&text, separator(), key, ":", rows);
  for (const uint64_t key : std::set(events.ended.begin(), events.ended.end())) {
    absl::StrAppend(&text, separator(), "end ", key);
  }
  return text;
}

// Sums events, and fails on one that does not fit those before it.
struct Members {
  void Apply(const core::Events& events) {
    for (size_t run = 0, row = 0; run < events.keys.size(); ++run) {
      std::set<EntityId>& ids = by_key[events.keys[run]];
      for (const size_t end = row + events.counts[run]; row < end; ++row) {
        const Change change = events.changes[row];
        ASSERT_EQ(ids.contains(events.ids[row]), change != Change::kEntered) << events.ids[row];
        if (change == Change::kEntered) ids.insert(events.ids[row]);
        if (change >= Change::kLeftEnded) ids.erase(events.ids[row]);
      }
      if (ids.empty()) by_key.erase(events.keys[run]);
    }
  }

  std::map<uint64_t, std::set<EntityId>> by_key;
};

core::Watches Disc(uint64_t key, double x, double radius) {
  return {.keys = {key}, .region = {core::Sphere{{x, 0}, {radius}}}};
}

core::Watches Around(uint64_t key, EntityId anchor, double radius) {
  return {.keys = {key},
          .region = {core::Sphere{.radius = {radius}, .placement = core::Placement::kAnchored}},
          .anchors = {anchor}};
}

core::Tick Move(EntityId id, double x) { return {.writes = {.moves = {{id}, {x, 0}}}}; }

class InterestTest : public TickFixture {
 protected:
  std::string EventsOf(core::TickRunner& runner, const core::Tick& tick) {
    EXPECT_EQ(runner.Run(world_, tick, result_), absl::OkStatus());
    return Text(result_.events);
  }
  std::string EventsOf(const core::Tick& tick) { return EventsOf(*runner_, tick); }

  std::string Next(core::Subscription& subscription) {
    return subscription.TryNext(update_) ? Text(update_.events) : "none";
  }

  core::TickRunner other_{pool_};
  core::Update update_;
};

TEST_F(InterestTest, ARefusedTickChangesNoWatchAndLosesNoEvent) {
  EXPECT_EQ(EventsOf({.watches = {Disc(1, 0, 1)}}), "1: +0 +1");
  EXPECT_EQ(EventsOf(other_, {.writes = {.removes = {1}}, .watches = {Disc(2, 9, 0)}}), "2: +9");
  const std::vector<double> before = State();

  const auto spoiled = [](const auto& spoil) {
    core::Watches watches = Disc(3, 0, 5);
    spoil(watches);
    return watches;
  };
  const std::vector<std::pair<std::string, core::Watches>> faults = {
      {"keys: 2 is", Disc(2, 0, 1)},
      {"region.sphere.radius", Disc(3, 0, -1)},
      {"anchors", spoiled([](auto& w) { w.anchors = {1, 2}; })},
      {"stay.sphere.radius", spoiled([](auto& w) { w.stay = Disc(0, 0, NAN).region; })},
      {"leave_margin", spoiled([](auto& w) { w.leave_margin = {-1}; })},
      {"leave_margin", spoiled([](auto& w) { w.leave_margin = {1, 1}; })},
      {"cap", spoiled([](auto& w) { w.cap = {1, 1}; })},
      {"distance_from", spoiled([](auto& w) { w.cap = {1}; })},
      {"distance_from", spoiled([](auto& w) { w.bands = {1}; })},
      {"distance_from", spoiled([](auto& w) { w.distance_from = {1}; })},
      {"distance_from", spoiled([](auto& w) { w.budget = {1}; })},
      {"budget", spoiled([](auto& w) { w.budget = {1, 1}; })},
      {"bands: must rise", spoiled([](auto& w) { w.bands = {2, 2}; })},
      {"bands: has 256", spoiled([](auto& w) { w.bands.resize(256); })},
      {"always.counts", spoiled([](auto& w) { w.always = {{1}, {2}}; })},
      {"members.counts", spoiled([](auto& w) { w.members = {{1}, {1, 0}}; })},
      {"member_bands", spoiled([](auto& w) { w.member_bands = {1}; })},
      {"member_bands: 256", spoiled([](auto& w) { w.members = {{1}}, w.member_bands = {256}; })},
  };
  for (const auto& [message, fault] : faults) {
    core::Tick tick = Move(0, 100);
    tick.drop_watches = {1};
    tick.watches = {Disc(4, 0, 9), fault};
    EXPECT_THAT(std::string(Run(tick).message()), StartsWith("watches[1]." + message));
  }
  core::Tick unknown_body = {.drop_watches = {1}, .watches = {Disc(4, 0, 9)}};
  unknown_body.writes.patches = {{.ids = {0}, .extras = {.bodies = {"none"}}}};
  EXPECT_FALSE(Run(unknown_body).ok());

  EXPECT_EQ(State(), before);
  EXPECT_EQ(world_.Summarize().watches, 2U);
  EXPECT_EQ(EventsOf({}), "1: -1r");
}

TEST_F(InterestTest, WatchesMakeNoVersionAndLastAsLongAsTheirRunner) {
  core::Subscription gateway(world_, pool_, {}, false);
  gateway.Request({.follows = {1}});
  EXPECT_EQ(Next(gateway), "");
  EXPECT_EQ(EventsOf({.watches = {Disc(1, 0, 1)}}), "1: +0 +1");
  EXPECT_EQ(result_.version, 1U);
  EXPECT_EQ(Next(gateway), "1: +0 +1");
  runner_->ReleaseMemory();
  EXPECT_EQ(EventsOf(Move(1, 5)), "1: -1u");
  EXPECT_EQ(Next(gateway), "1: -1u");
  runner_.reset();
  EXPECT_EQ(Next(gateway), "1: -0e; end 1");
  EXPECT_EQ(world_.Summarize().watches, 0U);
}

TEST_F(InterestTest, AWatchCarriedToAnotherStreamReportsOnlyTheDifferenceToEach) {
  core::Subscription gateway(world_, pool_, {}, false);
  EXPECT_EQ(EventsOf({.stamp = {7, 1}, .watches = {Disc(1, 0, 1)}}), "1: +0 +1");
  gateway.Request({.follows = {1}});
  EXPECT_EQ(Next(gateway), "1: +0 +1");

  core::Watches carried = Disc(1, 2, 1);
  carried.members.ids = {2, 50, 2};
  EXPECT_EQ(EventsOf(other_, {.stamp = {7, 2}, .watches = {carried}}), "1: +1 +3 -50r");
  EXPECT_EQ(Next(gateway), "1: -0e +2 +3");
  EXPECT_TRUE(absl::IsAlreadyExists(Run({.stamp = {7, 1}, .watches = {Disc(1, 0, 1)}})));
  EXPECT_EQ(EventsOf({}), "1: -0e -1e; end 1");
}

TEST_F(InterestTest, OnlySoManyOfTheReadersWatchesWaitForALateWritersAnchors) {
  const core::Instant now = core::Instant::clock::now();
  ASSERT_EQ(core::AwaitWriters(world_, {.writers = {7}}, now), absl::OkStatus());
  core::ExpireOwners(world_, now + seconds(1), pool_, {});

  std::atomic<size_t> memory = 0;
  core::Subscription gateway(world_, pool_, {.reader = core::ReaderTerms{.watch_memory = &memory}},
                             false);
  core::Watches watches = Around(1, 100, 1);
  watches.keys.resize(4098);
  std::iota(watches.keys.begin(), watches.keys.end(), 1);
  watches.anchors.assign(watches.keys.size(), 100);
  gateway.Request({.watches = {watches}, .carried = true});
  EXPECT_EQ(Next(gateway), "end 4097; end 4098");
}

TEST_F(InterestTest, WatchesAndFollowsPastTheLimitAreRefused) {
  const core::Limits limits = {.watches = 2};
  SetLimits(limits);
  EventsOf({.watches = {Disc(1, 0, 0), Disc(2, 1, 0), Disc(2, 2, 0)}});
  EXPECT_TRUE(absl::IsResourceExhausted(Run({.watches = {Disc(3, 0, 0)}})));
  EXPECT_EQ(EventsOf({.drop_watches = {1, 1, 8}, .watches = {Disc(3, 0, 0), Disc(2, 2, 0)}}),
            "1: -0e; 3: +0; end 1");

  core::Subscription gateway(world_, pool_, {.limits = limits}, false);
  gateway.Request({.sequence = 4, .follows = {2}});
  EXPECT_EQ(Next(gateway), "");
  EXPECT_EQ(update_.sequence, 4U);
  EXPECT_TRUE(absl::IsResourceExhausted(update_.error));
}

TEST_F(InterestTest, SettingsCountAgainstTheirLimitOnlyWhileTheyAreInUse) {
  SetLimits({.watch_bytes = 100'000});
  core::Watches guild = Disc(1, 0, 0);
  guild.always.ids.resize(1000);
  std::iota(guild.always.ids.begin(), guild.always.ids.end(), 100);
  for (int change = 0; change < 10; ++change)
    EXPECT_EQ(Run({.watches = {guild}}), absl::OkStatus());
  guild.keys = {2, 3, 4};
  EXPECT_TRUE(absl::IsResourceExhausted(Run({.watches = {guild}})));
}

TEST_F(InterestTest, TheLargestWatchEndsWhenThereAreTooManyMembers) {
  SetLimits({.watch_members = 6});
  EXPECT_EQ(EventsOf({.watches = {Disc(1, 0, 1), Disc(2, 9, 3)}}), "1: +0 +1; 2: +6 +7 +8 +9");
  core::Tick tick;
  Add(tick, 20, 9);
  EXPECT_EQ(EventsOf(tick), "2: -6e -7e -8e -9e; end 2");
  EXPECT_EQ(EventsOf(Move(2, 0)), "1: +2");
}

TEST_F(InterestTest, AWatchEndedAtTheLimitReportsNoEntityThatItNeverHad) {
  SetLimits({.watch_members = 4});
  EXPECT_EQ(EventsOf({.watches = {Disc(1, 9, 3)}}), "1: +6 +7 +8 +9");
  core::Tick tick = {.writes = {.removes = {0}}};
  Add(tick, 20, 9);
  EXPECT_EQ(EventsOf(tick), "1: -6e -7e -8e -9e; end 1");
}

TEST_F(InterestTest, WatchesThatThereIsNoTimeForEndRatherThanGoStale) {
  SetLimits({.watch_candidates = 15});
  core::Tick tick;
  for (uint64_t key = 1; key <= 5; ++key) tick.watches.push_back({.keys = {key}});
  EventsOf(tick);
  EXPECT_THAT(result_.events.counts, ElementsAre(10, 10));
  EXPECT_EQ(result_.events.ended.size(), 3U);
  EXPECT_EQ(world_.Summarize().watches, 2U);
}

TEST_F(InterestTest, AStalledSubscriberHoldsOnlyANetDifference) {
  core::Subscription gateway(world_, pool_, {}, true);
  gateway.Request({.watches = {Disc(1, 0, 3)}});
  // Projectiles, each with an id of its own.
  for (EntityId id = 100; id < 2100; ++id) {
    core::Tick tick = Move(1, static_cast<double>(id % 3));
    tick.writes.removes = {id - 1};
    Add(tick, id, 0.5);
    EventsOf(tick);
    ASSERT_LE(gateway.backlog(), 60U);
  }
  Members members;
  int updates = 0;
  for (; gateway.TryNext(update_); ++updates) members.Apply(update_.events);
  EXPECT_EQ(updates, 17);
  EXPECT_EQ(update_.version, result_.version);
  EXPECT_THAT(members.by_key[1], ElementsAre(0, 1, 2, 3, 2099));
  EXPECT_THAT(update_.events.located_ids, ElementsAre(1, 2099));
  EXPECT_THAT(update_.events.positions, ElementsAre(2099 % 3, 0, 0.5, 0));
}

TEST_F(InterestTest, AStalledSubscriberCannotPileUpEndedWatches) {
  constexpr uint64_t kRequests = 200;
  constexpr uint64_t kBeforeWaiting = 16 + 9;  // The queue's, and one past the limit.
  core::Subscription gateway(world_, pool_, {.limits = {.watches = 8}}, false);
  std::atomic<uint64_t> sent = 0;
  const std::jthread requests([&] {
    for (uint64_t key = 1; key <= kRequests; ++key, ++sent) {
      gateway.Request({key, {key - 1}, {Disc(key, 100, 0)}});
    }
  });
  while (sent < kBeforeWaiting) std::this_thread::yield();
  for (int i = 0; i < 200; ++i) EventsOf(Move(1, i % 3));
  EXPECT_EQ(sent, kBeforeWaiting);

  size_t ended = 0;
  while (update_.sequence < kRequests && gateway.Next(update_).ok()) {
    ended += update_.events.ended.size();
  }
  EXPECT_EQ(ended, kRequests - 1);
}

TEST_F(InterestTest, LargeAndSmallUpdatesAreMergedInOrder) {
  core::Subscription stalled(world_, pool_, {}, false);
  core::Subscription never_read(world_, pool_, {}, true);
  stalled.Request({.watches = {Disc(1, 50, 1)}});
  never_read.Request({.watches = {Disc(1, 50, 1)}});
  Members members;
  std::set<EntityId> alive;
  EntityId next = 100;
  for (int stall = 0; stall < 3; ++stall) {
    for (int i = 0; i < 60; ++i) {
      core::Tick tick;
      for (int changes = i % 3 == 0 ? 1 : 100; changes > 0; --changes) {
        if (alive.size() == 150)
          tick.writes.removes.push_back(alive.extract(alive.begin()).value());
        Add(tick, *alive.insert(next++).first, 50);
      }
      EventsOf(tick);
    }
    EXPECT_LE(stalled.backlog(), 16 * 200U + 2 * alive.size());
    while (stalled.TryNext(update_)) members.Apply(update_.events);
    EXPECT_EQ(update_.version, result_.version);
    EXPECT_EQ(members.by_key[1], alive);
  }
}

TEST_F(InterestTest, AStalledSubscriberHearsOfEveryRefusalInOrder) {
  core::Subscription gateway(world_, pool_, {}, false);
  for (uint64_t sequence = 1; sequence <= 40; ++sequence) {
    const double radius = sequence % 10 == 0 ? -1 : 0;
    gateway.Request({sequence, {}, {Disc(1, static_cast<double>(sequence % 10), radius)}});
  }
  Members members;
  std::vector<uint64_t> refused;
  for (uint64_t last = 0; gateway.TryNext(update_); last = update_.sequence) {
    EXPECT_GE(update_.sequence, last);
    members.Apply(update_.events);
    if (!update_.error.ok()) refused.push_back(update_.sequence);
  }
  EXPECT_THAT(refused, ElementsAre(10, 20, 30, 40));
  EXPECT_EQ(update_.sequence, 40U) << "the merged events show every request";
  EXPECT_FALSE(update_.events.empty());
  EXPECT_THAT(members.by_key[1], ElementsAre(9));
}

TEST_F(InterestTest, AKeyIsEitherFollowedOrOwn) {
  EventsOf({.watches = {Disc(1, 0, 1)}});
  core::Subscription gateway(world_, pool_, {}, false);
  gateway.Request({.follows = {1}});
  EXPECT_EQ(Next(gateway), "1: +0 +1");
  gateway.Request({.watches = {Disc(1, 2, 1)}});
  EXPECT_EQ(Next(gateway), "");
  EXPECT_THAT(std::string(update_.error.message()), StartsWith("watches[0].keys"));
  gateway.Request({.drops = {1}, .watches = {Disc(1, 2, 1)}});
  EXPECT_EQ(Next(gateway), "1: -0e +2 +3");
  gateway.Request({.follows = {1}});
  EXPECT_EQ(Next(gateway), "");
  EXPECT_THAT(std::string(update_.error.message()), StartsWith("follows"));
}

TEST_F(InterestTest, ADeletedWorldWakesItsSubscribersAndIsNotKeptAlive) {
  core::Registry registry;
  std::shared_ptr<core::World> world = *registry.Create("zone", {.dimensions = 2});
  const std::weak_ptr<core::World> observed = world;
  ASSERT_EQ(other_.Run(*world, {.stamp = {1, 1}, .watches = {Disc(1, 0, 1)}}, result_),
            absl::OkStatus());
  core::Subscription gateway(*world, pool_, {}, false);
  core::Subscription closed(*world, pool_, {}, false);
  std::thread reader([&] {
    EXPECT_TRUE(absl::IsCancelled(closed.Next(update_)));
    EXPECT_TRUE(absl::IsNotFound(gateway.Next(update_)));
  });
  closed.Close();
  EXPECT_EQ(registry.Delete("zone"), absl::OkStatus());
  reader.join();
  EXPECT_TRUE(absl::IsNotFound(core::Subscription(*world, pool_, {}, false).Next(update_)));
  world = nullptr;
  EXPECT_TRUE(observed.expired());
  gateway.Request({.follows = {1}});
  EXPECT_EQ(Next(gateway), "none");
}

// A grid of 100 by 100 entities, 1 apart, with a watch on every tenth. They are added one by one.
class CrowdInterestTest : public InterestTest {
 protected:
  static constexpr EntityId kFirst = 100;

  void Populate(const std::function<void(core::Watches&)>& adjust) {
    core::Tick tick;
    for (EntityId i = 0; i < 10'000; ++i) {
      tick.writes.upserts.ids.push_back(kFirst + i);
      tick.writes.upserts.positions.push_back(static_cast<double>(i % 100));
      tick.writes.upserts.positions.push_back(std::floor(static_cast<double>(i) / 100));
    }
    EventsOf(tick);
    for (EntityId i = 0; i < 10'000; i += 10) {
      core::Watches watch = Around(i, kFirst + i, 3);
      adjust(watch);
      EventsOf({.watches = {watch}});
    }
    EventsOf(Move(0, -50));
  }

  core::WatchWork WorkOf(const core::Tick& tick) {
    const core::WatchWork before = core::WatchWorkOf(world_);
    EventsOf(tick);
    const core::WatchWork after = core::WatchWorkOf(world_);
    return {after.reviews - before.reviews, after.searches - before.searches,
            after.patches - before.patches, after.indexed - before.indexed};
  }

  void ExpectSmallTicksAreSmall(size_t most_reviews) {
    const core::WatchWork bystander = WorkOf({.writes = {.moves = {{kFirst + 5051}, {52, 51}}}});
    EXPECT_FALSE(result_.events.empty());
    EXPECT_LE(bystander.reviews, most_reviews);
    EXPECT_GT(bystander.patches, 0U);
    EXPECT_LT(bystander.patches, 20U);
    EXPECT_LE(bystander.indexed, most_reviews);

    const core::WatchWork anchor = WorkOf({.writes = {.moves = {{kFirst + 2020}, {70, 70}}}});
    EXPECT_LE(anchor.reviews, 1 + 2 * most_reviews);
    EXPECT_LT(anchor.patches, 40U);
    EXPECT_GE(anchor.indexed, 1U);
    EXPECT_LE(anchor.indexed, 1 + most_reviews);

    const core::WatchWork change = WorkOf({.drop_watches = {10}, .watches = {Disc(20, 5, 5)}});
    EXPECT_EQ(change.reviews, 1U);
    EXPECT_EQ(change.patches + change.indexed, 0U);
  }
};

TEST_F(CrowdInterestTest, ASmallTickCostsWhatItTouched) {
  Populate([](core::Watches&) {});
  ExpectSmallTicksAreSmall(0);
}

TEST_F(CrowdInterestTest, SoItDoesWithMarginsBandsNamesAndOtherShapes) {
  Populate([](core::Watches& watch) {
    watch.region = {core::Circle{.radius = {3}, .placement = core::Placement::kAnchored}};
    watch.leave_margin = {0.1};
    watch.bands = {1, 2};
    watch.always.ids = {watch.anchors[0] + 7};
  });
  ExpectSmallTicksAreSmall(0);
}

TEST_F(CrowdInterestTest, ACapIsReviewedOnlyIfTheWriteMayChangeWhomItKeeps) {
  Populate([](core::Watches& watch) { watch.cap = {4}; });
  ExpectSmallTicksAreSmall(3);
}

TEST_F(CrowdInterestTest, AnUnboundedCapReachesOnlyAsFarAsThoseItKeeps) {
  Populate([](core::Watches& watch) {
    watch.region = {};
    watch.cap = {4};
  });
  ExpectSmallTicksAreSmall(3);
}

TEST_F(CrowdInterestTest, OneBossDoesNotWidenEveryCap) {
  Populate([](core::Watches& watch) {
    watch.region = {};
    watch.cap = {4};
  });
  EventsOf({.writes = {.patches = {{.ids = {kFirst + 9999}, .extras = {.priorities = {5}}}}}});
  EventsOf(Move(0, -51));
  ExpectSmallTicksAreSmall(3);
}

TEST_F(CrowdInterestTest, PartiesAndTheirFogCostWhatTouchedThem) {
  core::Patch parties;
  for (EntityId i = 0; i < 10'000; ++i) {
    parties.ids.push_back(kFirst + i);
    parties.extras.groups.push_back(1 + i % 2500);
    parties.extras.sights.push_back(2);
  }
  Populate([](core::Watches& watch) {
    const core::Region party = {core::Group{}};
    watch.region = watch.keys[0] % 20 == 0 ? core::Region{core::AnyOf{{watch.region, party}}}
                                           : core::Region{core::SeenBy{{party}}};
  });
  EventsOf({.writes = {.patches = {parties}}});
  EventsOf(Move(0, -60));
  // Each party has four watches.
  for (const EntityId mover : {5051, 2020, 2030}) {
    const core::WatchWork work = WorkOf({.writes = {.moves = {{kFirst + mover}, {70, 70}}}});
    EXPECT_FALSE(result_.events.empty());
    EXPECT_LE(work.reviews, 4U);
    EXPECT_LT(work.patches, 40U);
    EXPECT_LE(work.indexed, 8U);
  }
}

TEST_F(CrowdInterestTest, WatchesAddedOneByOneShareTheirDescents) {
  Populate([](core::Watches& watch) {
    const core::Region hidden = core::Negate({core::AnyTag{{watch.keys[0]}}});
    watch.region = {core::AllOf{{watch.region, hidden}}};
  });
  core::Tick tick;
  for (EntityId id = 20'000; id < 25'000; ++id) Add(tick, id, -100);
  const core::WatchWork work = WorkOf(tick);
  EXPECT_EQ(work.reviews, 1000U);
  EXPECT_EQ(work.searches + work.patches + work.indexed, 0U);
}

class OwnershipTest : public InterestTest {
 protected:
  static core::Tick Owned(uint64_t writer, uint64_t sequence, EntityId id, double grace) {
    core::Tick tick = {.stamp = {writer, sequence}, .writes = {.owner = writer}, .grace = grace};
    Add(tick, id, 100);
    return tick;
  }

  std::optional<core::Instant> Expire(int second) {
    return core::ExpireOwners(world_, At(second), pool_, {});
  }
  static core::Instant At(int second) { return core::Instant(seconds(second)); }
};

TEST_F(OwnershipTest, EntitiesGoOnceTheLastCallHasBeenClosedForTheGrace) {
  EventsOf({.watches = {Disc(1, 100, 1)}});
  core::TickRunner second(pool_);
  EventsOf(other_, Owned(7, 1, 20, 5));
  EXPECT_TRUE(result_.ownership_begun);
  EventsOf(other_, Owned(7, 2, 21, 10));
  EXPECT_FALSE(result_.ownership_begun);
  EventsOf(second, {.stamp = {7, 3}});
  EXPECT_EQ(EventsOf({}), "1: +20 +21");

  EXPECT_EQ(other_.Close(At(0)), std::nullopt);
  EXPECT_EQ(Expire(100), std::nullopt);
  EXPECT_EQ(second.Close(At(100)), At(110));
  EXPECT_EQ(Expire(109), At(110));
  EXPECT_EQ(EventsOf({}), "");
  const uint64_t version = result_.version;
  EXPECT_EQ(Expire(110), std::nullopt);
  EXPECT_EQ(EventsOf({}), "1: -20r -21r");
  EXPECT_EQ(result_.version, version + 1);

  EventsOf(other_, Owned(7, 4, 22, 10));
  EXPECT_TRUE(result_.ownership_begun);
}

TEST_F(OwnershipTest, AWriterThatReturnsInTimeKeepsEverything) {
  EventsOf(other_, Owned(7, 1, 20, 5));
  EventsOf(other_, Owned(8, 1, 21, 50));
  EXPECT_EQ(other_.Close(At(0)), At(5));
  EventsOf(Owned(7, 2, 22, 5));
  EXPECT_FALSE(result_.ownership_begun);
  EXPECT_EQ(Expire(10), At(50));
  EXPECT_EQ(Expire(50), std::nullopt);
  EXPECT_EQ(EventsOf({.watches = {Disc(1, 100, 1)}}), "1: +20 +22");
}

TEST_F(OwnershipTest, AnOwnerStaysCarriedAmongManyOtherWriters) {
  EventsOf(Owned(7, 1, 20, 5));
  for (uint64_t writer = 100; writer < 10'000; ++writer) EventsOf({.stamp = {writer, 1}});
  EXPECT_EQ(runner_->Close(At(0)), At(5));
}

TEST_F(OwnershipTest, BadGracesAndTooManyOwnersAreRefused) {
  SetLimits({.owners = 1});
  EventsOf(Owned(7, 1, 20, 86'400));
  const std::vector<double> before = State();
  for (const core::Tick& tick : {Owned(0, 1, 21, 1), Owned(7, 2, 21, -1), Owned(7, 2, 21, 86'401),
                                 Owned(7, 2, 21, NAN), Owned(8, 1, 21, 1)}) {
    EXPECT_THAT(std::string(Run(tick).message()), StartsWith("grace: "));
  }
  EXPECT_EQ(State(), before);
  EXPECT_EQ(Run(Owned(7, 2, 21, 0)), absl::OkStatus());
}

TEST_F(InterestTest, WritersAndSubscribersAtOnceEachSeeEveryChange) {
  constexpr uint64_t kWriters = 3;
  constexpr uint64_t kEverything = 99;
  const auto write = [&](uint64_t writer) {
    Random random(writer);
    core::TickRunner runner(pool_);
    core::TickResult result;
    Members members;
    for (uint64_t sequence = 1; sequence <= 200; ++sequence) {
      core::Tick tick = {.stamp = {writer, sequence}, .queries = {Within({20})}};
      if (sequence == 1) tick.watches = {Disc(writer, 0, 20)};
      for (size_t i = 0, writes = sequence % 5 == 0 ? 30 : sequence % 2; i < writes; ++i) {
        Add(tick, random.Below(60), random.Real(0, 40));
        if (i % 4 == 0) tick.writes.removes.push_back(random.Below(60));
      }
      ASSERT_EQ(runner.Run(world_, tick, result), absl::OkStatus());
      members.Apply(result.events);
      const auto found = result.answers[0][0].ids;
      ASSERT_EQ(members.by_key[writer], std::set(found.begin(), found.end()));
    }
  };

  std::vector<std::unique_ptr<core::Subscription>> gateways;
  std::vector<Members> seen(3);
  std::vector<std::thread> readers;
  for (Members& members : seen) {
    gateways.push_back(std::make_unique<core::Subscription>(world_, pool_, core::TickOptions(),
                                                            &members == &seen[0]));
    readers.emplace_back([&members, &gateway = *gateways.back()] {
      for (core::Update update; update.sequence < 2;) {
        ASSERT_EQ(gateway.Next(update), absl::OkStatus());
        members.Apply(update.events);
      }
    });
  }
  std::vector<std::thread> writers;
  for (uint64_t writer = 1; writer <= kWriters; ++writer) writers.emplace_back(write, writer);
  for (const auto& gateway : gateways) {
    gateway->Request({.sequence = 1, .watches = {{.keys = {kEverything}}}, .follows = {1, 2, 3}});
  }
  for (std::thread& writer : writers) writer.join();
  for (const auto& gateway : gateways) gateway->Request({.sequence = 2});
  for (std::thread& reader : readers) reader.join();

  EventsOf({.queries = {Within({1000})}});
  const Ids all = IdsOf(0);
  for (Members& members : seen) {
    EXPECT_EQ(members.by_key[kEverything], std::set(all.begin(), all.end()));
    members.by_key.erase(kEverything);
    EXPECT_THAT(members.by_key, IsEmpty());
  }
}

}  // namespace
}  // namespace ambit::test
