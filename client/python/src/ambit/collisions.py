"""What touches now, and what will touch soon. Motion is linear, with orientation held."""

from dataclasses import KW_ONLY, dataclass, field

import numpy as np

from ambit import _arrays
from ambit._arrays import Integers, Reals
from ambit._fields import Fields
from ambit._schema import Ask, Key, Placement
from ambit.queries import BaseQuery
from ambit.regions import add_regions
from ambit.shapes import Shape


@dataclass(frozen=True, eq=False, kw_only=True)
class _Posed(BaseQuery):
    body: str | None = None
    orientation: Reals | None = None
    placement: Placement = Placement.FIXED

    def _encode_pose(self, fields: Fields) -> None:
        fields.text(Key.BODY, "body", self.body)
        fields.parameter(Key.ORIENTATION, "orientation", self.orientation, 4)
        fields.integer(Key.PLACEMENT, "placement", self.placement)


@dataclass(frozen=True, eq=False)
class Cast(_Posed):
    """What does a ray hit, or a sphere or body moved along it? In order, with `fractions`."""

    start: Reals
    end: Reals
    _: KW_ONLY
    radius: Reals | None = None

    def _encode_own(self, fields: Fields) -> Ask:
        self._encode_pose(fields)
        fields.point(Key.FROM, "start", self.start).point(Key.TO, "end", self.end)
        fields.parameter(Key.RADIUS, "radius", self.radius)
        return Ask.CAST


@dataclass(frozen=True, eq=False)
class Fit(_Posed):
    """What is in the way of a shape, or of a body at a position? Merely touching does not count."""

    shape: Shape | None = None
    _: KW_ONLY
    position: Reals | None = None

    def _encode_own(self, fields: Fields) -> Ask:
        self._encode_pose(fields)
        if self.shape is not None:
            _arrays.instance("shape", self.shape, Shape)
            add_regions(fields, Key.SHAPE, "shape", self.shape)
        fields.point(Key.POSITION, "position", self.position)
        return Ask.FIT


@dataclass(frozen=True, eq=False)
class LineOfSight(BaseQuery):
    """What blocks the line between two entities' centres? Test the answer with `clear`."""

    anchor: Integers = field()
    target: Integers

    def _encode_own(self, fields: Fields) -> Ask:
        fields.parameter(Key.OTHER_ID, "target", self.target, dtype=np.uint64)
        return Ask.LINE_OF_SIGHT


@dataclass(frozen=True, eq=False)
class Course(BaseQuery):
    """What would an entity hit at this velocity, while the others keep theirs? With `times`."""

    anchor: Integers = field()
    velocity: Reals
    seconds: Reals

    def _encode_own(self, fields: Fields) -> Ask:
        fields.point(Key.VELOCITY, "velocity", self.velocity)
        fields.parameter(Key.SECONDS, "seconds", self.seconds)
        return Ask.COURSE


@dataclass(frozen=True, eq=False)
class Touch(BaseQuery):
    """Do two entities touch? The answer is the other if so, and empty if not."""

    anchor: Integers = field()
    other: Integers

    def _encode_own(self, fields: Fields) -> Ask:
        fields.parameter(Key.OTHER_ID, "other", self.other, dtype=np.uint64)
        return Ask.TOUCH


@dataclass(frozen=True, eq=False, kw_only=True)
class Pairs(BaseQuery):
    """Which entities touch each other? A row for each pair, with `ids` below `other_ids`."""

    layers: Integers | None = None
    """Rows of two tag masks. A pair counts if each has a bit of one; 0 matches any entity."""
    seconds: float | None = None
    """Looks ahead: the pairs that touch within this long, with the `times` that they first do."""

    def _encode_own(self, fields: Fields) -> Ask:
        fields.integers(Key.LAYERS, "layers", self.layers, np.uint64, ("n", 2))
        fields.reals(Key.SECONDS, "seconds", self.seconds, ())
        return Ask.PAIRS
