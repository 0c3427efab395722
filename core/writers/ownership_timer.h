// What a timer needs to remove the entities of writers that have gone. A writer's grace starts when
// the last TickRunner that carried one of its ticks to the world is closed.
#pragma once

#include <chrono>
#include <optional>

#include "core/base/thread_pool.h"
#include "core/watch/tick_options.h"

namespace ambit::core {

class World;

using Instant = std::chrono::steady_clock::time_point;

inline std::optional<Instant> Earlier(std::optional<Instant> a, std::optional<Instant> b) {
  return a && (!b || *a < *b) ? a : b;
}

// Removes, as one version, the entities of each writer whose grace has run out by `now`, and stops
// awaiting those whose time is up. Returns when the next of either is due. Unless one is due, it
// waits for no write. Throws std::bad_alloc as a tick does, and may then be called again.
//
// Threads: safe.
std::optional<Instant> ExpireOwners(World& world, Instant now, ThreadPool& pool,
                                    const TickOptions& options);

}  // namespace ambit::core
