#pragma once

#include <sys/types.h>

#include <memory>
#include <vector>

#include "absl/status/statusor.h"
#include "server/access/gate.h"
#include "server/monitor/monitor.h"

namespace ambit::server {

struct HttpOptions {
  const MonitorOptions& monitor;
  const AccessOptions& access;
  mode_t socket_mode;
  // If the TLS files are unusable, leaves the --http port shut and logs why, rather than failing.
  bool survives_bad_tls;
};

// Each port is served until it is destroyed.
using HttpPorts = std::vector<std::shared_ptr<void>>;

// Opens the ports that `settings` ask for, which may be none, or fails with an error that names the
// address and the cause. `gate` and `monitor` must outlive the ports.
absl::StatusOr<HttpPorts> OpenHttpPorts(const HttpOptions& settings, const Gate& gate,
                                        const Monitor& monitor);

}  // namespace ambit::server
