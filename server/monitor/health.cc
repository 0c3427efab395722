#include "server/monitor/health.h"

#include "server/limits/limit_table.h"
#include "server/session/engine.h"

namespace ambit::server {

absl::Status Health::Check() const {
  if (engine.stopping.stop_requested()) return absl::UnavailableError("stopping");
  if (const int error = accept_error; error != 0) {
    return absl::ErrnoToStatus(error, "cannot accept connections");
  }
  return connections.Reaches(engine.limits.connections) ? Full() : absl::OkStatus();
}

absl::Status Health::Full() const {
  return PastLimit("connection: the server", engine.limits, &ServerLimits::connections);
}

}  // namespace ambit::server
