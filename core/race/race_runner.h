#pragma once

#include <memory>

#include "absl/status/status.h"
#include "core/query/job.h"

namespace ambit::core {

// Answers every race question, and keeps the working memory from one to the next. A query that
// names a track the scene lacks fails alone, with NotFound.
//
// Threads: one at a time for each runner.
class RaceRunner {
 public:
  RaceRunner();
  ~RaceRunner();

  void Run(const Job& job);

 private:
  struct Workspace;

  std::unique_ptr<Workspace> workspace_;
};

}  // namespace ambit::core
