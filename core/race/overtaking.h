// What an overtaker has to reckon with.
#pragma once

#include <algorithm>
#include <cstddef>
#include <vector>

#include "core/track/track.h"
#include "core/world/snapshot.h"
#include "core/world/vehicles/footprint.h"

namespace ambit::core {

// The room on each side of a vehicle ahead that an overtaker can reach. It starts as the whole
// surface, and other vehicles narrow it. Overtake in proto/ambit/v1/race.proto states the rules.
class PassingRoom {
 public:
  // A range of offsets. It is empty if `to` is not above `from`.
  struct Lane {
    double width() const { return to > from ? to - from : 0; }

    double from = 0;
    double to = 0;
  };

  // `edges` are those at the vehicle ahead. The track must outlive the object.
  PassingRoom(const Track& track, TrackWidths edges, const Footprint& overtaker,
              const Footprint& ahead, double clearance);

  // The order of the calls does not matter. `between` is whether the other
  // is on the overtaker's way to the vehicle ahead.
  void Narrow(const Footprint& other, bool between);

  bool closed() const { return left_.width() == 0 && right_.width() == 0; }
  TrackWidths widths() const { return {left_.width(), right_.width()}; }
  // The offset of each lane's middle, or of that side of the vehicle ahead if the lane is empty.
  double left_target() const { return MiddleOr(left_, ahead_.left()); }
  double right_target() const { return MiddleOr(right_, ahead_.right()); }

 private:
  static double MiddleOr(Lane lane, double otherwise) {
    return lane.width() > 0 ? (lane.from + lane.to) / 2 : otherwise;
  }
  // From the nose of one to the tail of the other; negative if they overlap.
  double Spacing(const Footprint& a, const Footprint& b) const;
  void NarrowBesideOvertaker(const Footprint& other);

  const Track& track_;
  Footprint overtaker_;
  Footprint ahead_;
  double clearance_;
  Lane left_;
  Lane right_;
};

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
