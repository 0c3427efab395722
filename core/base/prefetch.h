#pragma once

#include <cstddef>

namespace ambit::core {

// Starts loading the cache line at `address`, which need not be valid. GCC drops any call of a
// function that does nothing but __builtin_prefetch(), so use this instead.
inline void FetchLine(const void* address) {
  __builtin_prefetch(address);
  asm volatile("");
}

// Starts loading the cache lines of `count` values that start on a line.
template <typename T>
void FetchLines(const T* values, size_t count) {
  for (size_t i = 0; i < count; i += 64 / sizeof(T)) FetchLine(values + i);
}

}  // namespace ambit::core
