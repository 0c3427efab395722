#pragma once

#include <chrono>
#include <string>

namespace ambit::server {

struct MonitorOptions {
  // Where /healthz, /metrics and the view are served: "host:port", "unix:PATH", or empty for
  // nowhere. Port 0 picks a free one.
  std::string http;
  // Where /healthz alone is served, without TLS, in the form of `http`. It may be beyond loopback.
  std::string http_health;
  bool view = false;
  // A tick that takes longer is counted and logged. Zero turns that off.
  std::chrono::milliseconds slow_tick{25};
};

}  // namespace ambit::server
