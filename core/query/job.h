#pragma once

#include <cstddef>

#include "core/base/limits.h"
#include "core/base/stop_token.h"
#include "core/base/thread_pool.h"
#include "core/distance/kernel.h"
#include "core/query/answers/answers.h"
#include "core/query/question.h"
#include "core/schema/query.h"
#include "core/world/scene.h"

namespace ambit::core {

class SharedSets;

// One query to be answered, which has passed CheckQuery().
struct Job {
  const Scene& scene;
  const Query& query;
  Answers& answers;
  ThreadPool& pool;
  StopToken& stop;
  Kernel kernel;
  const Limits& limits;
  size_t most_rows;  // How many more rows the tick's limits leave room for.
  SharedSets& sets;  // For this scene.
};

}  // namespace ambit::core
