#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "absl/status/statusor.h"
#include "core/track/definition.h"
#include "core/track/place.h"

namespace ambit::core {

// A line across the track, where two segments meet.
struct Rib {
  GroundPoint point;
  GroundPoint heading;  // A unit vector, square to the rib.
  TrackWidths widths;
};

// A track's centre line, cut into segments that each stand for the same length of it.
struct CenterLine {
  int64_t segments() const { return std::ssize(ribs) - 1; }
  // The same rib within a circuit's first lap.
  int64_t Wrapped(int64_t rib) const {
    if (rib >= 0 && rib < segments()) return rib;
    return open ? rib : (rib % segments() + segments()) % segments();
  }

  // Ribs are measured from here, so that their precision does not depend on where the track is.
  GroundPoint origin;
  // A circuit's last is its first again.
  std::vector<Rib> ribs;
  bool open = false;
  double length = 0;
  double spacing = 0;
};

// Requires that `definition` has passed CheckTrack(). An error starts with the field.
absl::StatusOr<CenterLine> Resample(const TrackDefinition& definition);

}  // namespace ambit::core
