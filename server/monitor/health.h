#pragma once

#include <atomic>

#include "absl/status/status.h"
#include "server/host/open_sockets.h"

namespace ambit::server {

struct Engine;

// Whether a new client would be served, which is what every kind of health check reports.
//
// Threads: safe.
struct Health {
  // OK, or why not.
  absl::Status Check() const;
  // The refusal of a connection at --max-connections.
  absl::Status Full() const;

  const Engine& engine;
  OpenSockets connections = {};       // Those that the gRPC port serves.
  std::atomic<int> accept_error = 0;  // The errno with which accepting them fails.
};

}  // namespace ambit::server
