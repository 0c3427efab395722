// Templates of plain spheres, the work that the core specialises for, at the rim of every sphere.
#include <gtest/gtest.h>

#include <cmath>
#include <ostream>
#include <vector>

#include "tests/core/core_subject.h"
#include "tests/support/effort.h"
#include "tests/support/random.h"
#include "tests/support/scenes.h"

namespace ambit::test {
namespace {

struct Grid {
  const char* name;
  int dimensions;
  double offset;
  double spacing;
};

void PrintTo(const Grid& grid, std::ostream* out) { *out << grid.name; }

// Entities at grid points, some of them an ulp off, so that most spheres have many on their rim.
oracle::World MakeWorld(const Grid& grid, Random& random) {
  const int half_width = grid.dimensions <= 2 ? 12 : grid.dimensions == 3 ? 5 : 1;
  oracle::World world;
  for (oracle::Id id = 0; id < (kSanitized ? 120 : 500); ++id) {
    oracle::Entity& entity = world[id];
    for (int axis = 0; axis < grid.dimensions; ++axis) {
      const double exact = grid.offset + grid.spacing * random.Whole(-half_width, half_width);
      entity.position.push_back(
          random.OneIn(8) ? std::nextafter(exact, random.Pick({-1e300, 1e300})) : exact);
    }
    entity.radius = grid.spacing * random.Whole(0, 1);
    entity.tags = RandomTags(random);
  }
  return world;
}

class CrowdTest : public ::testing::TestWithParam<Grid> {};

TEST_P(CrowdTest, EveryoneAsksWhoIsAround) {
  const Grid& grid = GetParam();
  Random random(grid.dimensions);
  Trial trial(NewSubjects(grid.dimensions, SomeSetups()));
  ASSERT_TRUE(trial.Run(UpsertsOf(MakeWorld(grid, random))));

  const double reach = 3 * grid.spacing;
  for (const double radius : {0.0, std::nextafter(reach, 0), reach, std::nextafter(reach, 1e300)}) {
    std::vector<oracle::Query> queries(3);
    for (const auto& [id, entity] : trial.world()) {
      const oracle::Sphere around{.radius = radius, .placement = oracle::Placement::kAnchored};
      const oracle::Sphere centers{entity.position, radius, oracle::Match::kCenter};
      queries[0].questions.push_back({around, id});
      queries[1].questions.push_back({centers});
      queries[2].questions.push_back(
          {around && oracle::AnyTag{entity.tags} && !oracle::AllTags{3}, id});
    }
    ASSERT_TRUE(trial.Run({}, queries));
  }
}

INSTANTIATE_TEST_SUITE_P(
    , CrowdTest,
    ::testing::Values(Grid{"Line", 1, 0, 0.7}, Grid{"Whole", 2, 0, 1}, Grid{"Tenths", 3, 0, 0.1},
                      Grid{"OffByAThousand", 2, 1000.1, 0.3}, Grid{"OffByABillion", 3, 1e9, 0.1},
                      Grid{"AtTheLimit", 2, -1e15 + 16, 0.125}, Grid{"Vast", 3, 0, 1e14 + 1},
                      Grid{"FloatsUnderflow", 3, 0, 1e-23}, Grid{"DoublesUnderflow", 2, 0, 1e-162},
                      Grid{"Sixteen", 16, 7, 0.1}),
    ::testing::PrintToStringParamName());

// Off the grid nearly every question is answered in float, where ids that share their high half
// travel as their low half.
TEST(ScatteredCrowdTest, IdsOfEveryWidthComeBackWhole) {
  constexpr oracle::Id kHigh = oracle::Id{1} << 32;
  const std::vector<oracle::Id (*)(oracle::Id)> namings = {
      [](oracle::Id i) { return i; },
      [](oracle::Id i) { return 7 * kHigh + i; },
      [](oracle::Id i) { return kHigh - 100 + i; },
      [](oracle::Id i) { return ~i; },
      [](oracle::Id i) { return i % 40 == 0 ? kHigh + i + 1 : i; },
      [](oracle::Id i) { return i * kHigh; },
  };
  Random random(3);
  for (const auto name : namings) {
    oracle::World world;
    for (oracle::Id i = 0; i < (kSanitized ? 150 : 700); ++i) {
      world[name(i)] = {.position = {random.Real(0, 300), random.Real(0, 300), random.Real(0, 9)},
                        .radius = i == 5 ? 1e6 : random.Real(0, 2)};
    }
    Trial trial(NewSubjects(3, SomeSetups()));
    ASSERT_TRUE(trial.Run(UpsertsOf(world)));

    std::vector<oracle::Query> queries(4);
    queries[1].options.include_anchor = true;
    for (const auto& [id, entity] : world) {
      const oracle::Sphere same{.radius = 30, .placement = oracle::Placement::kAnchored};
      const oracle::Sphere own{.radius = random.Real(5, 40),
                               .placement = oracle::Placement::kAnchored};
      queries[0].questions.push_back({same, id});
      queries[1].questions.push_back({same, id});
      queries[2].questions.push_back({own, id});
      // The anchor is far off, and must not hide a candidate whose low half is the same.
      queries[3].questions.push_back({oracle::Sphere{entity.position, 30}, name(40)});
    }
    ASSERT_TRUE(trial.Run({}, queries));
  }
}

}  // namespace
}  // namespace ambit::test
