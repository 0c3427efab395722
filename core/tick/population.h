#pragma once

#include <cstddef>

namespace ambit::core {

class ThreadPool;
class World;
struct TickOptions;

// How many entities the world's last tick left. Unlike World::Summarize(), it waits for no write.
//
// Threads: safe.
size_t EntitiesIn(World& world);
// The same for its watches.
size_t WatchesIn(World& world);

// Ends the calls of the read-only clients that watch the world, to free their memory for the game.
void EvictReaders(World& world, ThreadPool& pool, const TickOptions& options);

}  // namespace ambit::core
