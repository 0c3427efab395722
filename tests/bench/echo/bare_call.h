#pragma once

#include <grpcpp/create_channel.h>
#include <grpcpp/generic/generic_stub.h>

#include <memory>
#include <stdexcept>
#include <string>

#include "proto/grpc_setup.h"
#include "tests/bench/echo/method.h"

namespace ambit::bench {

// A two-way stream of bytes, driven by its caller's thread alone. Failures throw.
class BareCall {
 public:
  // Waits for the server to start.
  explicit BareCall(const std::string& address) {
    v1::KeepGrpcRunning();
    grpc::ChannelArguments arguments;
    for (const auto& [name, value] : v1::kHttp2Settings) arguments.SetInt(name, value);
    arguments.SetInt(GRPC_ARG_ENABLE_RETRIES, 0);
    arguments.SetInt(GRPC_ARG_INITIAL_RECONNECT_BACKOFF_MS, 100);
    const auto channel =
        grpc::CreateCustomChannel(address, grpc::InsecureChannelCredentials(), arguments);
    if (!channel->WaitForConnected(std::chrono::system_clock::now() + std::chrono::minutes(1))) {
      throw std::runtime_error("echo: no server at " + address);
    }
    stream_ = grpc::GenericStub(channel).PrepareCall(&context_, kTickMethod, &queue_);
    stream_->StartCall(this);
    if (!Completes(queue_)) throw std::runtime_error("echo: the stream did not start");
  }

  // Returns the first message of the reply. Each lasts until the next call.
  const grpc::ByteBuffer& Exchange(const grpc::ByteBuffer& request) {
    stream_->Write(request, this);
    ReadMore();
    if (!Completes(queue_)) throw std::runtime_error("echo: the stream ended");
    return reply_;
  }
  const grpc::ByteBuffer& ReadMore() {
    stream_->Read(&reply_, this);
    if (!Completes(queue_)) throw std::runtime_error("echo: the stream ended");
    return reply_;
  }

 private:
  grpc::CompletionQueue queue_;
  grpc::ClientContext context_;
  std::unique_ptr<grpc::GenericClientAsyncReaderWriter> stream_;
  grpc::ByteBuffer reply_;
};

}  // namespace ambit::bench
