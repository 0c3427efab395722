#pragma once

#include <atomic>
#include <condition_variable>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <span>

#include "absl/container/flat_hash_set.h"
#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "core/delivery/router.h"
#include "core/tick/write_result.h"
#include "core/watch/tick_options.h"
#include "core/watch/watch_work.h"
#include "core/world/world.h"
#include "core/writers/ownership.h"
#include "core/writers/writer_roster.h"

namespace ambit::core {

class WatchRouter;
class WatchEngine;
struct Consumer;

// The part of a tick that changes things. Its writes and watches have been checked.
struct WriteRequest {
  const Writes* writes = nullptr;  // Null if it makes no version.
  Stamp stamp;
  std::optional<double> grace;
  WatchEdits edits;
  const Recovery* recovery = nullptr;
};

// Everybody who watches or owns part of one world. Every write goes through it, so that the watches
// are up to date before the next can start. While nobody watches, that costs one lock.
//
// If memory runs out while the watches are changing, or empties the world, they are all given up,
// and each consumer's outbox is closed with ResourceExhausted.
//
// Threads: safe. It outlives the world if a consumer does, but keeps next to nothing of it.
class WorldCoordinator final : public World::Companion {
 public:
  // What the thread that makes a change works with.
  struct TickContext {
    ThreadPool& pool;
    const TickOptions& options;
  };

  static std::shared_ptr<WorldCoordinator> Of(World& world);

  explicit WorldCoordinator(World& world);
  ~WorldCoordinator() override;

  Ownership& ownership() { return ownership_; }
  const WriterRoster& roster() const { return roster_; }
  size_t entities() const { return entities_; }
  bool world_is_gone() const { return world_is_gone_; }

  // These three require that the world is alive.
  //
  // `consumer` may be null if the turn sets no watch. Requires that the writer of a turn with a
  // grace is carried, and that of one with a recovery is enrolled. An error changes nothing. Throws
  // std::bad_alloc, also if the consumer's watches were given up earlier.
  absl::StatusOr<World::Commit> ApplyTick(const WriteRequest& request, Consumer* consumer,
                                          TickContext context, WriteResult& result);
  std::optional<Instant> Expire(Instant now, TickContext context);
  void Subscribe(Consumer& consumer);

  // Answers a subscriber's request in its outbox, unless it returns why it is refused. It waits
  // while the world is restoring, and does nothing if `cancelled` becomes true meanwhile.
  absl::Status ApplySubscriberRequest(Consumer& consumer, const WatchEdits& edits,
                                      uint64_t sequence, TickContext context,
                                      const std::function<bool()>& cancelled);
  // Ends the consumer's watches, and forgets it. Does not throw.
  void RemoveConsumer(Consumer& consumer, TickContext context);
  // Cuts off and dismisses every read-only consumer. Requires that the world is alive.
  void EvictReaders(TickContext context);

  // As those of WriterRoster. The first requires that the world is alive.
  absl::StatusOr<ResumeReply> Resume(const ResumeRequest& request, Instant now);
  absl::Status Await(const Expectation& expectation, Instant now);
  absl::Status RegisterWriter(uint64_t writer);
  void UnregisterWriter(uint64_t writer, Instant now);
  void NoteRefusal(Stamp stamp);
  // Gives up on the writers that have been awaited for long enough.
  void ExpireRoster(Instant now, TickContext context);

  WatchWork work();

  // Calls `look` between two turns, with the latest version and the
  // watches, if there are any. No write has to copy the world for it, but the next turn waits, so
  // it must be brief. Requires that the world is alive.
  void Inspect(absl::FunctionRef<void(const Snapshot&, const WatchEngine*)> look);
  bool tick_is_waiting() const { return waiting_ticks_ > 0; }

  void OnDeleted() override;
  void OnDestroyed() override;
  size_t watches() const override { return watches_; }

 private:
  // All these require the lock.
  //
  // Makes a read-only client wait, without the lock, until readers' turns are within their share of
  // the time. StreamState the result when the turn ends.
  auto PaceReader(std::unique_lock<std::mutex>& lock, const TickOptions& options);
  // For consumers that have just been forgotten.
  void EndWatchesOf(std::span<Consumer* const> gone, TickContext context);
  absl::StatusOr<World::Commit> Write(const Writes& writes, Stamp stamp, TickContext context,
                                      UnknownIds& unknown);
  // The same, and keeps account of which recovering writer holds each entity.
  absl::StatusOr<World::Commit> WriteWithClaims(const WriteRequest& request, TickContext context,
                                                UnknownIds& unknown);
  void AddConsumer(Consumer& consumer);
  // Returns false if memory ran out.
  bool ChangeWatches(absl::FunctionRef<void()> change);
  void CloseAllConsumers();
  void FinishChange();

  const absl::Status deleted_;
  const absl::Status out_of_memory_;
  Ownership ownership_;
  std::atomic<size_t> entities_ = 0;
  std::atomic<size_t> watches_ = 0;
  std::atomic<bool> world_is_gone_ = false;
  std::atomic<int> waiting_ticks_ = 0;

  std::mutex mutex_;
  std::condition_variable restored_;
  Instant readers_paused_until_;
  WriterRoster roster_;
  World* world_;
  bool is_deleted_ = false;
  absl::flat_hash_set<Consumer*> consumers_;
  std::unique_ptr<WatchRouter> router_;  // While there are any.
};

}  // namespace ambit::core
