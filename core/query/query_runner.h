#pragma once

#include <cstddef>
#include <vector>

#include "core/base/thread_pool.h"
#include "core/query/answer_writer.h"
#include "core/query/group_search.h"
#include "core/query/plan.h"

namespace ambit::core {

// Answers queries, and keeps the working memory that they need from one to the next.
//
// Threads: one at a time for each runner.
class QueryRunner {
 public:
  // `pool` must outlive the runner.
  QueryRunner(ThreadPool& pool, Kernel kernel, const Limits& limits);

  // Requires that `query` has passed CheckQuery(). Fails it if it has more than `most_rows` rows.
  void Run(const Snapshot& snapshot, const Query& query, size_t most_rows, Answers& answers);

 private:
  struct alignas(64) Worker {
    GroupSearch search;
    AnswerWriter writer;
  };

  ThreadPool& pool_;
  Kernel kernel_;
  Limits limits_;
  Plan plan_;
  std::vector<Worker> workers_;
};

}  // namespace ambit::core
