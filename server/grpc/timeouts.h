#pragma once

#include <chrono>

namespace ambit::server {

struct ConnectionTimeouts {
  // A connection that has been silent for `ping_after` is pinged, and is closed if no answer comes
  // within `ping_timeout`. That is how a dead host's calls end. A gRPC client that has no thread in
  // a call takes up to 5 s to answer.
  std::chrono::milliseconds ping_after = std::chrono::seconds(30);
  std::chrono::milliseconds ping_timeout = std::chrono::seconds(90);
  // A connection that has not begun to speak HTTP/2 by then is closed.
  std::chrono::milliseconds handshake_timeout = std::chrono::seconds(20);
};

}  // namespace ambit::server
