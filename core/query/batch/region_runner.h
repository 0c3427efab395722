#pragma once

#include <vector>

#include "core/query/batch/group_search.h"
#include "core/query/batch/question_loop.h"
#include "core/query/batch/reverse_search.h"
#include "core/query/job.h"

namespace ambit::core {

// Answers who is in a region, and keeps the working memory from one query to the next.
//
// Threads: one at a time for each runner.
class RegionRunner {
 public:
  void Run(const Job& job);

 private:
  QuestionLoop loop_;
  ReverseSearch reverse_;
  std::vector<GroupSearch> searches_;  // By worker.
};

}  // namespace ambit::core
