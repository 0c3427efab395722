#pragma once

#include "core/track/track.h"
#include "core/world/snapshot.h"

namespace ambit::core {

// The rectangle that a vehicle covers on the straightened track: its radius either way, or else its
// body as that is turned.
struct Footprint {
  double left() const { return offset - half_width; }
  double right() const { return offset + half_width; }

  // Of the middle, which for a body need not be the vehicle's centre. `lap_along` may be a little
  // outside the lap.
  double lap_along = 0;
  double offset = 0;
  // Each reaches no farther from the vehicle's centre than its bounding sphere does.
  double half_length = 0;
  double half_width = 0;
};

// Whether one would run into the other if both kept their offsets.
inline bool InLine(const Footprint& a, const Footprint& b) {
  return a.left() <= b.right() && b.left() <= a.right();
}

// In FootprintOf() and IsBetweenEdges(), `place` is where the entity's centre is on `track`, which
// need not be its own.
Footprint FootprintOf(const Snapshot& world, Row row, const Track& track, const TrackPlace& place);
// Whether its centre or a part of its footprint is between the track's edges.
bool IsBetweenEdges(const Snapshot& world, Row row, const Track& track, const TrackPlace& place);

}  // namespace ambit::core
