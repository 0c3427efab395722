#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "absl/functional/function_ref.h"
#include "core/base/buffer.h"
#include "core/base/thread_pool.h"
#include "core/query/filters/shared_sets.h"
#include "core/query/search/sphere_scan.h"
#include "core/watch/watch.h"

namespace ambit::core {

// Finds the leaves that each of many round watches is near, taking neighbours together. Reusing the
// object reuses its memory.
class RoundSearch {
 public:
  // Takes a watch, its sphere's or its sight's centre and radius, and the leaves. Returns false to
  // stop.
  using Review = absl::FunctionRef<bool(Watch& watch, const double* center, double radius,
                                        std::span<const uint32_t> leaves, int worker)>;

  // Requires a round watch whose anchor, if it has one, exists. It must stay put until Run().
  void Add(Watch& watch, const Snapshot& world);
  // Reviews the watches that were added since the last call.
  void Run(const Snapshot& world, SharedSets& sets, ThreadPool& pool, Review review);

 private:
  struct Entry {
    SphereScan::Probe probe;
    Watch* watch;
  };

  void SortByParent(const Tree& tree);

  Buffer<Entry> added_;
  bool any_sight_ = false;
  size_t own_centers_ = 0;
  Buffer<uint32_t> starts_;  // By node.
  Buffer<SphereScan::Probe> probes_;
  Buffer<Watch*> watches_;  // By probe.
  Buffer<double> centers_;
  std::vector<SphereScan> scans_;  // By worker.
};

}  // namespace ambit::core
