"""What touches now, and what will touch soon. Motion is linear, with orientation held.

A Cast, a LineOfSight, a Course and a Fit also meet obstacles, which `where` does not filter. Each
has one row, marked in `obstacles`.
"""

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
class _MeetsObstacles(BaseQuery):
    obstacle_mask: Integers | None = None
    """Only obstacles with a bit of it count. With none, all that share the anchor's phase do."""

    def _encode(self, fields: Fields) -> Ask:
        fields.parameter(Key.OBSTACLE_MASK, "obstacle_mask", self.obstacle_mask, dtype=np.uint64)
        return super()._encode(fields)


@dataclass(frozen=True, eq=False, kw_only=True)
class _Posed(_MeetsObstacles):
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
class LineOfSight(_MeetsObstacles):
    """What blocks the line between two entities' centres? Test the answer with `clear`."""

    anchor: Integers = field()
    target: Integers
    _: KW_ONLY
    eye_height: Reals | None = None
    """Raises the anchor's end of the line, as `target_height` does the other. For 3 dimensions."""
    target_height: Reals | None = None

    def _encode_own(self, fields: Fields) -> Ask:
        fields.parameter(Key.OTHER_ID, "target", self.target, dtype=np.uint64)
        fields.parameter(Key.EYE_HEIGHT, "eye_height", self.eye_height)
        fields.parameter(Key.TARGET_HEIGHT, "target_height", self.target_height)
        return Ask.LINE_OF_SIGHT


@dataclass(frozen=True, eq=False)
class Course(_MeetsObstacles):
    """What would an entity hit at this velocity, while the others keep theirs? With `times`."""

    anchor: Integers = field()
    velocity: Reals
    seconds: Reals

    def _encode_own(self, fields: Fields) -> Ask:
        fields.point(Key.VELOCITY, "velocity", self.velocity)
        fields.parameter(Key.SECONDS, "seconds", self.seconds)
        return Ask.COURSE


@dataclass(frozen=True, eq=False)
class ObstacleContacts(_MeetsObstacles):
    """Where does an entity touch obstacles? A row for each contact, deepest first.

    Moving the entity by a row of `normals` times its `depths` ends that contact.
    """

    anchor: Integers = field()

    def _encode_own(self, fields: Fields) -> Ask:
        return Ask.OBSTACLE_CONTACTS


@dataclass(frozen=True, eq=False)
class Ground(_MeetsObstacles):
    """What is the ground at a point? The highest surface that faces up, at or below it.

    One row with the obstacle's id, `ground_heights` and `normals`, or none. For 3 dimensions.
    """

    position: Reals
    _: KW_ONLY
    step: Reals | None = None
    """Raises the point first, so that a surface this far above it counts."""
    placement: Placement = Placement.FIXED

    def _encode_own(self, fields: Fields) -> Ask:
        fields.point(Key.POSITION, "position", self.position).parameter(Key.STEP, "step", self.step)
        fields.integer(Key.PLACEMENT, "placement", self.placement)
        return Ask.GROUND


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
    skip_same_group: bool = False
    """Leaves out the pairs whose entities are in one group. Group 0 is none."""

    def _encode_own(self, fields: Fields) -> Ask:
        fields.integers(Key.LAYERS, "layers", self.layers, np.uint64, ("n", 2))
        fields.reals(Key.SECONDS, "seconds", self.seconds, ())
        fields.flag(Key.SKIP_SAME_GROUP, "skip_same_group", self.skip_same_group)
        return Ask.PAIRS
