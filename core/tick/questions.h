// The last step of a tick: its questions.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>

#include "core/base/stop_token.h"
#include "core/base/thread_pool.h"
#include "core/collision/pair_runner.h"
#include "core/query/filters/shared_sets.h"
#include "core/tick/tick.h"

namespace ambit::core {

// Gives each query of a tick to the runner for its kind, and keeps all their answers together
// within the tick's limits. It remembers the pairs of standing questions from one tick to the next.
//
// Threads: one at a time.
class QuestionRunner {
 public:
  // The arguments must outlive the runner.
  QuestionRunner(ThreadPool& pool, const TickOptions& options);
  ~QuestionRunner();

  // Answers the queries of a tick that has been checked, from `present` or from the earlier version
  // that a query names. Fills in the result's answers, their size and their times. A query that
  // fails does so alone. `cancelled` is as for StopToken.
  void Run(World& world, const World::View& present, const Tick& tick,
           const std::function<bool()>& cancelled, TickResult& result);

  // Frees the working memory, and still remembers standing questions.
  void ReleaseMemory();

 private:
  struct Recalled;
  struct Workspace;

  void Ask(World& world, const World::View& present, const Query& query, size_t most_rows,
           StopToken& stop, SharedSets& present_sets, Recalled& recalled, Answers& answers);

  ThreadPool& pool_;
  const TickOptions& options_;
  std::unique_ptr<Workspace> workspace_;
  StandingPairs standing_;
};

}  // namespace ambit::core
