// The tree's invariants, and how well it prunes, measured in visits rather than time.
#include "core/tree/tree.h"

#include <cmath>
#include <random>
#include <vector>

#include "core/query/search/search.h"
#include "core/world/snapshot.h"
#include "gtest/gtest.h"
#include "tests/core/tree_invariants.h"

namespace ambit::core {
namespace {

class TreeTest : public testing::Test {
 protected:
  static constexpr double kSide = 1200;
  static constexpr EntityId kCount = 10'000;

  double Uniform(double lo, double hi) { return std::uniform_real_distribution(lo, hi)(random_); }

  void Upsert(EntityId id, double x, double y, double radius = 0.5) {
    writes_.upserts.ids.push_back(id);
    writes_.upserts.positions.insert(writes_.upserts.positions.end(), {x, y});
    writes_.upserts.radii.push_back(radius);
    writes_.upserts.tags.push_back(random_());
  }

  void Scatter(EntityId first, EntityId end) {
    for (EntityId id = first; id < end; ++id) Upsert(id, Uniform(0, kSide), Uniform(0, kSide));
  }

  void Apply() {
    UnknownIds unknown;
    snapshot_.Apply(writes_, workspace_, pool_, unknown);
    writes_.Clear();
  }

  Search::Visits Visit(const Region& region) {
    Program program;
    program.Compile(region, snapshot_.space());
    program.Bind(0, nullptr);
    Search search;
    found_.clear();
    search.Run(Scene(snapshot_), program, {}, kNone, found_);
    return search.visits();
  }

  // Nodes and leaves tested by a search of radius 30, on average.
  double SearchCost() {
    constexpr int kSearches = 400;
    size_t visits = 0;
    for (int i = 0; i < kSearches; ++i) {
      const auto [nodes, leaves] = Visit({Sphere{{Uniform(0, kSide), Uniform(0, kSide)}, {30}}});
      visits += nodes + leaves;
    }
    return static_cast<double>(visits) / kSearches;
  }

