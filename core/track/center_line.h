#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "absl/status/statusor.h"
#include "core/schema/track.h"
#include "core/track/place.h"

namespace ambit::core {

// A line across the track, where two segments meet.
struct Rib {
  GroundPoint point;
  GroundPoint heading;  // A unit vector, square to the rib.
  TrackWidths widths;
};

// The coordinates that ribs are in. They are measured from the track's first point, so that their
// precision does not depend on where the track is. In every world, their y is to the left of their
// x.
struct TrackFrame {
  // Turns a vector on the ground into one in the frame, or back.
  GroundPoint Reflected(GroundPoint vector) const { return {vector.x, vector.y * y_sign}; }
  GroundPoint FromGround(GroundPoint point) const { return Reflected(point - origin); }
  GroundPoint ToGround(GroundPoint point) const { return origin + Reflected(point); }

  GroundPoint origin;
  double y_sign = 1;
};

// A track's centre line, cut into segments that each stand for the same length of it.
struct CenterLine {
  int64_t segments() const { return std::ssize(ribs) - 1; }
  // The number that a rib has within a circuit's first lap.
  int64_t Wrapped(int64_t rib) const {
    if (rib >= 0 && rib < segments()) return rib;
    return open ? rib : (rib % segments() + segments()) % segments();
  }

  TrackFrame frame;
  // A circuit's last rib is its first again.
  std::vector<Rib> ribs;
  bool open = false;
  double length = 0;
  double spacing = 0;
};

// Requires that `definition` has passed CheckTrack(). `mirrored` is Space::mirrored(). An error
// starts with the field.
absl::StatusOr<CenterLine> Resample(const TrackDefinition& definition, bool mirrored);

}  // namespace ambit::core
