#include "client/cpp/src/transport/connection.h"

#include <algorithm>
#include <array>
#include <string_view>
#include <system_error>
#include <thread>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "client/cpp/src/checks.h"
#include "client/cpp/src/transport/address.h"
#include "core/base/limits.h"
#include "grpcpp/create_channel.h"
#include "grpcpp/security/credentials.h"
#include "grpcpp/support/channel_arguments.h"
#include "proto/grpc_setup.h"

namespace ambit::internal {
namespace {

// How gRPC words a connection that was taken and then lost before its first call.
bool SaysHungUp(const std::string& message) {
  return absl::StrContains(message, "failed to connect") &&
         std::ranges::any_of(
             std::array{"Socket closed", "reset by peer", "Broken pipe", "andshake", "TSI_"},
             [&](const char* sign) { return absl::StrContains(message, sign); });
}

// Why the client ended a handshake, if gRPC's message says that it did.
const char* HandshakeFault(const std::string& message) {
  if (absl::StrContains(message, "is not in peer certificate")) {
    return "its certificate is for another name";
  }
  if (!absl::StrContains(message, "Ssl handshake failed")) return nullptr;
  if (absl::StrContains(message, "certificate verify failed")) {
    return "its certificate is out of date, or from an authority that this client does not trust";
  }
  return absl::StrContains(message, "wrong version number") ? "it does not serve TLS"
                                                            : "the two ends cannot agree";
}

// Returns whether the channel has stopped connecting.
bool AwaitConnected(grpc::Channel& channel, Clock::duration patience) {
  return channel.GetState(false) != GRPC_CHANNEL_CONNECTING ||
         channel.WaitForStateChange(GRPC_CHANNEL_CONNECTING, ToGrpc(Clock::now() + patience));
}

// gRPC 1.51 never closes the socket of a channel that is destroyed while it waits for the server's
// first frame. So a channel that is connecting is kept until that is over: briefly by its last
// user, and then by a thread.
void ReleaseChannel(const std::shared_ptr<grpc::Channel>& channel) {
  constexpr std::chrono::milliseconds kBrief(20);
  constexpr std::chrono::minutes kPastConnectTimeout(1);
  if (AwaitConnected(*channel, kBrief)) return;
  try {
    std::thread([=] { AwaitConnected(*channel, kPastConnectTimeout); }).detach();
  } catch (const std::system_error&) {
    return;  // Losing a socket is better than blocking the game.
  }
}

Status CheckSetup(const Connection& connection) {
  AMBIT_TRY(connection.credentials.status());
  AMBIT_TRY(CheckAddress(connection.address));
  const ClientOptions& options = connection.options;
  if ((options.token.empty() && options.token_file.empty()) || options.tls ||
      options.allow_insecure || IsLocal(connection.address)) {
    return {};
  }
  return Invalid("token", absl::StrCat("would go to ", connection.address,
                                       " without TLS, where others could read it. Use TLS; or, on "
                                       "a network that you trust, set allow_insecure"));
}

std::shared_ptr<grpc::Channel> MakeChannel(const Connection& connection,
                                           std::optional<int> window_bytes = {}) {
  grpc::ChannelArguments arguments;
  if (const auto& tls = connection.options.tls; tls && !tls->server_name.empty()) {
    arguments.SetSslTargetNameOverride(tls->server_name);
  }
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
  std::shared_ptr<grpc::Channel> channel = grpc::CreateCustomChannel(
      GrpcTarget(connection.address), connection.credentials->transport(), arguments);
  return {channel.get(), [channel](grpc::Channel*) { ReleaseChannel(channel); }};
}

}  // namespace

Connection::Connection(std::string server_address, const ClientOptions& client_options,
                       ServerIdentity identity)
    : address(std::move(server_address)),
      options(client_options),
      credentials(Credentials::Read(options, identity)),
      setup_status(CheckSetup(*this)),
      channel(setup_status.ok() ? MakeChannel(*this) : nullptr) {}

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
  const std::string cause = status.error_message();
  if (const char* fault = HandshakeFault(cause)) {
    return {Code::kUnauthenticated, absl::StrCat("tls: the handshake with the server at ", address,
                                                 " failed: ", fault, " (", cause, ")")};
  }
  // A server gives no reason for turning a connection away, so it looks like one that has died.
  const char* hint = "";
  if (SaysHungUp(cause)) {
    hint = options.tls ? ". It may not serve TLS, may require a client certificate from an "
                         "authority that it trusts, or may have too many connections"
                       : ". It may require TLS, or have too many connections";
  }
  return {code, absl::StrCat("no answer from the server at ", address, ": ", cause, hint)};
}

Status Connection::FindTlsFault(const std::shared_ptr<grpc::Channel>& over,
                                Clock::time_point deadline) const {
  if (over->GetState(false) == GRPC_CHANNEL_READY) return {};
  Status status = Probe(over, deadline);
  return HandshakeFault(status.message()) != nullptr || SaysHungUp(status.message()) ? status
                                                                                     : Status();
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
  return MakeChannel(*this, window_bytes);
}

double Connection::patience() const {
  const double seconds = std::chrono::duration<double>(options.writer_patience).count();
  return std::clamp<double>(seconds, 0, core::kMaxGraceSeconds);
}

gpr_timespec ToGrpc(Clock::time_point deadline) {
  const std::chrono::nanoseconds left = deadline - Clock::now();
  return gpr_time_add(gpr_now(GPR_CLOCK_MONOTONIC),
                      gpr_time_from_nanos(left.count(), GPR_TIMESPAN));
}

}  // namespace ambit::internal
