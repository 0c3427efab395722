#include "core/race/merging_vehicles.h"

#include <utility>

#include "core/world/vehicles/footprint.h"

namespace ambit::core {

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
