#pragma once

#include <chrono>
#include <optional>

namespace ambit::core {

using Instant = std::chrono::steady_clock::time_point;

// The earlier of two deadlines, where an unset one never comes.
inline std::optional<Instant> Earlier(std::optional<Instant> a, std::optional<Instant> b) {
  return a && (!b || *a < *b) ? a : b;
}

}  // namespace ambit::core
