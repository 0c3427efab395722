#include <gtest/gtest.h>

#include <algorithm>
#include <cstddef>
#include <numeric>
#include <ostream>
#include <vector>

#include "core/base/buffer.h"
#include "core/tick/tick.h"
#include "tests/allocation/count.h"
#include "tests/generators/random.h"

namespace ambit::core {
namespace {

using test::allocations;

constexpr size_t kEntities = 5000;
constexpr size_t kAskers = 500;

struct Work {
  const char* name;
  size_t movers;
  bool shuffled = false;
  bool watched = false;
};

void PrintTo(const Work& work, std::ostream* out) { *out << work.name; }

TEST(AllocationCountTest, SeesSmallAndLargeBuffers) {
  Buffer<char> buffer;
  for (const size_t bytes : {100, 1 << 22, 1 << 24}) {
    const size_t before = allocations;
    buffer.resize(bytes);
    EXPECT_EQ(allocations, before + 1);
  }
}

class SteadyTickTest : public testing::TestWithParam<Work> {};

// The entities go round a few sets of places, so that no buffer has a reason to keep growing.
TEST_P(SteadyTickTest, AllocatesNothing) {
  const Work& work = GetParam();
  test::Random random(1);
  ThreadPool pool(1);
  TickRunner runner(pool);
  World world({.dimensions = 3});
  TickResult result;

  Tick load;
  Upserts& upserts = load.writes.upserts;
  upserts.ids.resize(kEntities);
  std::iota(upserts.ids.begin(), upserts.ids.end(), 0);
  upserts.radii.assign(kEntities, 0.5);
  for (size_t i = 0; i < 3 * kEntities; ++i) {
    upserts.positions.push_back(random.Real(0, i % 3 == 2 ? 10 : 850));
  }
  const std::vector<EntityId> askers(upserts.ids.begin(), upserts.ids.begin() + kAskers);
  const Region around{Sphere{.radius = {30}, .placement = Placement::kAnchored}};
  if (work.watched) load.watches = {{.keys = askers, .region = around, .anchors = askers}};
  ASSERT_EQ(runner.Run(world, load, result), absl::OkStatus());

  std::vector<EntityId> ids = upserts.ids;
  for (size_t i = 1; work.shuffled && i < kEntities; ++i) {
    std::swap(ids[i], ids[random.Below(i + 1)]);
  }
  ids.resize(work.movers);
  std::vector<Tick> ticks(4);
  for (size_t i = 0; i < ticks.size(); ++i) {
    Moves& moves = ticks[i].writes.moves;
    moves.ids = ids;
    // One set of places is so far from the rest that a large tick rebuilds the tree.
    const double step = i == 0 && work.movers == kEntities ? 100 : 2;
    for (const EntityId id : ids) {
      for (size_t axis = 0; axis < 3; ++axis) {
        moves.positions.push_back(upserts.positions[3 * id + axis] + random.Real(-step, step));
      }
    }
    if (i % 2 == 1) {
      moves.positions_f32.Own().assign(moves.positions.begin(), moves.positions.end());
      moves.positions.clear();
    }
    ticks[i].queries = {
        {.region = around, .questions = kAskers, .anchors = askers, .narrow_ids = work.shuffled},
        {.questions = kAskers, .anchors = askers, .order = Order::kDistance, .limit = 8},
        {.collision = Pairs{}}};
  }

  constexpr size_t kWarmUpTicks = 80;
  for (size_t tick = 0; tick < kWarmUpTicks + 20; ++tick) {
    const size_t before = allocations;
    const absl::Status status = runner.Run(world, ticks[tick % ticks.size()], result);
    const size_t made = allocations - before;
    ASSERT_EQ(status, absl::OkStatus());
    ASSERT_GT(result.answers[0].rows(), kAskers);
    ASSERT_EQ(result.answers[1].rows(), 8 * kAskers);
    ASSERT_EQ(tick < kWarmUpTicks ? 0 : made, 0) << "tick " << tick;
  }
}

INSTANTIATE_TEST_SUITE_P(, SteadyTickTest,
                         testing::Values(Work{"AllMove", kEntities},
                                         Work{"AllMoveInAnotherOrder", kEntities, true},
                                         Work{"FewMove", 50, true},
                                         Work{"AllMoveAndAreWatched", kEntities, false, true},
                                         Work{"FewMoveAndAreWatched", 50, true, true}),
                         testing::PrintToStringParamName());

}  // namespace
}  // namespace ambit::core
