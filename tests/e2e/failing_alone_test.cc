// What a game reads of a question or a watch that failed, while the rest of its tick applied.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <utility>
#include <vector>

#include "tests/e2e/live_server.h"
#include "tests/generators/random.h"

namespace ambit::test {
namespace {

using ::testing::ElementsAre;
using ::testing::ElementsAreArray;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

TEST(FailingAloneTest, AWholeQueryOfLinesOrFitsNeverReadsAsClear) {
  const LiveServer server;
  World world = server.Open("w", 2);
  Tick tick = world.NewTick();
  ASSERT_TRUE(tick.Upsert({1, {0, 0}}).ok());
  const QueryTicket lines = tick.Ask(LineOfSight({1, 1}, 1).AtFrame(9).WithPositions()).value();
  const QueryTicket fit = tick.Ask(Fit("mistyped", {5, 5})).value();
  const QueryTicket none = tick.Ask(Fit(Sphere({0, 0}, 1)).Limit(0)).value();
  const QueryTicket cast = tick.Ask(Cast({5, 5}, {6, 6}).For(9)).value();
  const QueryTicket open = tick.Ask(Cast({5, 5}, {6, 6})).value();
  const Reply reply = world.Run(tick).value();
  for (const Answer& answer : {reply[lines][0], reply[lines][1], reply[fit][0], reply[none][0]}) {
    EXPECT_FALSE(answer.status.ok());
    EXPECT_FALSE(answer.clear());
    EXPECT_EQ(answer.count, 1);
    EXPECT_THAT(answer.ids, ElementsAre(kUnknownBlocker));
  }
  EXPECT_THAT(reply[lines][1].positions, ElementsAre(0, 0));
  EXPECT_FALSE(reply[cast][0].clear());
  EXPECT_TRUE(reply[open][0].clear());
}

// The SDK sends many queries of one form as a template, and splits the answers again.
TEST(FailingAloneTest, ManyQueriesAnswerAsEachDoesInATickOfItsOwn) {
  const LiveServer server;
  World world = server.Open("w", 2);
  Tick tick = world.NewTick();
  Random random(1);
  const auto point = [&] { return Point{random.Whole(0, 20), random.Whole(0, 20)}; };
  for (EntityId id = 0; id < 200; ++id) {
    ASSERT_TRUE(tick.Upsert({.id = id, .position = point(), .radius = 0.5, .tags = id % 4}).ok());
  }
  ASSERT_TRUE(world.Run(tick).ok());

  Tick many = world.NewTick();
  std::vector<std::pair<QueryTicket, Reply>> expected;
  const auto ask = [&](const auto& query) {
    tick.Clear();
    ASSERT_TRUE(tick.Ask(query).ok());
    expected.emplace_back(many.Ask(query).value(), world.Run(tick).value());
  };
  for (int i = 0; i < 40; ++i) {
    const EntityId anchor = random.Below(220);
    ask(Query(Sphere(point(), random.Whole(1, 3))).OrderById().WithPositions());
    ask(Query(Around(3) && !AnyTag(1 + random.Below(2))).For(anchor).OrderById());
    ask(Query(Around(2)).For(7).OrderByDistance().Limit(1 + i % 2));
    ask(Query(Around(2)).ForEach(std::vector<EntityId>{anchor, 3}).OrderById());
    ask(Query(OneOf({anchor})));
    ask(Cast(point(), point()));
    ask(LineOfSight(random.Below(200), anchor));
    ask(Fit("mistyped", point()));
  }
  const Reply reply = world.Run(many).value();
  for (const auto& [ticket, alone] : expected) {
    const Answers answers = alone[QueryTicket{}];
    ASSERT_EQ(reply[ticket].size(), answers.size());
    EXPECT_EQ(reply[ticket].status().message(), answers.status().message());
    for (size_t i = 0; i < answers.size(); ++i) {
      const Answer answer = reply[ticket][i];
      EXPECT_EQ(answer.status.message(), answers[i].status.message()) << ticket.index;
      EXPECT_THAT(answer.ids, ElementsAreArray(answers[i].ids)) << ticket.index;
      EXPECT_THAT(answer.positions, ElementsAreArray(answers[i].positions)) << ticket.index;
      EXPECT_THAT(answer.fractions, ElementsAreArray(answers[i].fractions)) << ticket.index;
    }
  }
}

TEST(FailingAloneTest, ARefusalNamesAQueryByItsTicketThoughOthersWereJoined) {
  const LiveServer server(Transport::kUnix, {.limits = {.listed_ids = 2}});
  World world = server.Open("w", 2);
  Tick tick = world.NewTick();
  const Region disc = Sphere({0, 0}, 1);
  for (int i = 0; i < 100; ++i) ASSERT_TRUE(tick.Ask(disc).ok());
  ASSERT_TRUE(tick.Ask(OneOf({1, 2, 3})).ok());
  EXPECT_THAT(world.Run(tick).status().message(), HasSubstr("queries[100].region"));
}

TEST(FailingAloneTest, EachMistypedWatchEndsWithItsOwnMistake) {
  const LiveServer server;
  World world = server.Open("w", 2);
  Tick tick = world.NewTick();
  ASSERT_TRUE(tick.Upsert({1, {0, 0}}).ok());
  std::vector<EntityId> left;
  const Watch changed =
      tick.AddWatch(Everything(), {.on_leave = [&](const WatchEvent& e) { left.push_back(e.id); }})
          .value();
  ASSERT_TRUE(world.Run(tick).ok());

  tick.Clear();
  ASSERT_TRUE(tick.Upsert({2, {0, 0}}).ok());
  ASSERT_TRUE(tick.ChangeWatch(changed, Expression("spere(0,0; 1)")).ok());
  const Watch stay =
      tick.AddWatch(WatchSpec(Everything()).StayWhile(!Expression("visible"))).value();
  const Watch orphan = tick.AddWatch(WatchSpec(Around(1)).For(9)).value();
  const Watch good = tick.AddWatch(Expression("sphere(0,0; 1)")).value();
  ASSERT_TRUE(world.Run(tick).ok());
  EXPECT_TRUE(changed.ended() && stay.ended() && orphan.ended());
  EXPECT_THAT(changed.status().message(), HasSubstr("region.expression: column 1"));
  EXPECT_THAT(stay.status().message(), HasSubstr("stay.negation.visible: needs anchors"));
  EXPECT_TRUE(orphan.status().ok());
  EXPECT_THAT(left, ElementsAre(1));
  EXPECT_THAT(changed.members(), IsEmpty());
  EXPECT_THAT(good.members(), ElementsAre(1, 2));

  tick.Clear();
  ASSERT_TRUE(tick.ChangeWatch(changed, Expression("all")).ok());
  ASSERT_TRUE(world.Run(tick).ok());
  EXPECT_TRUE(changed.status().ok());
  EXPECT_THAT(changed.members(), ElementsAre(1, 2));
}

}  // namespace
}  // namespace ambit::test
