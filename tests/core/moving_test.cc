// Ticks that move most entities, in every order of ids, and pairs that only just touch.
#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <numeric>
#include <span>
#include <vector>

#include "core/world/snapshot.h"
#include "tests/core/core_subject.h"
#include "tests/core/tree_invariants.h"
#include "tests/generators/random.h"
#include "tests/harness/effort.h"

namespace ambit::test {
namespace {

void ShuffleIds(std::vector<oracle::Id>& ids, Random& random) {
  for (size_t i = 1; i < ids.size(); ++i) std::swap(ids[i], ids[random.Below(i + 1)]);
}

oracle::Query AllTouchingPairs() { return {.questions = {{.collision = oracle::Pairs{}}}}; }

class MovingTest : public ::testing::TestWithParam<int> {
 protected:
  static constexpr oracle::Id kCount = kSanitized ? 120 : 400;

  oracle::Point Somewhere() {
    oracle::Point point(GetParam());
    const double side = 6 * std::pow(kCount, 1.0 / GetParam());
    for (double& coordinate : point) coordinate = random_.Real(0, side);
    return point;
  }

  // Adds a small step for each of `ids` to `writes`, runs them, and checks all that shows.
  ::testing::AssertionResult Step(const std::vector<oracle::Id>& ids, oracle::Writes writes = {}) {
    for (const oracle::Id id : ids) {
      const auto known = trial_.world().find(id);
      oracle::Point to = known == trial_.world().end() ? Somewhere() : known->second.position;
      for (double& coordinate : to) coordinate += random_.Real(-0.3, 0.3);
      writes.moves.emplace_back(id, to);
    }
    oracle::Query around;
    for (int i = 0; i < 20; ++i) around.questions.push_back({oracle::Sphere{Somewhere(), 9}});
    const auto result = trial_.Run(writes, {around, Asking(oracle::AnyTag{4})});
    return result ? trial_.Audit() : result;
  }

