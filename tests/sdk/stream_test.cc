// Deadlines, polling and broken streams, against a server that stalls and fails on demand.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <mutex>
#include <thread>
#include <vector>

#include "ambit/client.h"
#include "ambit/v1/ambit.grpc.pb.h"
#include "grpcpp/server_builder.h"
#include "tests/harness/temp_dir.h"

namespace ambit::test {
namespace {

using namespace std::chrono_literals;
using ::testing::ElementsAre;

// Replies to each tick with its sequence number, and no answers.
class ScriptedService final : public v1::Ambit::Service {
 public:
  grpc::Status GetWorld(grpc::ServerContext*, const v1::GetWorldRequest*,
                        v1::WorldInfo* info) override {
    info->set_dimensions(1);
    return grpc::Status::OK;
  }

  grpc::Status Tick(grpc::ServerContext*,
                    grpc::ServerReaderWriter<v1::TickReply, v1::TickRequest>* stream) override {
    v1::TickRequest part;
    v1::TickReply reply;
    while (stream->Read(&part)) {
      stalled.wait(true);
      if (break_once.exchange(false)) return grpc::Status::CANCELLED;
      if (part.sequence() != 0) reply.set_sequence(part.sequence());
      if (part.more()) continue;
      const std::lock_guard lock(mutex_);
      received_.push_back(reply.sequence());
      stream->Write(reply);
    }
    return grpc::Status::OK;
  }

  void Resume() {
    stalled = false;
    stalled.notify_all();
  }

  std::vector<uint64_t> received() {
    const std::lock_guard lock(mutex_);
    return received_;
  }

  std::atomic<bool> stalled = false;
  std::atomic<bool> break_once = false;

 private:
  std::mutex mutex_;
  std::vector<uint64_t> received_;
};

class StreamTest : public ::testing::Test {
 protected:
  ~StreamTest() override {
    service_.Resume();
    server_->Shutdown(std::chrono::system_clock::now());
  }

  // The scripted server has no Resume call.
  World Open() {
    return Client(address_, {.timeout = 60s, .max_in_flight = 4})
        .OpenWorld("w", {.recover = false})
        .value();
  }

  const TempDir directory_;
  const std::string address_ = "unix:" + directory_.File("s");
  ScriptedService service_;
  const std::unique_ptr<grpc::Server> server_ =
      grpc::ServerBuilder()
          .AddListeningPort(address_, grpc::InsecureServerCredentials())
          .RegisterService(&service_)
          .BuildAndStart();
  World world_ = Open();
  Tick tick_ = world_.NewTick();
};

TEST_F(StreamTest, ALateReplyIsDiscarded) {
  service_.stalled = true;
  EXPECT_EQ(world_.Run(tick_, {.timeout = 20ms}).status().code(), Code::kDeadlineExceeded);
  EXPECT_EQ(world_.in_flight(), 0);
  service_.Resume();
  EXPECT_EQ(world_.Run(tick_, {.timeout = std::chrono::milliseconds::max()})->sequence(), 2);
  EXPECT_THAT(service_.received(), ElementsAre(1, 2));
}

TEST_F(StreamTest, PollGivesResultsInOrderWithoutWaiting) {
  const auto poll_until_ready = [this] {
    while (true) {
      if (auto result = world_.Poll()) return *std::move(result);
      std::this_thread::sleep_for(1ms);
    }
  };
  EXPECT_FALSE(world_.Poll());
  EXPECT_EQ(world_.Wait().status().code(), Code::kFailedPrecondition);
  service_.stalled = true;
  ASSERT_TRUE(world_.Send(tick_, {.timeout = 10ms}).ok());
  ASSERT_TRUE(world_.Send(tick_).ok());
  EXPECT_EQ(poll_until_ready().status().code(), Code::kDeadlineExceeded);
  EXPECT_FALSE(world_.Poll());
  service_.Resume();
  EXPECT_EQ(poll_until_ready()->sequence(), 2);
}

TEST_F(StreamTest, RunLeavesEarlierResultsQueued) {
  for (uint64_t first = 1; first < 1000; first += 6) {
    for (int i = 0; i < 4; ++i) ASSERT_TRUE(world_.Send(tick_).ok());
    ASSERT_EQ(world_.Send(tick_).code(), Code::kResourceExhausted);
    ASSERT_EQ(world_.Run(tick_)->sequence(), first + 4);
    for (int i = 0; i < 4; ++i) ASSERT_EQ(world_.Wait()->sequence(), first + i);
    ASSERT_EQ(world_.Run(tick_)->sequence(), first + 5);
  }
}

TEST_F(StreamTest, ABrokenStreamFailsItsTicksAndTheNextOpensAnother) {
  service_.stalled = true;
  service_.break_once = true;
  ASSERT_TRUE(world_.Send(tick_).ok());
  ASSERT_TRUE(world_.Send(tick_).ok());
  service_.Resume();
  EXPECT_EQ(world_.Wait().status().code(), Code::kUnavailable);
  EXPECT_EQ(world_.Wait().status().code(), Code::kUnavailable);
  EXPECT_EQ(world_.Run(tick_)->sequence(), 3);
  service_.break_once = true;
  EXPECT_EQ(world_.Run(tick_).status().code(), Code::kUnavailable);
  EXPECT_EQ(world_.Run(tick_)->sequence(), 5);
}

TEST_F(StreamTest, AHungServerDoesNotMakeTheQueueGrow) {
  for (EntityId id = 0; id < 200'000; ++id) tick_.Remove(id);
  service_.stalled = true;
  for (int i = 0; i < 100; ++i) {
    ASSERT_EQ(world_.Run(tick_, {.timeout = 1ms}).status().code(), Code::kDeadlineExceeded);
  }
  service_.Resume();
  EXPECT_EQ(world_.Run(tick_)->sequence(), 101);
  EXPECT_LT(service_.received().size(), 30);
  EXPECT_TRUE(std::ranges::is_sorted(service_.received()));
}

TEST_F(StreamTest, DestroyingAWorldDoesNotWaitForItsTicks) {
  service_.stalled = true;
  for (EntityId id = 0; id < 2'000'000; ++id) tick_.Remove(id);
  EXPECT_TRUE(Open().Send(tick_, {.timeout = 1h}).ok());
}

TEST_F(StreamTest, AReplyThatDoesNotFitTheTickIsAnError) {
  ASSERT_TRUE(tick_.Ask(Everything()).ok());
  EXPECT_EQ(world_.Run(tick_).status().code(), Code::kInternal);
  EXPECT_EQ(world_.Run(Tick(2)).status().code(), Code::kInvalidArgument);
}

}  // namespace
}  // namespace ambit::test
