// What a watch's callback adds to the tick that the game is about to clear.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <chrono>

#include "ambit/client.h"
#include "tests/recovery/sidecar.h"

namespace ambit::test {
namespace {

using ::testing::ElementsAre;

TEST(CallbackWritesTest, TheyGoWithTheNextTickAndOnlyWithThat) {
  Sidecar sidecar;
  sidecar.Start();
  const Client client(sidecar.address(), {.timeout = std::chrono::minutes(1)});
  for (const bool sends : {false, true}) {
    World world = client.CreateWorld(sends ? "send" : "run", {.dimensions = 2}).value();
    Tick tick = world.NewTick();
    const auto step = [&] {
      if (sends) {
        EXPECT_TRUE(world.Send(tick).ok());
      }
      Reply reply = (sends ? world.Wait() : world.Run(tick)).value();
      EXPECT_TRUE(tick.Upsert({9, {50, 0}}).ok());  // No callback made it, so it is cleared.
      tick.Clear();
      return reply;
    };
    Watch added;
    QueryTicket asked;
    const auto enter = [&](const WatchEvent& event) {
      EXPECT_TRUE(tick.Upsert({2, {20, 0}}).ok());
      EXPECT_TRUE(tick.Teleport(2, {30, 0}).ok());
      tick.AddTags(event.id, 4);
      added = tick.AddWatch(Sphere({30, 0}, 1)).value();
      asked = tick.Ask(AnyTag(4)).value();
    };
    ASSERT_TRUE(tick.Upsert({1, {0, 0}}).ok());
    const Watch watch = tick.AddWatch(Sphere({0, 0}, 1), {enter}).value();
    for (int i = 0; i < 2; ++i) ASSERT_TRUE(tick.Ask(Nothing()).ok());
    step();

    tick.Clear();
    const QueryTicket all = tick.Ask(Query().OrderById()).value();
    const Reply reply = step();
    EXPECT_EQ(all.index, 0);
    EXPECT_THAT(reply[all][0].ids, ElementsAre(1, 2));
    EXPECT_THAT(reply[asked][0].ids, ElementsAre(1));
    EXPECT_THAT(added.members(), ElementsAre(2));
    EXPECT_EQ(step().version(), reply.version());
  }
}

}  // namespace
}  // namespace ambit::test
