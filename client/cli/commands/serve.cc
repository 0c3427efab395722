#include <pthread.h>

#include <csignal>
#include <memory>
#include <string>

#include "ambit/client.h"
#include "client/cli/command.h"
#include "client/cli/flags/access_flags.h"
#include "client/cli/flags/limit_flags.h"
#include "client/cli/flags/monitor_flags.h"
#include "client/cli/flags/server_flags.h"
#include "core/distance/simd_cap.h"
#include "server/host/memory.h"
#include "server/server.h"

namespace ambit::cli {
namespace {

constexpr const char* kServeFooter =
    R"(Logs go to standard error. SIGTERM or SIGINT stops it cleanly.

Examples:
  ambit serve
  ambit serve --listen unix:/tmp/ambit.sock --threads 4
  AMBIT_LISTEN=127.0.0.1:9000 ambit serve --distance sorted
  ambit serve --listen 0.0.0.0:7420 --tls-cert cert.pem --tls-key key.pem --token-file tokens)";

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
    AddServerAccessFlags(usage, options_);
    monitor_.AddTo(usage);
    AddLimitFlags(usage, options_.limits);
    return usage;
  }

  absl::Status Run() override {
    server::ShareOneHeap();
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
    options_.monitor = monitor_.Options();
    return monitor_.RunLogged([&] {
      const auto server = server::Server::Start(options_);
      int received = 0;
      if (server.ok()) sigwait(&stop_signals, &received);
      return server.status();
    });
  }

 private:
  server::ServerOptions options_{.listen = kDefaultAddress};
  MonitorFlags monitor_;
  ServerFlags server_;
  std::string simd_ = core::DefaultSimdTarget();
};

}  // namespace

std::unique_ptr<Command> NewServeCommand() { return std::make_unique<ServeCommand>(); }

}  // namespace ambit::cli
