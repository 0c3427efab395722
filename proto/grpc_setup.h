// What the server and the SDK both ask of gRPC.
#pragma once

#include <array>
#include <mutex>
#include <utility>

#include "grpc/grpc.h"

namespace ambit::v1 {

// Channel arguments for both ends. A part fits in one frame, and the window is fixed at a few
// parts: probing for it costs CPU, and a local socket has no latency to cover.
inline constexpr std::array<std::pair<const char*, int>, 3> kHttp2Settings = {{
    {GRPC_ARG_HTTP2_MAX_FRAME_SIZE, 4 << 20},
    {GRPC_ARG_HTTP2_STREAM_LOOKAHEAD_BYTES, 8 << 20},
    {GRPC_ARG_HTTP2_BDP_PROBE, 0},
}};

// Keeps gRPC initialised until the process exits. Otherwise destroying its last object shuts it
// down, which waits up to 10 s for a poller that any write to a full socket leaves behind.
inline void KeepGrpcRunning() {
  static std::once_flag once;
  std::call_once(once, grpc_init);
}

}  // namespace ambit::v1
