#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "absl/container/btree_set.h"
#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "core/base/buffer.h"
#include "core/base/dimensions.h"
#include "core/base/thread_pool.h"
#include "core/query/filters/membership.h"
#include "core/query/filters/shared_sets.h"
#include "core/watch/scope.h"
#include "core/watch/watch.h"
#include "core/world/snapshot.h"

namespace ambit::core {

// Finds the watches whose scopes an entity is in. It keeps their spheres in a world of its own,
// and their discs in another.
class WatchIndex {
 public:
  explicit WatchIndex(const Space& space);

  // Replaces the watch's scope. Each watch may be given once before each Settle().
  void Put(WatchId watch, const Scope& scope);
  void Settle(ThreadPool& pool);

  bool empty() const { return extents_.empty(); }
  // A typical radius of the spheres that were put lately. It affects only speed.
  double usual_radius() const { return usual_radius_; }

  // Each appends watches, perhaps more than once: those whose spheres or discs a sphere touches and
  // perhaps some others, and those that have a key.
  void FindNear(const double* center, double radius, Buffer<WatchId>& found);
  void FindKeyed(Scope::Key key, Buffer<WatchId>& found) const;
  // The watches whose scopes have no bound.
  const absl::flat_hash_set<WatchId>& everywhere() const { return everywhere_; }

 private:
  // Spheres on some of the world's axes. A sphere's id has its watch in the low half.
  class Layer {
   public:
    explicit Layer(std::vector<int> axes);

    // Replaces the `before` spheres that a watch had.
    void Put(WatchId watch, size_t before, std::span<const Scope::Ball> balls);
    void Settle(ThreadPool& pool);
    void Find(const double* center, double radius, Buffer<WatchId>& found);

   private:
    const std::vector<int> axes_;
    Snapshot spheres_;
    const Scene scene_{spheres_};
    Writes writes_;
    WriteWorkspace workspace_;
    UnknownIds unknown_;
    Region probe_;
    SharedSets sets_;
    Membership search_;
    Buffer<Slot> slots_;
  };

  // What the index has of one watch.
  struct Extent {
    uint32_t spheres = 0;
    uint32_t discs = 0;
    std::vector<Scope::Key> keys;
  };

  Layer space_;
  Layer ground_;
  absl::btree_set<std::pair<Scope::Key, WatchId>> keyed_;
  absl::flat_hash_set<WatchId> everywhere_;
  absl::flat_hash_map<WatchId, Extent> extents_;
  double usual_radius_ = 0;
};

}  // namespace ambit::core
