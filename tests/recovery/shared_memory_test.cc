// Shared memory, between the SDK and a real server.
#include <gtest/gtest.h>
#include <sys/resource.h>
#include <unistd.h>

#include <chrono>
#include <cstdio>
#include <cstring>
#include <ctime>
#include <fstream>
#include <memory>
#include <optional>
#include <string>
#include <thread>
#include <vector>

#include "absl/strings/str_cat.h"
#include "ambit/client.h"
#include "ambit/v1/ambit.grpc.pb.h"
#include "grpcpp/create_channel.h"
#include "proto/pipe/handshake.h"
#include "tests/generators/random.h"
#include "tests/recovery/cutting_proxy.h"
#include "tests/recovery/sidecar.h"

namespace ambit::test {
namespace {

class SharedMemoryTest : public ::testing::Test {
 protected:
  static World Open(const std::string& address, ClientOptions options = {}) {
    options.timeout = std::chrono::minutes(1);
    return Client(address, options).CreateWorld("w", {.dimensions = 2}).value();
  }

  // Puts the entities 0 to `count` - 1 on a line, at x = id + shift, and asks where they all are.
  static Tick Line(size_t count, double shift, bool upserts = false) {
    Tick tick(2);
    for (EntityId id = 0; id < count; ++id) {
      const Point at{static_cast<double>(id) + shift, 0};
      EXPECT_TRUE((upserts ? tick.Upsert({.id = id, .position = at}) : tick.Move(id, at)).ok());
    }
    EXPECT_TRUE(tick.Ask(Query().OrderById().Limit(count).WithPositions()).ok());
    return tick;
  }
  static void ExpectLine(const Result<Reply>& reply, size_t count, double shift) {
    ASSERT_EQ(reply.status().message(), "");
    const Answer answer = (*reply)[QueryTicket()][0];
    ASSERT_EQ(answer.ids.size(), count);
    for (size_t id = 0; id < count; ++id) {
      ASSERT_TRUE(answer.ids[id] == id && answer.positions[2 * id] == id + shift) << id;
    }
  }
  // Enough ticks for both directions to have room.
  static void WarmUp(World& world, size_t count) {
    ExpectLine(world.Run(Line(count, 0, /*upserts=*/true)), count, 0);
    ASSERT_TRUE(world.shares_memory());
    for (int i = 0; i < 3; ++i) ExpectLine(world.Run(Line(count, 1)), count, 1);
  }

  static size_t SharedKib(pid_t process) {
    std::ifstream status(absl::StrCat("/proc/", process, "/status"));
    for (std::string word; status >> word && word != "RssShmem:";) {
    }
    size_t kib = 0;
    status >> kib;
    return kib;
  }

