#pragma once

#include <sys/types.h>

#include <functional>
#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "core/tick/tick.h"
#include "server/access/gate.h"
#include "server/grpc/timeouts.h"
#include "server/limits/limits.h"
#include "server/monitor/options.h"

namespace ambit::server {

struct ServerOptions {
  // "host:port" or "unix:PATH". Port 0 picks a free one.
  std::string listen;
  // How many threads share a large tick; 0 follows the CPUs that this process may use.
  int threads = 0;
  core::TickOptions tick;
  ConnectionTimeouts timeouts;
  ServerLimits limits;
  AccessOptions access;
  MonitorOptions monitor;
  // Leaves gRPC without TLS, so that the TLS files serve the HTTP port alone. If they are unusable,
  // only that port stays shut.
  bool tls_http_only = false;
  // The permissions of a Unix socket, whatever the umask.
  mode_t socket_mode = 0600;
  // If set, it fills worlds before any other call is taken, as a client of `preload_address`. That
  // has no TLS or tokens, so it must be private. What it leaves gives way to any restore.
  std::function<absl::Status()> preload;
  std::string preload_address;
};

// The gRPC server, with health and, unless it wants tokens, reflection; and the HTTP ports, if any.
// It logs through spdlog's default logger.
class Server {
 public:
  // Returns once it is listening, or with an error that names the address and the cause. It raises
  // the process's limit on descriptors.
  static absl::StatusOr<std::unique_ptr<Server>> Start(const ServerOptions& options);

  // Stops serving, ends subscribers, lets other calls in progress finish for a moment, cancels the
  // rest, and removes the socket file.
  ~Server();
  Server(const Server&) = delete;
  Server& operator=(const Server&) = delete;

  // What a client connects to: `listen`, with the port that was picked.
  const std::string& address() const;

 private:
  struct Parts;

  explicit Server(std::unique_ptr<Parts> parts);

  std::unique_ptr<Parts> parts_;
};

}  // namespace ambit::server
