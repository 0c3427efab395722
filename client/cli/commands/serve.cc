#include <pthread.h>

#include <algorithm>
#include <chrono>
#include <csignal>
#include <cstdlib>
#include <deque>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <system_error>
#include <utility>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/synchronization/mutex.h"
#include "ambit/client.h"
#include "client/cli/command.h"
#include "client/cli/connection.h"
#include "client/cli/flags/access_flags.h"
#include "client/cli/flags/limit_flags.h"
#include "client/cli/flags/server_flags.h"
#include "client/cli/loader.h"
#include "client/cli/status.h"
#include "core/distance/simd_cap.h"
#include "server/host/memory.h"
#include "server/monitor/log.h"
#include "server/server.h"

namespace ambit::cli {
namespace {

constexpr const char* kServeFooter =
    R"(Logs go to standard error. SIGTERM or SIGINT stops it cleanly.

Examples:
  ambit serve
  ambit serve --listen unix:/tmp/ambit.sock --threads 4
  ambit serve --load map.csv --world arena
  ambit serve --level dungeon.obj --axes godot
  AMBIT_LISTEN=127.0.0.1:9000 ambit serve --distance sorted
  ambit serve --listen 0.0.0.0:7420 --tls-cert cert.pem --tls-key key.pem --token-file tokens)";

std::string OnLoopbackIfOnlyAPort(const std::string& address) {
  const bool only_a_port = !address.empty() && std::ranges::all_of(address, absl::ascii_isdigit);
  return only_a_port ? absl::StrCat("127.0.0.1:", address) : address;
}

class ServeCommand : public Command {
 public:
  Usage Describe() override {
    Usage usage{.name = "serve",
                .summary = "Run the server",
                .flags = {{.name = "--listen",
                           .value = &options_.listen,
                           .value_name = "ADDR",
                           .help = "host:port or unix:PATH; port 0 picks a free one",
                           .variable = kListenVariable}},
                .footer = kServeFooter};
    usage.flags.push_back({.name = "--simd",
                           .value = &simd_,
                           .value_name = "SET",
                           .help = "The widest instruction set to use; answers are the same",
                           .variable = "AMBIT_SIMD",
                           .choices = core::SimdTargetNames()});
    server_.AddTo(usage);
    AddLoadFlags(usage);
    AddServerAccessFlags(usage, options_);
    AddMonitorFlags(usage);
    AddLimitFlags(usage, options_.limits);
    return usage;
  }

  absl::Status Run() override {
    for (const auto& [name, given] : load_flags_) {
      if (given && !preloads()) {
        return absl::InvalidArgumentError(name + " goes with --load, --level or --terrain");
      }
    }
    server::ShareOneHeap();
    // Debian's Abseil checks the order of every lock that gRPC takes, which slows each message.
    absl::SetMutexDeadlockDetectionMode(absl::OnDeadlockCycle::kIgnore);
    // Blocked before any thread starts, so that only sigwait() below receives them.
    sigset_t stop_signals;
    sigemptyset(&stop_signals);
    sigaddset(&stop_signals, SIGTERM);
    sigaddset(&stop_signals, SIGINT);
    pthread_sigmask(SIG_BLOCK, &stop_signals, nullptr);
    // The server outlives whatever reads its log.
    std::signal(SIGPIPE, SIG_IGN);
    core::CapSimdTarget(simd_);

    server_.ApplyTo(options_);
    server::MonitorOptions& monitor = options_.monitor;
    monitor.http = OnLoopbackIfOnlyAPort(monitor.http);
    monitor.http_health = OnLoopbackIfOnlyAPort(monitor.http_health);
    monitor.slow_tick = std::chrono::milliseconds(slow_tick_ms_);
    const bool json = log_format_ == "json";
    server::StartLog(spdlog::level::from_str(log_level_),
                     json ? server::LogFormat::kJson : server::LogFormat::kText);
    absl::Status status = ServeUntil(stop_signals);
    if (json && !status.ok() && log_level_ != "off") {
      server::Log(spdlog::level::err, std::string(status.message()));
      status = absl::Status(status.code(), "");
    }
    // An ordinary exit flushes standard error, and so would wait for a reader that has stalled.
    if (!server::FlushLog() && status.ok()) std::_Exit(EXIT_SUCCESS);
    return status;
  }

