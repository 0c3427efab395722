#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <memory>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/status/statusor.h"
#include "core/delivery/consumer.h"
#include "core/delivery/field_tracker.h"
#include "core/delivery/reader_time.h"
#include "core/schema/values.h"
#include "core/watch/events.h"
#include "core/watch/watch_engine.h"
#include "core/world/writes.h"

namespace ambit::core {

// The changes of watches in one tick, or in one request of a subscriber.
struct WatchEdits {
  std::span<const WatchKey> drops;
  std::span<const Watches> watches;
  std::span<const WatchKey> follows;
  Stamp stamp;
  // Members that a new watch starts from and keeps are reported as having moved.
  bool locate_seeds = false;
  // If it is not OK, it refuses edits that would add to the number of watches and follows.
  absl::Status no_room;
  // They carry a returning client's watches and follows over from its last stream.
  bool carried = false;
  // Keys of `watches` that are not to be set.
  absl::flat_hash_set<WatchKey> skipped;
};

// Adds failures to a stream's events, and lists each key as ended, though the stream may never have
// had it.
void ReportFailures(std::span<const WatchFailure> failures, Events& events);

// Knows one world's watches by their keys, and takes their events to those who hold or follow them.
// Read-only clients' watches are a tier of their own, so that none of their limits is the game's.
//
// Threads: one at a time. After an exception from anything but CheckEdits(), it can only be
// destroyed.
class WatchRouter {
 public:
  // One for each Watches of some edits. They must not outlive the router.
  using Templates = std::vector<std::shared_ptr<const WatchTemplate>>;

  // The world as it now is, and what to work on it with.
  struct Context {
    const Snapshot& world;
    uint64_t epoch;
    ThreadPool& pool;
    const TickOptions& options;
    // New watches are parked, until an Update() for which this is false.
    bool restoring = false;
    // A writer may yet return, so a carried watch stays parked until its anchor exists, and a
    // carried follow is awaited until its watch does.
    bool overdue = false;
  };

  explicit WatchRouter(const Space& space)
      : game_{.engine = {space, changes_, row_changes_}},
        readers_{.engine = {space, changes_, row_changes_}} {}
  ~WatchRouter();
  WatchRouter(const WatchRouter&) = delete;
  WatchRouter& operator=(const WatchRouter&) = delete;

  // The watches of all but read-only clients.
  const WatchEngine& engine() const { return game_.engine; }
  size_t size() const { return game_.size() + readers_.size(); }
  // About what the game's watches take in a request that has them all, and once they are parked.
  size_t BytesToResend() const;
  // Whether some watch of a subscriber's own has a budget.
  bool may_score_subscribers() const { return subscribers_budgets_ > 0; }

  // The record of changes for Snapshot::Apply() to fill, set to as much detail as pays for
  // `writes`.
  Changes& ChangesFor(const Writes& writes);
  // Whether BeforeWrite() must be given the latest version before each write.
  bool tracks_fields() const { return fields_ != nullptr; }
  void BeforeWrite(const Snapshot& world, const Writes& writes) {
    fields_->BeforeWrite(world, writes, locates());
  }

  // Checks edits that have passed CheckWatches() against the world's watches, and builds their
  // templates.
  // Changes nothing. An error, which starts with the field, says why the edits must be refused.
  absl::StatusOr<Templates> CheckEdits(const Consumer& consumer, const WatchEdits& edits,
                                       const Limits& limits);
  // CheckEdits() for a stream's first edits after a break, which nothing may refuse. The watches at
  // fault go into `edits.skipped` and `failures`. At a limit, those are the last.
  Templates SkipBadEdits(const Consumer& consumer, WatchEdits& edits, const Limits& limits,
                         std::vector<WatchFailure>& failures);
  // A change is ApplyEdits(), Update(), Follow() or ListDue(), and then Deliver(). Only Update()
  // and Deliver() are required. `written` is as for WatchEngine::Update().
  void ApplyEdits(Consumer& consumer, const WatchEdits& edits, const Templates& templates,
                  const Context& context);
  // `stream` is as for the ListDue() that follows, or null if none does.
  void Update(bool written, const Context& context, const Consumer* stream = nullptr);
  void Follow(Consumer& consumer, const WatchEdits& edits, const Context& context);
  // Scores the watches of a tick's `stream`, which may be null, and those of all `subscribers` if
  // asked. The stream's own lists are appended to `own`, and do not go through its outbox.
  void ListDue(const Consumer* stream, bool subscribers, const Context& context, Due& own);
  // Takes the place of ApplyEdits(), and ends all that the consumer holds or follows.
  void RemoveConsumer(Consumer& consumer);

  // Closes the consumer's outbox for want of memory, and drops its events.
  static void CutOffForMemory(Consumer& consumer);

  // Makes sure that the consumer is delivered a batch, as the answer to its request.
  void Acknowledge(Consumer& consumer, uint64_t sequence);
  // Moves the events of the change to the consumers' outboxes.
  void Deliver(const Context& context);

 private:
  struct Tier {
    size_t size() const { return engine.size() + parked; }

