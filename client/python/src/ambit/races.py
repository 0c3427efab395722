"""Questions about tracks and vehicles. An anchor that is on no track fails its question alone."""

from dataclasses import KW_ONLY, dataclass, field

import numpy as np

from ambit._arrays import Integers, Reals
from ambit._fields import Fields
from ambit._schema import Ask, Key
from ambit.queries import BaseQuery
from ambit.tracks import Place, add_places


@dataclass(frozen=True, eq=False)
class Project(BaseQuery):
    """Where on the track are these points? One question, with a row for each."""

    track: str
    points: Reals
    _: KW_ONLY
    follow: bool = False
    """Reads the points as one vehicle's path, which starts within half a lap of distance 0."""
    follow_from: Reals | None = None
    """Or follows each point from an `along` of its own, laps included."""

    def _encode_own(self, fields: Fields) -> Ask:
        fields.text(Key.TRACK, "track", self.track).flag(Key.FOLLOW, "follow", self.follow)
        fields.reals(Key.POINTS, "points", self.points, (2,), ("n", 2))
        fields.reals(Key.ALONG, "follow_from", self.follow_from, (), ("n",))
        return Ask.PROJECT


@dataclass(frozen=True, eq=False)
class Locate(BaseQuery):
    """Where in the world are these places? One question, with `ground_points`."""

    track: str
    places: Place

    def _encode_own(self, fields: Fields) -> Ask:
        add_places(fields.text(Key.TRACK, "track", self.track), self.places, (), ("n",))
        return Ask.LOCATE


@dataclass(frozen=True, eq=False)
class Standings(BaseQuery):
    """The race order on the track's family: the greatest `along` first, ties by id."""

    track: str

    def _encode_own(self, fields: Fields) -> Ask:
        fields.text(Key.TRACK, "track", self.track)
        return Ask.STANDINGS


@dataclass(frozen=True, eq=False)
class Gap(BaseQuery):
    """How far ahead is the other, by the shorter way? With `gaps` and `gap_distances`."""

    anchor: Integers = field()
    other: Integers

    def _encode_own(self, fields: Fields) -> Ask:
        fields.parameter(Key.OTHER_ID, "other", self.other, dtype=np.uint64)
        return Ask.GAP


@dataclass(frozen=True, eq=False)
class Neighbors(BaseQuery):
    """Who is ahead, ignoring laps? Nearest first, with `gaps` and `gap_distances`."""

    anchor: Integers = field()
    _: KW_ONLY
    behind: bool = False
    within: Reals | None = None
    """The farthest to look, in world units."""
    whole_family: bool = False

    def _encode_own(self, fields: Fields) -> Ask:
        fields.flag(Key.BEHIND, "behind", self.behind).parameter(Key.WITHIN, "within", self.within)
        fields.flag(Key.WHOLE_FAMILY, "whole_family", self.whole_family)
        return Ask.NEIGHBORS


@dataclass(frozen=True, eq=False)
class Overtake(BaseQuery):
    """How can the vehicle ahead be passed? With its gap, `free_widths` and `steering_points`."""

    anchor: Integers = field()
    _: KW_ONLY
    within: Reals | None = None
    """The farthest to look, in world units."""
    clearance: Reals | None = None
    """A third vehicle is in the way if it is this near either of the two, nose to tail."""
    lead: Reals | None = None
    """Puts the steering points this far past the vehicle ahead."""

    def _encode_own(self, fields: Fields) -> Ask:
        fields.parameter(Key.WITHIN, "within", self.within).parameter(Key.LEAD, "lead", self.lead)
        fields.parameter(Key.CLEARANCE, "clearance", self.clearance)
        return Ask.OVERTAKE


@dataclass(frozen=True, eq=False)
class Steer(BaseQuery):
    """Which point should the vehicle steer at? With `ground_points`."""

    anchor: Integers = field()
    lead: Reals | None = None
    """How far ahead to aim, in world units."""
    _: KW_ONLY
    lead_distance: Integers | None = None
    """Or that, in steps of `distance`."""
    cross: Reals | None = None
    """Aims there across the track, rather than at the racing line."""
    track: str | None = None
    """Steers for this track or branch of the vehicle's family, such as the pit lane."""

    def _encode_own(self, fields: Fields) -> Ask:
        fields.parameter(Key.LEAD, "lead", self.lead).parameter(Key.CROSS, "cross", self.cross)
        fields.parameter(Key.LEAD_DISTANCE, "lead_distance", self.lead_distance, dtype=np.int32)
        fields.text(Key.TRACK, "track", self.track)
        return Ask.STEER