 private:
  bool preloads() const { return load_path_ || load_.level.given() != nullptr; }

  absl::StatusOr<std::unique_ptr<server::Server>> Start() {
    if (!preloads()) return server::Server::Start(options_);
    AMBIT_ASSIGN_OR_RETURN(const std::string folder, MakeSocketFolder());
    const absl::Cleanup remove_folder = [&folder] {
      std::error_code ignored;
      std::filesystem::remove_all(folder, ignored);
    };
    options_.preload_address = absl::StrCat("unix:", folder).append(kSocketName);
    options_.preload = [this] {
      return load_.Load(Client(options_.preload_address), world_, load_path_).status();
    };
    return server::Server::Start(options_);
  }

  absl::Status ServeUntil(const sigset_t& signals) {
    const auto server = Start();
    int received = 0;
    if (server.ok()) sigwait(&signals, &received);
    return server.status();
  }

  void AddLoadFlags(Usage& usage) {
    usage.flags.push_back(
        {.name = "--load",
         .value = &load_path_,
         .value_name = "FILE.csv",
         .help = "Load this entity file before taking a call; restores override it",
         .variable = "AMBIT_LOAD"});
    const size_t first = usage.flags.size();
    usage.flags.push_back({.name = "--world",
                           .value = &world_,
                           .value_name = "NAME",
                           .help = "The world that --load, --level and --terrain fill",
                           .variable = "AMBIT_WORLD"});
    load_.AddTickFlags(usage);
    load_.AddTo(usage, "Define these bodies along with a file's entities");
    for (size_t i = first; i < usage.flags.size(); ++i) {
      usage.flags[i].given = &load_flags_.emplace_back(usage.flags[i].name, false).second;
    }
  }

  void AddMonitorFlags(Usage& usage) {
    usage.flags.insert(
        usage.flags.end(),
        {{.name = "--log-level",
          .value = &log_level_,
          .value_name = "LEVEL",
          .help = "The least severe messages to log",
          .variable = "AMBIT_LOG_LEVEL",
          .choices = {"debug", "info", "warn", "error", "off"}},
         {.name = "--log-format",
          .value = &log_format_,
          .value_name = "FORMAT",
          .help = "Lines of text, or one JSON object a line",
          .variable = "AMBIT_LOG_FORMAT",
          .choices = {"text", "json"}},
         {.name = "--slow-tick-ms",
          .value = &slow_tick_ms_,
          .value_name = "MS",
          .help = "Log ticks that take longer, with their cause; 0 logs none",
          .variable = "AMBIT_SLOW_TICK_MS"},
         {.name = "--http",
          .value = &options_.monitor.http,
          .value_name = "ADDR",
          .help = "Serve /healthz and /metrics at a loopback port, host:port or unix:PATH",
          .variable = "AMBIT_HTTP"},
         {.name = "--http-health",
          .value = &options_.monitor.http_health,
          .value_name = "ADDR",
          .help = "Serve only /healthz, without TLS, at an address that may be beyond loopback",
          .variable = "AMBIT_HTTP_HEALTH"},
         {.name = "--view",
          .value = &options_.monitor.view,
          .help = "Serve the live view at /view/ of --http",
          .variable = "AMBIT_VIEW"}});
  }

  server::ServerOptions options_{.listen = kDefaultAddress};
  std::string log_level_ = "info";
  std::string log_format_ = "text";
  int slow_tick_ms_ = static_cast<int>(options_.monitor.slow_tick.count());
  ServerFlags server_;
  std::optional<std::string> load_path_;
  std::string world_ = "default";
  Loader load_;
  std::deque<std::pair<std::string, bool>> load_flags_;  // Each with whether it was given.
  std::string simd_ = core::DefaultSimdTarget();
};

}  // namespace

std::unique_ptr<Command> NewServeCommand() { return std::make_unique<ServeCommand>(); }

}  // namespace ambit::cli
