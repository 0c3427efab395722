// When a vehicle changes to another track of its family. Each rule reads only places, so a vehicle
// that was restored from its place behaves as it would have.
#pragma once

#include <cstdint>
#include <optional>

#include "core/track/place.h"
#include "core/world/vehicles/track_set.h"

namespace ambit::core {

struct FamilyPlace {
  TrackId track = kNoTrackId;
  TrackPlace place;
};

// A vehicle whose place is to be found by the nearest stretch, once its centre is known.
struct LostVehicle {
  std::optional<int32_t> lap;  // Or else within half a lap of its place.
  bool may_switch = false;
};

// Where a vehicle belongs that has come to `own`: there, or on another track whose surface it is
// on. It keeps a track that it is only just off, and leaves a branch at either end.
FamilyPlace ChooseTrack(const TrackSet& tracks, const FamilyPlace& own);

// Where a vehicle belongs after it drives from `from` to `point`. As ChooseTrack(), and it also
// leaves the entry of a branch by turning back onto the parent.
FamilyPlace DriveTo(const TrackSet& tracks, const FamilyPlace& from, GroundPoint point);

// Where a lost vehicle belongs whose centre is `point`. Only the `along` of `last.place` is read.
FamilyPlace FindLost(const TrackSet& tracks, const FamilyPlace& last, const LostVehicle& lost,
                     GroundPoint point);

// The place of a vehicle that stays on its track, with `on_track` as ChooseTrack() would set it.
TrackPlace WithFamilySurface(const TrackSet& tracks, const FamilyPlace& own);

}  // namespace ambit::core
