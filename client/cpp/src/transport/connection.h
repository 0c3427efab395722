#pragma once

#include <chrono>
#include <memory>
#include <optional>
#include <string>

#include "ambit/client.h"
#include "client/cpp/src/transport/credentials.h"
#include "client/cpp/src/transport/inbox.h"
#include "grpc/support/time.h"
#include "grpcpp/channel.h"
#include "grpcpp/support/status.h"

namespace ambit::internal {

// What the path of each method starts with.
inline constexpr const char* kService = "/ambit.v1.Ambit/";

// Enough for a channel that has failed to say why.
inline constexpr std::chrono::milliseconds kProbeTime(100);

// What a Client's copies and Worlds share.
struct Connection {
  Connection(std::string server_address, const ClientOptions& client_options,
             ServerIdentity identity = ServerIdentity::kVerified);

  // The deadline of a call that starts now.
  Clock::time_point Deadline(std::optional<std::chrono::milliseconds> timeout = {}) const;

  // Names the address if the server could not be reached. If TLS is certainly why, the code is
  // kUnauthenticated, since waiting will not help.
  Status ToStatus(const grpc::Status& status) const;

  // Asks the health service, without waiting for a server to appear.
  Status Probe(const std::shared_ptr<grpc::Channel>& over, Clock::time_point deadline) const;

  // A call that waits for the server is never told why it cannot connect. This gives the reason if
  // a server is there and TLS is, or may be, in the way. Otherwise it is OK.
  Status FindTlsFault(const std::shared_ptr<grpc::Channel>& over, Clock::time_point deadline) const;

  // Why a stream's calls failed. It is never OK.
  Status EndOfStream(const grpc::Status& status) const;

  // Another connection to the server, on which a stream may get this far ahead of its reader.
  std::shared_ptr<grpc::Channel> NewChannel(std::optional<int> window_bytes = {}) const;

  // ClientOptions::writer_patience, as the server takes it.
  double patience() const;

  const std::string address;
  const ClientOptions options;
  const Result<Credentials> credentials;
  const Status setup_status;  // Whether the address and the credentials are usable.
  const std::shared_ptr<grpc::Channel> channel;  // Null if they are not.
};

// A deadline as gRPC takes it, on a clock that the time of day does not move.
gpr_timespec ToGrpc(Clock::time_point deadline);

}  // namespace ambit::internal
