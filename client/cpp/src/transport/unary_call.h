#pragma once

#include <chrono>
#include <memory>
#include <optional>
#include <stop_token>

#include "ambit/status.h"
#include "ambit/v1/ambit.grpc.pb.h"
#include "client/cpp/src/checks.h"
#include "client/cpp/src/transport/connection.h"

namespace ambit::internal {

using Stub = v1::Ambit::Stub;

struct UnaryOptions {
  std::shared_ptr<grpc::Channel> channel = {};            // The connection's own if null.
  std::optional<std::chrono::milliseconds> timeout = {};  // ClientOptions::timeout if unset.
  bool may_wait = true;                                   // For ClientOptions::wait_for_server.
  std::stop_token stop = {};                              // Cancels the call.
};

// Sends one request, and waits for its response.
template <typename Request, typename Response>
Result<Response> CallUnary(const Connection& connection,
                           grpc::Status (Stub::*method)(grpc::ClientContext*, const Request&,
                                                        Response*),
                           const Request& request, const UnaryOptions& options = {}) {
  AMBIT_TRY(connection.setup_status);
  if constexpr (requires { request.name(); }) {
    AMBIT_TRY(CheckUtf8("name", request.name()));
  }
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
  Stub stub(channel);
  Response response;
  const Status status = connection.ToStatus((stub.*method)(&context, request, &response));
  if (waits && status.code() == Code::kDeadlineExceeded) {
    const Status fault = connection.FindTlsFault(channel, connection.Deadline(kProbeTime));
    if (!fault.ok()) return Status(status.code(), fault.message());
  }
  AMBIT_TRY(status);
  return response;
}

}  // namespace ambit::internal
