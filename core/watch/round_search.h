#pragma once

#include <array>
#include <functional>
#include <span>

#include "core/base/thread_pool.h"
#include "core/query/batch/region_runner.h"
#include "core/watch/tick_options.h"
#include "core/watch/watch.h"

namespace ambit::core {

// Asks what is in the spheres, or the sight, of many round watches as the questions of one query.
// Reusing the object reuses its memory.
class RoundSearch {
 public:
  struct Context {
    const Scene& scene;
    SharedSets& sets;
    ThreadPool& pool;
    const TickOptions& options;
  };

  RoundSearch();

  // `ids` are at least one of `watches`, of one form, whose anchors exist. A question's index is
  // its place among them. `cancelled` is as for StopToken.
  void Run(const Context& context, std::span<const Watch> watches, std::span<const WatchId> ids,
           RowSink sink, const std::function<bool()>& cancelled);

 private:
  std::array<Query, 3> queries_;  // By form.
  RegionRunner runner_;
  Answers unused_;
};

}  // namespace ambit::core
