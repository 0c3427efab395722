#pragma once

#include <grpcpp/grpcpp.h>
#include <gtest/gtest.h>

#include <deque>
#include <memory>
#include <string>
#include <vector>

#include "ambit/v1/ambit.grpc.pb.h"
#include "tests/e2e/live_server.h"
#include "tests/server/messages.h"

namespace ambit::test {

// Reads the parts of one reply or update, and joins them.
template <typename Message>
Message ReadReply(grpc::internal::ReaderInterface<Message>& stream) {
  Message whole;
  Message part;
  do {
    if (!stream.Read(&part)) {
      ADD_FAILURE() << "the stream ended before the reply did";
      break;
    }
    AppendPart(part, whole);
  } while (part.more());
  return whole;
}

// A stock client: the generated stub, with gRPC's default limits. The world "arena" is 2D and at
// version 1, with the ids 1, 2 and 3, each at (id, 0).
class WireFixture : public ::testing::Test {
 protected:
  using Stream = grpc::ClientReaderWriter<v1::TickRequest, v1::TickReply>;
  using Ids = std::vector<EntityId>;

  struct Exchange {
    grpc::Status status;
    std::vector<std::string> replies;
  };

  explicit WireFixture(Transport transport = Transport::kUnix);

  // For one call. It has a deadline, and lasts as long as the fixture.
  grpc::ClientContext* NewContext();

  // From protobuf's text format. The world is "arena" unless the text names another.
  static v1::TickRequest Request(const std::string& text) { return TickOn("arena", text); }

  // Another client. Its calls may outlive it.
  static std::unique_ptr<v1::Ambit::Stub> Connect(const std::string& address,
                                                  const grpc::ChannelArguments& arguments = {});

  // Runs a tick on the fixture's stream.
  v1::TickReply Run(const v1::TickRequest& request);
  v1::TickReply Run(const std::string& text) { return Run(Request(text)); }

  // The version and every entity, as text, read through the fixture's stream.
  std::string State();

  static Ids IdsOf(const v1::TickReply& reply, int query = 0);

  // Calls any method with any bytes.
  Exchange SendBytes(const std::string& method, const std::vector<std::string>& messages);

  LiveServer server_;
  std::shared_ptr<grpc::Channel> channel_;
  std::unique_ptr<v1::Ambit::Stub> stub_;
  std::deque<grpc::ClientContext> contexts_;
  std::unique_ptr<Stream> stream_;
};

}  // namespace ambit::test
