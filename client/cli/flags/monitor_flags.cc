#include "client/cli/flags/monitor_flags.h"

#include <algorithm>
#include <chrono>
#include <cstdlib>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "server/monitor/log.h"

namespace ambit::cli {
namespace {

std::string OnLoopbackIfOnlyAPort(const std::string& address) {
  const bool only_a_port = !address.empty() && std::ranges::all_of(address, absl::ascii_isdigit);
  return only_a_port ? absl::StrCat("127.0.0.1:", address) : address;
}

}  // namespace

void MonitorFlags::AddTo(Usage& usage) {
  usage.flags.insert(
      usage.flags.end(),
      {{.name = "--log-level",
        .value = &log_level,
        .value_name = "LEVEL",
        .help = "The least severe messages to log",
        .variable = "AMBIT_LOG_LEVEL",
        .choices = {"debug", "info", "warn", "error", "off"}},
       {.name = "--log-format",
        .value = &log_format,
        .value_name = "FORMAT",
        .help = "Lines of text, or one JSON object a line",
        .variable = "AMBIT_LOG_FORMAT",
        .choices = {"text", "json"}},
       {.name = "--slow-tick-ms",
        .value = &slow_tick_ms,
        .value_name = "MS",
        .help = "Log ticks that take longer, with their cause; 0 logs none",
        .variable = "AMBIT_SLOW_TICK_MS"},
       {.name = "--http",
        .value = &http,
        .value_name = "ADDR",
        .help = "Serve /healthz and /metrics at a loopback port, host:port or unix:PATH",
        .variable = "AMBIT_HTTP"},
       {.name = "--http-health",
        .value = &http_health,
        .value_name = "ADDR",
        .help = "Serve only /healthz, without TLS, at an address that may be beyond loopback",
        .variable = "AMBIT_HTTP_HEALTH"},
       {.name = "--view",
        .value = &view,
        .help = "Serve the live view at /view/ of --http",
        .variable = "AMBIT_VIEW"}});
}

server::MonitorOptions MonitorFlags::Options() const {
  return {.http = OnLoopbackIfOnlyAPort(http),
          .http_health = OnLoopbackIfOnlyAPort(http_health),
          .view = view,
          .slow_tick = std::chrono::milliseconds(slow_tick_ms)};
}

absl::Status MonitorFlags::RunLogged(const std::function<absl::Status()>& serve) const {
  const bool json = log_format == "json";
  server::StartLog(spdlog::level::from_str(log_level),
                   json ? server::LogFormat::kJson : server::LogFormat::kText);
  absl::Status status = serve();
  if (json && !status.ok() && log_level != "off") {
    server::Log(spdlog::level::err, std::string(status.message()));
    status = absl::Status(status.code(), "");
  }
  // An ordinary exit flushes standard error, and so would wait for a reader that has stalled.
  if (!server::FlushLog() && status.ok()) std::_Exit(EXIT_SUCCESS);
  return status;
}

}  // namespace ambit::cli
