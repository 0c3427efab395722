#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "server/access/gate.h"
#include "server/host/listening_sockets.h"

namespace ambit::server {

struct HttpRequest {
  std::string method;
  std::string path;  // Decoded, as the parameters are.
  std::map<std::string, std::string, std::less<>> parameters;
  // Headers, each empty if absent.
  std::string host;
  std::string authorization;
};

struct HttpReply {
  int status = 200;
  std::string body;
  std::string content_type = "text/plain; charset=utf-8";
  std::vector<std::pair<std::string, std::string>> headers;
};

using HttpHandler = std::function<HttpReply(const HttpRequest&)>;

struct TlsContext;

// Null if `options` have no certificate. An error names the flag.
absl::StatusOr<std::shared_ptr<TlsContext>> MakeTlsContext(const AccessOptions& options);

// At this many on a port, a new connection replaces the one whose peer has kept it waiting longest,
// so slow peers cannot shut out a probe.
inline constexpr size_t kMaxHttpConnections = 32;

// Serves HTTP/1.1 with Boost.Beast, within the limits in docs/monitoring.md. It reads no request's
// body, and leaves out compression and ranges, which would spend the ticks' CPU and memory.
// `handler` may block, and is called on up to `threads` threads at once. `tls` may be null.
//
// Destroying the result closes every connection, and waits only for calls of the handler. Throws
// std::runtime_error if the host has no thread or descriptor to spare.
std::shared_ptr<void> ServeHttp(ListeningSockets sockets, std::shared_ptr<TlsContext> tls,
                                HttpHandler handler, size_t threads);

}  // namespace ambit::server
