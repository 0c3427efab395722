// Templates of spheres, boxes and tags, which the core float filters in float, at the rim of every
// shape.
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <optional>
#include <ostream>
#include <vector>

#include "tests/core/core_subject.h"
#include "tests/generators/random.h"
#include "tests/generators/scenes.h"
#include "tests/generators/terrain.h"
#include "tests/harness/effort.h"

namespace ambit::test {
namespace {

struct Grid {
  const char* name;
  int dimensions;
  double offset;
  double spacing;
  std::optional<double> radius = {};  // Of every entity, in spacings.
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
    entity.radius = grid.spacing * grid.radius.value_or(random.Whole(0, 1));
    entity.tags = RandomTags(random);
    entity.group = id % 3;
  }
  return world;
}

// Only the squared kernel has float filters.
std::vector<CoreSetup> FloatFilterSetups() {
  std::vector<CoreSetup> setups = SomeSetups();
  for (CoreSetup& setup : setups) setup.kernel = core::Kernel::kSquared;
  return setups;
}

// Makes one question of a template. All that start with the same `form` have the same parts.
struct FloatFilterMaker {
  oracle::Region Make(int depth) {
    const size_t kind = form.Below(depth == 0 ? 6 : 12);
    if (kind < 5) return Shape();
    if (kind == 5) {
      const uint64_t mask = RandomTags(values);
      if (form.OneIn(2)) return oracle::AnyTag{mask};
      return oracle::AllTags{mask};
    }
    const oracle::Region first = Make(depth - 1);
    if (kind < 8) return !first;
    return kind < 10 ? first && Make(depth - 1) : first || Make(depth - 1);
  }

  oracle::Region Shape() {
    const auto match =
        form.Pick({oracle::Match::kTouches, oracle::Match::kCenter, oracle::Match::kInside});
    const bool fixed = form.OneIn(2);
    const auto placement = fixed ? oracle::Placement::kFixed : oracle::Placement::kAnchored;
    const bool vast = form.OneIn(8);
    const auto near = [&](int least, int most) {
      oracle::Point point;
      for (const double from : anchor) {
        const double offset = grid.spacing * values.Whole(least, most);
        point.push_back(std::clamp(fixed ? from + offset : offset, -1e15, 1e15));
      }
      return point;
    };
    if (form.OneIn(2)) {
      const double steps = form.OneIn(2) ? 4 : values.Whole(0, 5);
      return oracle::Sphere{near(-1, 1), vast ? 1e15 : grid.spacing * steps, match, placement};
    }
    oracle::Box box{near(-3, 0), near(0, 3), match, placement};
    if (vast) box.lo.back() = -1e15;
    return box;
  }

