#pragma once

#include <cstddef>
#include <span>

#include "core/base/buffer.h"
#include "core/collision/pair_collector.h"
#include "core/collision/pair_memory.h"
#include "core/query/job.h"

namespace ambit::core {

struct TouchingPair {
  IdPair ids;
  SlotPair slots;  // In the same order.
  double time;
};

// Puts what a join found in order of ids. Reusing the object reuses its memory.
class PairSorter {
 public:
  // Returns as many of the first pairs as the query's limit keeps, or none if the job is cancelled.
  // They last until the next call.
  std::span<const TouchingPair> Run(const Job& job, std::span<const PairCollector> collectors);

 private:
  Buffer<TouchingPair> pairs_;
  Buffer<size_t> bucket_ends_;
};

}  // namespace ambit::core
