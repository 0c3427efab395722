#pragma once

#include <algorithm>
#include <cstddef>
#include <vector>

#include "core/world/snapshot.h"

namespace ambit::core {

// The vehicles that reach onto one track's surface from the other tracks of its family, as they do
// where a branch forks or merges. Reusing the object reuses its memory.
class MergingVehicles {
 public:
  struct Vehicle {
    Row row;
    TrackPlace place;  // On the track that it reaches onto.
  };

  // Costs a projection for each vehicle that is on another track of the family, beside this one.
  void Find(const Snapshot& snapshot, TrackId track);

  // Of their bounding spheres.
  double largest_radius() const { return largest_radius_; }

  // Calls `visit(vehicle, gap)` for those from `lap_along` up to `reach` ahead, or behind if `way`
  // is -1: nearest first, for up to a lap, and until it returns false.
  template <typename Visit>
  void ForEachFrom(double lap_along, int way, double reach, Visit visit) const {
    const ptrdiff_t count = std::ssize(vehicles_);
    const auto is_behind = [&](const Vehicle& other) { return other.place.lap_along < lap_along; };
    ptrdiff_t next = std::ranges::partition_point(vehicles_, is_behind) - vehicles_.begin();
    if (way < 0) --next;
    for (ptrdiff_t done = 0; done < count; ++done, next += way) {
      const bool wrapped = next < 0 || next >= count;
      if (wrapped && !track_->wraps()) return;
      const Vehicle& vehicle = vehicles_[(next + count) % count];
      const double gap =
          way * (vehicle.place.lap_along - lap_along) + (wrapped ? track_->lap_length() : 0);
      if (gap > reach || !visit(vehicle, gap)) return;
    }
  }

 private:
  const Track* track_ = nullptr;
  std::vector<Vehicle> vehicles_;  // By rising `lap_along`, and then by id.
  double largest_radius_ = 0;
};

}  // namespace ambit::core
