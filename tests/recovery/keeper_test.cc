// What one client wrote comes back after a restart, though another holds the entity or nobody does.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <chrono>
#include <fstream>
#include <future>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "ambit/client.h"
#include "tests/recovery/cutting_proxy.h"
#include "tests/recovery/sidecar.h"

namespace ambit::test {
namespace {

using namespace std::chrono_literals;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Pair;

// An entity's place on the first axis, and its tags.
using Seen = std::pair<double, uint64_t>;

class KeeperTest : public ::testing::Test {
 protected:
  KeeperTest() { sidecar_.Start(); }

  static Client ClientOf(const std::string& address) {
    return Client(address, {.timeout = 60s, .writer_patience = 60s});
  }
  World Open(const WorldOptions& options = {}) { return Open(sidecar_.address(), options); }
  static World Open(const std::string& address, const WorldOptions& options = {}) {
    return ClientOf(address).CreateWorld("w", {.dimensions = 2}, options).value();
  }

  void Put(EntityId id, double x) { ASSERT_TRUE(tick_.Upsert({id, {x, 0}}).ok()); }
  void Move(EntityId id, double x) { ASSERT_TRUE(tick_.Move(id, {x, 0}).ok()); }
  Code Run(World& world) { return world.Run(std::exchange(tick_, Tick(2))).status().code(); }

  static std::map<EntityId, Seen> Contents(World& world) {
    Tick tick(2);
    const QueryTicket all = tick.Ask(Query().WithPositions().WithTags()).value();
    const Reply reply = RunWhenWhole(world, tick).value();
    const Answer answer = reply[all][0];
    std::map<EntityId, Seen> contents;
    for (size_t i = 0; i < answer.count; ++i) {
      contents[answer.ids[i]] = {answer.positions[2 * i], answer.tags[i]};
    }
    return contents;
  }

  bool Holds(uint64_t entities) const {
    const Result<WorldInfo> info = Client(sidecar_.address()).GetWorldInfo("w");
    return info.ok() && info->entities == entities;
  }

  std::string Write(const std::string& name, const std::string& text) const {
    std::ofstream(files_.File(name)) << text;
    return files_.File(name);
  }
  // Walls 100 and up, each at its id.
  std::string Walls(int count) const {
    std::string text = "id,x,y,body\n";
    for (int id = 100; id < 100 + count; ++id) {
      text += std::to_string(id) + "," + std::to_string(id) + ",0,wall\n";
    }
    return Write("walls.csv", text);
  }
  std::string Bodies() const {
    return Write("bodies.csv", "body,x,y,radius\nwall,0,0,1\nwall,0,2,1\n");
  }
  int Load(int walls) const {
    return RunProcess({AMBIT_BINARY, "load", "--server", sidecar_.address(), "--world", "w",
                       "--bodies", Bodies(), Walls(walls)})
        .exit_code;
  }

