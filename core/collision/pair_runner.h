#pragma once

#include <cstdint>
#include <memory>

#include "core/collision/pair_memory.h"
#include "core/query/job.h"

namespace ambit::core {

// Answers Pairs questions, and keeps the working memory from one to the next.
//
// Threads: one at a time for each runner.
class PairRunner {
 public:
  PairRunner();
  ~PairRunner();

  // Requires a query whose collision is a Pairs. `standing` belongs to the stream that asks, and
  // changes only if the question is answered. `epoch` is the world's.
  void Run(const Job& job, StandingPairs& standing, uint64_t epoch);

 private:
  struct Workspace;

  std::unique_ptr<Workspace> workspace_;
};

}  // namespace ambit::core