  const Grid& grid;
  const oracle::Point& anchor;
  Random form;
  Random& values;
};

class CrowdTest : public ::testing::TestWithParam<Grid> {};

TEST_P(CrowdTest, EveryoneAsksWhoIsAround) {
  const Grid& grid = GetParam();
  Random random(grid.dimensions);
  Trial trial(NewSubjects(grid.dimensions, FloatFilterSetups()));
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

TEST_P(CrowdTest, NeighboursAskForCompoundRegions) {
  const Grid& grid = GetParam();
  Random random(grid.dimensions);
  Trial trial(NewSubjects(grid.dimensions, FloatFilterSetups()));
  ASSERT_TRUE(trial.Run(UpsertsOf(MakeWorld(grid, random))));

  for (size_t round = 0; round < Repeats(16); ++round) {
    const uint64_t form = random.Bits();
    oracle::Query query;
    query.options.include_anchor = round % 2 == 0;
    for (oracle::Id id = 0; id < 40; ++id) {
      FloatFilterMaker maker{grid, trial.world().at(id).position, Random(form), random};
      oracle::Region region = maker.Shape();
      region = round % 4 == 0 ? region || maker.Shape() : region && maker.Make(3);
      if (round % 5 == 0) region = region && !oracle::Group{};
      query.questions.push_back({region, id});
    }
    ASSERT_TRUE(trial.Run({}, {query})) << "round " << round;
  }
}

// So many ask that what is near a run of them is packed together.
TEST_P(CrowdTest, ManyAskForCompoundRegions) {
  const Grid& grid = GetParam();
  Random random(grid.dimensions);
  oracle::World world = MakeWorld(grid, random);
  std::erase_if(world, [](const auto& entity) { return entity.first >= 100; });
  Trial trial(NewSubjects(grid.dimensions, FloatFilterSetups()));
  ASSERT_TRUE(trial.Run(UpsertsOf(world)));

  for (size_t round = 0; round < Repeats(12); ++round) {
    const uint64_t form = random.Bits();
    oracle::Query query;
    query.options.include_anchor = round % 2 == 0;
    for (const auto& [id, entity] : world) {
      FloatFilterMaker maker{grid, entity.position, Random(form), random};
      oracle::Region region = maker.Shape();
      if (round % 3 != 0) region = region && !maker.Shape() && maker.Make(2);
      query.questions.push_back({region, id});
    }
    ASSERT_TRUE(trial.Run({}, {query})) << "round " << round;
  }
}

INSTANTIATE_TEST_SUITE_P(
    , CrowdTest,
    ::testing::Values(Grid{"Line", 1, 0, 0.7}, Grid{"Whole", 2, 0, 1}, Grid{"Tenths", 3, 0, 0.1},
                      Grid{"OffByAThousand", 2, 1000.1, 0.3}, Grid{"OffByABillion", 3, 1e9, 0.1},
                      Grid{"AtTheLimit", 2, -1e15 + 16, 0.125}, Grid{"Vast", 3, 0, 1e14 + 1},
                      Grid{"FloatsUnderflow", 3, 0, 1e-23}, Grid{"DoublesUnderflow", 2, 0, 1e-162},
                      Grid{"Sixteen", 16, 7, 0.1}, Grid{"Points", 2, 0, 0.3, 0},
                      Grid{"OneRadius", 3, 1e9, 0.1, 1}, Grid{"OneRadiusInFour", 4, 0, 1, 2},
                      Grid{"OneSpeck", 3, 0, 0.7, 1e-6}, Grid{"OneLargeRadius", 2, 0, 0.1, 5},
                      Grid{"OneRadiusUnderflows", 2, 0, 1e-23, 1}),
    ::testing::PrintToStringParamName());

// Off the grid nearly every question is answered in float, where ids that all fit
// travel in 32 bits.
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
    Trial trial(NewSubjects(3, FloatFilterSetups()));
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

// Alone, a question places its figure and descends. Together they move the candidates instead, and
// must agree even on those that lie on a face, an edge or a corner.
TEST(ScatteredCrowdTest, AFigureSelectsTheSameForOneAsForMany) {
  using enum oracle::Match;
  Random random(7);
  for (const Grid& grid :
       {Grid{"Whole", 2, 0, 1}, Grid{"Far", 3, 1e9, 0.1}, Grid{"Near", 3, 0, 1}}) {
    const Terrain terrain{grid.dimensions, Layout::kLattice, 3, 1};
    oracle::World world = MakeWorld(grid, random);
    for (auto& [id, entity] : world) {
      entity.orientation = (id % 2 == 0 ? terrain : Terrain{grid.dimensions}).Orientation(random);
    }
    const oracle::GroundAxes ground = {0, grid.dimensions - 1};
    Trial trial(NewSubjects({grid.dimensions, 0, ground}, SomeSetups()),
                {grid.dimensions, 0, ground});
    ASSERT_TRUE(trial.Run(UpsertsOf(world)));

    const double s = grid.spacing;
    const auto point = [&](double x, double y) {
      oracle::Point all(grid.dimensions, y);
      all[0] = x;
      return all;
    };
    const oracle::Point height =
        grid.dimensions == 3 ? oracle::Point{-2 * s, 3 * s} : oracle::Point();
    const auto placement = random.Pick(
        {oracle::Placement::kTurned, oracle::Placement::kTurned, oracle::Placement::kAnchored});
    for (const oracle::Match match : {kTouches, kCenter, kInside}) {
      const oracle::Region figures[] = {
          oracle::Cone{point(0, 0), point(1, 0), std::numbers::pi / 4, 5 * s, match, placement},
          oracle::Capsule{point(-s, 0), point(2 * s, 0), 3 * s, match, placement},
          oracle::OrientedBox{point(s, 0), point(3 * s, 2 * s), {}, match, placement},
          oracle::Sector{{0, 0}, {0, 1}, std::numbers::pi / 2, 4 * s, height, match, placement},
          oracle::Polygon{{-3 * s, -3 * s, 4 * s, -3 * s, s, 0, s, 4 * s, -3 * s, 2 * s},
                          height,
                          match,
                          placement}};
      for (const oracle::Region& figure : figures) {
        std::vector<oracle::Query> queries(1, {.options = {.order = oracle::Order::kId}});
        for (oracle::Id id = 0; id < Repeats(64); ++id) {
          queries[0].questions.push_back({figure, id});
          queries.push_back({{{figure, id}}, queries[0].options});
        }
        ASSERT_TRUE(trial.Run({}, queries)) << grid.name;
        const auto& answers = trial.observed().front().answers;
        for (size_t i = 1; i < queries.size(); ++i)
          ASSERT_EQ(answers[0][i - 1].ids, answers[i][0].ids);
      }
    }
  }
}

// The search then starts from the few. Ties abound, so its sums must be the usual ones to the bit.
TEST(ScatteredCrowdTest, ManyAskForAFew) {
  Random random(6);
  for (const Grid& grid : {Grid{"Tenths", 2, 1e9, 0.1}, Grid{"Whole", 3, 0, 1}}) {
    oracle::World world = MakeWorld(grid, random);
    for (auto& [id, entity] : world) entity.tags = id % 12 == 0 ? 3 : 2;
    std::vector<CoreSetup> setups = SomeSetups();
    for (CoreSetup& setup : setups) setup.threads = 1;
    Trial trial(NewSubjects(grid.dimensions, setups));
    ASSERT_TRUE(trial.Run(UpsertsOf(world)));

    // The widest finds too much. One anchor is missing, or else repeated.
    for (const double steps : {0, 1, 2, 3, 20}) {
      std::vector<oracle::Query> queries(3);
      queries[1].options = {.include_anchor = true, .order = oracle::Order::kDistance, .limit = 2};
      std::vector<oracle::Id> anchors = IdsOf(world);
      std::erase_if(anchors, [](oracle::Id id) { return id % 7 == 6; });
      anchors.push_back(steps == 3 ? 12 : 9999);
      for (const oracle::Id id : anchors) {
        oracle::Sphere around{.radius = steps * grid.spacing,
                              .placement = oracle::Placement::kAnchored};
        queries[0].questions.push_back({around && oracle::AnyTag{1}, id});
        queries[1].questions.push_back({oracle::AllTags{3} && around, id});
        around.match = oracle::Match::kCenter;
        queries[2].questions.push_back({around && oracle::AnyTag{1}, id});
      }
      ASSERT_TRUE(trial.Run({}, queries)) << grid.name << ", " << steps << " steps";
    }
  }
}

// Hulls and boxes are not tested along such an axis. Leaves that are not full, or whose members
// have gone or fail a test, have lanes that must not be taken for entities all the same.
TEST(ScatteredCrowdTest, AWorldMayBeThinAlongAnyAxis) {
  Random random(5);
  for (size_t round = 0; round < 6; ++round) {
    const size_t thin = round % 3;
    const Grid grid{"Thin", 3, 0, 1};
    oracle::World world;
    for (oracle::Id id = 0; id < (kSanitized ? 120 : 400); ++id) {
      oracle::Point position = {random.Whole(0, 20), random.Whole(0, 20), random.Whole(0, 20)};
      position[thin] = random.Real(0, 0.5);
      world[id] = {.position = position,
                   .radius = round < 3 ? 0.5 : random.Whole(0, 1),
                   .tags = RandomTags(random)};
    }
    Trial trial(NewSubjects(3, FloatFilterSetups()));
    ASSERT_TRUE(trial.Run(UpsertsOf(world)));
    ASSERT_TRUE(trial.Run({.removes = {3, 14, 15, 92, 65}}));

    // Everyone asks, and then a tenth.
    for (const oracle::Id every : {1, 10}) {
      std::vector<oracle::Query> queries(5);
      const uint64_t form = random.Bits();
      for (const auto& [id, entity] : trial.world()) {
        if (id % every != 0) continue;
        constexpr auto kAnchored = oracle::Placement::kAnchored;
        const oracle::Box box{{-3, -3, -3}, {3, 3, 3}, oracle::Match::kTouches, kAnchored};
        const oracle::Box centers{box.lo, box.hi, oracle::Match::kCenter, kAnchored};
        const oracle::Sphere around{.radius = 3, .placement = kAnchored};
        const oracle::Sphere vast{.radius = 1e15, .placement = kAnchored};
        FloatFilterMaker maker{grid, entity.position, Random(form), random};
        queries[0].questions.push_back({box, id});
        queries[1].questions.push_back({centers && oracle::AnyTag{1}, id});
        queries[2].questions.push_back({around, id});
        queries[3].questions.push_back({around && vast, id});
        queries[4].questions.push_back({box && maker.Make(2), id});
      }
      ASSERT_TRUE(trial.Run({}, queries)) << "round " << round << ", every " << every;
    }
  }
}

// Their shared list is so long that it is searched in runs.
TEST(ScatteredCrowdTest, QuestionsInManyDimensionsShareMostOfTheWorld) {
  Random random(8);
  oracle::World world;
  for (oracle::Id id = 0; id < 9000; ++id) {
    for (int axis = 0; axis < 6; ++axis) world[id].position.push_back(random.Whole(0, 9));
    world[id].radius = random.Whole(0, 1);
  }
  Trial trial(NewSubjects(6, SomeSetups()));
  oracle::Query query;
  for (oracle::Id id = 0; id < 24; ++id) {
    const oracle::Sphere around{.radius = 3, .placement = oracle::Placement::kAnchored};
    query.questions.push_back({around, id});
  }
  ASSERT_TRUE(trial.Run(UpsertsOf(world), {query}));
}

// So few ask, in so long a world, that each gets a shortlist of its own.
TEST(ScatteredCrowdTest, DistantQuestionsGetTheirOwnAnswers) {
  const Grid grid{"Road", 2, 1e9, 0.3};
  Random random(4);
  oracle::World world;
  for (oracle::Id id = 0; id < 6000; ++id) {
    world[id] = {.position = {grid.offset + grid.spacing * random.Whole(0, 4000),
                              grid.spacing * random.Whole(0, 3)},
                 .radius = id == 99 ? 100 : grid.spacing * random.Whole(0, 1),
                 .tags = RandomTags(random)};
  }
  Trial trial(NewSubjects(2, FloatFilterSetups()));
  ASSERT_TRUE(trial.Run(UpsertsOf(world)));

  for (size_t round = 0; round < Repeats(8); ++round) {
    const uint64_t form = random.Bits();
    oracle::Query query;
    for (oracle::Id id = 0; id < 21; ++id) {
      FloatFilterMaker maker{grid, world[id].position, Random(form), random};
      oracle::Region region = maker.Shape();
      if (round % 2 == 1) region = region && !maker.Shape() && oracle::AnyTag{5};
      query.questions.push_back({region, id});
    }
    ASSERT_TRUE(trial.Run({}, {query})) << "round " << round;
  }
}

}  // namespace
}  // namespace ambit::test
