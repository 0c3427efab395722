#include "server/http/routes.h"

#include <arpa/inet.h>

#include <string_view>
#include <utility>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "server/host/resolve.h"

namespace ambit::server {
namespace {

constexpr std::string_view kHealthPath = "/healthz";
constexpr std::string_view kMetricsPath = "/metrics";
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
         !absl::StartsWith(address, kUnixPrefix) && CheckExposure(address, {}).ok();
}

}  // namespace

HttpReply AnswerHealthOnly(const Health& health, const HttpRequest& request) {
  if (!OnlyReads(request)) return WrongMethod();
  if (request.path != kHealthPath) return {404, "this port serves only /healthz\n"};
  const absl::Status status = health.Check();
  if (!status.ok()) return {503, absl::StrCat(status.message(), "\n")};
  return {200, "ok\n"};
}

HttpRoutes::HttpRoutes(const MonitorOptions& options, const AccessOptions& access, const Gate& gate,
                       const Monitor& monitor)
    : gate_(gate), monitor_(monitor), view_(monitor.view()) {
  if (ReliesOnLoopback(options.http, access)) own_host_ = HostOf(options.http);
}

HttpReply HttpRoutes::Answer(const HttpRequest& request) {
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

// A browser cannot send a token until it has the page that asks for one.
std::optional<HttpReply> HttpRoutes::AnswerWithPage(const HttpRequest& request) {
  if (view_ == nullptr || !OnlyReads(request)) return std::nullopt;
  const std::string_view path = request.path;
  if (path == "/" || path == "/view") {
    return HttpReply{.status = 302, .headers = {{"Location", "view/"}}};
  }
  if (!path.starts_with(kViewPath)) return std::nullopt;
  const std::string_view file = path.substr(kViewPath.size());
  return LiveView::IsAsset(file) ? std::optional(FromView(view_->Get(file, {}))) : std::nullopt;
}

// A web page can point its own name at 127.0.0.1 and then read from it, but its requests still
// carry that name.
bool HttpRoutes::AllowsHost(const std::string& header) const {
  if (!own_host_ || header.empty()) return true;
  const std::string host = HostOf(header);
  return host == "localhost" || host == *own_host_ || IsIpAddress(host);
}

HttpReply HttpRoutes::AnswerWithData(const HttpRequest& request) {
  const absl::Cleanup done = [this] { --working_; };
  if (++working_ > kMaxWorking) {
    return {
        .status = 503, .body = "too many requests at once\n", .headers = {{"Retry-After", "1"}}};
  }
  const std::string_view path = request.path;
  if (path == kMetricsPath) {
    return {200, monitor_.Scrape(), "text/plain; version=0.0.4; charset=utf-8"};
  }
  if (!path.starts_with(kViewPath) && path != "/view") {
    return {404, "not found: try /healthz, /metrics or /view/\n"};
  }
  if (view_ == nullptr) return {404, "the live view is off: start the server with --view\n"};
  return FromView(view_->Get(path.substr(kViewPath.size()), request.parameters));
}

}  // namespace ambit::server
