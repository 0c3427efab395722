#include "core/race/overtaking.h"

#include <algorithm>
#include <cmath>
#include <utility>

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

void MergingVehicles::Find(const Snapshot& snapshot, TrackId track) {
  const TrackSet& tracks = snapshot.tracks();
  const Vehicles& vehicles = snapshot.vehicles();
  track_ = &tracks[track];
  vehicles_.clear();
  largest_radius_ = 0;

  const auto consider = [&](Row row) {
    if (vehicles.track(row) == track) return;
    // A branch maps evenly onto its parent, so its `along` says only roughly where the vehicle is.
    const TrackPlace& own = vehicles.place(row);
    const TrackPlace place = track_->ProjectAround(own.point, own.along);
    if (!track_->Covers(place.along) || !IsBetweenEdges(snapshot, row, *track_, place)) return;
    vehicles_.push_back({row, place});
    largest_radius_ = std::max(largest_radius_, snapshot.tree().radius(snapshot.tree().slot(row)));
  };
  if (track_->is_branch()) {
    const Lineup& family = snapshot.lineup(track, Lineup::Kind::kFamily);
    const size_t count = family.rows.size();
    const size_t first =
        std::ranges::lower_bound(family.lap_alongs, track_->start()) - family.lap_alongs.begin();
    for (size_t i = first; i < first + count && track_->Covers(family.lap_alongs[i % count]); ++i) {
      consider(family.rows[i % count]);
    }
  } else {
    for (const TrackId branch : tracks.branches(track)) vehicles.ForEachOn(branch, consider);
  }
  std::ranges::sort(vehicles_, {}, [&](const Vehicle& vehicle) {
    return std::pair(vehicle.place.lap_along, snapshot.id(vehicle.row));
  });
}

}  // namespace ambit::core
