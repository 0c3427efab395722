#pragma once

#include <compare>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "core/base/buffer.h"
#include "core/base/limits.h"
#include "core/query/job.h"

namespace ambit::core {

// The lower id comes first.
struct IdPair {
  EntityId id;
  EntityId other_id;

  auto operator<=>(const IdPair&) const = default;
};

// What one stream was last told under each of its standing keys. A key that is forgotten starts
// again from report 1.
//
// Threads: one at a time.
class StandingPairs {
 public:
  struct Report {
    uint64_t number = 0;
    std::span<const IdPair> pairs;  // Ascending.
  };

  // Report 0, with no pairs, if the key is not held for the world of this epoch. The pairs last
  // until the next Remember().
  Report Last(uint64_t key, uint64_t epoch) const;

  // Copies a report. Then forgets other keys, least recently remembered first, until it holds no
  // more than kMaxStandingPairs keys and `most_pairs` pairs.
  void Remember(uint64_t key, uint64_t epoch, Report report, size_t most_pairs);

 private:
  struct Entry {
    uint64_t key = 0;
    uint64_t epoch = 0;
    uint64_t number = 0;
    Buffer<IdPair> pairs;
  };

  std::vector<Entry> entries_;  // The most recent last.
};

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
