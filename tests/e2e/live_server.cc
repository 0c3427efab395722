#include "tests/e2e/live_server.h"

#include <chrono>
#include <stdexcept>
#include <utility>

#include "tests/e2e/sdk_subject.h"
#include "tests/harness/stretch.h"

namespace ambit::test {

LiveServer::LiveServer(Transport transport, const core::TickOptions& options)
    : options_{.listen = transport == Transport::kUnix ? "unix:" + directory_.File("ambit.sock")
                                                       : "127.0.0.1:0",
               .threads = 4,
               .tick = options} {
  Restart();
}

Client LiveServer::Connect() const {
  return Client(address(), {.timeout = std::chrono::seconds(60), .wait_for_server = true});
}

World LiveServer::Open(const std::string& name, const oracle::Settings& settings) const {
  Result<World> world = Connect().CreateWorld(
      name, {settings.dimensions, static_cast<int>(settings.history), settings.ground});
  if (!world.ok()) throw std::runtime_error(world.status().message());
  return *std::move(world);
}

std::unique_ptr<Subject> LiveServer::NewSubject(const std::string& name,
                                                const oracle::Settings& settings) const {
  const core::Kernel kernel = options_.tick.kernel;
  return std::make_unique<SdkSubject>(Open(name, settings),
                                      std::string(KernelName(kernel)) + " at " + address(),
                                      StretchOf(kernel, settings.dimensions));
}

void LiveServer::Restart() {
  server_.reset();
  auto started = server::Server::Start(options_);
  if (!started.ok()) throw std::runtime_error(started.status().ToString());
  server_ = *std::move(started);
  options_.listen = server_->address();
}

}  // namespace ambit::test
