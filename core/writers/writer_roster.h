#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <mutex>
#include <optional>
#include <span>
#include <vector>

#include "absl/base/thread_annotations.h"
#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "core/world/writes.h"
#include "core/writers/recovery.h"

namespace ambit::core {

class Snapshot;

// One world's recovering writers: which are here, which are awaited, what each has had applied, and
// whose claim to an entity is the later.
//
// Threads: restoring(), overdue(), list() and next_due() are safe. Every other call needs the lock
// of the WorldCoordinator.
class WriterRoster {
 public:
  // An entity that a tick takes from the writer that held it.
  struct Loss {
    uint64_t writer;
    EntityId id;
  };

  bool restoring() const { return restoring_; }
  // Whether a writer that is no longer awaited may still be on its way.
  bool overdue() const { return overdue_; }
  WriterList list() const;
  // When Expire() next has something to do.
  std::optional<Instant> next_due() const;

  absl::Status Await(const Expectation& expectation, Instant now);
  // Leaves the names of bodies and tracks to the caller.
  absl::StatusOr<ResumeReply> Resume(const ResumeRequest& request, Instant now);
  void Expire(Instant now);

  // Counts one more open stream, or one fewer, that has run the writer's ticks.
  absl::Status Register(uint64_t writer);
  void Unregister(uint64_t writer, Instant now);
  void NoteRefusal(Stamp stamp);
  // Notes that the writer will not return, and stops awaiting it.
  void NoteClosing(uint64_t writer);
  // Gives a registered writer's watches a time to outlive their stream: the end of its grace, or
  // else a moment. Its next tick cuts that short, as does its closing or the loss of its entities.
  void KeepWatches(uint64_t writer, std::optional<Instant> grace_end, Instant now);
  bool keeps_watches(uint64_t writer) const;
  // The writers whose state the world has, and that have neither a stream nor closed.
  std::vector<uint64_t> ListVanished() const;
  // Notes that the writers' entities have been removed, so that each must restore.
  void NoteExpiry(std::span<const uint64_t> writers);

  // The steps of a tick. Each but ListLosses() and NoteWrites() requires a registered writer.
  absl::Status CheckAttempt(uint64_t writer, const Recovery& recovery) const;
  // Awaits a writer again, so that it can wait for a definition that another has yet to restore.
  // Returns false if no writer is awaited, or if this one has been awaited again before.
  bool AwaitAgain(uint64_t writer);
  // The ids that a restore remembers, and that others have a later claim to.
  absl::flat_hash_set<EntityId> ListOutdated(const Snapshot& world, const Writes& writes,
                                             const Recovery& recovery) const;
  bool has_others_than(uint64_t writer) const;
  std::vector<Loss> ListLosses(const Snapshot& world, const Writes& writes) const;
  // `new_ids` are the upserts that are not merely remembered.
  void NoteWrites(const Writes& writes, std::span<const EntityId> new_ids,
                  std::span<const Loss> losses);
  // Fills in the receipt's moment and losses.
  void NoteTick(Stamp stamp, uint64_t version, Receipt& receipt);

 private:
  struct Writer {
    bool listed() const { return streams > 0 || awaited_until || listed_until; }

    size_t streams = 0;
    uint64_t attempt = 0;
    uint64_t applied = 0;
    uint64_t moment = 0;  // The moment of the state that it restored; 0 if it never has.
    bool intact = false;
    bool waiting = false;
    bool recalled = false;
    bool closed = false;
    std::optional<Instant> awaited_until;
    std::optional<Instant> listed_until;
    std::optional<Instant> overdue_until;
    std::optional<Instant> watches_until;
    Instant left;
    std::deque<uint64_t> refused;
    std::vector<EntityId> lost;
  };

  absl::Status MakeRoom(size_t count);
  void Publish();

  absl::flat_hash_map<uint64_t, Writer> writers_;
  // The last few that closed while unknown, whose first tick may be on its way.
  std::deque<uint64_t> closed_unknown_;
  // A moment is this plus a version, so moments keep rising from one server to the next.
  uint64_t first_moment_ = 1;
  // Who last upserted or removed each id since the restart. Unset before one, and once too large.
  std::optional<absl::flat_hash_map<EntityId, uint64_t>> rewritten_;
  bool restarted_ = false;

  std::atomic<bool> restoring_ = false;
  std::atomic<bool> overdue_ = false;
  mutable std::mutex mutex_;
  WriterList list_ ABSL_GUARDED_BY(mutex_) = std::make_shared<const std::vector<uint64_t>>();
  std::optional<Instant> next_due_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace ambit::core
