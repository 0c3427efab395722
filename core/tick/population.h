// Counting a world's entities and watches, and removing some, from outside any tick.
//
// Threads: every function is safe.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include "core/base/instant.h"
#include "core/watch/events.h"

namespace ambit::core {

class ThreadPool;
class World;
struct TickOptions;

// How many entities, or watches, the world's last change left. Unlike World::Summarize(), neither
// waits for a write.
size_t EntitiesIn(World& world);
size_t WatchesIn(World& world);
// About how much more memory those watches would take while their writers restore them.
size_t BytesToResendWatches(World& world);

// What the world's watches have cost. All 0 while nobody watches. Waits for the write in progress.
WatchWork WatchWorkOf(World& world);

// Removes, as one version, the entities of each writer whose grace has run out by `now`, and stops
// awaiting the writers whose time is up. Returns when the next of either is due. A writer's grace
// starts when the last TickRunner that ran one of its ticks on the world is closed.
//
// Unless something is due, it waits for no write. Throws std::bad_alloc as a tick does, and may
// then be called again.
std::optional<Instant> ExpireOwners(World& world, Instant now, ThreadPool& pool,
                                    const TickOptions& options);

// Notes that a recovering writer will not return. Returns when ExpireOwners() is next due.
std::optional<Instant> NoteClosing(World& world, uint64_t writer);

// Unless some stream that writes to the world is open, removes the entities of each recovering
// writer that has gone without closing and has no grace running. Returns how many there were.
// Throws std::bad_alloc as a tick does.
size_t RemoveAbandoned(World& world, ThreadPool& pool, const TickOptions& options);

// Ends the calls of the read-only clients that watch the world, to free their memory for the game.
void EvictReaders(World& world, ThreadPool& pool, const TickOptions& options);

}  // namespace ambit::core
