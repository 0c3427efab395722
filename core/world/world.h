#pragma once

#include <array>
#include <atomic>
#include <condition_variable>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <list>
#include <memory>
#include <mutex>
#include <vector>

#include "absl/status/statusor.h"
#include "core/base/limits.h"
#include "core/base/thread_pool.h"
#include "core/world/writer_log.h"
#include "core/world/writes.h"

namespace ambit::core {

class Snapshot;
struct WriteWorkspace;

struct WorldSettings {
  int dimensions = 3;    // 1 to kMaxDimensions.
  uint32_t history = 0;  // Versions kept before the latest; at most kMaxHistory.
  std::array<int, 2> ground_axes = {0, 1};

  bool operator==(const WorldSettings&) const = default;
};

// A set of entities that changes a whole tick at a time. Use it through a TickRunner.
//
// A writer changes the latest snapshot in place if nobody is reading it. Otherwise it takes a spare
// copy, replays the ticks that the spare has missed, and writes there. So a world that only its
// writer asks about is held once, and a small tick stays cheap among readers.
//
// Threads: safe. Writers take turns. A reader never blocks a writer, and waits at most for the
// write in progress.
class World {
  struct Copy;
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

  struct Summary {
    uint64_t version = 0;
    size_t entities = 0;
  };

  explicit World(WorldSettings settings);
  ~World();
  World(const World&) = delete;
  World& operator=(const World&) = delete;

  const WorldSettings& settings() const { return settings_; }

  // Random, and never 0.
  uint64_t epoch() const { return epoch_; }

  Summary Summarize();

  // By name.
  std::vector<BodyDefinition> Bodies();

  View Read();

  // Requires that `writes` has passed CheckWrites(). Appends to `unknown`. Fails, with nothing
  // changed, if the world would pass `limits`.
  //
  // If memory runs out part way, it throws std::bad_alloc. Rather than show half a tick, the world
  // is then empty under a new epoch, which tells its clients to send their state again.
  absl::StatusOr<Commit> Write(const Writes& writes, Stamp stamp, const Limits& limits,
                               ThreadPool& pool, UnknownIds& unknown);

 private:
  Copy& ClaimCopy();
  void CatchUp(Snapshot& spare, ThreadPool& pool);
  void Remember(const Writes& writes, const Snapshot& result);
  View Publish(Copy& copy);

  const WorldSettings settings_;
  std::atomic<uint64_t> epoch_;

  // Held for the whole of a write. It guards the members below it, and the list of copies.
  std::mutex writer_mutex_;
  WriterLog writers_;
  std::unique_ptr<WriteWorkspace> workspace_;
  std::list<Copy> copies_;
  // The ticks that led to the latest version, kept while there is a spare to replay them on.
  std::deque<Writes> recent_;
  size_t recent_rows_ = 0;

  // Held briefly. It guards `latest_`, which only a writer changes, and who is using each copy.
  std::mutex mutex_;
  std::condition_variable written_;
  Copy* latest_;
};

}  // namespace ambit::core
