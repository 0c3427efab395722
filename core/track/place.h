#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>

namespace ambit::core {

// The steps of `distance` in one lap.
inline constexpr int32_t kStepsPerLap = 0x10000;

// A point or a vector on a world's two ground axes.
struct GroundPoint {
  double x = 0;
  double y = 0;

  bool operator==(const GroundPoint&) const = default;
  GroundPoint operator+(GroundPoint other) const { return {x + other.x, y + other.y}; }
  GroundPoint operator-(GroundPoint other) const { return {x - other.x, y - other.y}; }
  GroundPoint operator*(double factor) const { return {x * factor, y * factor}; }
};

// From the centre line to each edge.
struct TrackWidths {
  double left = 0;
  double right = 0;
};

// The driver's directions at some point of a track, as unit vectors on the ground.
struct TrackDirections {
  GroundPoint forward;
  GroundPoint right;
};

// One place on a track in every unit of proto/ambit/v1/track.proto. The values that it was made
// from are kept exactly.
struct TrackPlace {
  GroundPoint point;
  double along = 0;
  // `along` as a whole number of laps and a rest, in [0, lap length). Places made from distances a
  // whole number of laps apart have equal rests. An open road has only lap 0, and any rest.
  double lap = 0;
  double lap_along = 0;
  double offset = 0;
  double cross = 0;
  int32_t distance = 0;
  // Not past an edge, or past an end of an open road or a branch. For a vehicle it also holds just
  // past an edge, on the surface of another track of the family.
  bool on_track = false;
  // The steps of `distance` that it has gained while far off a circuit. They say where a cut began,
  // and so settle the lap after one of nearly half a lap. A restored place starts again from 0.
  int16_t steps_off_track = 0;

  bool operator==(const TrackPlace&) const = default;
};

// A projection within this many steps of the start of one is put exactly there. So rounding does
// not take the start line, or a point that was located, into the step before.
inline constexpr double kSnap = 1e-6;

inline double StepsOf(double along, double lap_length) { return along / lap_length * kStepsPerLap; }

// Arithmetic on the ground plane.

inline double Dot(GroundPoint a, GroundPoint b) { return a.x * b.x + a.y * b.y; }
// Positive if `a` points to the right of `b`.
inline double Cross(GroundPoint a, GroundPoint b) { return a.x * b.y - a.y * b.x; }
inline double Norm(GroundPoint vector) { return std::sqrt(Dot(vector, vector)); }

// Exactly `from` if `t` is 0, or if the two are equal.
template <typename T>
T Mix(T from, T to, double t) {
  return from + (to - from) * t;
}
// Rounding never takes a width to 0.
inline TrackWidths Mix(TrackWidths from, TrackWidths to, double t) {
  return {std::max(Mix(from.left, to.left, t), std::min(from.left, to.left)),
          std::max(Mix(from.right, to.right, t), std::min(from.right, to.right))};
}

}  // namespace ambit::core
