#pragma once

#include <chrono>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>

#include "ambit/reply.h"
#include "ambit/status.h"
#include "ambit/tick.h"
#include "ambit/wakeup.h"
#include "ambit/world_settings.h"

namespace ambit {

namespace internal {
struct WorldData;
}  // namespace internal

struct CallOptions {
  // How long the reply may take; ClientOptions::timeout if unset. After kDeadlineExceeded or
  // kUnavailable the tick still takes effect, once and in order. Without WorldOptions::recover it
  // may or may not.
  std::optional<std::chrono::milliseconds> timeout;
};

// A tick stream to one world. Ticks apply in the order given. While the server is away they give
// kUnavailable, and their writes are kept; a server that has restarted is sent the World's state
// again. See docs/recovery.md. If the world has been deleted, ticks fail with kNotFound or
// kFailedPrecondition, and a message that starts with "world" or "epoch". Without
// WorldOptions::recover, so do those after a restart.
//
// Its watches miss nothing. The events of a reply that comes too late are delivered with a later
// one. After a broken stream or a restart the watches are set again, as the ticks that were lost
// would have left them, and only the difference is reported. A refused tick changes no watch.
//
// Destroying a World ends its watches, without callbacks, and abandons the ticks in flight; call
// Wait() first if they matter.
//
// Threads: one at a time. Open the world once for each thread that uses it.
class World {
 public:
  World(World&&) noexcept;
  World& operator=(World&&) noexcept;
  ~World();

  const std::string& name() const;
  int dimensions() const;
  const WorldSettings& settings() const;
  uint64_t epoch() const;  // It changes when the World recovers from a restart.

  Tick NewTick() const { return Tick(dimensions()); }

  // Sends a tick and waits for its reply. Replies to earlier calls of Send() stay queued.
  Result<Reply> Run(const Tick& tick, const CallOptions& options = {});

  // Sends a tick without waiting; `tick` may be changed at once. Each successful call gives one
  // result from Poll() or Wait(), in order. Fails with kResourceExhausted, and sends nothing, if
  // ClientOptions::max_in_flight ticks are outstanding.
  Status Send(const Tick& tick, const CallOptions& options = {});

  // The result of the oldest tick sent, if it has arrived or its deadline has passed. Never blocks.
  std::optional<Result<Reply>> Poll();

  // Waits for the result of the oldest tick sent. kFailedPrecondition if there is none.
  Result<Reply> Wait();

  // How many results are yet to be taken by Poll() or Wait().
  size_t in_flight() const;

  // Whether its ticks go through shared memory now. A stream gets that with its first reply, so it
  // is false before the first tick, and in an outage.
  bool shares_memory() const;

  void SetWakeup(Wakeup wakeup);

  // The keys of its watches whose handles contain this id, ascending. They last until the next call
  // of this. The first call makes an index of all members, which events then keep up to date.
  std::span<const WatchKey> WatchesHolding(EntityId id) const;

 private:
  friend struct internal::Access;

  explicit World(std::unique_ptr<internal::WorldData> data);

  std::unique_ptr<internal::WorldData> data_;
};

}  // namespace ambit
