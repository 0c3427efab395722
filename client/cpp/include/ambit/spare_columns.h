// The memory of columns that a thread is done with serves its next ones, so that a game that builds
// and asks queries every tick allocates nothing for them. Games do not use this header.
#pragma once

#include <cstddef>
#include <vector>

namespace ambit::internal {

// Both exist for double, uint64_t, uint32_t and int32_t.

// An empty column with room for so many values.
template <typename T>
std::vector<T> TakeSpare(size_t size);
// Leaves `column` empty.
template <typename T>
void Spare(std::vector<T>& column) noexcept;

}  // namespace ambit::internal
