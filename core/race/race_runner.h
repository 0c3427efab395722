#pragma once

#include <vector>

#include "core/query/batch/question_loop.h"
#include "core/query/job.h"
#include "core/race/race_search.h"

namespace ambit::core {

// Answers every race question, and keeps the working memory from one to the next. A query that
// names a track the scene lacks fails alone, with NotFound.
//
// Threads: one at a time for each runner.
class RaceRunner {
 public:
  void Run(const Job& job);

 private:
  QuestionLoop loop_;
  std::vector<RaceSearch> searches_;  // By worker.
};

}  // namespace ambit::core
