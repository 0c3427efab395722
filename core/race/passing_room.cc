#include "core/race/passing_room.h"

#include <algorithm>
#include <cmath>

namespace ambit::core {

PassingRoom::PassingRoom(const Track& track, TrackWidths edges, const Footprint& overtaker,
                         const Footprint& ahead, double clearance)
    : track_(track),
      overtaker_(overtaker),
      ahead_(ahead),
      clearance_(clearance),
      left_{-edges.left, std::min(ahead.left(), edges.right)},
      right_{std::max(ahead.right(), -edges.left), edges.right} {}

void PassingRoom::Narrow(const Footprint& other, bool between) {
  const double to_overtaker = Spacing(other, overtaker_);
  if (to_overtaker < 0 && other.offset != overtaker_.offset) return NarrowBesideOvertaker(other);
  if (between || Spacing(other, ahead_) <= clearance_) {
    if (other.offset <= ahead_.offset) left_.from = std::max(left_.from, other.right());
    if (other.offset >= ahead_.offset) right_.to = std::min(right_.to, other.left());
  } else if (to_overtaker <= clearance_ && !InLine(other, overtaker_)) {
    NarrowBesideOvertaker(other);
  }
}

double PassingRoom::Spacing(const Footprint& a, const Footprint& b) const {
  double apart = std::abs(a.lap_along - b.lap_along);
  if (track_.wraps() && apart > track_.lap_length() / 2) {
    apart = std::abs(std::remainder(apart, track_.lap_length()));
  }
  return apart - (a.half_length + b.half_length);
}

// The overtaker cannot cross the other's path, so whatever lies beyond it is out of reach.
void PassingRoom::NarrowBesideOvertaker(const Footprint& other) {
  for (Lane* lane : {&left_, &right_}) {
    if (other.offset < overtaker_.offset) {
      lane->from = std::max(lane->from, other.right());
    } else {
      lane->to = std::min(lane->to, other.left());
    }
  }
}

}  // namespace ambit::core
