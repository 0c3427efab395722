// What a game finds that starts on a server which outlived the game before it.
#include <gtest/gtest.h>

#include <chrono>
#include <csignal>
#include <cstdlib>
#include <fstream>
#include <optional>
#include <string>

#include "ambit/client.h"
#include "ambit/v1/ambit.grpc.pb.h"
#include "grpcpp/create_channel.h"
#include "tests/recovery/cutting_proxy.h"
#include "tests/recovery/sidecar.h"

namespace ambit::test {
namespace {

class SuccessorTest : public ::testing::Test {
 protected:
  static World Play(const std::string& address, EntityId first, const WorldOptions& options = {}) {
    World world = Client(address, {.timeout = std::chrono::minutes(1)})
                      .CreateWorld("w", {.dimensions = 2}, options)
                      .value();
    Tick tick(2);
    for (const EntityId id : {first, first + 1}) EXPECT_TRUE(tick.Upsert({id, {0, 0}}).ok());
    EXPECT_TRUE(world.Run(tick).ok());
    return world;
  }

  // How many entities a successor finds.
  static uint64_t Succeed(const std::string& address) {
    const Client client(address);
    EXPECT_TRUE(client.CreateWorld("w", {.dimensions = 2}).ok());
    return client.GetWorldInfo("w")->entities;
  }

  // A death test runs its test again in a new process, which must use the first one's server.
  std::string StartShared() {
    GTEST_FLAG_SET(death_test_style, "threadsafe");
    if (!GTEST_FLAG_GET(internal_run_death_test).empty()) return std::getenv("SHARED_SIDECAR");
    sidecar_.emplace().Start();
    setenv("SHARED_SIDECAR", sidecar_->address().c_str(), 1);
    return sidecar_->address();
  }

  std::optional<Sidecar> sidecar_;
};

TEST_F(SuccessorTest, OnlyAnSdksCreateWorldRemovesAKilledGamesEntities) {
  const std::string address = StartShared();
  const auto killed = [&] {
    const World world = Play(address, 1);
    static_cast<void>(std::raise(SIGKILL));
  };
  EXPECT_EXIT(killed(), ::testing::KilledBySignal(SIGKILL), "");

  const Client client(address);
  EXPECT_TRUE(client.OpenWorld("w").ok());
  const TempDir directory;
  std::ofstream(directory.File("walls.csv")) << "id,x,y\n100,0,0\n";
  const ProcessResult load = RunProcess(
      {AMBIT_BINARY, "load", directory.File("walls.csv"), "--world", "w", "--server", address});
  EXPECT_EQ(load.exit_code, 0) << load.err;
  const auto stub =
      v1::Ambit::NewStub(grpc::CreateChannel(address, grpc::InsecureChannelCredentials()));
  v1::CreateWorldRequest request;
  request.set_name("w");
  request.set_dimensions(2);
  grpc::ClientContext context;
  v1::WorldInfo info;
  ASSERT_TRUE(stub->CreateWorld(&context, request, &info).ok());
  EXPECT_EQ(info.entities(), 3);

  EXPECT_EQ(Succeed(address), 1);
  EXPECT_TRUE(sidecar_->Logs("writers that vanished: 2"));
}

TEST_F(SuccessorTest, ANormalExitClosesAWorldThatWasNeverDestroyed) {
  const std::string address = StartShared();
  const auto exits = [&] {
    const World world = Play(address, 1);
    std::exit(0);
  };
  EXPECT_EXIT(exits(), ::testing::ExitedWithCode(0), "");
  EXPECT_EQ(Succeed(address), 2);
  Play(address, 3);
  EXPECT_EQ(Succeed(address), 4);
}

TEST_F(SuccessorTest, AGraceOrAnotherWriterKeepsThemAndAWriterThatReturnsRestores) {
  const std::string address = StartShared();
  CuttingProxy proxy(address);
  const World owner = Play(proxy.address(), 1, {.grace = std::chrono::hours(1)});
  World cut_off = Play(proxy.address(), 3);
  std::optional<World> other = Play(address, 5, {.recover = false});
  proxy.Block();
  EXPECT_EQ(Succeed(address), 6);
  other.reset();
  EXPECT_TRUE(Eventually([&] { return Succeed(address) == 4; }));
  proxy.Unblock();
  EXPECT_TRUE(RunWhenWhole(cut_off, Tick(2))->recovered());
  EXPECT_EQ(Succeed(address), 6);
}

}  // namespace
}  // namespace ambit::test