  Sidecar sidecar_;
  const TempDir files_;
  Tick tick_{2};
};

TEST_F(KeeperTest, ManyMovesOfAWriterThatDoesNotRecoverAreHeardAPortionAtATime) {
  constexpr EntityId kCount = 50'000;
  World keeper = Open();
  for (EntityId id = 0; id < kCount; ++id) Put(id, 1);
  ASSERT_EQ(Run(keeper), Code::kOk);
  World mover = Open({.recover = false});
  for (EntityId id = 0; id < kCount; ++id) Move(id, 2);
  ASSERT_EQ(Run(mover), Code::kOk);
  for (int reply = 0; reply < 5; ++reply) ASSERT_EQ(Run(keeper), Code::kOk);
  sidecar_.Restart();
  const std::map<EntityId, Seen> contents = Contents(keeper);
  ASSERT_EQ(contents.size(), kCount);
  for (const auto& [id, seen] : contents) ASSERT_EQ(seen.first, 2) << id;
}

TEST_F(KeeperTest, AnothersWritesHoldWhicheverWriterIsBackFirst) {
  for (const bool owner_is_last : {false, true}) {
    sidecar_.Restart();
    CuttingProxy owners(sidecar_.address());
    CuttingProxy authors(sidecar_.address());
    World owner = Open(owners.address());
    World author = Open(authors.address());
    ASSERT_EQ(Run(author), Code::kOk);
    for (const EntityId id : {1, 2, 3, 4}) Put(id, 10);
    ASSERT_EQ(Run(owner), Code::kOk);
    owners.Hold(true);
    Move(1, 20);
    tick_.AddTags(2, 1);
    tick_.Remove(3);
    Move(4, 20);
    ASSERT_EQ(Run(author), Code::kOk);
    owners.Block();
    owners.Hold(false);
    authors.Block();
    sidecar_.Restart();
    // The owner's later writes win, field by field and tag by tag.
    tick_.AddTags(1, 4);
    tick_.AddTags(2, 2);
    Move(4, 10);
    ASSERT_EQ(Run(owner), Code::kUnavailable);

    (owner_is_last ? authors : owners).Unblock();
    ASSERT_TRUE(Eventually([&] { return Run(owner_is_last ? author : owner) == Code::kOk; }));
    (owner_is_last ? owners : authors).Unblock();
    for (int restarts = 0; restarts < 2; ++restarts) {
      Contents(author);
      EXPECT_THAT(Contents(owner),
                  ElementsAre(Pair(1, Seen(20, 4)), Pair(2, Seen(10, 3)), Pair(4, Seen(10, 0))));
      sidecar_.Restart();
    }
  }
}

TEST_F(KeeperTest, AnIdleOwnerKeepsTheWritesOfOneThatClosed) {
  World owner = Open();
  for (const EntityId id : {1, 2}) Put(id, 10);
  ASSERT_EQ(Run(owner), Code::kOk);
  for (const bool recover : {true, false}) {
    World passer = Open({.recover = recover});
    Put(recover ? 3 : 4, 30);
    recover ? Move(1, 20) : tick_.Remove(2);
    ASSERT_EQ(Run(passer), Code::kOk);
  }
  sidecar_.Restart();
  EXPECT_THAT(Contents(owner),
              ElementsAre(Pair(1, Seen(20, 0)), Pair(3, Seen(30, 0)), Pair(4, Seen(30, 0))));
}

TEST_F(KeeperTest, WritersWhoseBacklogsNeedEachOtherBothApplyThem) {
  World first = Open();
  World second = Open();
  Put(1, 0);
  ASSERT_EQ(Run(first), Code::kOk);
  Put(2, 0);
  ASSERT_EQ(Run(second), Code::kOk);
  ASSERT_EQ(Run(first), Code::kOk);
  sidecar_.Kill();
  Move(2, 5);
  ASSERT_EQ(Run(first), Code::kUnavailable);
  Move(1, 6);
  ASSERT_EQ(Run(second), Code::kUnavailable);
  sidecar_.Start();
  EXPECT_THAT(Contents(first), ElementsAre(Pair(1, Seen(6, 0)), Pair(2, Seen(5, 0))));
}

TEST_F(KeeperTest, AWorldThatIsDeletedUnderAnIdleWriterStaysDeleted) {
  World world = Open();
  Put(1, 0);
  ASSERT_EQ(Run(world), Code::kOk);
  ASSERT_TRUE(Client(sidecar_.address()).DeleteWorld("w").ok());
  sidecar_.Restart();
  EXPECT_EQ(RunWhenWhole(world, tick_).status().code(), Code::kNotFound);
  EXPECT_THAT(Client(sidecar_.address()).ListWorlds().value(), IsEmpty());
}

TEST_F(KeeperTest, LoadedWallsComeBackAndPassFromKeeperToKeeper) {
  // More than one reply takes.
  constexpr int kWalls = 40'000;
  std::optional<World> first = Open({.grace = 0ms});
  Put(1, 0);
  ASSERT_EQ(Run(*first), Code::kOk);
  ASSERT_EQ(Load(kWalls), 0);
  sidecar_.Restart();
  EXPECT_EQ(Contents(*first).size(), kWalls + 1);

  // What it only kept does not go with its grace, and even a writer that has only read keeps it.
  World second = Open();
  ASSERT_EQ(Run(second), Code::kOk);
  first.reset();
  ASSERT_TRUE(Eventually([&] { return Holds(kWalls); }));
  sidecar_.Restart();
  const QueryTicket one = tick_.Ask(Query(Sphere({100, 2}, 0)).WithBodies()).value();
  EXPECT_THAT(RunWhenWhole(second, tick_).value()[one][0].bodies, testing::Contains("wall"));
  EXPECT_TRUE(Holds(kWalls));
}

TEST_F(KeeperTest, ALoadWaitsForAKeeperThatIsPaused) {
  CuttingProxy proxy(sidecar_.address());
  World world = Open(proxy.address());
  Put(1, 0);
  ASSERT_EQ(Run(world), Code::kOk);
  proxy.Hold(true);
  auto load = std::async(std::launch::async, [&] { return Load(2); });
  ASSERT_TRUE(Eventually([&] { return Holds(3); }));
  EXPECT_EQ(load.wait_for(300ms), std::future_status::timeout);
  proxy.Hold(false);
  ASSERT_EQ(load.get(), 0);
  sidecar_.Restart();
  EXPECT_EQ(Contents(world).size(), 3);
}

TEST_F(KeeperTest, AWriterThatWasLongGoneFindsWhatOthersDidToItsEntities) {
  for (const bool restarts_first : {false, true}) {
    sidecar_.Restart();
    CuttingProxy proxy(sidecar_.address());
    World absent = Open(proxy.address());
    World heir = Open();
    for (const EntityId id : {1, 2, 3}) Put(id, 10);
    ASSERT_EQ(Run(absent), Code::kOk);
    Put(4, 10);
    ASSERT_EQ(Run(heir), Code::kOk);
    proxy.Block();
    // Longer than the world lists a writer whose connection has broken.
    std::this_thread::sleep_for(1500ms);
    {
      World passer = Open({.recover = false});
      Move(1, 20);
      tick_.Remove(2);
      ASSERT_EQ(Run(passer), Code::kOk);
    }
    if (restarts_first) sidecar_.Restart();
    EXPECT_EQ(Contents(heir).size(), 3);
    Move(3, 30);
    ASSERT_EQ(Run(absent), Code::kUnavailable);
    proxy.Unblock();
    for (int restarts = 0; restarts < 2; ++restarts) {
      EXPECT_THAT(Contents(absent),
                  ElementsAre(Pair(1, Seen(20, 0)), Pair(3, Seen(30, 0)), Pair(4, Seen(10, 0))));
      Contents(heir);
      sidecar_.Restart();
    }
  }
}

TEST_F(KeeperTest, TheLaterDefinitionOfANameWinsAndARemovedOneStaysRemoved) {
  for (const bool stale_is_last : {false, true}) {
    sidecar_.Restart();
    CuttingProxy stales(sidecar_.address());
    CuttingProxy laters(sidecar_.address());
    World stale = Open(stales.address());
    World later = Open(laters.address());
    ASSERT_TRUE(tick_.DefineBody({"unused", {0, 0}, {1}}).ok());
    ASSERT_TRUE(
        tick_.DefineBody({"large", std::vector(131'072, 1.0), std::vector(65'536, 1.0)}).ok());
    ASSERT_EQ(Run(later), Code::kOk);
    ASSERT_TRUE(tick_.DefineBody({"hull", {0, 0}, {1}}).ok());
    ASSERT_EQ(Run(stale), Code::kOk);
    stales.Hold(true);
    ASSERT_TRUE(tick_.DefineBody({"hull", {0, 0}, {2}}).ok());
    ASSERT_TRUE(tick_.RemoveBody("unused").ok());
    ASSERT_EQ(Run(later), Code::kOk);
    stales.Block();
    stales.Hold(false);
    laters.Block();
    sidecar_.Restart();
    (stale_is_last ? laters : stales).Unblock();
    ASSERT_TRUE(Eventually([&] { return Run(stale_is_last ? later : stale) == Code::kOk; }));
    (stale_is_last ? stales : laters).Unblock();
    Contents(stale);
    const std::vector<Body> bodies = Client(sidecar_.address()).GetBodies("w").value();
    ASSERT_EQ(bodies.size(), 2);
    EXPECT_THAT(bodies[0].radii, ElementsAre(2));
    EXPECT_EQ(bodies[1].radii.size(), 65'536);
  }
}

TEST_F(KeeperTest, ABranchComesBackThoughAnotherHasSinceDefinedAParentThatItDoesNotFit) {
  CuttingProxy proxy(sidecar_.address());
  World world = Open(proxy.address());
  const Track road{
      .name = "road", .points = {0, 0, 99, 0}, .left = {5}, .right = {5}, .open = true};
  ASSERT_TRUE(tick_.DefineTrack(road).ok());
  Track pit = road;
  pit.name = "pit", pit.points = {10, 9, 40, 9}, pit.parent = "road";
  ASSERT_TRUE(tick_.DefineTrack(pit).ok());
  Put(1, 20);
  ASSERT_EQ(Run(world), Code::kOk);
  proxy.Block();
  sidecar_.Restart();
  World other = Open({.recover = false});
  Track reversed = road;
  reversed.points = {99, 0, 0, 0};
  ASSERT_TRUE(tick_.DefineTrack(reversed).ok());
  ASSERT_EQ(Run(other), Code::kOk);
  proxy.Unblock();
  EXPECT_THAT(Contents(world), ElementsAre(Pair(1, Seen(20, 0))));
  const std::vector<TrackInfo> tracks = Client(sidecar_.address()).GetTracks("w").value();
  ASSERT_EQ(tracks.size(), 2);
  EXPECT_EQ(tracks[1].track.points, road.points);
}

TEST_F(KeeperTest, TheGameIsToldOnceOfAWriterThatDiedWithTheServer) {
  std::optional<World> other = Open();
  Put(2, 0);
  ASSERT_EQ(Run(*other), Code::kOk);
  World world =
      Client(sidecar_.address(), {.timeout = 60s, .writer_patience = 100ms}).OpenWorld("w").value();
  Put(1, 0);
  ASSERT_EQ(Run(world), Code::kOk);
  sidecar_.Kill();
  other.reset();
  sidecar_.Start();
  EXPECT_TRUE(RunWhenWhole(world, tick_)->writer_lost());
  EXPECT_FALSE(world.Run(tick_)->writer_lost());
}

TEST_F(KeeperTest, ServeLoadsAFileAndARestoreOverridesIt) {
  const std::vector<std::string> flags = {"--load", Walls(4), "--bodies", Bodies(), "--world", "w"};
  sidecar_.Restart(flags);
  ASSERT_TRUE(Holds(4));
  World world = Open();
  Move(100, 5);
  tick_.Remove(101);
  Put(102, 7);
  Put(1, 1);
  ASSERT_EQ(Run(world), Code::kOk);
  tick_.Remove(102);
  ASSERT_EQ(Run(world), Code::kOk);
  for (int restarts = 0; restarts < 3; ++restarts) {
    sidecar_.Restart(flags);
    EXPECT_THAT(Contents(world),
                ElementsAre(Pair(1, Seen(1, 0)), Pair(100, Seen(5, 0)), Pair(103, Seen(103, 0))));
  }
}

TEST_F(KeeperTest, ServeRefusesABadFileAndFlagsWithoutOne) {
  const auto serve = [&](std::vector<std::string> flags) {
    flags.insert(flags.begin(), {AMBIT_BINARY, "serve", "--listen", "unix:" + files_.File("s")});
    const ProcessResult result = RunProcess(flags);
    EXPECT_NE(result.exit_code, 0);
    return result.err;
  };
  EXPECT_THAT(serve({"--load", Walls(1)}), HasSubstr("--bodies"));
  EXPECT_THAT(serve({"--history", "4"}), HasSubstr("--history goes with --load"));
}

}  // namespace
}  // namespace ambit::test
