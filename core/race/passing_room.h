#pragma once

#include "core/track/track.h"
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

}  // namespace ambit::core
