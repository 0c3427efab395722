#pragma once

#include <grpc/grpc.h>

namespace ambit::cli {

// Keeps gRPC from shutting down with its last client or server. If a write has lately had to wait,
// shutting down blocks for up to ten seconds on a poller that nothing wakes. This starts threads.
inline void KeepGrpcUntilExit() { grpc_init(); }

}  // namespace ambit::cli
