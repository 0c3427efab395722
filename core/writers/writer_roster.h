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
#include "core/world/writes.h"
#include "core/writers/recovery.h"

namespace ambit::core {

// One world's recovering writers: which are here, which are awaited, and what each has had applied.
//
// Threads: restoring(), overdue(), list() and next_due() are safe. Every other call needs the lock
// of the WorldCoordinator.
class WriterRoster {
 public:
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
  // The writers that keep, whose state the world has, and that have neither a stream nor closed.
  std::vector<uint64_t> ListVanished() const;
  // Notes that the writers' entities have been removed, so that each must restore.
  void NoteExpiry(std::span<const uint64_t> writers);

  // The steps of a tick. Each requires a registered writer.
  absl::Status CheckAttempt(uint64_t writer, const Recovery& recovery) const;
  // Awaits a writer again, so that it can wait for something that another has yet to restore.
  // Returns false if no writer is awaited, or if this one has been awaited again before.
  bool AwaitAgain(uint64_t writer);
  // The moment that the writer last resumed with, and whether this server has had a tick of its.
  uint64_t MomentOf(uint64_t writer) const { return writers_.at(writer).moment; }
  bool HasApplied(uint64_t writer) const { return writers_.at(writer).applied > 0; }
  // Fills in the receipt's `writer_lost`.
  void NoteTick(Stamp stamp, const Recovery& recovery, Receipt& receipt);

 private:
  struct Writer {
    bool listed() const { return !closed && (streams > 0 || awaited_until || listed_until); }

    size_t streams = 0;
    uint64_t attempt = 0;
    uint64_t applied = 0;
    uint64_t moment = 0;
    bool intact = false;
    bool waiting = false;
    bool recalled = false;
    bool closed = false;
    bool keeps = false;  // Only such a writer is expected to say that it is closing.
    std::optional<Instant> awaited_until;
    std::optional<Instant> listed_until;
    std::optional<Instant> overdue_until;
    std::optional<Instant> watches_until;
    Instant left;
    std::deque<uint64_t> refused;
    size_t losses_told = 0;
  };

  absl::Status MakeRoom(size_t count);
  void Publish();

  absl::flat_hash_map<uint64_t, Writer> writers_;
  // The last few that closed while unknown, whose first tick may be on its way.
  std::deque<uint64_t> closed_unknown_;
  size_t losses_ = 0;  // How many writers it has stopped waiting for that had not restored.

  std::atomic<bool> restoring_ = false;
  std::atomic<bool> overdue_ = false;
  mutable std::mutex mutex_;
  WriterList list_ ABSL_GUARDED_BY(mutex_) = std::make_shared<const std::vector<uint64_t>>();
  std::optional<Instant> next_due_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace ambit::core
