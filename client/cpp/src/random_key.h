#pragma once

#include <cstdint>
#include <random>

namespace ambit::internal {

// Never 0, which on the wire means none.
inline uint64_t RandomKey() {
  std::random_device entropy;
  return std::uniform_int_distribution<uint64_t>(1)(entropy);
}

}  // namespace ambit::internal
