#include "server/host/listening_sockets.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <netinet/in.h>
#include <sys/socket.h>
#include <sys/un.h>

#include <filesystem>
#include <string>

#include "tests/harness/temp_dir.h"

namespace ambit::server {
namespace {

using ::testing::HasSubstr;

std::string Refusal(const std::string& address) {
  return std::string(ListeningSockets::Open(address, {}).status().message());
}

// Updates `address` with the port that was picked.
template <typename Address>
Descriptor Listen(int family, Address& address) {
  Descriptor listener(socket(family, SOCK_STREAM, 0));
  auto* generic = reinterpret_cast<sockaddr*>(&address);
  socklen_t size = sizeof(address);
  EXPECT_EQ(bind(listener.get(), generic, size), 0);
  EXPECT_EQ(listen(listener.get(), 4), 0);
  EXPECT_EQ(getsockname(listener.get(), generic, &size), 0);
  return listener;
}

class ListeningSocketsTest : public ::testing::Test {
 protected:
  const test::TempDir directory_;
  const std::string path_ = directory_.File("s");
  const std::string address_ = "unix:" + path_;
};

TEST_F(ListeningSocketsTest, APathHasOneOwnerAtATime) {
  {
    const auto first = ListeningSockets::Open(address_, {});
    ASSERT_TRUE(first.ok());
    EXPECT_THAT(Refusal(address_), HasSubstr("in use"));
    EXPECT_THAT(Refusal(address_), HasSubstr("in use"));  // The loser left the lock alone.
  }
  EXPECT_TRUE(std::filesystem::is_empty(directory_.path()));
  EXPECT_EQ(Refusal(address_), "");
}

TEST_F(ListeningSocketsTest, ASocketIsRemovedOnlyOnceItIsStale) {
  {
    sockaddr_un address{.sun_family = AF_UNIX};
    path_.copy(address.sun_path, sizeof(address.sun_path) - 1);
    const Descriptor other_program = Listen(AF_UNIX, address);
    EXPECT_THAT(Refusal(address_), HasSubstr("in use"));
  }
  EXPECT_TRUE(std::filesystem::is_socket(path_));
  EXPECT_EQ(Refusal(address_), "");
  EXPECT_FALSE(std::filesystem::exists(path_));
}

TEST_F(ListeningSocketsTest, OtherFilesAreKept) {
  directory_.Write("s", "notes");
  const std::string lock = directory_.Write("s.lock", "more notes");
  EXPECT_THAT(Refusal(address_), HasSubstr("not a socket"));
  EXPECT_EQ(test::ReadFile(path_), "notes");
  EXPECT_EQ(test::ReadFile(lock), "more notes");
}

TEST_F(ListeningSocketsTest, APortInUseIsRefused) {
  sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
  const Descriptor listener = Listen(AF_INET, address);
  const std::string port = std::to_string(ntohs(address.sin_port));
  EXPECT_THAT(Refusal("127.0.0.1:" + port), HasSubstr("in use"));
  EXPECT_THAT(Refusal("localhost:" + port), HasSubstr("in use"));
  EXPECT_EQ(Refusal("127.0.0.1:0"), "");
}

TEST_F(ListeningSocketsTest, ABadAddressGetsItsCause) {
  EXPECT_THAT(Refusal(address_ + "/missing/s"), HasSubstr("directory does not exist"));
  EXPECT_THAT(Refusal(address_ + std::string(108, 'x')), HasSubstr("too long"));
  for (const char* malformed :
       {"", "unix:", "7420", ":7420", "127.0.0.1:", "127.0.0.1:65536", "127.0.0.1:-1", "::1:80"}) {
    EXPECT_THAT(Refusal(malformed), HasSubstr("host:port")) << malformed;
  }
}

}  // namespace
}  // namespace ambit::server
