#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "core/base/instant.h"
#include "core/base/thread_pool.h"
#include "core/query/answers/answers.h"
#include "core/schema/query.h"
#include "core/schema/values.h"
#include "core/tick/population.h"
#include "core/watch/events.h"
#include "core/watch/tick_options.h"
#include "core/world/world.h"
#include "core/world/writes.h"
#include "core/writers/recovery.h"

namespace ambit::core {

class QuestionRunner;
class StreamState;

// Writes, then questions. proto/ambit/v1/tick.proto states the contract.
struct Tick {
  Stamp stamp;
  Writes writes;
  std::vector<Query> queries;
  std::vector<WatchKey> drop_watches;
  std::vector<Watches> watches;
  // Reported as they are. Their keys must be among `drop_watches`.
  std::vector<WatchFailure> failed_watches;
  std::optional<double> grace;
  std::optional<Recovery> recovery;

  // For a caller that is short of memory. `room_for_answers` lowers Limits::tick_bytes, and
  // `no_room_for_watches` becomes WatchEdits::no_room.
  size_t room_for_answers = SIZE_MAX;
  absl::Status no_room_for_watches;

  // What `writes.owner` must be.
  uint64_t owner() const { return grace || recovery ? stamp.writer : 0; }
};

// Where a tick's time went, beside TickResult::watch_time.
struct TickTimes {
  std::chrono::nanoseconds check{};
  std::chrono::nanoseconds write{};
  std::chrono::nanoseconds queries{};
  std::chrono::nanoseconds costliest{};
  size_t costliest_query = 0;
};

// Reusing the object reuses its memory.
struct TickResult {
  UnknownIds unknown;
  Events events;
  bool ownership_begun = false;
  bool restoring = false;
  Receipt receipt;                        // Only for a tick with a recovery.
  WriterList writers;                     // Only for a tick with a recovery.
  std::chrono::nanoseconds watch_time{};  // Spent on all the world's watches.
  uint64_t version = 0;
  bool duplicate = false;
  std::vector<Answers> answers;  // One per query.
  size_t answer_bytes = 0;       // About how much memory their rows take.
  TickTimes times;
};

// Runs ticks, and keeps the working memory that they need from one to the next. It stands for one
// stream: it remembers the pairs of standing questions, holds the stream's watches, and keeps the
// entities of the writers whose ticks it has run from expiring. It keeps no world alive.
//
// Threads: one thread at a time for each runner. Any number of runners may share a pool and worlds.
class TickRunner {
 public:
  // `pool` must outlive the runner. `hung_up` says whether the stream's client has gone, and any
  // thread may call it until the runner is closed.
  explicit TickRunner(ThreadPool& pool, TickOptions options = {},
                      std::function<bool()> hung_up = nullptr);
  ~TickRunner();
  TickRunner(const TickRunner&) = delete;
  TickRunner& operator=(const TickRunner&) = delete;

  // Applies the writes as one version and answers the queries from exactly that version. A tick
  // with no writes reads the latest version. On an error, which starts with the field at fault,
  // the world is unchanged and `result` is unspecified.
  //
  // `cancelled` is as for StopToken. Once it is true, the queries left fail with Cancelled; the
  // writes stay applied.
  //
  // Throws std::bad_alloc if memory runs out, or if the runner's watches of this world were lost
  // when it ran out for another. Close the runner then.
  absl::Status Run(World& world, const Tick& tick, TickResult& result,
                   const std::function<bool()>& cancelled = nullptr);

  // Remembers that a recovering writer's tick was refused, by Run() or by its caller.
  static void NoteRefusal(World& world, Stamp stamp);

  // Frees the working memory, and still remembers standing questions and watches.
  void ReleaseMemory();

  // Ends the runner's watches, and starts the grace of each writer that uses no other runner.
  // Returns the earliest time at which one of those runs out, for ExpireOwners(). The destructor
  // does the same at the present time.
  std::optional<Instant> Close(Instant now);

 private:
  // Steps 2 and 3 of Run(). Returns the version that the questions are to read.
  absl::StatusOr<World::Commit> WriteAndUpdateWatches(World& world, const Tick& tick,
                                                      TickResult& result);

  ThreadPool& pool_;
  TickOptions options_;
  std::unique_ptr<StreamState> stream_;
  std::unique_ptr<QuestionRunner> questions_;
};

}  // namespace ambit::core