    size_t template_bytes = 0;  // Before the engine, whose templates it must outlive.
    WatchEngine engine;
    size_t follows = 0;
    size_t parked = 0;
    size_t parked_members = 0;
    absl::Status overrun;  // Of the change in progress.
  };
  // The options and the time that all read-only clients share. The first of them sets the options.
  struct ReaderBudget {
    TickOptions options;
    ReaderTime time;
    size_t memory = 0;  // What this world has added to ReaderTerms::watch_memory.
  };
  // A stream's watch, which subscribers may follow.
  struct Shared {
    Consumer* holder;
    WatchId id;
  };
  // A watch that the engine has yet to be given.
  struct Parked {
    Consumer* holder = nullptr;
    std::shared_ptr<const Watches> watches;
    std::shared_ptr<const WatchTemplate> settings;
    uint32_t row = 0;
    std::vector<EntityId> members;
    std::vector<uint32_t> bands;
    Stamp stamp;
    bool locate = false;
    bool carried = false;
  };
  // Streams share their keys, and have null here. Each subscriber has keys of its own.
  using ScopedKey = std::pair<const Consumer*, WatchKey>;
  using ParkedWatches = absl::flat_hash_map<ScopedKey, Parked>;

  static ScopedKey Scoped(const Consumer& consumer, WatchKey key) {
    return {consumer.kind == Consumer::Kind::kStream ? nullptr : &consumer, key};
  }
  // Whether the consumer has a watch of this key, parked or not.
  bool Holds(const Consumer& consumer, WatchKey key) const;

  bool has_budgets() const { return game_.engine.has_budgets() || readers_.engine.has_budgets(); }
  bool locates() const { return game_.engine.locates() || readers_.engine.locates(); }
  Tier& TierOf(const Consumer& consumer) { return consumer.read_only ? readers_ : game_; }
  const Tier& TierOf(const Consumer& consumer) const {
    return consumer.read_only ? readers_ : game_;
  }
  const Watch& WatchOf(Shared shared) const { return TierOf(*shared.holder).engine[shared.id]; }

  Parked& Park(Consumer& consumer, WatchKey key, Seed seed);
  Parked Unpark(ParkedWatches::iterator watch);
  // Gives the engines the parked watches that need wait no longer. The result must last until their
  // next Update().
  std::deque<Parked> WakeParked(const Context& context);
  absl::Status CheckFollowsAreNotOwn(const Consumer& consumer, const WatchEdits& edits) const;
  absl::Status CheckKeys(const Consumer& consumer, const WatchEdits& edits) const;
  absl::Status CheckKey(const Consumer& consumer, Stamp stamp, size_t message, WatchKey key) const;
  bool AddsToCount(const Consumer& consumer, WatchKey key) const;
  absl::Status CheckRoom(const Consumer& consumer, const WatchEdits& edits,
                         const Limits& limits) const;
  void Drop(Consumer& consumer, const WatchEdits& edits, const Context& context);
  WatchId Claim(Consumer& consumer, WatchKey key, uint64_t returning_writer = 0);
  void SetWatch(Consumer& holder, WatchId id, const Watches& watches,
                std::shared_ptr<const WatchTemplate> settings, uint32_t row, Seed seed,
                Stamp stamp);
  void StopAwaiting(Consumer& follower, WatchKey key);
  void Unfollow(Consumer& consumer, WatchKey key);
  void RefreshLocated(WatchKey key);

  void UpdateReaders(bool written, const Context& context);
  // Cuts off the readers whose fields took the last write too long to compare.
  void ChargeForFields();
  void StopTracking(Consumer& subscriber);
  void SetReaderMemory(size_t bytes);
  MemoryGauge* GaugeFor(const Consumer& consumer, const Context& context) const;
  void Route(const Findings& findings, const Context& context);
  void RouteDue(const Watch& watch, std::span<const EntityId> ids, const Context& context,
                Due& own);
  // Cuts the follower off, and returns false, if it cannot have a copy of so many rows.
  bool AffordCopy(Consumer& follower, size_t rows, const Context& context);
  void Release(const Watch& watch);
  void StageMembers(Consumer& consumer, const Watch& watch, bool leaving, const Snapshot& world);
  void StageDifference(std::span<Consumer* const> followers, std::span<const EventRow> before,
                       const Watch& watch, bool ended, const Context& context);
  void Stage(Consumer& consumer, EventRun run, std::span<const EventRow> rows);
  void StageValues(Consumer& subscriber, const Context& context);
  void MarkPending(Consumer& consumer);

  Changes changes_;
  RowChanges row_changes_;
  std::unique_ptr<FieldTracker> fields_;  // Null until a subscriber asks for any values.
  absl::flat_hash_set<Consumer*> tracked_readers_;
  size_t subscribers_budgets_ = 0;  // Their own watches that have one, in either engine.
  Tier game_;
  Tier readers_;
  std::optional<ReaderBudget> reader_budget_;
  ThreadPool one_thread_{1};   // For readers, so that their time is that of one thread.
  bool writing_ = false;       // The change in progress is a new version.
  bool charging_ = false;      // It holds up a game's tick, so readers pay for their part of it.
  size_t rows_copied_ = 0;     // For followers, in the change in progress.
  size_t rows_unchecked_ = 0;  // Copied for followers since the gauge last showed memory to spare.
  absl::flat_hash_map<WatchKey, Shared> shared_;
  absl::flat_hash_map<WatchKey, std::vector<Consumer*>> followers_;
  ParkedWatches parked_;
  absl::flat_hash_set<Consumer*> awaiting_;  // Those that have had awaited follows.
  // The followed keys that pass to their writer's next stream in the change in progress. Once the
  // old watch has ended, each has its leaves.
  absl::flat_hash_map<WatchKey, std::optional<std::vector<EventRow>>> handed_over_;

  std::vector<Consumer*> pending_;
  Buffer<EventRow> members_;
};

}  // namespace ambit::core
