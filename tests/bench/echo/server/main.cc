// A bare gRPC server: `ambit_echo ADDRESS polled|threaded REPLY_BYTES` answers each message of a
// two-way stream with so many bytes, and parses nothing.
#include <grpcpp/generic/async_generic_service.h>
#include <grpcpp/impl/codegen/proto_utils.h>
#include <grpcpp/impl/rpc_service_method.h>
#include <grpcpp/server_builder.h>
#include <grpcpp/support/method_handler.h>
#include <grpcpp/support/sync_stream.h>

#include <cstdlib>
#include <iostream>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "absl/synchronization/mutex.h"
#include "proto/grpc_setup.h"
#include "tests/bench/echo/method.h"

namespace ambit::bench {
namespace {

// Gives each call a thread, as ambit does.
class ThreadedEcho : public grpc::Service {
 public:
  explicit ThreadedEcho(const grpc::ByteBuffer& reply) {
    using Stream = grpc::ServerReaderWriter<grpc::ByteBuffer, grpc::ByteBuffer>;
    using Handler = grpc::internal::TemplatedBidiStreamingHandler<Stream, false>;
    const auto serve = [&reply](grpc::ServerContext* /*context*/, Stream* stream) {
      for (grpc::ByteBuffer request; stream->Read(&request);) stream->Write(reply);
      return grpc::Status::OK;
    };
    AddMethod(new grpc::internal::RpcServiceMethod(
        kTickMethod, grpc::internal::RpcMethod::BIDI_STREAMING, new Handler(serve)));
  }
};

int ServeThreaded(grpc::ServerBuilder& builder, const grpc::ByteBuffer& reply) {
  ThreadedEcho service(reply);
  const auto server = builder.RegisterService(&service).BuildAndStart();
  if (server == nullptr) return EXIT_FAILURE;
  server->Wait();
  return EXIT_SUCCESS;
}

// Serves one call, and does all of gRPC's work on this thread, which is as fast as it gets.
int ServePolled(grpc::ServerBuilder& builder, const grpc::ByteBuffer& reply) {
  grpc::AsyncGenericService service;
  const auto queue = builder.RegisterAsyncGenericService(&service).AddCompletionQueue();
  const auto server = builder.BuildAndStart();
  if (server == nullptr) return EXIT_FAILURE;
  grpc::GenericServerContext context;
  grpc::GenericServerAsyncReaderWriter stream(&context);
  service.RequestCall(&context, &stream, queue.get(), queue.get(), &stream);
  grpc::ByteBuffer request;
  while (Completes(*queue)) {
    stream.Read(&request, &stream);
    if (!Completes(*queue)) break;
    stream.Write(reply, &stream);
  }
  // An orderly shutdown would wait for the call that has just failed.
  std::_Exit(EXIT_SUCCESS);
}

int Main(std::span<char*> arguments) {
  if (arguments.size() != 4) {
    std::cerr << "usage: ambit_echo ADDRESS polled|threaded REPLY_BYTES\n";
    return EXIT_FAILURE;
  }
  absl::SetMutexDeadlockDetectionMode(absl::OnDeadlockCycle::kIgnore);  // As ambit does.
  grpc::ServerBuilder builder;
  for (const auto& [name, value] : v1::kHttp2Settings) builder.AddChannelArgument(name, value);
  builder.AddListeningPort(arguments[1], grpc::InsecureServerCredentials());
  const grpc::Slice bytes(std::string(std::strtoul(arguments[3], nullptr, 10), 'x'));
  const grpc::ByteBuffer reply(&bytes, 1);
  return std::string_view(arguments[2]) == "polled" ? ServePolled(builder, reply)
                                                    : ServeThreaded(builder, reply);
}

}  // namespace
}  // namespace ambit::bench

int main(int argc, char** argv) { return ambit::bench::Main({argv, argv + argc}); }
