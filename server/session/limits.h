#pragma once

#include <cstddef>

#include "absl/status/status.h"
#include "absl/strings/str_cat.h"

namespace ambit::server {

// The largest message that the server accepts.
inline constexpr size_t kMaxRequestBytes = size_t{256} << 20;

// What a gRPC client accepts by default. Every part of a streamed reply stays below it.
inline constexpr size_t kMaxReplyBytes = size_t{4} << 20;

// The most that GetWorld returns of a world's bodies, and of its tracks.
inline constexpr size_t kMaxDefinitionsBytes = size_t{256} << 20;

struct StreamLimits {
  // Bounds a list of messages: an empty one is two bytes on the wire, and hundreds once decoded.
  absl::Status CheckCount(const char* field, size_t count) const {
    if (count <= tick_queries) return absl::OkStatus();
    return absl::ResourceExhaustedError(
        absl::StrCat(field, ": a request may have at most ", tick_queries));
  }

  // All parts of one tick together. A tick with more is refused.
  size_t tick_bytes = size_t{1} << 30;
  // Queries in one tick; and likewise each other list of messages in a request.
  size_t tick_queries = 1'000'000;
  // Where replies are cut. A part may pass it by the size of one error.
  size_t reply_part_bytes = size_t{1} << 20;
};

}  // namespace ambit::server
