// How often memory has been asked for. Counting that takes a program of its own.
#pragma once

#include <atomic>
#include <cstddef>

namespace ambit::test {

inline std::atomic<size_t> allocations = 0;
inline thread_local size_t this_thread_allocations = 0;

}  // namespace ambit::test
