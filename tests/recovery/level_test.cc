// A world's level, and the watches that it blocks, through restarts and outages.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>
#include <fstream>
#include <functional>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "ambit/client.h"
#include "tests/generators/random.h"
#include "tests/recovery/cutting_proxy.h"
#include "tests/recovery/sidecar.h"

namespace ambit::test {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Pair;

using Place = std::array<double, 3>;
using Step = std::function<void(Tick&)>;

void Ok(const Status& status) { EXPECT_TRUE(status.ok()) << status.message(); }

Client Connect(const std::string& address) {
  return Client(address,
                {.timeout = std::chrono::minutes(1), .writer_patience = std::chrono::minutes(1)});
}
World Open(const std::string& address, const WorldOptions& options = {}) {
  return Connect(address).CreateWorld("w", {}, options).value();
}

Result<Reply> Play(World& world, const Step& step) {
  Tick tick(3);
  step(tick);
  return world.Run(tick);
}

// Terrain with doors on it, and an oracle of sight for places that are drawn at random.
struct Valley {
  static constexpr uint32_t kColumns = 12;
  static constexpr double kCell = 4;
  static constexpr double kSide = kCell * (kColumns - 1);
  static constexpr Place kDoor = {0.3, 3, 4};

  double HeightAt(double x, double y) const {
    const auto i = static_cast<size_t>(x / kCell);
    const auto j = static_cast<size_t>(y / kCell);
    const auto at = [&](size_t right, size_t up) {
      return heights[(j + up) * kColumns + i + right];
    };
    const double u = x / kCell - i;
    const double v = y / kCell - j;
    return u > v ? at(0, 0) * (1 - u) + at(1, 0) * (u - v) + at(1, 1) * v
                 : at(0, 0) * (1 - v) + at(0, 1) * (v - u) + at(1, 1) * u;
  }

  bool Blocks(const Place& a, const Place& b) const {
    std::vector<double> fractions = {0, 1};
    for (int line = -static_cast<int>(kColumns); line < static_cast<int>(kColumns); ++line) {
      fractions.insert(
          fractions.end(),
          {(kCell * line - a[0]) / (b[0] - a[0]), (kCell * line - a[1]) / (b[1] - a[1]),
           (kCell * line - a[0] + a[1]) / (b[0] - b[1] - a[0] + a[1])});
    }
    std::set<bool> sides;
    for (const double fraction : fractions) {
      const auto at = [&](int axis) { return std::lerp(a[axis], b[axis], fraction); };
      if (fraction >= 0 && fraction <= 1) sides.insert(at(2) > HeightAt(at(0), at(1)));
    }
    return sides.size() == 2 || std::ranges::any_of(doors, [&](const auto& door) {
             double enter = 0;
             double leave = 1;
             for (int axis = 0; axis < 3; ++axis) {
               const double middle = (door.second[axis] - a[axis]) / (b[axis] - a[axis]);
               const double half = kDoor[axis] / std::abs(b[axis] - a[axis]);
               enter = std::max(enter, middle - half);
               leave = std::min(leave, middle + half);
             }
             return enter < leave;
           });
  }

  std::vector<double> heights = std::vector<double>(size_t{kColumns} * kColumns);
  std::map<EntityId, Place> doors;
};

class OccludedWatchTest : public ::testing::TestWithParam<int> {
 protected:
  static constexpr EntityId kEntities = 40;
  static constexpr EntityId kViewers = 10;
  static constexpr double kReach = 25;

  Place Anywhere() {
    return {random_.Real(0, Valley::kSide), random_.Real(0, Valley::kSide), random_.Real(2, 5)};
  }

  void EditLevel(Tick& tick) {
    const EntityId door = 100 + random_.Below(8);
    if (!valley_.doors.contains(door)) {
      Ok(tick.UpsertObstacle({door, "door", valley_.doors[door] = Anywhere()}));
    } else if (random_.OneIn(4)) {
      tick.RemoveObstacle(door);
      valley_.doors.erase(door);
    } else {
      Ok(tick.MoveObstacle(door, valley_.doors[door] = Anywhere()));
    }
    if (!random_.OneIn(3)) return;
    const uint32_t column = random_.Below(Valley::kColumns - 1);
    const uint32_t row = random_.Below(Valley::kColumns - 1);
    std::vector<double> patch;
    for (const uint32_t offset : {0U, 1U, Valley::kColumns, Valley::kColumns + 1}) {
      patch.push_back(valley_.heights[row * Valley::kColumns + column + offset] =
                          random_.Real(0, 5));
    }
    Ok(tick.SetHeights("terrain", column, row, 2, patch));
  }

