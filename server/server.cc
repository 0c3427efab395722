#include "server/server.h"

#include <cstdlib>
#include <optional>
#include <system_error>
#include <utility>

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "core/base/checks.h"
#include "grpc/grpc.h"
#include "grpcpp/security/server_credentials.h"
#include "proto/grpc_setup.h"
#include "server/access/tls.h"
#include "server/grpc/port.h"
#include "server/host/quota.h"
#include "server/http/http_server.h"
#include "server/monitor/monitor.h"
#include "server/session/engine.h"
#include "spdlog/spdlog.h"

namespace ambit::server {
namespace {

constexpr int kMaxThreads = 1024;

AccessOptions GrpcAccess(const ServerOptions& options) {
  if (!options.tls_http_only) return options.access;
  return {.token_file = options.access.token_file, .allow_insecure = options.access.allow_insecure};
}

// Opens a gate that logs each change of the token file. With tokens, it turns gRPC's traces off.
absl::StatusOr<Gate> OpenLoggedGate(const AccessOptions& options) {
  if (!options.token_file.empty() && std::getenv("GRPC_TRACE") != nullptr) {
    v1::KeepGrpcRunning();  // Starting gRPC makes it read the variable.
    grpc_tracer_set_enabled("all", 0);
    spdlog::warn("ignoring GRPC_TRACE, which would log tokens");
  }
  return Gate::Open(options, [](const absl::Status& status) {
    if (status.ok()) {
      spdlog::info("reloaded the token file");
    } else {
      spdlog::warn("keeping the tokens as they were: {}", std::string(status.message()));
    }
  });
}

absl::StatusOr<std::shared_ptr<grpc::ServerCredentials>> MakeCredentials(
    const AccessOptions& options) {
  const absl::StatusOr<v1::TlsFiles> files = ReadTls(options);
  AMBIT_RETURN_IF_ERROR(files.status());
  if (!files->cert.given()) return grpc::InsecureServerCredentials();
  grpc::SslServerCredentialsOptions tls(
      files->ca.given() ? GRPC_SSL_REQUEST_AND_REQUIRE_CLIENT_CERTIFICATE_AND_VERIFY
                        : GRPC_SSL_DONT_REQUEST_CLIENT_CERTIFICATE);
  tls.pem_root_certs = files->ca.text;
  tls.pem_key_cert_pairs.push_back(
      {.private_key = files->key.text, .cert_chain = files->cert.text});
  return grpc::SslServerCredentials(tls);
}

void WarnIfExposed(const char* flag, const std::string& address, AccessOptions access) {
  if (!std::exchange(access.allow_insecure, false)) return;
  if (!absl::IsFailedPrecondition(CheckExposure(address, access))) return;
  spdlog::warn("--allow-insecure: other machines can reach {}, which is not fully guarded", flag);
}

const char* TlsName(const AccessOptions& access) {
  if (access.tls_cert.empty()) return "off";
  return access.tls_client_ca.empty() ? "on" : "mutual";
}

// Throws std::system_error as GrpcPort does.
absl::Status Preload(const ServerOptions& options, Engine& engine) {
  absl::StatusOr<ListeningSockets> sockets = ListeningSockets::Open(options.preload_address, {});
  AMBIT_RETURN_IF_ERROR(sockets.status());
  const auto credentials = MakeCredentials({});
  AMBIT_RETURN_IF_ERROR(credentials.status());
  Health health{engine};
  const GrpcPort port(*std::move(sockets), engine, Gate(), *credentials, options.timeouts, health,
                      nullptr);
  AMBIT_RETURN_IF_ERROR(options.preload());
  for (const auto& [name, world] : engine.worlds.List()) core::NoteFile(*world);
  return absl::OkStatus();
}

}  // namespace

struct Server::Parts {
  Parts(Gate opened, int threads, const ServerOptions& options, const ServerLimits& limits)
      : gate(std::move(opened)),
        engine(threads, options.tick, limits),
        monitor(options.monitor, engine) {}

