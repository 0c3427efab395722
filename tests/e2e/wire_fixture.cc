#include "tests/e2e/wire_fixture.h"

#include <grpcpp/generic/generic_stub.h>

#include <chrono>

namespace ambit::test {
namespace {

std::shared_ptr<grpc::Channel> StockChannel(const std::string& address,
                                            grpc::ChannelArguments arguments = {}) {
  arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
  return grpc::CreateCustomChannel(address, grpc::InsecureChannelCredentials(), arguments);
}

}  // namespace

WireFixture::WireFixture(Transport transport)
    : server_(transport),
      channel_(StockChannel(server_.address())),
      stub_(v1::Ambit::NewStub(channel_)),
      stream_(stub_->Tick(NewContext())) {
  server_.Open("arena", 2);
  EXPECT_EQ(Run("upserts { ids: [1, 2, 3] positions: [1, 0, 2, 0, 3, 0] }").version(), 1);
}

grpc::ClientContext* WireFixture::NewContext() {
  grpc::ClientContext& context = contexts_.emplace_back();
  context.set_deadline(std::chrono::system_clock::now() + std::chrono::seconds(120));
  return &context;
}

std::unique_ptr<v1::Ambit::Stub> WireFixture::Connect(const std::string& address,
                                                      const grpc::ChannelArguments& arguments) {
  return v1::Ambit::NewStub(StockChannel(address, arguments));
}

v1::TickReply WireFixture::Run(const v1::TickRequest& request) {
  EXPECT_TRUE(stream_->Write(request));
  return ReadReply(*stream_);
}

std::string WireFixture::State() {
  const v1::TickReply reply = Run(R"(queries { region { all_of {} } order: ORDER_ID
                                               fields { positions: true radii: true tags: true } })");
  EXPECT_EQ(reply.answers_size(), 1) << reply.error().message();
  return reply.ShortDebugString();
}

WireFixture::Ids WireFixture::IdsOf(const v1::TickReply& reply, int query) {
  if (query >= reply.answers_size()) {
    ADD_FAILURE() << "no answers: " << reply.error().message();
    return {};
  }
  return {reply.answers(query).ids().begin(), reply.answers(query).ids().end()};
}

WireFixture::Exchange WireFixture::SendBytes(const std::string& method,
                                             const std::vector<std::string>& messages) {
  grpc::CompletionQueue queue;
  void* tag = &queue;
  const auto completed = [&] {
    bool ok = false;
    return queue.Next(&tag, &ok) && ok;
  };
  const auto call = grpc::GenericStub(channel_).PrepareCall(NewContext(), method, &queue);
  call->StartCall(tag);
  completed();
  for (const std::string& message : messages) {
    const grpc::Slice slice(message);
    call->Write(grpc::ByteBuffer(&slice, 1), tag);
    completed();
  }
  call->WritesDone(tag);
  completed();

  Exchange exchange;
  grpc::ByteBuffer reply;
  for (call->Read(&reply, tag); completed(); call->Read(&reply, tag)) {
    grpc::Slice slice;
    EXPECT_TRUE(reply.DumpToSingleSlice(&slice).ok());
    exchange.replies.emplace_back(slice.begin(), slice.end());
  }
  call->Finish(&exchange.status, tag);
  completed();
  return exchange;
}

}  // namespace ambit::test
