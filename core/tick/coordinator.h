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
#include <utility>
#include <vector>

#include "absl/base/thread_annotations.h"
#include "absl/container/flat_hash_set.h"
#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "core/delivery/router.h"
#include "core/watch/events.h"
#include "core/watch/tick_options.h"
#include "core/world/world.h"
#include "core/writers/custody.h"
#include "core/writers/level_merger.h"
#include "core/writers/ownership.h"
#include "core/writers/restore_merger.h"
#include "core/writers/writer_roster.h"

namespace ambit::core {

struct TickResult;

// The part of a tick that changes things. Its writes and watches have been checked.
struct WriteRequest {
  const Writes* writes = nullptr;  // Null if it makes no version.
  Stamp stamp;
  std::optional<double> grace;
  WatchEdits edits;
  const Recovery* recovery = nullptr;
  // Whether the tick counts for the budgets of its stream's watches, and of subscribers' own.
  bool scores = false;
  bool scores_subscribers = false;
};

// Owns one world's write lock, and what must change in step with its entities: its watches, and the
// records of who writes it. Every write goes through here, so that the watches are up to date
// before the next can start. While nobody watches, that costs one lock.
//
// If memory runs out while the watches are changing, or empties the world, every watch is lost, and
// each consumer's outbox is closed with ResourceExhausted.
//
// Threads: safe. It outlives the world if a consumer does, but keeps next to nothing of it.
class WorldCoordinator final : public World::Companion {
 public:
  // What the thread that makes a change works with.
  struct TickContext {
    ThreadPool& pool;
    const TickOptions& options;
  };

  // Whether a stream's client has gone. Any thread may call it, unless it is null.
  using HungUp = std::function<bool()>;

  static std::shared_ptr<WorldCoordinator> Of(World& world);

  explicit WorldCoordinator(World& world);
  ~WorldCoordinator() override;

  // Under the lock: checks the request against the world, applies its writes, and updates every
  // watch. An error changes nothing. Throws std::bad_alloc, also if the consumer's watches were
  // lost earlier.
  //
  // Requires: a live world; a `consumer` if the request sets watches; a writer that is attached to
  // ownership() if there is a grace, and that is registered if there is a recovery.
  absl::StatusOr<World::Commit> ApplyTick(const WriteRequest& request, Consumer* consumer,
                                          TickContext context, TickResult& result);

  // Opens a subscriber's outbox at the latest version. Requires a live world.
  void Subscribe(Consumer& consumer);
  // Answers a subscriber's request in its outbox, unless it returns why it is refused. It waits
  // while the world is restoring, and does nothing if `cancelled` becomes true meanwhile.
  absl::Status ApplySubscriberRequest(Consumer& consumer, const WatchEdits& edits,
                                      uint64_t sequence, TickContext context,
                                      const std::function<bool()>& cancelled);
  // Ends the consumer's watches, and forgets it. Does not throw.
  void RemoveConsumer(Consumer& consumer, TickContext context);
  // Takes the consumer of a registered writer's stream that has ended. Its watches carry on for
  // their followers, as WriterRoster::KeepWatches() says. Does not throw.
  void Orphan(std::unique_ptr<Consumer> consumer, uint64_t writer, std::optional<Instant> grace_end,
              Instant now, TickContext context);
  // Cuts off and removes every read-only consumer. Requires a live world.
  void EvictReaders(TickContext context);

  // Each makes the matching call of the WriterRoster under the lock. Resume() also lists the
  // world's bodies and tracks, and so requires a live world.
  absl::StatusOr<ResumeReply> Resume(const ResumeRequest& request, Instant now);
  absl::Status Await(const Expectation& expectation, Instant now);
  absl::Status RegisterWriter(uint64_t writer);
  void UnregisterWriter(uint64_t writer, Instant now);
  void NoteRefusal(Stamp stamp);
  void NoteClosing(uint64_t writer);

  // Notes the doorbell of a stream whose writer keeps, or that the stream has ended.
  void Listen(uint64_t writer, std::shared_ptr<Doorbell> doorbell);
  void StopListening(uint64_t writer, const Doorbell* doorbell);
  // Each does the work of the function of its name in core/writers/recovery.h.
  size_t AwaitKeepers(uint64_t& moment, Instant deadline);
  void TellOfDeletion(Instant deadline);
  void NoteFile();

  // Counts an open stream that writes to the world, known by its `hung_up`, or no longer.
  void AddWritingStream(const HungUp& hung_up);
  void RemoveWritingStream(const HungUp& hung_up);
  // Does the work of core::RemoveAbandoned(). Requires a live world.
  size_t RemoveAbandoned(TickContext context);

  // Removes the entities of the owners whose grace has run out, and returns when the next one's
  // will. Requires a live world.
  std::optional<Instant> ExpireOwners(Instant now, TickContext context);
  // Gives up on the writers that have been awaited for long enough.
  void ExpireRoster(Instant now, TickContext context);

  // Calls `look` under the lock, with the latest version and the watches, if there are any. No
  // write has to copy the world for it, but the next tick waits, so it must be brief. Requires a
  // live world.
  void Inspect(absl::FunctionRef<void(const Snapshot&, const WatchEngine*)> look);
  WatchWork work();

