#include "server/http/http_server.h"

#include <functional>
#include <stdexcept>
#include <string>
#include <utility>

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "core/base/checks.h"
#include "server/http/port.h"
#include "server/http/routes.h"
#include "server/monitor/log.h"

namespace ambit::server {
namespace {

absl::Status CannotListen(const char* flag, const std::string& address, const absl::Status& cause) {
  return core::Prefixed(
      absl::StrCat(flag, ": cannot listen on ", absl::Utf8SafeCHexEscape(address), ": "), cause);
}

// Adds a port to `ports`, and returns its address with the port number that was picked.
absl::StatusOr<std::string> OpenPort(const char* flag, const std::string& address, mode_t mode,
                                     std::shared_ptr<TlsContext> tls, HttpHandler handler,
                                     size_t threads, HttpPorts& ports) {
  absl::StatusOr<ListeningSockets> sockets = ListeningSockets::Open(address, {.mode = mode});
  if (!sockets.ok()) return CannotListen(flag, address, sockets.status());
  std::string picked = absl::Utf8SafeCHexEscape(sockets->address());
  try {
    ports.push_back(ServeHttp(*std::move(sockets), std::move(tls), std::move(handler), threads));
  } catch (const std::runtime_error& error) {
    return CannotListen(flag, address, absl::ResourceExhaustedError(error.what()));
  }
  return picked;
}

}  // namespace

absl::StatusOr<HttpPorts> OpenHttpPorts(const HttpOptions& settings, const Gate& gate,
                                        const Monitor& monitor) {
  const auto& [options, access, socket_mode, survives_bad_tls] = settings;
  HttpPorts ports;
  absl::StatusOr<std::string> address = "";
  absl::StatusOr<std::string> health_address = "";
  if (!options.http.empty()) {
    if (const absl::Status exposure = CheckExposure(options.http, access); !exposure.ok()) {
      return CannotListen("--http", options.http, exposure);
    }
    if (auto tls = MakeTlsContext(access); tls.ok()) {
      const auto routes = std::make_shared<HttpRoutes>(options, access, gate, monitor);
      // One thread is left for a probe, however many requests for data are waiting.
      address = OpenPort("--http", options.http, socket_mode, *std::move(tls),
                         std::bind_front(&HttpRoutes::Answer, routes), HttpRoutes::kMaxWorking + 1,
                         ports);
      AMBIT_RETURN_IF_ERROR(address.status());
    } else if (survives_bad_tls && !access.tls_cert.empty() && !access.tls_key.empty()) {
      Log(spdlog::level::err, absl::StrCat("the --http port stays shut: ", tls.status().message()));
    } else {
      return tls.status();
    }
  } else if (options.view) {
    return core::FieldError("--view", "needs a port to be served on: add --http PORT");
  }
  if (!options.http_health.empty()) {
    health_address =
        OpenPort("--http-health", options.http_health, socket_mode, nullptr,
                 std::bind_front(AnswerHealthOnly, std::cref(monitor.health())), 1, ports);
    AMBIT_RETURN_IF_ERROR(health_address.status());
  }
  constexpr auto kInfo = spdlog::level::info;
  if (!address->empty()) Log(kInfo, "HTTP listening on " + *address);
  if (!health_address->empty()) Log(kInfo, "health check listening on " + *health_address);
  if (options.view && !address->empty() && !options.http.starts_with("unix:")) {
    const char* scheme = access.tls_cert.empty() ? "http" : "https";
    Log(kInfo, absl::StrCat("live view at ", scheme, "://", *address, "/view/"));
  }
  return ports;
}

}  // namespace ambit::server
