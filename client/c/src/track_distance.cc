#include "ambit/c/track_distance.h"

#include "ambit/track_distance.h"

int32_t ambit_lap_of(int32_t distance) { return ambit::LapOf(distance); }
int32_t ambit_fraction_of(int32_t distance) { return ambit::FractionOf(distance); }
int32_t ambit_advance_by(int32_t distance, int32_t steps) {
  return ambit::AdvanceBy(distance, steps);
}
int32_t ambit_in_lap(int32_t lap, int32_t distance) { return ambit::InLap(lap, distance); }
int32_t ambit_in_nearest_lap(int32_t previous, int32_t distance) {
  return ambit::InNearestLap(previous, distance);
}
int32_t ambit_race_gap(int32_t from, int32_t to) { return ambit::RaceGap(from, to); }
int32_t ambit_forward_gap(int32_t from, int32_t to) { return ambit::ForwardGap(from, to); }
int32_t ambit_wrapped_gap(int32_t from, int32_t to) { return ambit::WrappedGap(from, to); }
int32_t ambit_on_stretch(int32_t distance, int32_t from, int32_t to) {
  return ambit::OnStretch(distance, from, to) ? 1 : 0;
}
double ambit_to_laps(int32_t distance) { return ambit::ToLaps(distance); }
int32_t ambit_from_laps(double laps) { return ambit::FromLaps(laps); }
