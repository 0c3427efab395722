"""Distance round a track, as 16.16 fixed point: 0x1C000 is three quarters through the second lap.

Each function takes numbers or arrays, and broadcasts. After 32,767 laps a distance wraps, and the
gaps stay right.
"""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from ambit import _arrays, _schema
from ambit._arrays import Integers, Reals

Distances: TypeAlias = NDArray[np.int32]

ONE_LAP = _schema.ONE_LAP


def _wide(name: str, value: Integers) -> NDArray[np.int64]:
    return _arrays.integers(name, value, np.int32).astype(np.int64)


def lap_of(distance: Integers) -> Distances:
    """0 in the first lap, and -1 on a starting grid."""
    return (_wide("distance", distance) >> 16).astype(np.int32)


def fraction_of(distance: Integers) -> Distances:
    """How far through its lap: 0 to 0xFFFF."""
    return (_wide("distance", distance) & 0xFFFF).astype(np.int32)


def advance_by(distance: Integers, steps: Integers) -> Distances:
    return (_wide("distance", distance) + _wide("steps", steps)).astype(np.int32)


def in_lap(lap: Integers, distance: Integers) -> Distances:
    """The same point of the track, in the given lap."""
    return ((_wide("lap", lap) << 16) + fraction_of(distance)).astype(np.int32)


def race_gap(start: Integers, end: Integers) -> Distances:
    """How far `end` leads `start`, laps included."""
    return (_wide("end", end) - _wide("start", start)).astype(np.int32)


def forward_gap(start: Integers, end: Integers) -> Distances:
    """How far `start` must drive to reach `end`, ignoring laps."""
    return fraction_of(race_gap(start, end))


def wrapped_gap(start: Integers, end: Integers) -> Distances:
    """How far `end` is ahead by the shorter way. Exactly half a lap is behind."""
    return race_gap(start, end).astype(np.int16).astype(np.int32)


def in_nearest_lap(previous: Integers, distance: Integers) -> Distances:
    """The same point of the track as `distance`, in the lap that puts it nearest to `previous`."""
    return advance_by(previous, wrapped_gap(previous, distance))


def on_stretch(distance: Integers, start: Integers, end: Integers) -> NDArray[np.bool_]:
    """Whether `distance`, in any lap, is on the stretch that runs forward from `start` to `end`."""
    whole_lap = _wide("end", end) - _wide("start", start) >= ONE_LAP
    return whole_lap | (forward_gap(start, distance) <= forward_gap(start, end))


def to_laps(distance: Integers) -> NDArray[np.float64]:
    return _wide("distance", distance) / ONE_LAP


def from_laps(laps: Reals) -> Distances:
    """Rounds down. Gives 0 for NaN, and beyond 1e14 laps."""
    values = _arrays.reals("laps", laps).astype(np.float64)
    steps: NDArray[np.float64] = np.floor(np.where(np.abs(values) <= 1e14, values, 0) * ONE_LAP)
    return steps.astype(np.int64).astype(np.int32)
