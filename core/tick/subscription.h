#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <vector>

#include "absl/status/status.h"
#include "core/base/thread_pool.h"
#include "core/schema/values.h"
#include "core/watch/events.h"
#include "core/watch/tick_options.h"
#include "core/world/writes.h"
#include "core/writers/recovery.h"

namespace ambit::core {

class WorldCoordinator;
class World;
struct Consumer;

// proto/ambit/v1/watch.proto states what each member of SubscribeRequest and Update means.
struct SubscribeRequest {
  uint64_t sequence = 0;
  std::vector<WatchKey> drops;
  std::vector<Watches> watches;
  std::vector<WatchKey> follows;
  bool locate_seeds = false;  // As for a subscriber that gave `rejoin`.
  absl::Status no_room;       // As in WatchEdits.
  bool carried = false;       // As in WatchEdits.
};

// Reusing the object reuses its memory.
struct Update {
  absl::Status error;
  uint64_t sequence = 0;
  uint64_t epoch = 0;
  uint64_t version = 0;
  Clock clock;
  Events events;
  std::shared_ptr<const std::vector<WatchKey>> awaited_follows;  // Null for none.
};

// The events of watches on a world that others write. It holds neither the world nor a version of
// it. Up to TickOptions::queued_updates wait to be taken, and later ones are merged into one.
//
// Threads: one may send requests while another takes updates, and any may close it. All must have
// returned before it is destroyed, which ends its watches.
class Subscription {
 public:
  // `pool` must outlive the subscription. `positions` asks for Events::positions, and `fields` for
  // Events::changed. With a field that no entity has, it starts closed, with InvalidArgument.
  Subscription(World& world, ThreadPool& pool, const TickOptions& options, bool positions,
               Fields fields = {});
  ~Subscription();
  Subscription(const Subscription&) = delete;
  Subscription& operator=(const Subscription&) = delete;

  // Applies or refuses a request, and either way queues an update that answers it. Does nothing
  // once closed. Waits for the write in progress, and while 1,024 refusals have yet to be taken,
  // or more ended watches and their leaves than Limits::watches.
  // It also waits while the world is restoring, and does nothing if `cancelled` becomes true then.
  void Request(const SubscribeRequest& request, const std::function<bool()>& cancelled = nullptr);
  // Queues the refusal of a request that the caller has found malformed. Waits while 1,024 refusals
  // have yet to be taken.
  void Refuse(uint64_t sequence, absl::Status error);

  // Sleeps until there is an update, and takes it. Once the subscription is closed, and the updates
  // before that have been taken, returns why: NotFound if the world was deleted, ResourceExhausted
  // if memory ran out, or Cancelled.
  absl::Status Next(Update& update);
  // Takes an update if there is one.
  bool TryNext(Update& update);

  // Discards the waiting updates, and wakes the calls in progress.
  void Close();

  WriterList writers() const;

  // The events that wait to be taken.
  size_t backlog() const;

 private:
  ThreadPool& pool_;
  const TickOptions options_;
  const int dimensions_;
  const std::shared_ptr<WorldCoordinator> coordinator_;
  const std::unique_ptr<Consumer> consumer_;
};

}  // namespace ambit::core
