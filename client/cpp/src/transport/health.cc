#include "client/cpp/src/transport/health.h"

#include <string_view>

#include "absl/strings/str_cat.h"
#include "client/cpp/src/checks.h"
#include "client/cpp/src/transport/connection.h"
#include "grpcpp/client_context.h"
#include "grpcpp/completion_queue.h"
#include "grpcpp/generic/generic_stub.h"

namespace ambit::internal {

// The two messages are spelled out because a game may link its own copy of their classes, and
// protobuf aborts on a second.
Status Connection::Probe(const std::shared_ptr<grpc::Channel>& over,
                         Clock::time_point deadline) const {
  constexpr std::string_view kRequest = "\n\016ambit.v1.Ambit";  // service: "ambit.v1.Ambit"
  constexpr std::string_view kServing = "\010\001";              // status: SERVING
  grpc::ClientContext context;
  context.set_deadline(ToGrpc(deadline));
  const grpc::Slice request(kRequest.data(), kRequest.size());
  grpc::CompletionQueue queue;
  grpc::ByteBuffer reply;
  grpc::Status status;
  const auto call = grpc::GenericStub(over).PrepareUnaryCall(
      &context, "/grpc.health.v1.Health/Check", grpc::ByteBuffer(&request, 1), &queue);
  call->StartCall();
  call->Finish(&reply, &status, &status);
  void* tag = nullptr;
  bool ok = false;
  queue.Next(&tag, &ok);
  AMBIT_TRY(ToStatus(status));
  grpc::Slice bytes;
  if (reply.DumpToSingleSlice(&bytes).ok() && std::string(bytes.begin(), bytes.end()) == kServing) {
    return {};
  }
  return {Code::kUnavailable, absl::StrCat("the server at ", address, " is not serving")};
}

Status CheckHealth(const std::string& address, const ClientOptions& options,
                   ServerIdentity identity) {
  const Connection connection(address, options, identity);
  AMBIT_TRY(connection.setup_status);
  return connection.Probe(connection.channel, connection.Deadline());
}

}  // namespace ambit::internal
