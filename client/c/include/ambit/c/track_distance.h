// Distance round a track, as 16.16 fixed point in laps: 0 is the start line, and 0x1C000 three
// quarters through the second lap. Nothing here overflows.
#ifndef AMBIT_C_TRACK_DISTANCE_H_
#define AMBIT_C_TRACK_DISTANCE_H_

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

enum { AMBIT_ONE_LAP = 0x10000 };

// 0 in the first lap, and -1 on a starting grid.
int32_t ambit_lap_of(int32_t distance);
// How far through its lap: 0 to 0xFFFF.
int32_t ambit_fraction_of(int32_t distance);
int32_t ambit_advance_by(int32_t distance, int32_t steps);
// The same point of the track, in the given lap, or in the lap that puts it nearest to `previous`.
int32_t ambit_in_lap(int32_t lap, int32_t distance);
int32_t ambit_in_nearest_lap(int32_t previous, int32_t distance);
// How far `to` leads `from`: laps included; driving forward; and by the shorter way.
int32_t ambit_race_gap(int32_t from, int32_t to);
int32_t ambit_forward_gap(int32_t from, int32_t to);
int32_t ambit_wrapped_gap(int32_t from, int32_t to);
// 1 if `distance`, in any lap, is on the stretch that runs forward from `from` to `to`, or else 0.
int32_t ambit_on_stretch(int32_t distance, int32_t from, int32_t to);
double ambit_to_laps(int32_t distance);
// Rounds down. Gives 0 for NaN.
int32_t ambit_from_laps(double laps);

#ifdef __cplusplus
}
#endif

#endif  // AMBIT_C_TRACK_DISTANCE_H_
