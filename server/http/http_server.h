#pragma once

#include <sys/types.h>

#include <memory>

#include "absl/status/statusor.h"

namespace ambit::server {

struct AccessOptions;
class Gate;
class Monitor;
struct MonitorOptions;

// The HTTP ports that MonitorOptions asks for, which may be none. docs/monitoring.md lists the
// routes.
class HttpServer {
 public:
  struct Options {
    const MonitorOptions& monitor;
    const AccessOptions& access;
    mode_t socket_mode;
    // If the TLS files are unusable, leaves the --http port shut and logs why, rather than failing.
    bool survives_bad_tls;
  };

  // Returns once they are listening, or with an error that names the address and the cause.
  // `gate` and `monitor` must outlive it.
  static absl::StatusOr<std::unique_ptr<HttpServer>> Start(const Options& settings,
                                                           const Gate& gate,
                                                           const Monitor& monitor);

  // Closes every connection, and waits only for answers that are being worked out.
  ~HttpServer();
  HttpServer(const HttpServer&) = delete;
  HttpServer& operator=(const HttpServer&) = delete;

 private:
  struct Parts;

  explicit HttpServer(std::unique_ptr<Parts> parts);

  std::unique_ptr<Parts> parts_;
};

}  // namespace ambit::server
