#pragma once

#include <chrono>
#include <memory>
#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "grpcpp/server.h"
#include "grpcpp/server_builder.h"
#include "server/access/gate.h"
#include "server/grpc/timeouts.h"
#include "server/host/acceptor.h"
#include "server/host/open_sockets.h"
#include "server/limits/limits.h"
#include "server/monitor/health.h"
#include "server/monitor/rate_limit.h"
#include "server/pipe/pipe_listener.h"

namespace ambit::server {

// Raises the limit on descriptors, and gives `limits` a number of connections that fits in it. It
// is an error if a number was given that does not fit.
absl::StatusOr<ServerLimits> FitToDescriptors(ServerLimits limits);

// Listens for pipes beside `sockets`, with the descriptors that connections cannot need. Null if it
// cannot, which it logs.
std::unique_ptr<PipeListener> ListenForPipes(ListeningSockets& sockets, mode_t mode,
                                             const ServerLimits& limits);

// Accepts connections and hands them to gRPC. Those past --max-connections go to a second gRPC
// server, which fails every call with the reason and then hangs up: merely closing a socket would
// tell its client nothing.
//
// A connection's right is not known when it is accepted. So with tokens on, the last quarter of the
// connections go to a third server, which takes only writers' calls and closes what is idle.
class GrpcPort {
 public:
  // `engine` and `health` must outlive it. Throws std::system_error if the host has no thread or
  // descriptor to spare. `pipes` may be null.
  GrpcPort(ListeningSockets sockets, Engine& engine, const Gate& gate,
           const std::shared_ptr<grpc::ServerCredentials>& credentials,
           const ConnectionTimeouts& timeouts, Health& health, std::unique_ptr<PipeListener> pipes);
  // Stops listening, lets calls in progress finish for a moment, and cancels the rest.
  ~GrpcPort();

  // With the port that was picked.
  const std::string& address() const { return acceptor_->address(); }

 private:
  // A gRPC server that listens nowhere, and is given its connections.
  struct Backend {
    void Start(grpc::ServerBuilder& builder,
               const std::shared_ptr<grpc::ServerCredentials>& credentials);
    void Take(Descriptor socket, OpenSockets& count) const;

    std::unique_ptr<grpc::Service> service;
    std::unique_ptr<grpc::experimental::ExternalConnectionAcceptor> entry;
    std::unique_ptr<grpc::Server> server;
  };

  void OnAccepted(Descriptor socket);
  void OnErrorChanged(int error);

  Health& health_;
  const std::chrono::milliseconds ping_timeout_;
  const std::unique_ptr<grpc::CallbackGenericService> refusal_;
  const std::unique_ptr<PipeListener> pipes_;
  Backend serving_;
  Backend serving_writers_;  // Started only with tokens on.
  Backend refusing_;
  OpenSockets refused_;
  RateLimit refusal_lines_{1, std::chrono::seconds(10)};
  std::optional<Acceptor> acceptor_;
};

}  // namespace ambit::server
