#pragma once

#include <chrono>
#include <cstddef>

#include "absl/status/status.h"

namespace ambit::server {

// What was learnt of a request while it was read.
struct RequestInfo {
  // If it is not OK, the request passed a limit, and only its heading was parsed.
  absl::Status refusal;
  size_t parsed_bytes = 0;  // About how much memory its message takes.
  std::chrono::nanoseconds parse_time{};
};

}  // namespace ambit::server
