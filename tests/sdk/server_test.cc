// The SDK and the real service together, where the transport or the folding is what is tested.
#include "server/server.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <chrono>
#include <filesystem>
#include <map>
#include <numeric>
#include <random>
#include <thread>
#include <tuple>
#include <vector>

#include "ambit/client.h"
#include "ambit/v1/ambit.pb.h"
#include "grpcpp/create_channel.h"
#include "grpcpp/support/sync_stream.h"
#include "tests/harness/temp_dir.h"

namespace ambit::test {
namespace {

using namespace std::chrono_literals;
using ::testing::HasSubstr;

class ServerTest : public ::testing::Test {
 protected:
  std::unique_ptr<server::Server> Start() {
    return server::Server::Start({.listen = "unix:" + directory_.File("a %41?#b")}).value();
  }

  // Sends any bytes to a method, and returns how the call ends.
  grpc::Status CallWithBytes(const std::string& method, const std::string& bytes) {
    using grpc::ByteBuffer;
    using grpc::internal::RpcMethod;
    const auto tcp = server::Server::Start({.listen = "127.0.0.1:0"}).value();
    grpc::ChannelArguments arguments;
    arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
    const auto channel =
        grpc::CreateCustomChannel(tcp->address(), grpc::InsecureChannelCredentials(), arguments);
    EXPECT_TRUE(Client(tcp->address()).CreateWorld("w", {}).ok());
    grpc::ClientContext context;
    const grpc::Slice slice(bytes);
    const std::unique_ptr<grpc::ClientReader<ByteBuffer>> reader(
        grpc::internal::ClientReaderFactory<ByteBuffer>::Create(
            channel.get(), RpcMethod(method.c_str(), RpcMethod::SERVER_STREAMING), &context,
            ByteBuffer(&slice, 1)));
    for (ByteBuffer reply; reader->Read(&reply);) reply.Clear();
    return reader->Finish();
  }

