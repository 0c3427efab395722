// Distance round a track, as 16.16 fixed point in laps: 0 is the start line, 0x8000 half way, and
// 0x1C000 three quarters through the second lap. It is negative before the start.
//
// This header stands alone. Nothing in it overflows: after 32,767 laps a distance wraps, and the
// gaps stay right.
#pragma once

#include <cstdint>

namespace ambit {

using TrackDistance = int32_t;

inline constexpr TrackDistance kOneLap = 0x10000;

// 0 in the first lap, and -1 on a starting grid.
constexpr int32_t LapOf(TrackDistance distance) { return distance >> 16; }

// How far through its lap: 0 to 0xFFFF.
constexpr TrackDistance FractionOf(TrackDistance distance) { return distance & 0xFFFF; }

// That many steps on, or back if negative.
constexpr TrackDistance AdvanceBy(TrackDistance distance, int32_t steps) {
  return static_cast<TrackDistance>(static_cast<uint32_t>(distance) + static_cast<uint32_t>(steps));
}

// The same point of the track, in the given lap.
constexpr TrackDistance InLap(int32_t lap, TrackDistance distance) {
  return static_cast<TrackDistance>(static_cast<uint32_t>(lap) << 16) | FractionOf(distance);
}

// How far `to` leads `from` in the race, laps included. Negative if it trails.
constexpr int32_t RaceGap(TrackDistance from, TrackDistance to) {
  return static_cast<int32_t>(static_cast<uint32_t>(to) - static_cast<uint32_t>(from));
}

// How far `from` must drive to reach `to`, ignoring laps: 0 to 0xFFFF.
constexpr int32_t ForwardGap(TrackDistance from, TrackDistance to) {
  return FractionOf(RaceGap(from, to));
}

// How far `to` is ahead of `from` by the shorter way, ignoring laps: -0x8000 to 0x7FFF. Exactly
// half a lap is behind.
constexpr int32_t WrappedGap(TrackDistance from, TrackDistance to) {
  return static_cast<int16_t>(RaceGap(from, to));
}

// The same point of the track as `distance`, in the lap that puts it nearest to `previous`. Applied
// to each new position, it counts laps up over the line and down in reverse.
constexpr TrackDistance InNearestLap(TrackDistance previous, TrackDistance distance) {
  return AdvanceBy(previous, WrappedGap(previous, distance));
}

// Whether `distance`, in any lap, is on the stretch of a circuit that runs forward from `from` to
// `to`, ends included. If `to` is a lap or more above `from`, that is the whole circuit.
constexpr bool OnStretch(TrackDistance distance, TrackDistance from, TrackDistance to) {
  return int64_t{to} - from >= kOneLap || ForwardGap(from, distance) <= ForwardGap(from, to);
}

constexpr double ToLaps(TrackDistance distance) { return distance / double{kOneLap}; }

// Rounds down. Gives 0 for NaN, and beyond 1e14 laps.
constexpr TrackDistance FromLaps(double laps) {
  if (!(laps >= -1e14 && laps <= 1e14)) return 0;
  const double steps = laps * kOneLap;
  const auto whole = static_cast<int64_t>(steps);
  return static_cast<TrackDistance>(static_cast<double>(whole) > steps ? whole - 1 : whole);
}

}  // namespace ambit
