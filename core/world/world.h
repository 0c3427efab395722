#pragma once

#include <atomic>
#include <condition_variable>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <list>
#include <memory>
#include <mutex>
#include <span>
#include <vector>

#include "absl/base/thread_annotations.h"
#include "absl/status/statusor.h"
#include "core/base/limits.h"
#include "core/base/thread_pool.h"
#include "core/schema/query.h"
#include "core/tree/layout.h"
#include "core/world/settings.h"
#include "core/world/writes.h"

namespace ambit::core {

class Changes;
class Motion;
class Rewinder;
class Snapshot;
struct EditedLevel;
struct WriteWorkspace;

// Random, and never 0.
uint64_t NewEpoch();

// A set of entities that changes a whole tick at a time. Use it through a TickRunner.
//
// A writer changes the latest snapshot in place if nobody is reading it. Otherwise it takes a spare
// copy, replays the ticks that the spare has missed, and writes there. So a world that only its
// writer asks about is held once, and a small tick stays cheap among readers.
//
// History keeps the version before a small tick as an undo of that tick. It keeps the one before a
// large tick whole, by counting as its reader.
//
// Threads: safe. Writers take turns. A reader never blocks a writer, and waits at most for the
// write in progress.
class World {
  struct Copy;
  struct Held;
  struct Release {
    World* world;
    void operator()(const Copy* copy) const;
  };

 public:
  // Keeps one version from changing. It must not outlive the world.
  class View {
   public:
    const Snapshot& operator*() const;
    const Snapshot* operator->() const { return &**this; }

   private:
    friend class World;

    View(World* world, const Copy* copy) : copy_(copy, Release{world}) {}

    std::unique_ptr<const Copy, Release> copy_;
  };

  struct Commit {
    View view;       // The version that the writes made, or the latest if they were skipped.
    bool duplicate;  // They were skipped, because their stamp had been applied before.
  };

  // A moment some fraction of the way from one version to another. It must not outlive the world.
  struct Past {
    std::shared_ptr<const Snapshot> earlier;
    // These are null if the fraction is 0.
    std::shared_ptr<const Snapshot> later;
    std::shared_ptr<const Motion> travel;
    double fraction = 0;
  };

  // What a later layer keeps for the world. Others may hold it for longer than the world lasts.
  class Companion {
   public:
    virtual ~Companion() = default;

    // The world has lost its name, but may still be in use.
    virtual void OnDeleted() = 0;
    // The world is about to be destroyed.
    virtual void OnDestroyed() = 0;
    virtual size_t watches() const = 0;
  };

  struct Summary {
    uint64_t version = 0;
    size_t entities = 0;
    size_t watches = 0;
    size_t obstacles = 0;
  };

  explicit World(WorldSettings settings);
  ~World();
  World(const World&) = delete;
  World& operator=(const World&) = delete;

  const WorldSettings& settings() const { return settings_; }

  // Random, and never 0.
  uint64_t epoch() const { return epoch_; }

  Summary Summarize();

  // The world's one companion, which the first call makes with `make`.
  const std::shared_ptr<Companion>& companion(std::shared_ptr<Companion> (*make)(World& world));
  // For a registry to call when it forgets the world.
  void MarkDeleted();

  // By name.
  std::vector<BodyDefinition> Bodies();

  View Read();

  // Finds a moment no later than `present`. OutOfRange starts with the field and gives the range
  // held. Several moments are quickest to recall latest first, each after letting go of the last.
  absl::StatusOr<Past> Recall(const View& present, const Moment& moment, ThreadPool& pool);

  // Requires that `writes` has passed CheckWrites(). Appends to `unknown`, and fills `changes`, if
  // it is given, for a version that it makes. Fails, with nothing changed, as CheckAdmission() and
  // EditLevel() do. `level`, if it is given, takes the place of what `writes.level` would make.
  //
  // If memory runs out part way, it throws std::bad_alloc. The world is then unchanged, unless it
  // was being written in place: rather than show half a tick, it is then empty under a new epoch,
  // which tells its clients to send their state again.
  absl::StatusOr<Commit> Write(const Writes& writes, Stamp stamp, const Limits& limits,
                               ThreadPool& pool, UnknownIds& unknown, Changes* changes,
                               const EditedLevel* level = nullptr);
  // The rows that the last Write() moved, and kNone for some of its moves. They last until the
  // next.
  std::span<const Row> MovedRows();

 private:
  std::list<Held> PrepareHistory(const Writes& writes, ThreadPool& pool)
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(writer_mutex_);
  size_t CountUndos();
  void Abandon(Copy& copy, std::list<Held>& held) ABSL_EXCLUSIVE_LOCKS_REQUIRED(writer_mutex_);
  Copy& ClaimCopy() ABSL_EXCLUSIVE_LOCKS_REQUIRED(writer_mutex_);
  void CatchUp(Snapshot& spare, ThreadPool& pool) ABSL_EXCLUSIVE_LOCKS_REQUIRED(writer_mutex_);
  void Remember(const Writes& writes, const Snapshot& result)
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(writer_mutex_);
  // Swaps `held`, as PrepareHistory() gave it, for the entries that history no longer needs.
  View Publish(Copy& copy, std::list<Held>& held) ABSL_EXCLUSIVE_LOCKS_REQUIRED(writer_mutex_);
  View Pin(const Copy& copy) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  uint64_t SpareLifetime() const;

  const WorldSettings settings_;
  std::atomic<uint64_t> epoch_;

  // Held for the whole of a write.
  std::mutex writer_mutex_;
  WriterLog writers_ ABSL_GUARDED_BY(writer_mutex_);
  std::unique_ptr<WriteWorkspace> workspace_ ABSL_GUARDED_BY(writer_mutex_);
  std::list<Copy> copies_ ABSL_GUARDED_BY(writer_mutex_);
  std::unique_ptr<Snapshot> blank_ ABSL_GUARDED_BY(writer_mutex_);  // Ready for Abandon().
  // The ticks that led to the latest version, kept while there is a spare to replay them on.
  std::deque<Writes> recent_ ABSL_GUARDED_BY(writer_mutex_);
  size_t recent_rows_ ABSL_GUARDED_BY(writer_mutex_) = 0;

  const std::unique_ptr<Rewinder> rewinder_;

  // Held briefly. It also guards each copy's count of readers, and whether it is being written.
  std::mutex mutex_;
  std::condition_variable written_;
  Copy* latest_;  // Changed under both locks, and so may be read under either.
  // In a world with history: the latest version and those before it, oldest first.
  std::list<Held> held_ ABSL_GUARDED_BY(mutex_);
  // Set once under `mutex_`. A thread that has seen it set may then read it without the lock.
  std::shared_ptr<Companion> companion_;
  bool deleted_ ABSL_GUARDED_BY(mutex_) = false;
};

}  // namespace ambit::core
