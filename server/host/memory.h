#pragma once

namespace ambit::server {

// Hands the heap's free pages back to the kernel, where the allocator would otherwise keep them.
void ReturnFreeMemory();

}  // namespace ambit::server
