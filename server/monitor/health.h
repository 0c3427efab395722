#pragma once

#include <atomic>

#include "absl/status/status.h"
#include "server/host/open_sockets.h"
#include "server/limits/limit_table.h"
#include "server/session/engine.h"

namespace ambit::server {

// Whether a new client would be served, which is what every kind of health check reports.
//
// Threads: safe.
struct Health {
  // OK, or why not.
  absl::Status Check() const {
    if (engine.stopping.stop_requested()) return absl::UnavailableError("stopping");
    if (const int error = accept_error; error != 0) {
      return absl::ErrnoToStatus(error, "cannot accept connections");
    }
    return connections.Reaches(engine.limits.connections) ? Full() : absl::OkStatus();
  }

  // The refusal of a connection at --max-connections.
  absl::Status Full() const {
    return PastLimit("connection: the server", engine.limits, &ServerLimits::connections);
  }

  const Engine& engine;
  OpenSockets connections = {};       // Those that the gRPC port serves.
  std::atomic<int> accept_error = 0;  // The errno with which accepting them fails.
};

}  // namespace ambit::server