  std::vector<EntityId> InView(EntityId viewer) const {
    const Place& eye = places_[viewer];
    std::vector<EntityId> ids;
    for (EntityId id = 0; id < kEntities; ++id) {
      const auto [x, y, z] = places_[id];
      if (id != viewer && std::hypot(x - eye[0], y - eye[1], z - eye[2]) <= kReach &&
          !valley_.Blocks({eye[0], eye[1], eye[2] + 1}, {x, y, z})) {
        ids.push_back(id);
      }
    }
    return ids;
  }

  Random random_{static_cast<uint64_t>(GetParam())};
  Valley valley_;
  std::vector<Place> places_ = std::vector<Place>(kEntities);
};

INSTANTIATE_TEST_SUITE_P(, OccludedWatchTest, ::testing::Values(1, 2, 3));

// A second writer edits the level too, while the server is up.
TEST_P(OccludedWatchTest, EqualsTheOracleThroughKillsAsDoorsMoveAndTerrainIsRewritten) {
  Sidecar server;
  server.Start();
  World world = Open(server.address());
  World builder = Open(server.address());
  std::vector<Watch> watches;
  Ok(Play(world, [&](Tick& tick) {
       Ok(tick.DefineGeometry(Geometry::Box("door", Valley::kDoor)));
       Ok(tick.DefineGeometry(
           Geometry::HeightField("terrain", valley_.heights, Valley::kColumns, Valley::kCell)));
       Ok(tick.UpsertObstacle({.id = 99, .geometry = "terrain"}));
       for (EntityId id = 0; id < kEntities; ++id) Ok(tick.Upsert({id, places_[id] = Anywhere()}));
       for (EntityId id = 0; id < kViewers; ++id) {
         watches.push_back(
             tick.AddWatch(id, WatchSpec(Around(kReach) && Unblocked().Eye(1)).For(id)).value());
       }
     }).status());

  size_t changes = 0;
  for (int round = 1; round <= 90; ++round) {
    const bool killed = round % 30 == 10;
    if (!killed) Ok(Play(builder, [&](Tick& tick) { EditLevel(tick); }).status());
    if (killed) server.Kill();
    Result<Reply> reply = Play(world, [&](Tick& tick) {
      const EntityId mover = random_.Below(kEntities);
      Ok(tick.Move(mover, places_[mover] = Anywhere()));
      if (killed || random_.OneIn(2)) EditLevel(tick);
    });
    if (killed) {
      ASSERT_EQ(reply.status().code(), Code::kUnavailable);
      server.Start();
      EXPECT_TRUE(Eventually([&] { return world.Run(Tick(3)).ok(); }));
      Ok(RunWhenWhole(builder, Tick(3)).status());
      reply = RunWhenWhole(world, Tick(3));
    }
    changes += reply.value().events().ids.size();
    for (EntityId id = 0; id < kViewers; ++id) {
      ASSERT_THAT(watches[id].members(), ::testing::ElementsAreArray(InView(id)))
          << id << " in round " << round;
    }
  }
  EXPECT_GT(changes, 500);
}

class LevelRecoveryTest : public ::testing::Test {
 protected:
  LevelRecoveryTest() { server_.Start(); }

  static void AddDoor(Tick& tick, EntityId id, double x) {
    Ok(tick.DefineGeometry(Geometry::Box("door", {1, 1, 1})));
    Ok(tick.UpsertObstacle({id, "door", {x, 0, 0}}));
  }
  // The x of each obstacle.
  std::map<EntityId, double> Obstacles() const {
    std::map<EntityId, double> places;
    const Level level = Connect(server_.address()).GetLevel("w").value();
    for (const Obstacle& obstacle : level.obstacles) {
      places[obstacle.id] = obstacle.position.coordinates()[0];
    }
    return places;
  }
  static Reply Return(World& world) {
    Result<Reply> reply = Status(Code::kUnavailable, "");
    EXPECT_TRUE(Eventually([&] { return (reply = world.Run(Tick(3))).ok(); }));
    return std::move(reply).value();
  }

