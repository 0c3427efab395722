// The SDK merges events into a watch's members long after they come. Whenever a list is read, it
// must be what the positions say.
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <vector>

#include "ambit/client.h"
#include "tests/generators/random.h"
#include "tests/recovery/sidecar.h"

namespace ambit::test {
namespace {

TEST(MembersTest, AreRightHoweverSeldomTheyAreReadAsKeysAreReused) {
  constexpr size_t kEntities = 300;
  constexpr double kReach = 60;
  constexpr double kBandLimit = 20;
  Sidecar server;
  server.Start();
  World world = Client(server.address()).CreateWorld("w", {.dimensions = 1}).value();
  Random random(1);
  std::vector<double> places(kEntities);
  struct Held {
    Watch watch;
    double center;
    bool banded;
  };
  std::map<WatchKey, Held> watches;
  Tick tick(1);
  for (int round = 0; round < 400; ++round) {
    tick.Clear();
    for (EntityId id = 0; id < kEntities; ++id) {
      if (round > 0 && !random.OneIn(round % 50 == 0 ? 1 : 20)) continue;
      ASSERT_TRUE(tick.Upsert({.id = id, .position = places[id] = random.Whole(0, 500)}).ok());
    }
    for (int edit = 0; edit < (round == 0 ? 400 : 4); ++edit) {
      const WatchKey key = random.Below(600);
      if (watches.contains(key) && random.OneIn(2)) {
        tick.DropWatch(watches.at(key).watch);
        watches.erase(key);
        continue;
      }
      const double center = random.Whole(0, 500) + 0.5;
      WatchSpec spec(Sphere(center, kReach));
      const bool banded = random.OneIn(3);
      if (banded) spec.From(center).Bands({kBandLimit});
      watches.insert_or_assign(key, Held{tick.AddWatch(key, spec).value(), center, banded});
    }
    ASSERT_TRUE(world.Run(tick).ok());
    if (round == 250) {
      server.Restart();
      ASSERT_TRUE(RunWhenWhole(world, Tick(1)).ok());
    }
    for (const auto& [key, held] : watches) {
      if (!random.OneIn(round % 130 == 129 ? 1 : 200)) continue;
      std::vector<EntityId> ids;
      std::vector<uint8_t> bands;
      for (EntityId id = 0; id < kEntities; ++id) {
        const double distance = std::abs(places[id] - held.center);
        if (distance > kReach) continue;
        ids.push_back(id);
        bands.push_back(held.banded && distance > kBandLimit ? 1 : 0);
      }
      ASSERT_TRUE(std::ranges::equal(held.watch.members(), ids)) << key << " in " << round;
      ASSERT_TRUE(std::ranges::equal(held.watch.bands(), bands)) << key << " in " << round;
    }
  }
}

}  // namespace
}  // namespace ambit::test
