#include "client/cpp/src/transport/unary_call.h"

#include <string_view>

#include "absl/strings/str_cat.h"
#include "client/cpp/src/transport/fork_guard.h"
#include "grpcpp/client_context.h"
#include "grpcpp/completion_queue.h"
#include "grpcpp/generic/generic_stub.h"

namespace ambit::internal {
namespace {

grpc::Status CallAndWait(const std::shared_ptr<grpc::Channel>& channel,
                         grpc::ClientContext& context, const std::string& path,
                         const grpc::ByteBuffer& request, grpc::ByteBuffer& reply) {
  grpc::CompletionQueue queue;
  grpc::Status status;
  const auto call = grpc::GenericStub(channel).PrepareUnaryCall(&context, path, request, &queue);
  call->StartCall();
  call->Finish(&reply, &status, &status);
  void* tag = nullptr;
  bool ok = false;
  queue.Next(&tag, &ok);
  return status;
}

}  // namespace

Status Exchange(const Connection& connection, const std::string& method,
                const grpc::ByteBuffer& request, grpc::ByteBuffer& reply,
                const UnaryOptions& options) {
  const auto& channel = options.channel ? options.channel : connection.channel;
  const auto deadline = connection.Deadline(options.timeout);
  const bool waits = options.may_wait && connection.options.wait_for_server;
  if (waits && connection.options.tls) {
    Status fault = connection.FindTlsFault(channel, deadline);
    if (fault.code() == Code::kUnauthenticated) return fault;
  }
  grpc::ClientContext context;
  context.set_deadline(ToGrpc(deadline));
  context.set_wait_for_ready(waits);
  connection.credentials->Authorize(context);
  const std::stop_callback cancel(options.stop, [&context] { context.TryCancel(); });
  Status status =
      connection.ToStatus(CallAndWait(channel, context, kService + method, request, reply));
  // Every stream follows a call that was answered.
  if (status.ok()) CloseSocketsInForkedChildren(connection.address, context.peer());
  if (waits && status.code() == Code::kDeadlineExceeded) {
    const Status fault = connection.FindTlsFault(channel, connection.Deadline(kProbeTime));
    if (!fault.ok()) return {status.code(), fault.message()};
  }
  return status;
}

Status Connection::Probe(const std::shared_ptr<grpc::Channel>& over,
                         Clock::time_point deadline) const {
  constexpr std::string_view kRequest = "\n\016ambit.v1.Ambit";  // service: "ambit.v1.Ambit"
  constexpr std::string_view kServing = "\010\001";              // status: SERVING
  grpc::ClientContext context;
  context.set_deadline(ToGrpc(deadline));
  const grpc::Slice request(kRequest.data(), kRequest.size());
  grpc::ByteBuffer reply;
  AMBIT_TRY(
      ToStatus(CallAndWait(over, context, "/grpc.health.v1.Health/Check", {&request, 1}, reply)));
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