  Sidecar server_;
};

TEST_F(LevelRecoveryTest, EveryKindOfGeometryAndEveryFieldComesBack) {
  Geometry roof = Geometry::Mesh("roof", {0, 0, 9, 1, 0, 9, 0, 1, 9}, {0, 1, 2});
  roof.flipped = true;
  const std::vector geometries = {Geometry::Box("box", {1, 2, 3}),
                                  Geometry::HeightField("field", {0, 1, 2, 3}, 2, 0.5), roof,
                                  Geometry::Polygon("wall", {0, 0, 4, 0, 0, 3}, -1, 2)};
  World world = Open(server_.address());
  Ok(Play(world, [&](Tick& tick) {
       for (const Geometry& geometry : geometries) Ok(tick.DefineGeometry(geometry));
       Ok(tick.UpsertObstacle({7, "wall", {1, 2, 3}, Quaternion::FromWxyz(0, 0, 0, 1), 2, 5, 6}));
     }).status());
  server_.Restart();
  EXPECT_TRUE(Return(world).recovered());

  const Level level = Connect(server_.address()).GetLevel("w").value();
  EXPECT_EQ(level.geometries, geometries);
  ASSERT_EQ(level.obstacles.size(), 1);
  const Obstacle& wall = level.obstacles[0];
  EXPECT_THAT(wall.position.coordinates(), ElementsAre(1, 2, 3));
  EXPECT_THAT(wall.orientation.wxyz(), ElementsAre(0, 0, 0, 1));
  EXPECT_EQ(std::tie(wall.id, wall.geometry, wall.scale, wall.tags, wall.phase),
            std::tuple(7, "wall", 2, 5, 6));
}

TEST_F(LevelRecoveryTest, AGameThatOnlyAsksKeepsWhatAClosedWriterLeft) {
  World game = Open(server_.address());
  Ok(game.Run(Tick(3)).status());
  {
    World loader = Open(server_.address());
    Ok(Play(loader, [](Tick& tick) { AddDoor(tick, 1, 10); }).status());
  }
  server_.Restart();
  Return(game);
  EXPECT_THAT(Obstacles(), ElementsAre(Pair(1, 10)));
}

TEST_F(LevelRecoveryTest, AGameThatOnlyAsksKeepsWhatTheCommandLoaded) {
  World game = Open(server_.address());
  Ok(game.Run(Tick(3)).status());
  const TempDir directory;
  std::ofstream(directory.File("roof.obj")) << "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n";
  const ProcessResult load =
      RunProcess({AMBIT_BINARY, "load", "--level", directory.File("roof.obj"), "--world", "w",
                  "--server", server_.address()});
  ASSERT_EQ(load.exit_code, 0) << load.err;
  server_.Restart();
  Return(game);
  EXPECT_EQ(Obstacles().size(), 1);
}

TEST_F(LevelRecoveryTest, TheLatestEditsWinWhicheverWriterReturnsFirst) {
  for (const int first : {0, 1}) {
    server_.Restart();
    std::array<CuttingProxy, 2> proxies = {CuttingProxy(server_.address()),
                                           CuttingProxy(server_.address())};
    std::array worlds = {Open(proxies[0].address()), Open(proxies[1].address())};
    Ok(Play(worlds[0], [](Tick& tick) {
         for (const EntityId id : {1, 2, 3}) AddDoor(tick, id, 0);
       }).status());
    proxies[0].Block();
    Ok(Play(worlds[1], [](Tick& tick) {
         Ok(tick.MoveObstacle(1, {10, 0, 0}));
         tick.RemoveObstacle(2);
       }).status());
    proxies[1].Block();
    server_.Restart();
    EXPECT_FALSE(Play(worlds[0], [](Tick& tick) { Ok(tick.MoveObstacle(3, {30, 0, 0})); }).ok());
    for (const int writer : {first, 1 - first}) {
      proxies[writer].Unblock();
      Return(worlds[writer]);
    }
    EXPECT_THAT(Obstacles(), ElementsAre(Pair(1, 10), Pair(3, 30))) << first;

    // The writer that was behind now has it all.
    Ok(worlds[0].Run(Tick(3)).status());
    proxies[1].Block();
    server_.Restart();
    Return(worlds[0]);
    EXPECT_THAT(Obstacles(), ElementsAre(Pair(1, 10), Pair(3, 30))) << first;
    proxies[1].Unblock();
    Return(worlds[1]);
  }
}

TEST_F(LevelRecoveryTest, AnEditOfAnOutageThatWouldBeRefusedIsLeftOutAlone) {
  World world = Open(server_.address());
  Ok(Play(world, [](Tick& tick) { AddDoor(tick, 1, 10); }).status());
  server_.Kill();
  EXPECT_FALSE(Play(world, [](Tick& tick) {
                 Ok(tick.UpsertObstacle({1, "dor"}));
                 Ok(tick.UpsertObstacle({2, "door", {20, 0, 0}}));
               }).ok());
  server_.Start();
  EXPECT_THAT(Return(world).left_out(), ElementsAre(HasSubstr("no geometry named")));
  EXPECT_THAT(Obstacles(), ElementsAre(Pair(1, 10), Pair(2, 20)));

  server_.Restart();
  EXPECT_THAT(Return(world).left_out(), IsEmpty());
  EXPECT_THAT(Obstacles(), ElementsAre(Pair(1, 10), Pair(2, 20)));
}

TEST_F(LevelRecoveryTest, AMistypedGeometryInAnOutageUndoesNoEarlierOrLaterEdit) {
  World world = Open(server_.address());
  Ok(Play(world, [](Tick& tick) {
       for (const EntityId id : {1, 2, 3}) AddDoor(tick, id, 0);
     }).status());
  server_.Kill();
  const std::vector<Step> steps = {[](Tick& tick) {
                                     Ok(tick.MoveObstacle(1, {10, 0, 0}));
                                     tick.RemoveObstacle(2);
                                     Ok(tick.UpsertObstacle({4, "door", {40, 0, 0}}));
                                   },
                                   [](Tick& tick) {
                                     for (const EntityId id : {1, 2, 3, 4})
                                       Ok(tick.UpsertObstacle({id, "dor"}));
                                   },
                                   [](Tick& tick) { Ok(tick.MoveObstacle(3, {30, 0, 0})); }};
  for (const Step& step : steps) EXPECT_FALSE(Play(world, step).ok());
  server_.Start();
  EXPECT_EQ(Return(world).left_out().size(), 4);
  EXPECT_THAT(Obstacles(), ElementsAre(Pair(1, 10), Pair(3, 30), Pair(4, 40)));
}

TEST_F(LevelRecoveryTest, AMapThatIsSwappedInAnOutageNeedsRoomOnlyForItself) {
  World world = Open(server_.address());
  Ok(Play(world, [](Tick& tick) { AddDoor(tick, 1, 10); }).status());
  server_.Kill();
  EXPECT_FALSE(Play(world, [](Tick& tick) {
                 tick.RemoveObstacle(1);
                 Ok(tick.RemoveGeometry("door"));
                 Ok(tick.DefineGeometry(Geometry::Box("arch", {2, 2, 2})));
                 Ok(tick.UpsertObstacle({2, "arch", {20, 0, 0}}));
               }).ok());
  server_.Start({"--max-triangles", "12", "--max-obstacles", "1"});
  EXPECT_THAT(Return(world).left_out(), IsEmpty());
  EXPECT_THAT(Obstacles(), ElementsAre(Pair(2, 20)));
}

TEST_F(LevelRecoveryTest, ARefusedTickIsNotRemembered) {
  World world = Open(server_.address());
  Ok(Play(world, [](Tick& tick) { AddDoor(tick, 1, 10); }).status());
  EXPECT_EQ(Play(world,
                 [](Tick& tick) {
                   AddDoor(tick, 2, 20);
                   Ok(tick.RemoveGeometry("door"));
                 })
                .status()
                .code(),
            Code::kFailedPrecondition);
  server_.Restart();
  Return(world);
  EXPECT_THAT(Obstacles(), ElementsAre(Pair(1, 10)));
}

TEST_F(LevelRecoveryTest, AMeshLargerThanOneMessageComesBack) {
  Random random(1);
  Geometry mesh{.name = "mesh"};
  for (uint32_t corner = 0; corner < 240'000; ++corner) {
    mesh.triangles.push_back(corner);
    for (int axis = 0; axis < 3; ++axis) mesh.vertices.push_back(corner + random.Real(0, 1));
  }
  World world = Open(server_.address());
  Ok(Play(world, [&](Tick& tick) { Ok(tick.DefineGeometry(mesh)); }).status());
  const Level before = Connect(server_.address()).GetLevel("w").value();
  ASSERT_EQ(before.geometries.at(0).triangles.size(), mesh.triangles.size());
  server_.Restart();
  Return(world);
  EXPECT_TRUE(Connect(server_.address()).GetLevel("w").value().geometries == before.geometries);
}

}  // namespace
}  // namespace ambit::test
