#pragma once

#include <cstddef>

#include "core/base/limits.h"

namespace ambit::internal {

// Where a tick is cut into parts.
inline constexpr size_t kRequestPartBytes = size_t{2} << 20;
// And where its moves are, in shared memory: parts this small are read from the cache.
inline constexpr size_t kSharedPartBytes = size_t{512} << 10;

// A query travels whole, after at most one part's worth of other things, in a message that the
// server limits to 256 MiB.
inline constexpr size_t kMaxQueryBytes = size_t{250} << 20;

// The watches of one template travel in one message, with the members that they start from.
inline constexpr size_t kMaxWatchesBytes = size_t{128} << 20;
inline constexpr size_t kMaxMembersSent = core::Limits().listed_ids;

}  // namespace ambit::internal
