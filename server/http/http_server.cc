#include "server/http/http_server.h"

#include <optional>
#include <stdexcept>
#include <string>
#include <utility>

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "core/base/checks.h"
#include "server/http/port.h"
#include "server/http/routes.h"
#include "server/monitor/log.h"
#include "server/monitor/options.h"

namespace ambit::server {
namespace {

absl::Status CannotListen(const char* flag, const std::string& address, const absl::Status& cause) {
  return core::Prefixed(
      absl::StrCat(flag, ": cannot listen on ", absl::Utf8SafeCHexEscape(address), ": "), cause);
}

absl::Status OpenPort(const char* flag, const std::string& address, mode_t mode,
                      std::shared_ptr<TlsContext> tls, HttpHandler handler, size_t threads,
                      std::unique_ptr<HttpPort>& port) {
  absl::StatusOr<ListeningSockets> sockets = ListeningSockets::Open(address, {.mode = mode});
  if (!sockets.ok()) return CannotListen(flag, address, sockets.status());
  try {
    port = HttpPort::Open(*std::move(sockets), std::move(tls), std::move(handler), threads);
  } catch (const std::runtime_error& error) {
    return CannotListen(flag, address, absl::ResourceExhaustedError(error.what()));
  }
  return absl::OkStatus();
}

void Announce(const char* what, const std::unique_ptr<HttpPort>& port) {
  if (!port) return;
  Log(spdlog::level::info,
      absl::StrCat(what, " listening on ", absl::Utf8SafeCHexEscape(port->address())));
}

}  // namespace

struct HttpServer::Parts {
  std::optional<HttpRoutes> routes;
  std::unique_ptr<HttpPort> port;
  std::unique_ptr<HttpPort> health_port;
};

absl::StatusOr<std::unique_ptr<HttpServer>> HttpServer::Start(const Options& settings,
                                                              const Gate& gate,
                                                              const Monitor& monitor) {
  const auto& [options, access, socket_mode, survives_bad_tls] = settings;
  auto parts = std::make_unique<Parts>();
  if (!options.http.empty()) {
    if (const absl::Status exposure = CheckExposure(options.http, access); !exposure.ok()) {
      return CannotListen("--http", options.http, exposure);
    }
    auto tls = MakeTlsContext(access);
    if (tls.ok()) {
      HttpRoutes& routes = parts->routes.emplace(options, access, gate, monitor);
      const auto answer = [&routes](const HttpRequest& request) { return routes.Answer(request); };
      // One thread is left for a probe, however many requests for data are waiting.
      AMBIT_RETURN_IF_ERROR(OpenPort("--http", options.http, socket_mode, *std::move(tls), answer,
                                     HttpRoutes::kMaxWorking + 1, parts->port));
    } else if (survives_bad_tls && !access.tls_cert.empty() && !access.tls_key.empty()) {
      Log(spdlog::level::err, absl::StrCat("the --http port stays shut: ", tls.status().message()));
    } else {
      return tls.status();
    }
  } else if (options.view) {
    return core::FieldError("--view", "needs a port to be served on: add --http PORT");
  }
  if (!options.http_health.empty()) {
    const auto answer = [&monitor](const HttpRequest& request) {
      return AnswerHealthOnly(monitor.health(), request);
    };
    AMBIT_RETURN_IF_ERROR(OpenPort("--http-health", options.http_health, socket_mode, nullptr,
                                   answer, 1, parts->health_port));
  }
  Announce("HTTP", parts->port);
  Announce("health check", parts->health_port);
  if (options.view && parts->port && !options.http.starts_with("unix:")) {
    Log(spdlog::level::info, absl::StrCat("live view at http", access.tls_cert.empty() ? "" : "s",
                                          "://", parts->port->address(), "/view/"));
  }
  return std::unique_ptr<HttpServer>(new HttpServer(std::move(parts)));
}

HttpServer::HttpServer(std::unique_ptr<Parts> parts) : parts_(std::move(parts)) {}

HttpServer::~HttpServer() = default;

}  // namespace ambit::server
