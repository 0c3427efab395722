#pragma once

#include <cassert>
#include <cstddef>
#include <utility>

#include "core/track/place.h"
#include "core/world/row_columns.h"
#include "core/world/vehicles/track_set.h"

namespace ambit::core {

// Which track each entity is on, and where. Snapshot::lineup() gives them in order.
class Vehicles {
 public:
  bool empty() const { return tracks_.empty(); }
  size_t size() const { return tracks_.CountAll(); }
  // kNoTrackId if the entity is not a vehicle.
  TrackId track(Row row) const { return static_cast<TrackId>(tracks_.key(row)); }
  // All 0 if the entity is not a vehicle.
  const TrackPlace& place(Row row) const { return places_[row]; }

  size_t CountOn(TrackId track) const { return tracks_.Count(track); }
  // Calls `visit(Row)`, in no set order.
  template <typename Visit>
  void ForEachOn(TrackId track, Visit&& visit) const {
    tracks_.ForEach(track, std::forward<Visit>(visit));
  }

  void Set(Row row, TrackId track, const TrackPlace& place) {
    tracks_.Set(row, track);
    places_.Edit(row) = place;
  }
  // Requires a vehicle.
  TrackPlace& EditPlace(Row row) {
    assert(track(row) != kNoTrackId);
    return places_.Edit(row);
  }
  Row RowOf(const TrackPlace* place) const { return static_cast<Row>(place - &places_[0]); }
  void Clear(Row row) {
    if (track(row) != kNoTrackId) Set(row, kNoTrackId, {});
  }

 private:
  RowLists tracks_;
  SparseColumn<TrackPlace> places_;
};

}  // namespace ambit::core
