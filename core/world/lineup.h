#pragma once

#include <cstdint>

#include "core/base/buffer.h"
#include "core/tree/layout.h"
#include "core/world/track_set.h"

namespace ambit::core {

class Snapshot;

// Some vehicles of one version, sorted. Immutable.
struct Lineup {
  enum class Kind : uint8_t {
    // Those on one track, or on its whole family, from the back of the lap to the front: by rising
    // `lap_along`, and then by falling id, since of two that are level the lower id is ahead.
    kTrack,
    kFamily,
    // Those on the family in race order: by falling `along`, and then by rising id.
    kStandings,
  };

  Lineup(const Snapshot& snapshot, TrackId track, Kind kind);

  // A value per vehicle.
  Buffer<Row> rows;
  Buffer<EntityId> ids;
  // These two are left empty and 0 in standings.
  Buffer<double> lap_alongs;
  double largest_radius = 0;  // Of the bounding spheres.
};

}  // namespace ambit::core
