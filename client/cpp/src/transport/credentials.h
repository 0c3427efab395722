#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "ambit/client.h"

namespace grpc {
class ChannelCredentials;
class ClientContext;
}  // namespace grpc

namespace ambit::internal {

// Only a health check, which sends no secret and gets no data, may take the server on trust.
enum class ServerIdentity : uint8_t { kVerified, kUnverified };

// What a client shows the server, and what it expects of it.
//
// Threads: safe.
class Credentials {
 public:
  // Reads the files that `options` name.
  static Result<Credentials> Read(const ClientOptions& options, ServerIdentity identity);

  const std::shared_ptr<grpc::ChannelCredentials>& transport() const { return transport_; }

  // As it is now. Empty if there is none.
  std::string Token() const;

  // Adds the token, and returns it. gRPC's own call credentials would insist on TLS.
  std::string Authorize(grpc::ClientContext& context) const;

 private:
  Credentials() = default;

  std::shared_ptr<grpc::ChannelCredentials> transport_;
  std::string token_;
  std::string token_file_;
};

}  // namespace ambit::internal
