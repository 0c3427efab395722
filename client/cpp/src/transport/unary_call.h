#pragma once

#include <chrono>
#include <memory>
#include <optional>
#include <stop_token>
#include <string>

#include "ambit/status.h"
#include "client/cpp/src/checks.h"
#include "client/cpp/src/transport/connection.h"
#include "core/base/checks.h"
#include "proto/wire/byte_buffer.h"

namespace ambit::internal {

struct UnaryOptions {
  std::shared_ptr<grpc::Channel> channel = {};            // The connection's own if null.
  std::optional<std::chrono::milliseconds> timeout = {};  // ClientOptions::timeout if unset.
  bool may_wait = true;                                   // For ClientOptions::wait_for_server.
  std::stop_token stop = {};                              // Cancels the call.
};

// Sends one request to a method of ambit's service, and waits for the reply.
Status Exchange(const Connection& connection, const std::string& method,
                const grpc::ByteBuffer& request, grpc::ByteBuffer& reply,
                const UnaryOptions& options);

template <core::Message Response>
Result<Response> CallUnary(const Connection& connection, const char* method, const auto& request,
                           const UnaryOptions& options = {}) {
  AMBIT_TRY(connection.setup_status);
  if constexpr (requires { request.name; })
    AMBIT_TRY(FromCore(core::CheckUtf8("name", request.name)));
  grpc::ByteBuffer reply;
  AMBIT_TRY(Exchange(connection, method, wire::Serialize(request), reply, options));
  if (Response response; wire::Parse(reply, response)) return response;
  return Status(Code::kInternal, "the server's reply is malformed");
}

// OK if the server says, through gRPC's health service, that it is serving. It sends no token.
// kUnverified requires `options.tls` to have a certificate.
Status CheckHealth(const std::string& address, const ClientOptions& options,
                   ServerIdentity identity);

}  // namespace ambit::internal
