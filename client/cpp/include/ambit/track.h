// Tracks, and places on them. A place is given in one of two ways:
//
// - `distance` (see track_distance.h), and `cross`: -1 at the left edge, 0 on the centre line and
//   +1 at the right edge.
// - `along` and `offset`: the same two in world units, laps included.
//
// Left and right are the driver's, by the world's Axes. Points here have two coordinates, on the
// world's ground axes in order. A track and its branches are a family. On a branch, `distance` and
// `along` are the parent's, and `cross` and `offset` its own.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "ambit/track_distance.h"

namespace ambit {

// Repeated points, and a last point equal to a circuit's first, are ignored.
struct Track {
  std::string name;  // 1 to 256 bytes.
  // The centre line from the start line on, as x, y, x, y...: at least 3 points, or 2 if open.
  std::vector<double> points = {};
  // Or the control points of cubic Bezier curves: 3n + 1 points for n curves.
  std::vector<double> bezier = {};
  // Widths above 0: one for the whole track, or one for each point, or for each end of a curve.
  std::vector<double> left = {};
  std::vector<double> right = {};
  bool open = false;   // A road with two ends, which runs from distance 0 to 0x10000.
  double spacing = 0;  // The longest segment to resample the line into; 0 to have it chosen.
  std::vector<double> racing_line = {};  // Points in driving order. Empty for the centre line.

  // Makes this a branch, such as a pit lane. Its length maps evenly onto the parent's, from where
  // its first point is nearest to where its last is, or else between two values of `along`.
  std::string parent = {};
  std::vector<double> parent_alongs = {};

  bool operator==(const Track&) const = default;
};

struct TrackInfo {
  Track track;
  double length = 0;  // Of the centre line, in world units.
  uint32_t segments = 0;
};

// One place on a track, laps included. Make it with AtDistance() or AtAlong().
struct TrackPlace {
  bool in_world_units = false;
  TrackDistance distance = 0;
  double along = 0;
  double across = 0;  // The cross or the offset.
};

constexpr TrackPlace AtDistance(TrackDistance distance, double cross = 0) {
  return {.distance = distance, .across = cross};
}
constexpr TrackPlace AtAlong(double along, double offset = 0) {
  return {.in_world_units = true, .along = along, .across = offset};
}

// A view of many places. Make it with AtDistances() or AtAlongs(), in the call that takes it.
struct TrackPlaces {
  bool in_world_units = false;
  std::span<const TrackDistance> distances = {};
  std::span<const double> alongs = {};
  std::span<const double> across = {};
};

// The second column has a value for each place, or one for all, or none for 0.
constexpr TrackPlaces AtDistances(std::span<const TrackDistance> distances,
                                  std::span<const double> crosses = {}) {
  return {.distances = distances, .across = crosses};
}
constexpr TrackPlaces AtAlongs(std::span<const double> alongs,
                               std::span<const double> offsets = {}) {
  return {.in_world_units = true, .alongs = alongs, .across = offsets};
}

enum class Surface : uint8_t {
  kNoTrack,  // Not a vehicle. Its other track columns are 0.
  kOnTrack,
  kOffTrack,  // Its centre is past an edge, or past an end of an open road.
};

// Where something is on its track, both ways.
struct TrackPosition {
  TrackDistance distance = 0;
  double cross = 0;
  double along = 0;
  double offset = 0;
  Surface surface = Surface::kNoTrack;
};

struct GroundPoint {
  double x = 0;
  double y = 0;
};

}  // namespace ambit
