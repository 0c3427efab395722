#include <gtest/gtest.h>

#include <cstddef>
#include <numeric>
#include <vector>

#include "ambit/client.h"
#include "tests/allocation/count.h"
#include "tests/recovery/sidecar.h"

namespace ambit::test {
namespace {

TEST(SdkCallsTest, MovingAskingAndReadingAllocateNothingOnceTheyHaveBeenDone) {
  Sidecar server;
  server.Start();
  World world = Client(server.address()).CreateWorld("w", {.history = 4}).value();
  Tick tick = world.NewTick();
  std::vector<EntityId> ids(500);
  std::iota(ids.begin(), ids.end(), 0);
  for (const EntityId id : ids) ASSERT_TRUE(tick.Upsert({.id = id, .position = {id, 0, 0}}).ok());
  ASSERT_TRUE(world.Run(tick).ok());

  size_t rows = 0;
  for (int round = 0; round < 8; ++round) {
    const size_t before_writing = this_thread_allocations;
    tick.Clear();
    bool ok = true;
    for (const EntityId id : ids) ok &= tick.Move(id, {id + 0.1, round, 0}).ok();
    const auto ask = [&](const auto& query) { ok &= tick.Ask(query).ok(); };
    ask(Sphere({round, 0, 0}, 30));
    ask(Query(Around(9) && !AnyTag(1) && Turned(Cone({0, 0, 0}, {1, 0, 0}, 1, 5))).For(7));
    ask(Query(Circle({1, 2}, 3).Height(0, 1) || Box({0, 0, 0}, {1, 1, 1})).WithPositions());
    ask(Nearest(3).From({1, 2, 3}).Within(50).Where(InGroup(0)));
    ask(Query(Around(2)).ForEach(ids));
    ask(Cast({0, 0, 0}, {9, 0, 0}).Radius(1));
    ask(LineOfSight(1, 9));
    ask(Pairs());
    size_t made = this_thread_allocations - before_writing;
    ASSERT_TRUE(ok);

    const Reply reply = world.Run(tick).value();
    const size_t before_reading = this_thread_allocations;
    for (uint32_t query = 0; query < 8; ++query) {
      const Answers answers = reply[QueryTicket{query}];
      for (size_t question = 0; question < answers.size(); ++question)
        rows += answers[question].count;
    }
    made += this_thread_allocations - before_reading;
    EXPECT_TRUE(round < 4 ? round > 0 || made > 0 : made == 0) << made << " in round " << round;
  }
  EXPECT_GT(rows, 0);
}

}  // namespace
}  // namespace ambit::test
