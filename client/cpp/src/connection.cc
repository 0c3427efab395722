#include "client/cpp/src/connection.h"

#include <algorithm>
#include <string_view>
#include <utility>

#include "absl/strings/str_replace.h"
#include "client/cpp/src/address.h"
#include "client/cpp/src/limits.h"
#include "grpcpp/create_channel.h"
#include "grpcpp/security/credentials.h"
#include "grpcpp/support/channel_arguments.h"
#include "proto/grpc_setup.h"

namespace ambit::internal {
namespace {

std::shared_ptr<grpc::Channel> MakeChannel(const std::string& address,
                                           std::optional<int> window_bytes = {}) {
  v1::KeepGrpcRunning();
  grpc::ChannelArguments arguments;
  for (const auto& [name, value] : v1::kHttp2Settings) {
    const bool is_window = std::string_view(name) == GRPC_ARG_HTTP2_STREAM_LOOKAHEAD_BYTES;
    arguments.SetInt(name, is_window ? window_bytes.value_or(value) : value);
  }
  // A sidecar is never behind the proxy that the environment names, and restarts in moments.
  arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
  arguments.SetInt(GRPC_ARG_INITIAL_RECONNECT_BACKOFF_MS, 100);
  arguments.SetInt(GRPC_ARG_MAX_RECONNECT_BACKOFF_MS, 500);
  // A host that has died closes no connection.
  arguments.SetInt(GRPC_ARG_KEEPALIVE_TIME_MS, 10'000);
  arguments.SetInt(GRPC_ARG_KEEPALIVE_TIMEOUT_MS, 20'000);
  arguments.SetInt(GRPC_ARG_HTTP2_MAX_PINGS_WITHOUT_DATA, 0);
  // A new Client must not inherit another's failed connection, or queue behind its ticks.
  arguments.SetInt(GRPC_ARG_USE_LOCAL_SUBCHANNEL_POOL, 1);
  // Retries keep a copy of what was sent, and are of no use to a stream.
  arguments.SetInt(GRPC_ARG_ENABLE_RETRIES, 0);
  // A world's bodies come in one message.
  arguments.SetMaxReceiveMessageSize(-1);
  // gRPC reads the address as a URI.
  const std::string target =
      absl::StrReplaceAll(address, {{"%", "%25"}, {"?", "%3F"}, {"#", "%23"}});
  return grpc::CreateCustomChannel(target, grpc::InsecureChannelCredentials(), arguments);
}

}  // namespace

Connection::Connection(std::string server_address, const ClientOptions& client_options)
    : address(std::move(server_address)),
      options(client_options),
      address_status(CheckAddress(address)),
      channel(address_status.ok() ? MakeChannel(address) : nullptr) {}

Clock::time_point Connection::Deadline(std::optional<std::chrono::milliseconds> timeout) const {
  // Keeps milliseconds::max() from overflowing.
  constexpr std::chrono::milliseconds kLongest = std::chrono::years(10);
  return Clock::now() + std::clamp(timeout.value_or(options.timeout), {}, kLongest);
}

Status Connection::ToStatus(const grpc::Status& status) const {
  if (status.ok()) return {};
  const auto code = static_cast<Code>(status.error_code());
  if (code != Code::kUnavailable && code != Code::kDeadlineExceeded) {
    return {code, status.error_message()};
  }
  return {code, "no answer from the server at " + address + ": " + status.error_message()};
}

Status Connection::EndOfStream(const grpc::Status& status) const {
  switch (status.error_code()) {
    case grpc::StatusCode::OK:
    case grpc::StatusCode::CANCELLED:
    case grpc::StatusCode::UNKNOWN:
    case grpc::StatusCode::INTERNAL:
      return ToStatus(
          {grpc::StatusCode::UNAVAILABLE, "the stream ended. " + status.error_message()});
    default:
      return ToStatus(status);
  }
}

std::shared_ptr<grpc::Channel> Connection::NewChannel(std::optional<int> window_bytes) const {
  return MakeChannel(address, window_bytes);
}

double Connection::patience() const {
  const double seconds = std::chrono::duration<double>(options.writer_patience).count();
  return std::clamp<double>(seconds, 0, kMaxGraceSeconds);
}

gpr_timespec ToGrpc(Clock::time_point deadline) {
  const std::chrono::nanoseconds left = deadline - Clock::now();
  return gpr_time_add(gpr_now(GPR_CLOCK_MONOTONIC),
                      gpr_time_from_nanos(left.count(), GPR_TIMESPAN));
}

}  // namespace ambit::internal