  Sidecar server_;
};

TEST_F(SharedMemoryTest, IsHadOverASocketAndLoopbackUnlessItIsTurnedOff) {
  server_.Start();
  Process tcp({AMBIT_BINARY, "serve", "--listen", "127.0.0.1:0"});
  ASSERT_TRUE(tcp.WaitForOutput("(threads"));
  const std::string log = tcp.err();
  const int port = std::stoi(log.substr(log.find("127.0.0.1:") + 10));
  for (const std::string& address : {server_.address(), absl::StrCat("127.0.0.1:", port)}) {
    for (const bool wanted : {true, false}) {
      World world = Open(address, {.shared_memory = wanted});
      EXPECT_FALSE(world.shares_memory());
      ExpectLine(world.Run(Line(3, 0, /*upserts=*/true)), 3, 0);
      EXPECT_EQ(world.shares_memory(), wanted) << address;

      Subscription gateway = Client(address, {.shared_memory = wanted}).Subscribe("w").value();
      const Watch watch = gateway.AddWatch(Everything()).value();
      ASSERT_TRUE(gateway.Wait(std::chrono::minutes(1)).ok());
      EXPECT_EQ(gateway.shares_memory(), wanted) << address;
      ExpectLine(world.Run(Line(90'000, 0, /*upserts=*/true)), 90'000, 0);
      while (watch.members().size() < 90'000)
        ASSERT_TRUE(gateway.Wait(std::chrono::minutes(1)).ok());
      ASSERT_TRUE(Client(address).DeleteWorld("w").ok());
    }
  }
}

TEST_F(SharedMemoryTest, TicksOfEverySizeAreRightOneByOneAndManyAtOnce) {
  server_.Start();
  World world = Open(server_.address());
  WarmUp(world, 80'000);
  Random random(1);
  for (int round = 0; round < 12; ++round) {
    std::vector<std::pair<size_t, double>> sent(1 + random.Below(5));
    for (auto& [count, shift] : sent) {
      count = 1 + random.Below(random.Pick({10, 2'000, 80'000}));
      shift = random.OneIn(2) ? random.Whole(0, 9) : random.Real(0, 9);
      ASSERT_TRUE(world.Send(Line(count, shift)).ok());
    }
    for (const auto& [count, shift] : sent) ExpectLine(world.Wait(), count, shift);
  }
  EXPECT_TRUE(world.shares_memory());
}

TEST_F(SharedMemoryTest, TicksGoOverGrpcIfItsSocketIsGoneOrAStrangers) {
  server_.Start();
  const wire::PipeAddress address = wire::PipeAddress::Beside(server_.address()).value();
  ASSERT_EQ(unlink(address.socket.sun_path), 0);
  const wire::Descriptor stranger(socket(AF_UNIX, SOCK_STREAM, 0));
  for (int round = 0; round < 2; ++round) {
    World world = Open(server_.address());
    for (int i = 0; i < 3; ++i) ExpectLine(world.Run(Line(9'000, i, /*upserts=*/true)), 9'000, i);
    EXPECT_FALSE(world.shares_memory());
    if (round > 0) break;
    ASSERT_EQ(bind(stranger.get(), address.get(), address.size), 0);
    ASSERT_EQ(listen(stranger.get(), 1), 0);
  }
}

TEST_F(SharedMemoryTest, AGameThatIsShortOfDescriptorsKeepsThem) {
  server_.Start();
  World world = Open(server_.address());
  rlimit usual;
  getrlimit(RLIMIT_NOFILE, &usual);
  const int lowest_free = wire::Descriptor(dup(0)).get();
  const rlimit few{static_cast<rlim_t>(2 * lowest_free - 2), usual.rlim_max};
  setrlimit(RLIMIT_NOFILE, &few);
  ExpectLine(world.Run(Line(3, 0, /*upserts=*/true)), 3, 0);
  setrlimit(RLIMIT_NOFILE, &usual);
  EXPECT_FALSE(world.shares_memory());
}

TEST_F(SharedMemoryTest, ItIsGivenBackWhenAStreamGoesQuietOrCloses) {
  server_.Start();
  std::optional<World> world = Open(server_.address());
  const auto all_but_gone = [&] { return SharedKib(server_.pid()) < 200; };
  for (const bool closes : {false, true}) {
    WarmUp(*world, 80'000);
    ASSERT_TRUE(Eventually(
        [&] { return world->Run(Line(80'000, 1)).ok() && SharedKib(server_.pid()) > 900; }));
    if (closes) world.reset();
    EXPECT_TRUE(Eventually(all_but_gone));
    EXPECT_TRUE(Eventually([] { return SharedKib(getpid()) < 200; }));
  }
}

TEST_F(SharedMemoryTest, ASubscriberThatFellBehindGivesItBackAndHearsWhyItsStreamEnded) {
  server_.Start();
  World world = Open(server_.address());
  WarmUp(world, 2'000);
  Subscription gateway = Client(server_.address()).Subscribe("w", {.positions = true}).value();
  const Watch watch = gateway.AddWatch(Everything()).value();
  ASSERT_TRUE(gateway.Wait(std::chrono::minutes(1)).ok() && gateway.shares_memory());
  const auto fall_behind = [&] {
    for (int i = 0; i < 80; ++i) {
      ASSERT_TRUE(world.Run(Line(2'000, i + 2)).ok());
      std::this_thread::sleep_for(std::chrono::milliseconds(2));
    }
  };
  fall_behind();
  std::this_thread::sleep_for(std::chrono::milliseconds(1500));
  EXPECT_TRUE(Eventually([&] { return !gateway.Poll() && SharedKib(server_.pid()) < 100; }));

  fall_behind();
  ASSERT_TRUE(Client(server_.address()).DeleteWorld("w").ok());
  std::this_thread::sleep_for(std::chrono::milliseconds(500));
  Status end;
  while (end.ok()) end = gateway.Wait(std::chrono::minutes(1)).status();
  EXPECT_EQ(end.code(), Code::kNotFound) << end.message();
  EXPECT_TRUE(watch.ended() && watch.members().empty());
}

TEST_F(SharedMemoryTest, AServerWithLittleAddressSpaceDoesWithoutAndSaysSo) {
  const std::string command = absl::StrCat("ulimit -v 8000000 && exec '", AMBIT_BINARY,
                                           "' serve --listen ", server_.address());
  Process limited({"/bin/sh", "-c", command});
  ASSERT_TRUE(limited.WaitForOutput("listening") && limited.WaitForOutput("no shared memory"));
  World world = Open(server_.address());
  ExpectLine(world.Run(Line(3, 0, /*upserts=*/true)), 3, 0);
  EXPECT_FALSE(world.shares_memory());
}

TEST_F(SharedMemoryTest, AllStreamsTogetherHaveASixteenthOfTheMemory) {
  server_.Start({"--max-memory", "128MiB"});
  std::vector<World> worlds;
  for (int i = 0; i < 12; ++i) WarmUp(worlds.emplace_back(Open(server_.address())), 40'000);
  for (World& world : worlds) {
    ExpectLine(world.Run(Line(40'000, 2)), 40'000, 2);
    EXPECT_LT(SharedKib(server_.pid()), 8 * 1024 + 200);
  }
}

TEST_F(SharedMemoryTest, AKeptReplyOutlastsLaterTicksAndTheServerWhichIsThenRestored) {
  server_.Start();
  World world = Open(server_.address());
  WarmUp(world, 50'000);
  const Result<Reply> kept = world.Run(Line(50'000, 7));
  ExpectLine(world.Run(Line(50'000, 8)), 50'000, 8);
  server_.Restart();
  ExpectLine(kept, 50'000, 7);

  Tick asking(2);
  ASSERT_TRUE(asking.Ask(Query().OrderById().WithPositions()).ok());
  ExpectLine(RunWhenWhole(world, asking), 50'000, 8);
  EXPECT_TRUE(world.shares_memory());
}

// The journal borrows a large tick's moves, and must not see what then becomes of the tick.
TEST_F(SharedMemoryTest, ATickMayBeChangedResentOrDestroyedOnceItHasBeenSent) {
  server_.Start();
  World world = Open(server_.address());
  WarmUp(world, 1'000);
  Tick asking(2);
  ASSERT_TRUE(asking.Ask(Query().OrderById().WithPositions()).ok());
  for (int fate = 0; fate < 5; ++fate) {
    std::optional<Tick> tick = Line(1'000, fate + 2);
    ASSERT_TRUE(world.Run(*tick).ok());
    if (fate == 1) tick->Clear();
    if (fate == 2) ExpectLine(world.Run(*tick), 1'000, fate + 2);
    if (fate == 1 || fate == 3) {
      ASSERT_TRUE(tick->Move(5, {-1, -1}).ok());
    }
    if (fate == 4) tick.reset();
    server_.Restart();
    ExpectLine(RunWhenWhole(world, asking), 1'000, fate + 2);
  }
}

TEST_F(SharedMemoryTest, APipeEndsWithItsCall) {
  server_.Start();
  CuttingProxy proxy(server_.address());
  const auto path_of = [](const std::string& address) { return address.substr(5) + ".memory"; };
  ASSERT_EQ(symlink(path_of(server_.address()).c_str(), path_of(proxy.address()).c_str()), 0);
  World world = Open(proxy.address());
  WarmUp(world, 100);
  proxy.Block();
  EXPECT_TRUE(
      Eventually([&] { return world.Run(Line(100, 5)).status().code() == Code::kUnavailable; }));
  proxy.Unblock();
  ExpectLine(RunWhenWhole(world, Line(100, 6)), 100, 6);
}

TEST_F(SharedMemoryTest, NeitherEndSpinsWhileItIsIdle) {
  server_.Start();
  World world = Open(server_.address());
  WarmUp(world, 1'000);
  // This one has more updates than it reads ahead, and is then cut off.
  Subscription unread = Client(server_.address()).Subscribe("w", {.positions = true}).value();
  const Watch watch = unread.AddWatch(Everything()).value();
  for (int i = 0; i < 150; ++i) ASSERT_TRUE(world.Run(Line(1'000, i)).ok());
  const auto busy_share = [](pid_t process) {
    clockid_t clock = 0;
    clock_getcpuclockid(process, &clock);
    timespec before;
    timespec after;
    clock_gettime(clock, &before);
    std::this_thread::sleep_for(std::chrono::milliseconds(500));
    clock_gettime(clock, &after);
    return 2 * (after.tv_sec - before.tv_sec + 1e-9 * (after.tv_nsec - before.tv_nsec));
  };
  EXPECT_TRUE(
      Eventually([&] { return busy_share(server_.pid()) < 0.01 && busy_share(getpid()) < 0.01; }));
  server_.Restart();
  EXPECT_TRUE(Eventually([&] { return busy_share(getpid()) < 0.01; }));
}

class SharedMemoryGateTest : public SharedMemoryTest {
 protected:
  // A Tick call that asks for a pipe, as the SDK's does.
  struct Call {
    Call(const std::string& address, const std::string& token, const std::string& name = "file")
        : stub(v1::Ambit::NewStub(
              grpc::CreateChannel(address, grpc::InsecureChannelCredentials()))) {
      context.AddMetadata("authorization", "Bearer " + token);
      context.AddMetadata(wire::kPipeKey, name);
      stream = stub->Tick(&context);
      request.set_world("w");
      stream->Write(request);
      if (!stream->Read(&reply)) {
        EXPECT_EQ(stream->Finish().error_code(), grpc::UNAUTHENTICATED);
      }
      const auto& metadata = context.GetServerInitialMetadata();
      const auto found = metadata.find(wire::kPipeKey);
      if (found != metadata.end())
        std::memcpy(&offer.emplace(), found->second.data(), sizeof(*offer));
    }
    void Switch() {
      EXPECT_TRUE(request.ParseFromString(std::string(wire::kSwitchMessage)));
      EXPECT_TRUE(stream->Write(request) && stream->Read(&reply));
    }

    std::unique_ptr<v1::Ambit::Stub> stub;
    grpc::ClientContext context;
    std::unique_ptr<grpc::ClientReaderWriter<v1::TickRequest, v1::TickReply>> stream;
    v1::TickRequest request;
    v1::TickReply reply;
    std::optional<wire::Offer> offer;
  };

  void SetUp() override {
    WriteTokens(kToken);
    server_.Start({"--token-file", directory_.File("tokens")});
  }
  void WriteTokens(const std::string& token) const {
    std::ofstream(directory_.File("new")) << token << " read-write\n";
    std::rename(directory_.File("new").c_str(), directory_.File("tokens").c_str());
  }
  wire::Descriptor Present(const wire::Nonce& ticket) const {
    const wire::PipeAddress address = wire::PipeAddress::Beside(server_.address()).value();
    wire::Descriptor own(socket(AF_UNIX, SOCK_STREAM, 0));
    EXPECT_TRUE(connect(own.get(), address.get(), address.size) == 0 &&
                wire::SendNonce(own, ticket));
    return own;
  }
  static bool GetsMemory(const wire::Descriptor& own) {
    wire::Descriptor file;
    return wire::ReceiveNonce(own, &file) && file.valid();
  }

  static constexpr const char* kToken = "0123456789abcdef0123";
  const TempDir directory_;
};

TEST_F(SharedMemoryGateTest, OnlyACallThatWasAdmittedHasATicketAndItServesOnce) {
  EXPECT_FALSE(Call(server_.address(), "not-the-token-at-all").offer);
  EXPECT_FALSE(Call(server_.address(), kToken, "7420").offer);
  Call call(server_.address(), kToken);
  const wire::Nonce ticket = call.offer.value().ticket;
  const wire::Descriptor guesser = Present({});
  const wire::Descriptor first = Present(ticket);
  const wire::Descriptor second = Present(ticket);
  call.Switch();
  EXPECT_FALSE(GetsMemory(guesser));
  EXPECT_TRUE(GetsMemory(first));
  EXPECT_FALSE(GetsMemory(second));
}

TEST_F(SharedMemoryGateTest, AStreamEndsWithItsToken) {
  World world = Open(server_.address(), {.token = kToken});
  WarmUp(world, 100);
  WriteTokens("another-token-0123456789");
  ASSERT_TRUE(server_.Logs("reloaded"));
  EXPECT_FALSE(world.Run(Line(100, 3)).ok());
  EXPECT_FALSE(world.shares_memory());
}

}  // namespace
}  // namespace ambit::test
