#pragma once

#include <memory>

#include "absl/status/status.h"
#include "core/query/job.h"

namespace ambit::core {

// Checks the `race` of a query that has passed CheckQuery(), and that the query's other members
// suit it. An error starts with the field. Whether a track exists is not known yet.
absl::Status CheckRace(const Query& query);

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
