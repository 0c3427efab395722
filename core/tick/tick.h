#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <vector>

#include "absl/status/status.h"
#include "core/base/limits.h"
#include "core/base/thread_pool.h"
#include "core/distance/kernel.h"
#include "core/query/answers.h"
#include "core/query/query.h"
#include "core/world/world.h"
#include "core/world/writes.h"

namespace ambit::core {

class StandingPairs;
class StopToken;

// Writes, then questions. proto/ambit/v1/tick.proto states the contract.
struct Tick {
  Stamp stamp;
  Writes writes;
  std::vector<Query> queries;
};

// Reusing the object reuses its memory.
struct TickResult {
  uint64_t version = 0;
  bool duplicate = false;
  UnknownIds unknown;
  std::vector<Answers> answers;  // One per query.
};

struct TickOptions {
  Kernel kernel = Kernel::kSquared;
  Limits limits;
};

// Runs ticks, and keeps the working memory that they need from one to the next. It also
// remembers the pairs of standing questions, so a client keeps to one runner.
//
// Threads: one thread at a time for each runner. Any number of runners may share a pool and worlds.
class TickRunner {
 public:
  // `pool` must outlive the runner.
  explicit TickRunner(ThreadPool& pool, TickOptions options = {});
  ~TickRunner();
  TickRunner(const TickRunner&) = delete;
  TickRunner& operator=(const TickRunner&) = delete;

  // Applies the writes as one version and answers the queries from exactly that version. A tick
  // with no writes reads the latest version. On an error, which starts with the field at fault,
  // the world is unchanged and `result` is unspecified.
  //
  // `cancelled` is as for StopToken. Once it is true, the queries left fail with Cancelled; the
  // writes stay applied.
  absl::Status Run(World& world, const Tick& tick, TickResult& result,
                   const std::function<bool()>& cancelled = nullptr);

  // Frees the working memory, and still remembers standing questions.
  void ReleaseMemory();

 private:
  struct Workspace;

  void Ask(World& world, const World::View& present, const Query& query, size_t most_rows,
           StopToken& stop, Answers& answers);

  ThreadPool& pool_;
  TickOptions options_;
  std::unique_ptr<Workspace> workspace_;
  std::unique_ptr<StandingPairs> standing_;
};

}  // namespace ambit::core
