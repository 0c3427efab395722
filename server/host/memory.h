#pragma once

#include <cstddef>

namespace ambit::server {

// How much memory this process holds now, or 0 if there is no /proc. Costs one system call.
size_t ResidentMemory();

// Hands the heap's free pages back to the kernel, where the allocator would otherwise keep them.
void ReturnFreeMemory();

// Has every thread allocate from one heap, so that ReturnFreeMemory() reaches all free pages. Call
// it before any thread starts.
void ShareOneHeap();

// Has the allocator keep little free memory between calls of ReturnFreeMemory(), in a process that
// may hold `limit` bytes.
void LimitFreeMemory(size_t limit);

}  // namespace ambit::server
