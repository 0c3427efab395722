#pragma once

#include <chrono>
#include <memory>
#include <optional>
#include <string>

#include "ambit/client.h"
#include "client/cpp/src/inbox.h"
#include "grpc/support/time.h"
#include "grpcpp/channel.h"
#include "grpcpp/support/status.h"

namespace ambit::internal {

// What a Client's copies and Worlds share.
struct Connection {
  Connection(std::string server_address, const ClientOptions& client_options);

  // The deadline of a call that starts now.
  Clock::time_point Deadline(std::optional<std::chrono::milliseconds> timeout = {}) const;

  // Names the address if the server could not be reached.
  Status ToStatus(const grpc::Status& status) const;

  // Why a stream's calls failed. It is never OK.
  Status EndOfStream(const grpc::Status& status) const;

  // Another connection to the server, on which a stream may get this far ahead of its reader.
  std::shared_ptr<grpc::Channel> NewChannel(std::optional<int> window_bytes = {}) const;

  // ClientOptions::writer_patience, as the server takes it.
  double patience() const;

  const std::string address;
  const ClientOptions options;
  const Status address_status;
  const std::shared_ptr<grpc::Channel> channel;  // Null if the address was refused.
};

// A deadline as gRPC takes it, on a clock that the time of day does not move.
gpr_timespec ToGrpc(Clock::time_point deadline);

}  // namespace ambit::internal
