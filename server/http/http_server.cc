#include "server/http/http_server.h"

#include <arpa/inet.h>

#include <atomic>
#include <functional>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "core/base/checks.h"
#include "server/http/port.h"
#include "server/monitor/log.h"
#include "server/view/view.h"

namespace ambit::server {
namespace {

constexpr std::string_view kHealthPath = "/healthz";
constexpr std::string_view kViewPath = "/view/";

bool OnlyReads(const HttpRequest& request) {
  return request.method == "GET" || request.method == "HEAD";
}

HttpReply WrongMethod() {
  return {
      .status = 405, .body = "only GET and HEAD are served\n", .headers = {{"Allow", "GET, HEAD"}}};
}

HttpReply FromView(ViewReply reply) {
  return {reply.status, std::move(reply.body), std::move(reply.content_type)};
}

// The host of "host", "host:port" or "[host]:port".
std::string HostOf(const std::string& authority) {
  return absl::AsciiStrToLower(authority.starts_with('[')
                                   ? authority.substr(1, authority.find(']') - 1)
                                   : authority.substr(0, authority.find(':')));
}

bool IsIpAddress(const std::string& host) {
  in6_addr ip;
  return inet_pton(AF_INET, host.c_str(), &ip) == 1 || inet_pton(AF_INET6, host.c_str(), &ip) == 1;
}

// Whether all that guards the port is that other machines cannot reach it.
bool ReliesOnLoopback(const std::string& address, const AccessOptions& access) {
  return access.token_file.empty() && access.tls_client_ca.empty() &&
         !address.starts_with(kUnixPrefix) && CheckExposure(address, {}).ok();
}

// All that the health port serves.
HttpReply AnswerHealthOnly(const Health& health, const HttpRequest& request) {
  if (!OnlyReads(request)) return WrongMethod();
  if (request.path != kHealthPath) return {404, "this port serves only /healthz\n"};
  const absl::Status status = health.Check();
  if (!status.ok()) return {503, absl::StrCat(status.message(), "\n")};
  return {200, "ok\n"};
}

// What the HTTP port serves, and to whom.
//
// Threads: safe.
class HttpRoutes {
 public:
  // How many requests for data are answered at once. The other connections can always make way for
  // a probe.
  static constexpr size_t kMaxWorking = kMaxHttpConnections / 2;

  // `gate` and `monitor` must outlive it.
  HttpRoutes(const MonitorOptions& options, const AccessOptions& access, const Gate& gate,
             const Monitor& monitor)
      : gate_(gate), monitor_(monitor), view_(monitor.view()) {
    if (ReliesOnLoopback(options.http, access)) own_host_ = HostOf(options.http);
  }

  HttpReply Answer(const HttpRequest& request) {
    if (request.path == kHealthPath) return AnswerHealthOnly(monitor_.health(), request);
    if (!AllowsHost(request.host)) {
      return {403, "Host: without tokens, this port answers only to localhost or an IP address\n"};
    }
    if (std::optional<HttpReply> page = AnswerWithPage(request)) return *std::move(page);
    if (const absl::StatusOr<Right> right = gate_.Admit(request.authorization); !right.ok()) {
      return {.status = 401,
              .body = absl::StrCat(right.status().message(), "\n"),
              .headers = {{"WWW-Authenticate", "Bearer realm=\"ambit\""}}};
    }
    return OnlyReads(request) ? AnswerWithData(request) : WrongMethod();
  }

 private:
  // Nothing, unless `request` asks for one of the view's fixed files. A browser cannot send a token
  // until it has the page that asks for one.
  std::optional<HttpReply> AnswerWithPage(const HttpRequest& request) {
    if (view_ == nullptr || !OnlyReads(request)) return std::nullopt;
    const std::string_view path = request.path;
    if (path == "/" || path == "/view") {
      return HttpReply{.status = 302, .headers = {{"Location", "view/"}}};
    }
    if (!path.starts_with(kViewPath)) return std::nullopt;
    std::optional<ViewReply> file = LiveView::PageFile(path.substr(kViewPath.size()));
    return file ? std::optional(FromView(*std::move(file))) : std::nullopt;
  }

  // A web page can point its own name at 127.0.0.1 and then read from it, but its requests still
  // carry that name.
  bool AllowsHost(const std::string& header) const {
    if (!own_host_ || header.empty()) return true;
    const std::string host = HostOf(header);
    return host == "localhost" || host == *own_host_ || IsIpAddress(host);
  }

  HttpReply AnswerWithData(const HttpRequest& request) {
    const absl::Cleanup done = [this] { --working_; };
    if (++working_ > kMaxWorking) {
      return {
          .status = 503, .body = "too many requests at once\n", .headers = {{"Retry-After", "1"}}};
    }
    const std::string_view path = request.path;
    if (path == "/metrics") {
      return {200, monitor_.Scrape(), "text/plain; version=0.0.4; charset=utf-8"};
    }
    if (!path.starts_with(kViewPath) && path != "/view") {
      return {404, "not found: try /healthz, /metrics or /view/\n"};
    }
    if (view_ == nullptr) return {404, "the live view is off: start the server with --view\n"};
    return FromView(view_->Get(path.substr(kViewPath.size()), request.parameters));
  }

  const Gate& gate_;
  const Monitor& monitor_;
  LiveView* view_;  // Null if it is off.
  // The host that was listened on, if requests must be addressed to this machine.
  std::optional<std::string> own_host_;
  std::atomic<size_t> working_ = 0;
};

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