  std::mt19937_64 random_{11};
  ThreadPool pool_{1};
  WriteWorkspace workspace_;
  Snapshot snapshot_{{.dimensions = 2}};
  Writes writes_;
  Buffer<Slot> found_;
};

// An even scatter costs about 10.
constexpr double kCheap = 16;

TEST_F(TreeTest, StaysValidWhileItGrowsChurnsAndEmpties) {
  for (int tick = 0; tick < 900; ++tick) {
    for (int i = 0; i < 12; ++i) {
      const EntityId id = random_() % 3000;
      if (tick < 600 && random_() % 4 != 0) {
        // Whole numbers make identical points common.
        Upsert(id, std::floor(Uniform(0, 40)), std::floor(Uniform(0, 40)), id % 50 == 0 ? 1e6 : 0);
      } else {
        writes_.removes.push_back(tick < 600 ? id : (tick - 600) * 12 + i);
      }
    }
    Apply();
    ASSERT_EQ(Validate(snapshot_.tree()), absl::OkStatus()) << "tick " << tick;
  }
  EXPECT_EQ(snapshot_.tree().size(), 0);
  EXPECT_EQ(snapshot_.tree().height(), 1);
}

TEST_F(TreeTest, SkipsWhatIsDisjointAndTakesWhatIsContainedUntested) {
  Scatter(0, kCount);
  Apply();
  const Region all{Box{{-1, -1}, {kSide + 1, kSide + 1}}};
  EXPECT_EQ(Visit(all).nodes, 1);
  EXPECT_EQ(found_.size(), kCount);
  EXPECT_EQ(Visit(Negate(all)).nodes, 1);
  EXPECT_EQ(found_.size(), 0);
  // Only the rim is tested, though most of the world is selected.
  EXPECT_LT(Visit(Negate({Sphere{{600, 600}, {200}}})).leaves, 60);
  EXPECT_GT(found_.size(), kCount * 0.85);
}

TEST_F(TreeTest, OtherShapesPruneAsASphereDoes) {
  Scatter(0, kCount);
  Apply();
  const Search::Visits sphere = Visit({Sphere{{600, 600}, {30}}});
  for (const Region& shape :
       {Region{Circle{{600, 600}, {30}}}, Region{Capsule{{590, 600}, {610, 600}, {20}}},
        Region{Cone{{600, 600}, {1, 0}, {1}, {30}}}}) {
    EXPECT_LE(Visit(shape).leaves, sphere.leaves + 1);
    EXPECT_FALSE(found_.empty());
  }
}

TEST_F(TreeTest, AFarOutlierAndAPileDoNotCollapseTheSubdivision) {
  Scatter(0, kCount);
  Upsert(kCount, 1e15, -1e15);
  for (EntityId id = kCount + 1; id < 11 * kCount; ++id) Upsert(id, -100, -100);
  Apply();
  ASSERT_EQ(Validate(snapshot_.tree()), absl::OkStatus());
  EXPECT_LT(SearchCost(), kCheap);
  EXPECT_LE(snapshot_.tree().height(), 6);
}

TEST_F(TreeTest, PointsSpacedByPowersOfTwoDoNotMakeItTall) {
  for (int id = 0; id < 1100; ++id) Upsert(id, std::ldexp(1e15, -id), 0, 0);
  Apply();
  ASSERT_EQ(Validate(snapshot_.tree()), absl::OkStatus());
  EXPECT_LE(snapshot_.tree().height(), 8);
}

TEST_F(TreeTest, HugeSpheresDoNotInflateTheirNeighbours) {
  Scatter(0, kCount);
  Apply();
  for (EntityId id = 0; id < 200; ++id) {
    Upsert(kCount + id, Uniform(0, kSide), Uniform(0, kSide), 1e6);
    Apply();
  }
  EXPECT_LT(SearchCost(), kCheap) << "added one by one";
  Scatter(0, kCount);
  Apply();
  EXPECT_LT(SearchCost(), kCheap) << "rebuilt";
}

TEST_F(TreeTest, PrunesWellAfterLongWanderingInSmallTicks) {
  Scatter(0, kCount);
  Apply();
  for (int tick = 0; tick < 4000; ++tick) {
    for (int i = 0; i < 100; ++i) {
      const EntityId id = random_() % kCount;
      Coordinates at{};
      snapshot_.tree().ReadCenter(snapshot_.Find(id), at.data());
      writes_.moves.ids.push_back(id);
      for (int axis = 0; axis < 2; ++axis) {
        writes_.moves.positions.push_back(std::clamp(at[axis] + Uniform(-15, 15), 0.0, kSide));
      }
    }
    Apply();
  }
  ASSERT_EQ(Validate(snapshot_.tree()), absl::OkStatus());
  EXPECT_LT(SearchCost(), kCheap);
}

TEST_F(TreeTest, TrafficKeepsItsLeavesAndStillPrunesWell) {
  Scatter(0, kCount);
  Apply();
  int calm_ticks = 0;
  for (int tick = 0; tick < 60; ++tick) {
    const std::vector<Slot> before(snapshot_.tree().slots(), snapshot_.tree().slots() + kCount);
    for (EntityId id = 0; id < kCount; ++id) {
      Coordinates at{};
      snapshot_.tree().ReadCenter(before[id], at.data());
      // The world turns about its middle, each entity at its own pace, and a few teleport.
      const double angle = 0.02 + 0.001 * static_cast<double>(id % 5);
      const double x = at[0] - kSide / 2;
      const double y = at[1] - kSide / 2;
      writes_.moves.ids.push_back(id);
      writes_.moves.positions.push_back(random_() % 2000 == 0 ? Uniform(0, kSide)
                                                              : kSide / 2 + x * std::cos(angle) -
                                                                    y * std::sin(angle));
      writes_.moves.positions.push_back(kSide / 2 + x * std::sin(angle) + y * std::cos(angle));
    }
    Apply();
    ASSERT_EQ(Validate(snapshot_.tree()), absl::OkStatus()) << "tick " << tick;
    ASSERT_LT(SearchCost(), kCheap) << "tick " << tick;
    size_t kept = 0;
    for (Row row = 0; row < kCount; ++row)
      kept += snapshot_.tree().slot(row) == before[row] ? 1 : 0;
    calm_ticks += kept > kCount * 0.9 ? 1 : 0;
  }
  EXPECT_GT(calm_ticks, 40);
}

TEST_F(TreeTest, PrunesWellWhenFilledAFewAtATime) {
  for (EntityId id = 0; id < kCount; id += 4) {
    Scatter(id, id + 4);
    Apply();
  }
  ASSERT_EQ(Validate(snapshot_.tree()), absl::OkStatus());
  EXPECT_LT(SearchCost(), kCheap);
}

}  // namespace
}  // namespace ambit::core
