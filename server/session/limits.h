#pragma once

#include <cstddef>

namespace ambit::server {

// The largest message that the server accepts.
inline constexpr size_t kMaxRequestBytes = size_t{256} << 20;

// What a gRPC client accepts by default. Every part of a streamed reply stays below it.
inline constexpr size_t kMaxReplyBytes = size_t{4} << 20;

// The most that GetWorld returns of a world's bodies.
inline constexpr size_t kMaxBodiesBytes = size_t{256} << 20;

struct StreamLimits {
  // All parts of one tick together. A tick with more is refused.
  size_t tick_bytes = size_t{1} << 30;
  // Queries in one tick; and patches; and bodies.
  size_t tick_queries = 1'000'000;
  // Where replies are cut. A part may pass it by the size of one error.
  size_t reply_part_bytes = size_t{1} << 20;
};

}  // namespace ambit::server
