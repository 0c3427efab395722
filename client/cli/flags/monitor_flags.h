#pragma once

#include <functional>
#include <string>

#include "absl/status/status.h"
#include "client/cli/command.h"
#include "server/monitor/options.h"

namespace ambit::cli {

// What `ambit serve` shows of itself: its log, metrics and view.
struct MonitorFlags {
  void AddTo(Usage& usage);
  server::MonitorOptions Options() const;

  // Calls `serve` with the log going to standard error. Signals must be blocked first, because this
  // starts a thread. Returns the status of `serve`, which has no message if the log has shown it.
  absl::Status RunLogged(const std::function<absl::Status()>& serve) const;

  std::string log_level = "info";
  std::string log_format = "text";
  std::string http;
  std::string http_health;
  bool view = false;
  int slow_tick_ms = static_cast<int>(server::MonitorOptions().slow_tick.count());
};

}  // namespace ambit::cli
