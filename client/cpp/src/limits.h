#pragma once

#include <cstddef>

namespace ambit::internal {

// Where a tick is cut into parts.
inline constexpr size_t kRequestPartBytes = size_t{1} << 20;

// A query travels whole, after at most one part's worth of other things, in a message that the
// server limits to 256 MiB.
inline constexpr size_t kMaxQueryBytes = size_t{250} << 20;

}  // namespace ambit::internal
