#pragma once

#include <vector>

#include "core/query/batch/question_loop.h"
#include "core/query/job.h"
#include "core/query/search/nearest_search.h"

namespace ambit::core {

// Answers region queries that keep only what is near a point, searching no more of the region than
// that takes. Keeps its working memory from one to the next.
//
// Threads: one at a time for each runner.
class NearestRunner {
 public:
  // Whether a region query is for the k nearest, or has a max_distance, and is exact.
  static bool Suits(const Query& query);

  // Requires a query that suits.
  void Run(const Job& job);

 private:
  QuestionLoop loop_;
  std::vector<NearestSearch> searches_;  // By worker.
};

}  // namespace ambit::core
