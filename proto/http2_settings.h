#pragma once

#include <array>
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

}  // namespace ambit::v1