  // None of these waits for the lock.
  Ownership& ownership() { return ownership_; }
  const WriterRoster& roster() const { return roster_; }
  size_t entities() const { return entities_; }
  size_t watches() const override { return watches_; }
  size_t bytes_to_resend_watches() const { return bytes_to_resend_watches_; }
  bool may_score_subscribers() const { return may_score_subscribers_; }
  bool world_is_gone() const { return world_is_gone_; }
  bool tick_is_waiting() const { return waiting_ticks_ > 0; }

  void OnDeleted() override;
  void OnDestroyed() override;

 private:
  // The steps of ApplyTick(). CheckRequest() also builds the templates of the request's watches.
  absl::Status CheckRequest(const WriteRequest& request, Consumer* consumer, const Limits& limits)
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  absl::StatusOr<World::Commit> WriteInCustody(const WriteRequest& request, TickContext context,
                                               TickResult& result)
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  // The level that a catch-up or a restore makes, and nothing for any other tick.
  absl::StatusOr<std::optional<LevelMerger::Plan>> MergeLevel(const WriteRequest& request,
                                                              const Limits& limits)
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  void NoteLevel(const WriteRequest& request, std::optional<LevelMerger::Plan> plan,
                 Receipt& receipt) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  void RecordWriter(const WriteRequest& request, const Snapshot& world, TickResult& result)
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  void TellWriter(const WriteRequest& request, const Snapshot& world, Receipt& receipt)
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  // Finds keepers for the entities that need one. Does not throw.
  void ReviewCustody(const Snapshot& world) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);

  // Removes the entities of writers that have gone, as one version.
  void RemoveEntitiesOf(const std::vector<uint64_t>& writers, TickContext context)
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  // World::Write(), with the changes noted for the watches.
  absl::StatusOr<World::Commit> Write(const Writes& writes, Stamp stamp, TickContext context,
                                      UnknownIds& unknown, const EditedLevel* level = nullptr)
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);

  // Brings the watches, if there are any, up to `world`, and delivers their events. `written` says
  // that it is a new version. Running out of memory closes every consumer, and does not throw.
  void UpdateWatches(const Snapshot& world, bool written, TickContext context)
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  WatchRouter::Context RouterContext(const Snapshot& world, TickContext context) const
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  // Runs `change` on the router. If memory runs out, closes every consumer and returns false.
  bool ChangeWatches(absl::FunctionRef<void()> change) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  void AddConsumer(Consumer& consumer) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  // Ends the watches of consumers that have just been taken out of `consumers_`.
  void EndWatchesOf(std::span<Consumer* const> gone, TickContext context)
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  // Ends the orphans that the roster no longer keeps, or `all` of them. Does not throw.
  void EndOrphans(TickContext context, bool all = false) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  // Tells every consumer that memory ran out. The next FinishChange() frees their watches.
  void CloseAllConsumers() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  // Frees the router if no consumer is left, and publishes the number of watches.
  void FinishChange() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);

  // Makes a read-only client wait, with the lock released, until readers are within their share of
  // the time. Returns a function to call when its work ends, which charges for that work.
  auto PaceReader(std::unique_lock<std::mutex>& lock, const TickOptions& options)
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);

  // Made in advance, since they are needed when memory may be short.
  const absl::Status deleted_;
  const absl::Status out_of_memory_;

  Ownership ownership_;
  std::atomic<size_t> entities_ = 0;
  std::atomic<size_t> watches_ = 0;
  std::atomic<size_t> bytes_to_resend_watches_ = 0;
  std::atomic<bool> may_score_subscribers_ = false;
  std::atomic<bool> world_is_gone_ = false;
  std::atomic<int> waiting_ticks_ = 0;

  std::mutex mutex_;
  std::condition_variable restored_;
  std::condition_variable stream_ended_;
  absl::flat_hash_set<const HungUp*> writing_streams_ ABSL_GUARDED_BY(mutex_);
  WriterRoster roster_;  // Its calls that are not thread-safe are made under `mutex_`.
  Custody custody_ ABSL_GUARDED_BY(mutex_);
  RestoreMerger merger_ ABSL_GUARDED_BY(mutex_);
  LevelMerger level_merger_ ABSL_GUARDED_BY(mutex_);
  std::condition_variable keeper_heard_;
  Instant readers_paused_until_ ABSL_GUARDED_BY(mutex_);
  World* world_ ABSL_GUARDED_BY(mutex_);  // Null once the world is gone.
  bool is_deleted_ ABSL_GUARDED_BY(mutex_) = false;
  absl::flat_hash_set<Consumer*> consumers_ ABSL_GUARDED_BY(mutex_);
  // The consumers whose streams have ended, each with its writer.
  std::vector<std::pair<uint64_t, std::unique_ptr<Consumer>>> orphans_ ABSL_GUARDED_BY(mutex_);
  std::unique_ptr<WatchRouter> router_
      ABSL_GUARDED_BY(mutex_);  // Null while there are no consumers.
};

}  // namespace ambit::core
