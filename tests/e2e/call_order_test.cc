// The server applies a tick's writes kind by kind, so the SDK must fold its calls to make their
// order win. The model here applies each call as it is made.
#include <gtest/gtest.h>

#include <cstddef>
#include <memory>
#include <string>
#include <vector>

#include "tests/e2e/live_server.h"
#include "tests/e2e/sdk_subject.h"
#include "tests/generators/scenes.h"
#include "tests/harness/trial.h"
#include "tests/harness/verdict.h"

namespace ambit::test {
namespace {

class CallOrderTest : public ::testing::Test {
 protected:
  void Call(const oracle::Writes& write) {
    ASSERT_TRUE(AddWrites(write, tick_).ok());
    Apply(write, model_);
  }

  template <typename Real>
  void MoveSeveral(size_t id_count) {
    oracle::Writes writes;
    std::vector<EntityId> ids(random_.Below(4));
    std::vector<Real> positions;
    for (EntityId& id : ids) {
      id = random_.Below(id_count);
      const auto x = static_cast<Real>(random_.Real(-9, 9));
      const auto y = static_cast<Real>(random_.Real(-9, 9));
      positions.insert(positions.end(), {x, y});
      writes.moves.emplace_back(id, oracle::Point{x, y});
    }
    ASSERT_TRUE(tick_.MoveAll(ids, positions).ok());
    Apply(writes, model_);
  }

  void CallAtRandom(size_t id_count) {
    const EntityId id = random_.Below(id_count);
    const oracle::Entity entity = SceneNamed("uniform").MakeEntity(random_, 2);
    switch (random_.Below(10)) {
      case 0:
        return Call({.removes = {id}});
      case 1:
        return Call({.moves = {{id, entity.position}}});
      case 2:
        return MoveSeveral<float>(id_count);
      case 3:
        return MoveSeveral<double>(id_count);
      case 4:
        return Call({.patches = {{.id = id, .radius = entity.radius}}});
      case 5:
        return Call({.patches = {{.id = id, .tags = entity.tags}}});
      case 6:
        return Call({.patches = {{.id = id, .clear_tags = entity.tags}}});
      case 7:
        return Call({.patches = {{.id = id, .set_tags = entity.tags}}});
      default:
        return Call({.upserts = {{id, entity}}});
    }
  }

  // Runs the tick, and says how the world then differs from the model.
  std::string RunAndCompare() {
    const Result<Reply> reply = world_.Run(tick_);
    if (!reply.ok()) return reply.status().message();
    tick_.Clear();
    const oracle::Query all = Asking({}, {.positions = true, .radii = true, .tags = true});
    const ObservedTick seen = reader_->Run({}, {all});
    if (!seen.error.empty()) return seen.error;
    return Verdict(model_, all.questions[0], all.options).Fault(seen.answers[0][0], 1);
  }

  LiveServer server_;
  World world_ = server_.Open("arena", 2);
  std::unique_ptr<Subject> reader_ = server_.NewSubject("arena", 2);
  Tick tick_ = world_.NewTick();
  oracle::World model_;
  Random random_{1};
};

TEST_F(CallOrderTest, SpawnedThenRemovedIsGoneAndTheReverseExists) {
  Call({.upserts = {{1, {{0, 0}}}}});
  Call({.removes = {1}});
  Call({.removes = {2}});
  Call({.upserts = {{2, {{0, 0}}}}});
  EXPECT_EQ(RunAndCompare(), "");
  EXPECT_EQ(IdsOf(model_), std::vector<EntityId>{2});
}

TEST_F(CallOrderTest, RandomCallsActAsIfOneAtATime) {
  for (int tick = 0; tick < 1500; ++tick) {
    const size_t id_count = random_.Pick({1, 3, 40});
    for (size_t calls = random_.Below(8 * id_count); calls > 0; --calls) CallAtRandom(id_count);
    ASSERT_EQ(RunAndCompare(), "") << "tick " << tick;
  }
}

}  // namespace
}  // namespace ambit::test