  Random random_{static_cast<uint64_t>(GetParam())};
  Trial trial_{NewSubjects(GetParam(), SomeSetups())};
};

TEST_P(MovingTest, EveryOrderOfIdsMovesTheRightEntities) {
  std::vector<oracle::Id> ids(kCount);
  std::iota(ids.begin(), ids.end(), 0);
  ASSERT_TRUE(Step(ids)) << "nobody is there yet";
  oracle::Writes load;
  for (const oracle::Id id : ids) load.upserts.push_back({id, {Somewhere(), 0.5}});
  ASSERT_TRUE(Step(ids, load)) << "added and moved at once";

  for (int round = 0; round < 2; ++round) {
    ASSERT_TRUE(Step(ids)) << "as before";
    ASSERT_TRUE(Step(ids, {.patches = {{.id = ids[9], .radius = 20, .tags = 4}}})) << "patched";
    ASSERT_TRUE(Step(ids, {.removes = {ids[3], ids[70]}})) << "as before, but two have gone";
    ASSERT_TRUE(Step(ids, {.upserts = {{ids[3], {Somewhere()}}, {ids[70], {Somewhere()}}}}))
        << "as before, but two have swapped rows";
    ASSERT_TRUE(Step({ids.begin() + kCount / 3, ids.end()})) << "two in three";
    ASSERT_TRUE(Step({ids.begin(), ids.begin() + 9})) << "a few";

    std::vector<oracle::Id> repeating = ids;
    for (int i = 0; i < 30; ++i) repeating[random_.Below(kCount)] = random_.Below(kCount + 20);
    ASSERT_TRUE(Step(repeating)) << "some twice, some unknown and some left out";
    ASSERT_TRUE(Step(repeating)) << "the same again";

    for (const size_t one_in : {40, 2}) {
      oracle::Writes leaps;
      std::vector<oracle::Id> others;
      for (const oracle::Id id : ids) {
        if (random_.OneIn(one_in)) {
          leaps.moves.emplace_back(id, Somewhere());
        } else {
          others.push_back(id);
        }
      }
      ASSERT_TRUE(Step(others, leaps)) << "one in " << one_in << " leaps";
    }
    ASSERT_TRUE(trial_.Run({}, {AllTouchingPairs()}));
    ShuffleIds(ids, random_);
  }
}

INSTANTIATE_TEST_SUITE_P(Dimensions, MovingTest, ::testing::Values(1, 2, 3, 4, 5));

TEST(LonePairsTest, AreFoundAtTheRimHoweverFarApartTheRestAre) {
  struct Spread {
    int dimensions;
    double offset;
    double side;
    double radius;
  };
  Random random(5);
  for (const auto [dimensions, offset, side, radius] :
       {Spread{1, 0, 2000, 0.5}, Spread{2, 0, 150, 0.5}, Spread{3, -1e9, 60, 0.3},
        Spread{3, 0, 1e15, 1}, Spread{2, 0, 9, 0}, Spread{2, 0, 1e-160, 0}, Spread{7, 3, 20, 1}}) {
    oracle::World world;
    for (oracle::Id id = 0; id < (kSanitized ? 80 : 300); id += 2) {
      oracle::Point point(dimensions);
      for (double& coordinate : point) coordinate = offset + random.Real(0, side);
      world[id] = {point, radius};
      double& moved = point[random.Below(dimensions)];
      moved -= 2 * radius;
      if (random.OneIn(2)) moved = std::nextafter(moved, random.Pick({-1e300, 1e300}));
      world[id + 1] = {point, radius};
    }
    Trial trial(NewSubjects(dimensions, EverySetup()));
    ASSERT_TRUE(trial.Run(UpsertsOf(world), {AllTouchingPairs()})) << side;
    EXPECT_GT(trial.observed()[0].answers[0][0].count, world.size() / 10) << side;
  }
}

// Large enough that every step of a write is shared between threads.
TEST(LargeMoveTest, LeavesEveryCentreInATightTree) {
  constexpr size_t kCount = kSanitized ? 20'000 : 140'000;
  Random random(8);
  core::ThreadPool pool(3);
  core::WriteWorkspace workspace;
  core::Snapshot world({.dimensions = 2});
  core::UnknownIds unknown;
  std::vector<oracle::Id> ids(kCount);
  std::iota(ids.begin(), ids.end(), 0);
  std::vector<double> centers(2 * kCount);
  for (double& coordinate : centers) coordinate = random.Real(0, 4000);
  world.Apply({.upserts = {ids, centers}}, workspace, pool, unknown);

  const std::vector<CoreSetup> setups = SomeSetups();
  for (size_t tick = 0; tick < setups.size() + 2; ++tick) {
    const ForcedTarget target(setups[tick % setups.size()].target);
    if (tick == 1) std::swap(ids[kCount - 2], ids[kCount - 1]);
    if (tick == 2) ShuffleIds(ids, random);
    const size_t movers = tick < setups.size() ? kCount : kCount / 8;
    const double step = tick == setups.size() ? 900 : 2;
    core::Writes writes;
    for (const oracle::Id id : std::span(ids).first(movers)) {
      writes.moves.ids.push_back(id);
      for (const size_t at : {2 * id, 2 * id + 1}) {
        writes.moves.positions.push_back(centers[at] += random.Real(-step, step));
      }
    }
    core::Writes in_float = {.moves = {.ids = writes.moves.ids}};
    in_float.moves.positions_f32.Own().assign(writes.moves.positions.begin(),
                                              writes.moves.positions.end());
    ASSERT_EQ(CheckWrites(in_float, 2, &pool), absl::OkStatus());
    world.Apply(in_float, workspace, pool, unknown);
    ASSERT_EQ(Validate(world.tree()), absl::OkStatus()) << "tick " << tick;
    for (const oracle::Id id : in_float.moves.ids) {
      std::array<double, 2> center{};
      world.tree().ReadCenter(world.Find(id), center.data());
      ASSERT_EQ(center[0], static_cast<float>(centers[2 * id]));
      ASSERT_EQ(center[1], static_cast<float>(centers[2 * id + 1]));
    }
    in_float.moves.positions_f32.Own()[random.Below(2 * movers)] =
        random.Pick<float>({NAN, -INFINITY, std::nextafter(1e15F, INFINITY)});
    EXPECT_FALSE(CheckWrites(in_float, 2, &pool).ok());

    ASSERT_EQ(CheckWrites(writes, 2, &pool), absl::OkStatus());
    world.Apply(writes, workspace, pool, unknown);
    ASSERT_EQ(Validate(world.tree()), absl::OkStatus()) << "tick " << tick;
    std::vector<double> held(2 * kCount);
    for (const oracle::Id id : ids) world.tree().ReadCenter(world.Find(id), &held[2 * id]);
    ASSERT_TRUE(held == centers) << "tick " << tick;

    writes.moves.positions[random.Below(2 * movers)] = random.Pick<double>({NAN, -1.1e15});
    EXPECT_FALSE(CheckWrites(writes, 2, &pool).ok());
  }
}

TEST(IdIndexTest, MatchesAMapWhileIdsComeAndGo) {
  Random random(2);
  core::IdIndex index;
  std::map<oracle::Id, core::Row> model;
  std::vector<oracle::Id> ids;
  for (oracle::Id i = 0; i < 300; ++i) ids.insert(ids.end(), {i, ~i, (i + 1) << 32});
  core::ThreadPool pool(1);
  core::Buffer<core::Row> rows;
  for (int round = 0; round < 60; ++round) {
    for (int i = 0; i < 200; ++i) {
      const oracle::Id id = random.Pick(ids);
      if (model.contains(id) && random.OneIn(2)) {
        index.Erase(model.extract(id).mapped());
        continue;
      }
      const auto [row, added] = index.Insert(id);
      ASSERT_EQ(added, model.emplace(id, row).second);
    }
    // In the order of the rows, those that have gone included, and then in no order. The guess is
    // what the last round found, with a stretch cut out and some rows that do not exist.
    std::vector<oracle::Id> asked(index.ids().begin(), index.ids().end());
    asked.insert(asked.end(), ids.begin(), ids.end());
    std::vector<core::Row> guess(rows.begin(), rows.end());
    for (int i = 0; i < 9 && !guess.empty(); ++i) guess[random.Below(guess.size())] += 1 << 20;
    const auto cut = guess.begin() + guess.size() / 4;
    guess.erase(cut, cut + std::min<size_t>(round, guess.size() / 2));
    index.FindAll(asked, guess, rows, pool);
    for (size_t i = 0; i < asked.size(); ++i) {
      ASSERT_EQ(rows[i], model.contains(asked[i]) ? model[asked[i]] : core::kNone);
      ASSERT_EQ(index.Find(asked[i]), rows[i]);
    }
    ASSERT_EQ(index.size(), model.size());
  }
}

TEST(IdIndexTest, IdsThatCountUpAreFoundBeforeDuringAndAfterAnInterloper) {
  // The second passes 32 bits, and the third wraps round to 0.
  for (const oracle::Id first : {oracle::Id{7}, oracle::Id{UINT32_MAX} - 1, ~oracle::Id{1}}) {
    core::IdIndex index;
    std::map<oracle::Id, core::Row> model;
    const auto check = [&] {
      std::vector<oracle::Id> asked = {1000, first + (oracle::Id{1} << 32)};
      for (oracle::Id id = first - 2; id != first + 8; ++id) asked.push_back(id);
      core::ThreadPool pool(1);
      core::Buffer<core::Row> rows;
      EXPECT_FALSE(index.FindAll(asked, {}, rows, pool));
      for (size_t i = 0; i < asked.size(); ++i) {
        EXPECT_EQ(rows[i], model.contains(asked[i]) ? model[asked[i]] : core::kNone);
        EXPECT_EQ(index.Find(asked[i]), rows[i]);
      }
      EXPECT_EQ(index.has_wide_ids(), !model.empty() && model.rbegin()->first > UINT32_MAX);
    };
    // Each comes if it is not there, and otherwise goes.
    for (const oracle::Id id : std::vector<oracle::Id>{
             first, first + 1, first + 2, first + 3, first + 1, 1000, 1000, first + 1, first + 3,
             first + 2, first, first + 2, first + 1, first + 2}) {
      if (model.contains(id)) {
        index.Erase(model.extract(id).mapped());
      } else {
        model[id] = index.Insert(id).first;
      }
      check();
    }
  }
}

}  // namespace
}  // namespace ambit::test
