// The histories check that conservative answers are supersets within the kernel's error. Which
// superset is up to the kernel, but it must follow from the world's state alone.
#include <gtest/gtest.h>

#include <cstddef>
#include <vector>

#include "tests/core/core_subject.h"
#include "tests/generators/query_maker.h"
#include "tests/generators/scenes.h"
#include "tests/harness/effort.h"

namespace ambit::test {
namespace {

constexpr size_t kEntities = 400;

// Reaches `world` the long way: from other positions and among other entities, a few at a time.
void BuildPiecemeal(Subject& subject, const oracle::World& world, const oracle::World& decoys) {
  ASSERT_EQ(subject.Run(UpsertsOf(decoys), {}).error, "");
  oracle::Writes writes;
  for (const auto& [id, entity] : world) {
    writes.upserts.emplace_back(id, entity);
    writes.removes.push_back(kEntities + id);
    if (id % 10 == 9) {
      ASSERT_EQ(subject.Run(writes, {}).error, "");
      writes = {};
    }
  }
}

class ConservativeTest : public ::testing::TestWithParam<Scene> {};

TEST_P(ConservativeTest, AnswersDependOnlyOnTheState) {
  for (const int dimensions : {2, 3, 8}) {
    Random random(dimensions);
    const oracle::World world = GetParam().MakeWorld(random, dimensions, kEntities);
    const oracle::World decoys = GetParam().MakeWorld(random, dimensions, 2 * kEntities);
    QueryMaker maker(world, dimensions, random);
    std::vector<oracle::Query> queries;
    for (size_t i = 0; i < Repeats(16); ++i) {
      queries.push_back(i % 4 == 3 ? maker.MakeCrowdQuery(20) : maker.MakeQuery(2));
      queries.back().options = {.conservative = true, .order = oracle::Order::kId};
    }

    for (const CoreSetup& setup : kSanitized ? SomeSetups() : EverySetup()) {
      CoreSubject plain(NewWorld(dimensions), {setup.kernel});
      const ObservedTick expected = plain.Run(UpsertsOf(world), queries);
      ASSERT_EQ(expected.error, "");
      CoreSubject subject(NewWorld(dimensions), setup);
      BuildPiecemeal(subject, world, decoys);
      ASSERT_TRUE(subject.Run({}, queries).answers == expected.answers)
          << subject.Name() << " in " << dimensions << " dimensions";
    }
  }
}

INSTANTIATE_TEST_SUITE_P(, ConservativeTest,
                         ::testing::ValuesIn(AllScenes().begin(), AllScenes().end()),
                         ::testing::PrintToStringParamName());

// Shows that the choice of kernel has an effect, and so that the trials of both are two trials.
TEST(ConservativeKernelTest, SortedAcceptsSomeNearMissesOnEitherSide) {
  Random random(1);
  const oracle::World world = SceneNamed("uniform").MakeWorld(random, 3, 5000);
  CoreSubject subject(NewWorld(3), {core::Kernel::kSorted});
  const oracle::Region sphere = oracle::Sphere{{0, 0, 0}, 400};
  for (const oracle::Region& region : {sphere, !sphere}) {
    const ObservedTick tick =
        subject.Run(UpsertsOf(world), {Asking(region, {.conservative = true})});
    ASSERT_EQ(tick.error, "");
    EXPECT_GT(tick.answers[0][0].count, Select(world, region).size());
  }
}

}  // namespace
}  // namespace ambit::test
