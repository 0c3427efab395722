#pragma once

#include <vector>

#include "absl/container/flat_hash_set.h"
#include "core/base/buffer.h"
#include "core/base/dimensions.h"
#include "core/base/thread_pool.h"
#include "core/query/filters/membership.h"
#include "core/query/filters/shared_sets.h"
#include "core/watch/watch.h"
#include "core/world/snapshot.h"

namespace ambit::core {

// Finds the watches that an entity is near. It keeps a sphere around each in a world of its own,
// or a disc on the ground for one of no bounded height.
class WatchIndex {
 public:
  explicit WatchIndex(const Space& space);

  // Each watch may be given to Put() or Erase() once before each Settle().
  void Put(WatchId watch, const double* center, double radius);
  void Put(WatchId watch, const Envelope& envelope);
  void Erase(WatchId watch);
  void Settle(ThreadPool& pool);

  // A typical radius of the watches that were put lately. It affects only speed.
  double usual_radius() const { return usual_radius_; }

  // Appends the watches whose bounds the sphere touches, and perhaps some others, each once.
  void Find(const double* center, double radius, Buffer<WatchId>& found);

 private:
  // Spheres on some of the world's axes.
  class Layer {
   public:
    explicit Layer(std::vector<int> axes);

    const std::vector<int>& axes() const { return axes_; }
    void Put(WatchId watch, const double* center, double radius);
    void Erase(WatchId watch) { writes_.removes.push_back(watch); }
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

  enum class Home : uint8_t { kNowhere, kSpace, kGround, kEverywhere };

  void MoveTo(WatchId watch, Home home);

  Layer space_;
  Layer ground_;
  absl::flat_hash_set<WatchId> everywhere_;
  Buffer<Home> homes_;  // By watch.
  double usual_radius_ = 0;
};

}  // namespace ambit::core
