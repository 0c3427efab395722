#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "absl/functional/function_ref.h"
#include "core/base/buffer.h"
#include "core/base/thread_pool.h"
#include "core/query/filters/shared_sets.h"
#include "core/query/search/sphere_scan.h"
#include "core/watch/watch.h"

namespace ambit::core {

// Finds the leaves that a sphere about each of many watches is near, taking neighbours together.
// Reusing the object reuses its memory.
class RoundSearch {
 public:
  // Takes a watch, the radius that it was added with, and what was found. Returns false to stop.
  using Review = absl::FunctionRef<bool(Watch& watch, double radius, const SphereScan::Found& found,
                                        int worker)>;

  // Requires a watch whose anchor, if it has one, exists. It must stay put until Run(). `center` is
  // null for the anchor's, and `modest` is as for a probe.
  void Add(Watch& watch, const Tree& tree, const double* center, double radius, bool modest);
  // Reviews the watches that were added since the last call.
  void Run(const Snapshot& world, SharedSets& sets, ThreadPool& pool, Review review);

 private:
  struct Entry {
    SphereScan::Probe probe;
    Watch* watch;
  };

  void SortByParent(const Tree& tree);

  Buffer<Entry> added_;
  Buffer<double> centers_;  // Of those added with one.
  bool any_sight_ = false;
  Buffer<uint32_t> starts_;  // By node.
  Buffer<SphereScan::Probe> probes_;
  Buffer<Watch*> watches_;         // By probe.
  std::vector<SphereScan> scans_;  // By worker.
};

}  // namespace ambit::core
