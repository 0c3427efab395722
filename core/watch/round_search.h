#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <functional>
#include <span>

#include "core/base/buffer.h"
#include "core/base/thread_pool.h"
#include "core/query/batch/region_runner.h"
#include "core/watch/differ.h"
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

// Holds round watches back for two steps between their search and their review. They come in the
// tree's order, so each is a cache miss, and its members another: one is fetched in each step.
class alignas(64) RoundQueue {
 public:
  void Add(Watch& watch) { steps_[newest_].watches.push_back(&watch); }
  // Takes what is in the spheres of the watches just added, as a RowSink does, and reviews those of
  // the oldest step.
  void Advance(std::span<const Row> rows, std::span<const size_t> ends, WatchDiffer& differ) {
    steps_[newest_].rows.Append(rows);
    steps_[newest_].ends.Append(ends);
    const std::span<Watch* const> added = steps_[newest_].watches;
    const std::span<Watch* const> waiting = steps_[(newest_ + kSteps - 1) % kSteps].watches;

    newest_ = (newest_ + 1) % kSteps;
    Step& oldest = steps_[newest_];
    const size_t most = std::max({added.size(), waiting.size(), oldest.watches.size()});
    // Fetches are spread among the reviews, since a CPU can wait for only so many at once.
    for (size_t i = 0, begin = 0; i < most; ++i) {
      if (i < added.size()) FetchLine(added[i]);
      if (i < waiting.size()) waiting[i]->Prefetch();
      if (i >= oldest.watches.size()) continue;
      differ.ReviewRound(*oldest.watches[i], {oldest.rows.data() + begin, oldest.ends[i] - begin});
      begin = oldest.ends[i];
    }
    oldest.watches.clear();
    oldest.rows.clear();
    oldest.ends.clear();
  }
  // Reviews every watch that is still queued.
  void Finish(WatchDiffer& differ) {
    for (size_t step = 1; step < kSteps; ++step) Advance({}, {}, differ);
  }

 private:
  static constexpr size_t kSteps = 3;

  struct Step {
    Buffer<Watch*> watches;
    Buffer<Row> rows;
    Buffer<size_t> ends;
  };

  std::array<Step, kSteps> steps_;
  size_t newest_ = 0;
};

}  // namespace ambit::core