  const TempDir directory_;
  std::unique_ptr<server::Server> server_ = Start();
  const Client client_{server_->address(), {.timeout = 120s}};
  World world_ = client_.CreateWorld("w", {.dimensions = 1}).value();
  Tick tick_ = world_.NewTick();
};

TEST_F(ServerTest, WritesActAsIfInTheOrderOfTheCalls) {
  using Fields = std::tuple<double, double, uint64_t>;
  std::map<EntityId, Fields> model;
  std::mt19937 random(11);
  for (int step = 0; step < 1500; ++step) {
    tick_.Clear();
    std::vector<EntityId> missed;  // Named by a call while they did not exist.
    for (int calls = random() % 14; calls > 0; --calls) {
      const EntityId id = random() % 4;
      const uint64_t bits = random() % 256;
      const double real = bits / (random() % 4 == 0 ? 3.0 : 2.0);
      const int call = random() % 8;
      Fields ignored;
      if (call < 2) model[id] = {real, real, bits};
      if (!model.contains(id)) missed.push_back(id);
      auto& [x, radius, tags] = model.contains(id) ? model[id] : ignored;
      switch (call) {
        case 2:
          tick_.Remove(id);
          model.erase(id);
          break;
        case 3:
          ASSERT_TRUE(tick_.Move(id, x = real).ok());
          break;
        case 4:
          ASSERT_TRUE(tick_.SetRadius(id, radius = real).ok());
          break;
        case 5:
          tick_.SetTags(id, tags = bits);
          break;
        case 6:
          tick_.AddTags(id, bits);
          tags |= bits;
          break;
        case 7:
          tick_.RemoveTags(id, bits);
          tags &= ~bits;
          break;
        default:
          ASSERT_TRUE(tick_.Upsert({id, x, radius, tags}).ok());
      }
    }
    const auto all = tick_.Ask(Query(Everything()).WithPositions().WithRadii().WithTags()).value();
    const Reply reply = world_.Run(tick_).value();
    const Answer answer = reply[all][0];
    std::map<EntityId, Fields> got;
    for (size_t i = 0; i < answer.count; ++i) {
      got[answer.ids[i]] = {answer.positions[i], answer.radii[i], answer.tags[i]};
    }
    ASSERT_EQ(got, model) << "step " << step;
    for (auto unknown : {reply.unknown_removes(), reply.unknown_patches(), reply.unknown_moves()}) {
      for (const EntityId id : unknown) ASSERT_THAT(missed, ::testing::Contains(id)) << step;
    }
  }
}

TEST_F(ServerTest, QuestionsFailAloneAndAQueryMayHaveNone) {
  ASSERT_TRUE(tick_.Upsert({.id = 1, .position = {0}}).ok());
  const auto none = tick_.Ask(Query(Around(1)).ForEach({}).OrderByDistance()).value();
  const auto two = tick_.Ask(Query(Around(1)).ForEach(std::vector<EntityId>{9, 1}).IncludeAnchor());
  const Reply reply = world_.Run(tick_).value();
  EXPECT_EQ(reply[none].size(), 0);
  EXPECT_EQ(reply[*two][0].status.code(), Code::kNotFound);
  EXPECT_EQ(reply[*two][1].ids[0], 1);
}

TEST_F(ServerTest, LargePipelinedTicksDoNotDeadlockOrShareMemory) {
  constexpr EntityId kCount = 200'000;
  for (EntityId id = 0; id < kCount; ++id) ASSERT_TRUE(tick_.Upsert({id, {id}}).ok());
  ASSERT_TRUE(world_.Run(tick_).ok());
  std::vector<EntityId> ids(kCount);
  std::iota(ids.begin(), ids.end(), 0);
  QueryTicket all;
  for (int step = 0; step < 12; ++step) {
    tick_.Clear();
    ASSERT_TRUE(tick_.MoveAll(ids, std::vector<double>(kCount, step)).ok());
    all = tick_.Ask(Query(Everything()).WithPositions().WithRadii()).value();
    ASSERT_TRUE(world_.Send(tick_).ok());
  }
  std::vector<Reply> replies;
  while (world_.in_flight() > 0) replies.push_back(world_.Wait().value());
  for (int step = 0; step < 12; ++step) {
    EXPECT_EQ(std::ranges::count(replies.at(step)[all][0].positions, step), kCount);
  }
}

TEST_F(ServerTest, AWorldThatDoesNotRecoverLearnsOfARestart) {
  world_ = client_.OpenWorld("w", {.recover = false}).value();
  ASSERT_TRUE(world_.Run(tick_).ok());
  server_.reset();
  EXPECT_TRUE(std::filesystem::is_empty(directory_.path()));
  for (int i = 0; i < 3; ++i) EXPECT_EQ(world_.Run(tick_).status().code(), Code::kUnavailable);
  server_ = Start();
  Code code = Code::kUnavailable;
  for (int attempt = 0; attempt < 3000 && code == Code::kUnavailable; ++attempt) {
    std::this_thread::sleep_for(10ms);
    code = world_.Run(tick_).status().code();
  }
  EXPECT_EQ(code, Code::kNotFound);
  ASSERT_TRUE(client_.CreateWorld("w", {.dimensions = 1}).ok());
  EXPECT_EQ(world_.Run(tick_).status().code(), Code::kFailedPrecondition);
}

TEST_F(ServerTest, ASecondServerLeavesTheFirstAlone) {
  const auto second = server::Server::Start({.listen = server_->address()});
  EXPECT_THAT(std::string(second.status().message()),
              ::testing::AllOf(HasSubstr(server_->address()), HasSubstr("in use")));
  EXPECT_TRUE(Client(server_->address()).OpenWorld("w").ok());
}

TEST_F(ServerTest, BytesThatAreNotARequestFailTheCall) {
  for (const std::string method : {"Tick", "TickOnce", "Ask"}) {
    const grpc::Status status = CallWithBytes("/ambit.v1.Ambit/" + method, "\x12\x7f cut short");
    EXPECT_EQ(status.error_code(), grpc::StatusCode::INVALID_ARGUMENT) << method;
  }
}

TEST_F(ServerTest, ARegionNestedHundredsDeepIsRefusedByName) {
  v1::TickRequest request;
  request.set_world("w");
  v1::Region* region = request.add_queries()->mutable_region();
  for (int level = 0; level < 900; ++level) region = region->mutable_all_of()->add_operands();
  const grpc::Status status =
      CallWithBytes("/ambit.v1.Ambit/TickOnce", request.SerializeAsString());
  EXPECT_THAT(status.error_message(), ::testing::StartsWith("queries[0].region"));
}

}  // namespace
}  // namespace ambit::test
