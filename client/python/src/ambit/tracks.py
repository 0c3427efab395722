"""Tracks, and places on them. Points here have two values, on the world's ground axes."""

from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from ambit import _arrays
from ambit._arrays import Integers, Reals
from ambit._fields import Fields
from ambit._schema import Key


@dataclass(frozen=True, eq=False, kw_only=True)
class Track:
    """A circuit, an open road or a branch. Give it `points` or `bezier`."""

    name: str
    points: Reals | None = None
    """The centre line, from the start line on."""
    bezier: Reals | None = None
    """The control points of cubic curves: 3n + 1 points for n curves."""
    left: Reals
    """A width for the whole track, or for each point, or for each end of a curve."""
    right: Reals
    open: bool = False
    spacing: float = 0
    """The longest segment to resample the line into; 0 to have it chosen."""
    racing_line: Reals | None = None
    parent: str | None = None
    """Makes this a branch, such as a pit lane."""
    parent_alongs: Reals | None = None
    """Where it leaves its parent and rejoins it, if not where its ends are nearest."""

    def _encode(self) -> Fields:
        fields = Fields().text(Key.NAME, "name", self.name).text(Key.PARENT, "parent", self.parent)
        fields.reals(Key.POINTS, "points", self.points, ("n", 2))
        fields.reals(Key.BEZIER, "bezier", self.bezier, ("n", 2))
        fields.reals(Key.LEFT, "left", self.left, (), ("n",))
        fields.reals(Key.RIGHT, "right", self.right, (), ("n",))
        fields.flag(Key.OPEN, "open", self.open).reals(Key.SPACING, "spacing", self.spacing, ())
        fields.reals(Key.RACING_LINE, "racing_line", self.racing_line, ("n", 2))
        return fields.reals(Key.PARENT_ALONGS, "parent_alongs", self.parent_alongs, (2,))


@dataclass(frozen=True, eq=False)
class AtDistance:
    """Places, as 16.16 laps (see ambit.laps) and from -1 at the left edge to +1 at the right."""

    distance: Integers
    cross: Reals = 0


@dataclass(frozen=True, eq=False)
class AtAlong:
    """Places in world units: along the track, laps included, and to the right of its centre."""

    along: Reals
    offset: Reals = 0


Place: TypeAlias = AtDistance | AtAlong


def add_places(fields: Fields, place: Place, *shapes: tuple[int | str, ...]) -> Fields:
    if isinstance(place, AtDistance):
        distances = _arrays.integers("distance", place.distance, np.int32)
        fields.array(Key.TRACK_DISTANCE, _arrays.shaped("distance", distances, *shapes))
        return fields.reals(Key.CROSS, "cross", place.cross, (), distances.shape)
    if isinstance(place, AtAlong):
        alongs = _arrays.reals("along", place.along)
        fields.array(Key.ALONG, _arrays.shaped("along", alongs, *shapes))
        return fields.reals(Key.OFFSET, "offset", place.offset, (), alongs.shape)
    raise TypeError(f"place: must be an AtDistance or an AtAlong, not {type(place).__name__}")
