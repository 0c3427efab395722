#pragma once

#include <cstddef>
#include <span>
#include <string_view>

#include "ambit/point.h"
#include "ambit/status.h"
#include "ambit/track.h"

namespace ambit::internal {

inline TrackPlaces ViewOf(const TrackPlace& place) {
  return place.in_world_units ? AtAlongs({&place.along, 1}, {&place.across, 1})
                              : AtDistances({&place.distance, 1}, {&place.across, 1});
}

inline size_t CountOf(const TrackPlaces& places) {
  return places.in_world_units ? places.alongs.size() : places.distances.size();
}

// Also refuses a world that has no ground.
Status CheckTrackName(std::string_view field, std::string_view name, size_t dimensions);

// `values` has x and y for each.
Status CheckGroundPoints(std::string_view field, std::span<const double> values);

// Refuses a column of `size` values unless it has none, one for all, or one for each of `rows`.
Status CheckShared(std::string_view field, size_t size, size_t rows);

// If `ids` is given, there is a place for each, and the message names the id at fault.
Status CheckPlaces(const TrackPlaces& places, std::span<const EntityId> ids = {});

// All but what only building the track can show, such as a line that needs too many segments.
Status CheckTrack(const Track& track, size_t dimensions);

}  // namespace ambit::internal
