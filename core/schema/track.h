// Facts about a track's definition, and about places on it.
#pragma once

#include <cstddef>
#include <vector>

#include "core/schema/values.h"

namespace ambit::core {

inline bool HasEnds(const TrackDefinition& track) { return track.open || !track.parent.empty(); }

inline size_t CountPlaces(const Places& places) {
  return places.distances.size() + places.alongs.size();
}

// The points of a line, less repeats and a circuit's closing point.
inline size_t CountCorners(const std::vector<double>& values, bool has_ends) {
  const auto same = [&](size_t a, size_t b) {
    return values[a] == values[b] && values[a + 1] == values[b + 1];
  };
  size_t count = 0;
  for (size_t i = 0; i < values.size(); i += 2) count += i > 0 && same(i, i - 2) ? 0 : 1;
  return count > 1 && !has_ends && same(0, values.size() - 2) ? count - 1 : count;
}

}  // namespace ambit::core
