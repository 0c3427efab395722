// What becomes of sockets, at both ends.
#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <sys/socket.h>
#include <sys/un.h>

#include <array>
#include <chrono>
#include <filesystem>
#include <functional>
#include <iterator>
#include <memory>
#include <optional>
#include <string>
#include <thread>
#include <utility>
#include <vector>

#include "ambit/client.h"
#include "proto/descriptor.h"
#include "server/server.h"
#include "tests/harness/temp_dir.h"

namespace ambit::test {
namespace {

using namespace std::chrono_literals;
using ::testing::HasSubstr;

class ConnectionsTest : public ::testing::Test {
 protected:
  void Serve(server::ServerOptions options = {}) {
    if (options.listen.empty()) options.listen = address_;
    options.threads = 1;
    server_ = server::Server::Start(options).value();
  }

  Client Connect() const { return Client(server_->address(), {.timeout = 120s}); }

  static bool Soon(const std::function<bool()>& holds) {
    for (int tries = 0; tries < 6000; ++tries) {
      if (holds()) return true;
      std::this_thread::sleep_for(10ms);
    }
    return false;
  }

  // The server is in this process, so both ends count.
  static auto Descriptors() {
    return std::distance(std::filesystem::directory_iterator("/proc/self/fd"), {});
  }

  static void ExpectNoSocketLeft(const std::function<void()>& open_and_close) {
    const auto before = Descriptors();
    for (int i = 0; i < 300; ++i) open_and_close();
    EXPECT_TRUE(Soon([&] { return Descriptors() <= before; })) << Descriptors() - before;
  }

  const TempDir directory_;
  const std::string address_ = "unix:" + directory_.File("s");
  std::unique_ptr<server::Server> server_;
};

TEST_F(ConnectionsTest, SubscriptionsThatCloseAtOnceLeaveNoSocket) {
  for (const std::string& listen : {address_, std::string("127.0.0.1:0")}) {
    Serve({.listen = listen});
    const Client client = Connect();
    ASSERT_TRUE(client.CreateWorld("w", {}).ok());
    ExpectNoSocketLeft([&] { ASSERT_TRUE(client.Subscribe("w")->Follow(1).ok()); });
  }
}

TEST_F(ConnectionsTest, ClientsAndWorldsThatCloseAtOnceLeaveNoSocket) {
  Serve();
  const Client lasting = Connect();
  ASSERT_TRUE(lasting.CreateWorld("w", {}).ok());
  ExpectNoSocketLeft([&] {
    World world = Connect().OpenWorld("w").value();
    ASSERT_TRUE(world.Send(world.NewTick()).ok());
  });
}

TEST_F(ConnectionsTest, ClientsThatGiveUpOnASlowServerLeaveNoSocket) {
  Serve();
  const Client lasting = Connect();
  ASSERT_TRUE(lasting.GetServerInfo().ok());
  ExpectNoSocketLeft([&] { static_cast<void>(Client(address_, {.timeout = 1ms}).ListWorlds()); });
}

TEST_F(ConnectionsTest, AClientPastTheLimitIsToldWhyAndIsServedOnceThereIsRoom) {
  Serve({.limits = {.connections = 1}});
  std::optional<Client> first = Connect();
  ASSERT_TRUE(first->GetServerInfo().ok());
  const Client second = Connect();
  const Status refusal = second.GetServerInfo().status();
  EXPECT_EQ(refusal.code(), Code::kResourceExhausted);
  EXPECT_THAT(refusal.message(), HasSubstr("limit of 1 connections (--max-connections)"));
  first.reset();
  EXPECT_TRUE(Soon([&] { return second.GetServerInfo().ok(); }));
}

TEST_F(ConnectionsTest, AConnectionThatSendsNothingIsClosed) {
  Serve({.timeouts = {.handshake_timeout = 300ms}, .limits = {.connections = 1}});
  const wire::Descriptor silent(socket(AF_UNIX, SOCK_STREAM, 0));
  sockaddr_un path{.sun_family = AF_UNIX};
  directory_.File("s").copy(path.sun_path, sizeof(path.sun_path) - 1);
  ASSERT_EQ(connect(silent.get(), reinterpret_cast<sockaddr*>(&path), sizeof(path)), 0);
  std::array<char, 256> greeting;
  EXPECT_TRUE(Soon(
      [&] { return recv(silent.get(), greeting.data(), greeting.size(), MSG_DONTWAIT) == 0; }));
  EXPECT_TRUE(Soon([&] { return Connect().GetServerInfo().ok(); }));
}

TEST_F(ConnectionsTest, BothEndsReadASocketsPathAlike) {
  for (const char* name : {"%2C", "%", "?a=b&c", "#", ";:@[]+ \\\"", "é\xff", "/a"}) {
    for (const std::string start : {"unix:", "unix:/", "unix://"}) {
      Serve({.listen = start + directory_.File("") + name});
      EXPECT_TRUE(Connect().GetServerInfo().ok()) << server_->address();
      server_.reset();
    }
  }
}

TEST_F(ConnectionsTest, BothEndsRefuseAPathThatCannotBeDialled) {
  Serve();  // Where gRPC would take the first of them to lead.
  for (const auto& [end, cause] : {std::pair<std::string, const char*>(",b", "comma"),
                                   {std::string("\0b", 2), "null character"},
                                   {std::string(108, 'x'), "too long"}}) {
    const auto second = server::Server::Start({.listen = address_ + end});
    EXPECT_THAT(std::string(second.status().message()), HasSubstr(cause));
    const Status refusal = Client(address_ + end).GetServerInfo().status();
    EXPECT_EQ(refusal.code(), Code::kInvalidArgument);
    EXPECT_THAT(refusal.message(), HasSubstr(cause));
  }
}

TEST_F(ConnectionsTest, TheSdkListsWorldsThatFillSeveralPages) {
  constexpr size_t kWorlds = 7500;
  Serve();
  const Client client = Connect();
  const auto name = [](size_t i) { return std::to_string(10'000 + i).append(251, 'w'); };
  for (size_t i = 0; i < kWorlds; ++i) {
    ASSERT_TRUE(client.CreateWorld(name(i), {}, {.recover = false}).ok());
  }
  const std::vector<WorldInfo> worlds = client.ListWorlds().value();
  ASSERT_EQ(worlds.size(), kWorlds);
  for (size_t i = 0; i < kWorlds; ++i) ASSERT_EQ(worlds[i].name, name(i));
}

}  // namespace
}  // namespace ambit::test
