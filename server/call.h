// What the handlers of every call share.
#pragma once

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "google/protobuf/message.h"
#include "grpcpp/impl/codegen/proto_utils.h"
#include "grpcpp/server_context.h"
#include "grpcpp/support/byte_buffer.h"
#include "grpcpp/support/method_handler.h"
#include "grpcpp/support/sync_stream.h"

namespace ambit::server {

// Requests are read as bytes, because gRPC reports one that it cannot parse as a clean close.
template <typename Reply>
using RawStream = grpc::ServerReaderWriter<Reply, grpc::ByteBuffer>;

template <typename Reply>
using RawHandler = grpc::internal::TemplatedBidiStreamingHandler<RawStream<Reply>, false>;

// Each requires an empty `message`.
absl::Status Parse(grpc::ByteBuffer& bytes, google::protobuf::Message& message);
absl::Status ReadFirstRequest(grpc::internal::ReaderInterface<grpc::ByteBuffer>& stream,
                              google::protobuf::Message& message);

// Runs `body`, and turns running out of memory or threads into an error.
absl::Status Guarded(const char* method, absl::FunctionRef<absl::Status()> body);

// Runs the body of a call, guarded.
grpc::Status Serve(const char* method, absl::FunctionRef<absl::Status()> body);

}  // namespace ambit::server