  const Gate gate;
  Engine engine;
  Monitor monitor;
  std::optional<GrpcPort> port;
  HttpPorts http;
};

absl::StatusOr<std::unique_ptr<Server>> Server::Start(const ServerOptions& options) {
  if (options.threads < 0 || options.threads > kMaxThreads) {
    return core::FieldError("threads",
                            absl::StrCat(options.threads, " is not from 0 to ", kMaxThreads));
  }
  if (options.tls_http_only && options.monitor.http.empty() && !options.access.tls_cert.empty()) {
    return core::FieldError("--tls-http-only", "leaves the certificate unused: add --http PORT");
  }
  const absl::StatusOr<ServerLimits> limits = FitToDescriptors(options.limits);
  AMBIT_RETURN_IF_ERROR(limits.status());
  absl::StatusOr<Gate> gate = OpenLoggedGate(options.access);
  AMBIT_RETURN_IF_ERROR(gate.status());
  v1::KeepGrpcRunning();
  const AccessOptions access = GrpcAccess(options);
  const auto credentials = MakeCredentials(access);
  AMBIT_RETURN_IF_ERROR(credentials.status());

  const std::string& listen = options.listen;
  const std::string failure =
      absl::StrCat("cannot listen on ", absl::Utf8SafeCHexEscape(listen), ": ");
  AMBIT_RETURN_IF_ERROR(core::Prefixed(failure, CheckExposure(listen, access)));
  WarnIfExposed("--listen", listen, access);
  WarnIfExposed("--http", options.monitor.http, options.access);
  absl::StatusOr<ListeningSockets> sockets =
      ListeningSockets::Open(listen, {.mode = options.socket_mode, .dual_stack = true});
  AMBIT_RETURN_IF_ERROR(core::Prefixed(failure, sockets.status()));
  const int threads = options.threads > 0 ? options.threads : UsableCpus();
  auto parts = std::make_unique<Parts>(*std::move(gate), threads, options, *limits);

  try {
    AMBIT_RETURN_IF_ERROR(options.preload ? Preload(options, parts->engine) : absl::OkStatus());
    auto pipes = ListenForPipes(*sockets, options.socket_mode, *limits);
    parts->port.emplace(*std::move(sockets), parts->engine, parts->gate, *credentials,
                        options.timeouts, parts->monitor.health(), std::move(pipes));
  } catch (const std::system_error& error) {
    return absl::ResourceExhaustedError(failure + error.what());
  }

  spdlog::info("ambit {} listening on {} (threads: {}, kernel: {}, SIMD: {})", AMBIT_VERSION,
               absl::Utf8SafeCHexEscape(parts->port->address()), threads,
               core::KernelName(options.tick.kernel), core::SimdTargetName());
  spdlog::info("TLS: {}, tokens: {}, memory limit: {} MiB, connection limit: {}", TlsName(access),
               parts->gate.wants_tokens() ? "on" : "off", parts->engine.limits.memory >> 20,
               limits->connections);

  // Last, since /healthz says that calls are being served.
  std::unique_ptr<Server> server(new Server(std::move(parts)));
  Parts& started = *server->parts_;
  auto http = OpenHttpPorts({.monitor = options.monitor,
                             .access = options.access,
                             .socket_mode = options.socket_mode,
                             .survives_bad_tls = options.tls_http_only},
                            started.gate, started.monitor);
  AMBIT_RETURN_IF_ERROR(http.status());
  started.http = *std::move(http);
  return server;
}

Server::Server(std::unique_ptr<Parts> parts) : parts_(std::move(parts)) {}

Server::~Server() {
  parts_->engine.stopping.request_stop();
  parts_->port.reset();
  spdlog::info("stopped");
}

const std::string& Server::address() const { return parts_->port->address(); }

}  // namespace ambit::server
