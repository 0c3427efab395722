#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <mutex>
#include <stop_token>

#include "absl/status/status.h"
#include "core/base/thread_pool.h"
#include "core/watch/tick_options.h"
#include "core/world/registry.h"
#include "server/access/gate.h"
#include "server/limits/limits.h"
#include "server/limits/memory_budget.h"
#include "server/limits/tally.h"
#include "server/session/buffer_reclaimer.h"
#include "server/session/grace_timer.h"
#include "server/session/observer.h"

namespace ambit::server {

// What all of a server's calls share.
struct Engine {
  explicit Engine(int threads, const core::TickOptions& tick_options = {},
                  const ServerLimits& server_limits = {});

  // The open streams of writers and readers together. Any thread may call it.
  size_t open_streams() const { return streams.total() + reader_streams.total(); }

  // What a call with this right draws on. Read-only clients have a budget of their own.
  MemoryBudget& MemoryFor(Right right) { return right == Right::kWrite ? memory : reader_memory; }
  const core::TickOptions& OptionsFor(Right right) const {
    return right == Right::kWrite ? tick : reader_tick;
  }
  core::ThreadPool& PoolFor(Right right) { return right == Right::kWrite ? pool : reader_pool; }

  // The refusal when MemoryFor() has no room.
  absl::Status NoMemory(const char* field, Right right = Right::kWrite) const;

  // Tells the observer, unless `status` is OK or says that the client has gone.
  void NoteRefusal(const absl::Status& status) const;

  const uint64_t instance = core::NewEpoch();
  const uint64_t reader_mask = core::NewEpoch();  // A secret, mixed into readers' writer ids.
  const ServerLimits limits;                      // With every default filled in.
  MemoryBudget memory{limits.memory};
  const core::TickOptions tick;
  std::atomic<size_t> reader_watch_memory = 0;
  MemoryBudget reader_memory;
  const core::TickOptions reader_tick;
  // May be null. Set it before the first call; it must outlive the last.
  Observer* observer = nullptr;

  core::Registry worlds;
  core::ThreadPool pool;
  Tally streams;
  Tally calls;
  core::ThreadPool reader_pool{1};
  Tally reader_streams;
  Tally reader_calls;
  Tally pipes;           // Streams that have shared memory.
  Tally shared_bytes;    // The room in their arenas.
  Tally arriving_bytes;  // Of the large requests that they send inline.
  Tally reader_arriving_bytes;
  GraceTimer graces{worlds, pool, tick, memory};
  std::mutex restore_turn;  // Held while a large restore is applied.
  // Ends the subscribers, which would never finish by themselves.
  std::stop_source stopping;
  BufferReclaimer reclaimer;
};

}  // namespace ambit::server
