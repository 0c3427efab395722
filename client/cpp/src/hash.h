#pragma once

#include <cstddef>
#include <cstdint>

namespace ambit::internal {

// Fibonacci hashing: a number below 2^`bits`, for 1 to 64 bits.
inline size_t HashToBits(uint64_t key, int bits) { return key * 0x9E3779B97F4A7C15 >> (64 - bits); }

}  // namespace ambit::internal
