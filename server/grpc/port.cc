#include "server/grpc/port.h"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>

#include <algorithm>
#include <cerrno>
#include <system_error>
#include <utility>

#include "absl/strings/str_cat.h"
#include "core/base/checks.h"
#include "grpcpp/generic/async_generic_service.h"
#include "grpcpp/resource_quota.h"
#include "proto/grpc_setup.h"
#include "proto/pipe/arena.h"
#include "server/grpc/call.h"
#include "server/grpc/service.h"
#include "server/grpc/standard_services.h"
#include "server/http/port.h"
#include "server/limits/limit_table.h"
#include "server/session/engine.h"
#include "spdlog/spdlog.h"

namespace ambit::server {
namespace {

constexpr std::chrono::milliseconds kShutdownGrace(500);

// How many connections may be hearing of their refusal at once. Any more are simply closed.
constexpr size_t kMaxRefusing = 64;
constexpr size_t kRefusalMemory = size_t{8} << 20;
constexpr std::chrono::milliseconds kRefusalTime(1000);

// Descriptors kept for connections that are being refused, the two HTTP ports, and files.
constexpr size_t kSpareDescriptors = kMaxRefusing + 2 * kMaxHttpConnections + 64;

void SetTime(grpc::ServerBuilder& builder, const char* name, std::chrono::milliseconds time) {
  builder.AddChannelArgument(name, static_cast<int>(time.count()));
}

void ConfigureServing(const ConnectionTimeouts& timeouts, grpc::ServerBuilder& builder) {
  for (const auto& [name, value] : v1::kHttp2Settings) builder.AddChannelArgument(name, value);
  SetTime(builder, GRPC_ARG_SERVER_HANDSHAKE_TIMEOUT_MS, timeouts.handshake_timeout);
  // By default, a client that sends keepalive pings on an idle stream is disconnected.
  builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_PERMIT_WITHOUT_CALLS, 1);
  builder.AddChannelArgument(GRPC_ARG_HTTP2_MIN_RECV_PING_INTERVAL_WITHOUT_DATA_MS, 500);
  SetTime(builder, GRPC_ARG_KEEPALIVE_TIME_MS, timeouts.ping_after);
  SetTime(builder, GRPC_ARG_KEEPALIVE_TIMEOUT_MS, timeouts.ping_timeout);
  builder.AddChannelArgument(GRPC_ARG_HTTP2_MAX_PINGS_WITHOUT_DATA, 0);
}

// A connection lasts only a moment, so that its client's next call is judged afresh.
void ConfigureRefusing(grpc::ServerBuilder& builder) {
  builder.SetResourceQuota(grpc::ResourceQuota().Resize(kRefusalMemory));
  builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_PERMIT_WITHOUT_CALLS, 1);
  SetTime(builder, GRPC_ARG_MAX_CONNECTION_AGE_MS, kRefusalTime);
  for (const char* name : {GRPC_ARG_SERVER_HANDSHAKE_TIMEOUT_MS, GRPC_ARG_KEEPALIVE_TIME_MS,
                           GRPC_ARG_KEEPALIVE_TIMEOUT_MS}) {
    SetTime(builder, name, 2 * kRefusalTime);
  }
}

class RefusalService final : public grpc::CallbackGenericService {
 public:
  explicit RefusalService(const absl::Status& reason)
      : reason_(static_cast<grpc::StatusCode>(reason.code()), std::string(reason.message())) {}

  grpc::ServerGenericBidiReactor* CreateReactor(grpc::GenericCallbackServerContext*) override {
    struct Reactor final : grpc::ServerGenericBidiReactor {
      void OnDone() override { delete this; }
    };
    auto* reactor = new Reactor;
    reactor->Finish(reason_);
    return reactor;
  }

 private:
  const grpc::Status reason_;
};

// How many of so many descriptors are for connections and pipes.
size_t ForClients(size_t descriptors) {
  return descriptors - std::min(kSpareDescriptors, descriptors / 4 * 3);
}

}  // namespace

std::unique_ptr<PipeListener> ListenForPipes(ListeningSockets& sockets, mode_t mode,
                                             const ServerLimits& limits) {
  const size_t most = ForClients(RaiseDescriptorLimit()) - limits.connections;
  absl::StatusOr<Descriptor> socket =
      absl::UnavailableError("--max-connections leaves it no descriptors");
  if (!wire::SharedMemory::MayMap()) {
    socket = absl::UnavailableError("the address space is limited (ulimit -v)");
  } else if (most > 0) {
    socket = sockets.OpenForPipes(mode);
  }
  if (!socket.ok()) {
    spdlog::warn("no shared memory: {}", std::string(socket.status().message()));
    return nullptr;
  }
  return std::make_unique<PipeListener>(
      *std::move(socket), wire::PipeAddress::Beside(sockets.address()).value().name, most);
}

absl::StatusOr<ServerLimits> FitToDescriptors(ServerLimits limits) {
  const size_t descriptors = RaiseDescriptorLimit();
  const size_t most = ForClients(descriptors);
  if (limits.connections == ServerLimits::kDefault) {
    // The rest are for pipes.
    limits.connections = std::min(WithDefaults(limits).connections, most - most / 4);
  }
  if (limits.connections <= most) return limits;
  return core::FieldError(
      "--max-connections",
      absl::StrCat(limits.connections, " is above the ", most, " that fit in this process's ",
                   descriptors, " descriptors; raise their hard limit (ulimit -Hn)"));
}

void GrpcPort::Backend::Start(grpc::ServerBuilder& builder,
                              const std::shared_ptr<grpc::ServerCredentials>& credentials) {
  entry = builder.experimental().AddExternalConnectionAcceptor(
      grpc::ServerBuilder::experimental_type::ExternalConnectionType::FROM_FD, credentials);
  server = builder.BuildAndStart();
  if (server == nullptr) throw std::system_error(EINVAL, std::generic_category(), "gRPC");
}

void GrpcPort::Backend::Take(Descriptor socket, OpenSockets& count) const {
  count.Add(socket.get());
  grpc::experimental::ExternalConnectionAcceptor::NewConnectionParameters connection;
  connection.fd = socket.release();
  entry->HandleNewConnection(&connection);
}

GrpcPort::GrpcPort(ListeningSockets sockets, Engine& engine, const Gate& gate,
                   const std::shared_ptr<grpc::ServerCredentials>& credentials,
                   const ConnectionTimeouts& timeouts, Health& health,
                   std::unique_ptr<PipeListener> pipes)
    : health_(health),
      ping_timeout_(timeouts.ping_timeout),
      refusal_(std::make_unique<RefusalService>(health.Full())),
      pipes_(std::move(pipes)) {
  const auto serve = [&](Backend& backend, Callers callers) {
    grpc::ServerBuilder builder;
    ConfigureLimits(engine, builder);
    ConfigureServing(timeouts, builder);
    if (callers == Callers::kWriters)
      SetTime(builder, GRPC_ARG_MAX_CONNECTION_IDLE_MS, kRefusalTime);
    backend.service = MakeService(engine, gate, callers, pipes_.get());
    builder.RegisterService(backend.service.get());
    AddStandardServices(health, /*reflection=*/!gate.wants_tokens(), builder);
    backend.Start(builder, credentials);
  };
  serve(serving_, Callers::kAll);
  if (gate.wants_tokens()) serve(serving_writers_, Callers::kWriters);
  grpc::ServerBuilder refusing;
  ConfigureRefusing(refusing);
  refusing_.Start(refusing.RegisterCallbackGenericService(refusal_.get()), credentials);
  acceptor_.emplace(
      std::move(sockets),
      Acceptor::Callbacks{.accepted = [this](Descriptor socket) { OnAccepted(std::move(socket)); },
                          .error_changed = [this](int error) { OnErrorChanged(error); }});
}

GrpcPort::~GrpcPort() {
  acceptor_->Stop();
  const auto now = std::chrono::system_clock::now();
  refusing_.server->Shutdown(now);
  serving_.server->Shutdown(now + kShutdownGrace);
  if (serving_writers_.server != nullptr) serving_writers_.server->Shutdown(now + kShutdownGrace);
}

void GrpcPort::OnAccepted(Descriptor socket) {
  const size_t limit = health_.engine.limits.connections;
  if (!health_.connections.Reaches(limit)) {
    // A ping cannot time out while it waits behind data that a dead host never acknowledges.
    const auto timeout = static_cast<unsigned>(ping_timeout_.count());
    setsockopt(socket.get(), IPPROTO_TCP, TCP_USER_TIMEOUT, &timeout, sizeof(timeout));
    const bool reserved =
        serving_writers_.server != nullptr && health_.connections.Reaches(limit - limit / 4);
    (reserved ? serving_writers_ : serving_).Take(std::move(socket), health_.connections);
    return;
  }
  const absl::Status refusal = health_.Full();
  health_.engine.NoteRefusal(refusal);
  if (refusal_lines_.Take(RateLimit::Clock::now())) {
    spdlog::warn("refusing a {}", std::string(refusal.message()));
  }
  if (!refused_.Reaches(kMaxRefusing)) refusing_.Take(std::move(socket), refused_);
}

void GrpcPort::OnErrorChanged(int error) {
  health_.accept_error = error;
  if (error == 0) {
    spdlog::info("accepting connections again");
  } else {
    spdlog::error("cannot accept connections: {}", std::generic_category().message(error));
  }
}

}  // namespace ambit::server
