"""Regions with an extent. Each selects the entities that touch it, boundary included.

Angles are in radians. A shape on the ground has points of two values, and extends without end along
every other axis, unless `height` bounds the first of those: low, then high.
"""

import numpy as np

from ambit import _arrays
from ambit._arrays import Integers, Reals
from ambit._fields import Fields
from ambit._schema import Key, RegionKind
from ambit.regions import Region, add_regions


class Shape(Region):
    """A region that can be anchored, turned or fitted."""


class Sphere(Shape):
    def __init__(self, center: Reals, radius: Reals) -> None:
        fields = Fields().point(Key.CENTER, "center", center)
        super().__init__(RegionKind.SPHERE, fields.parameter(Key.RADIUS, "radius", radius))


class Around(Shape):
    """The sphere about each question's anchor."""

    def __init__(self, radius: Reals) -> None:
        super().__init__(RegionKind.AROUND, Fields().parameter(Key.RADIUS, "radius", radius))


class Box(Shape):
    """Axis-aligned, with low <= high on every axis."""

    def __init__(self, low: Reals, high: Reals) -> None:
        fields = Fields().point(Key.LOW, "low", low).point(Key.HIGH, "high", high)
        super().__init__(RegionKind.BOX, fields)


class OrientedBox(Shape):
    """Reaches `half_extents` from its centre along each of its own axes."""

    def __init__(
        self, center: Reals, half_extents: Reals, orientation: Reals | None = None
    ) -> None:
        fields = Fields().point(Key.CENTER, "center", center)
        fields.point(Key.HALF_EXTENTS, "half_extents", half_extents)
        fields.parameter(Key.ORIENTATION, "orientation", orientation, 4)
        super().__init__(RegionKind.ORIENTED_BOX, fields)


class Capsule(Shape):
    """The points within `radius` of a segment."""

    def __init__(self, start: Reals, end: Reals, radius: Reals) -> None:
        fields = Fields().point(Key.FROM, "start", start).point(Key.TO, "end", end)
        super().__init__(RegionKind.CAPSULE, fields.parameter(Key.RADIUS, "radius", radius))


class Cone(Shape):
    """A field of view: within `range` of the apex, and `half_angle` (0 to pi) of the direction."""

    def __init__(self, apex: Reals, direction: Reals, half_angle: Reals, range: Reals) -> None:
        fields = Fields().point(Key.FROM, "apex", apex).point(Key.DIRECTION, "direction", direction)
        fields.parameter(Key.HALF_ANGLE, "half_angle", half_angle)
        super().__init__(RegionKind.CONE, fields.parameter(Key.RANGE, "range", range))


def _ground(height: Reals | None) -> Fields:
    return Fields().parameter(Key.HEIGHT, "height", height, 2)


class Circle(Shape):
    """On the ground."""

    def __init__(self, center: Reals, radius: Reals, *, height: Reals | None = None) -> None:
        fields = _ground(height).parameter(Key.CENTER, "center", center, 2)
        super().__init__(RegionKind.CIRCLE, fields.parameter(Key.RADIUS, "radius", radius))


class Sector(Shape):
    """The part of a circle within `half_angle` (0 to pi) of the direction."""

    def __init__(
        self,
        center: Reals,
        direction: Reals,
        half_angle: Reals,
        radius: Reals,
        *,
        height: Reals | None = None,
    ) -> None:
        fields = _ground(height).parameter(Key.CENTER, "center", center, 2)
        fields.parameter(Key.DIRECTION, "direction", direction, 2)
        fields.parameter(Key.HALF_ANGLE, "half_angle", half_angle)
        super().__init__(RegionKind.SECTOR, fields.parameter(Key.RADIUS, "radius", radius))


class Polygon(Shape):
    """On the ground: 3 to 1024 corners, which every question shares. It may be concave."""

    def __init__(self, corners: Reals, *, height: Reals | None = None) -> None:
        fields = _ground(height).reals(Key.POINTS, "corners", corners, ("n", 2))
        super().__init__(RegionKind.POLYGON, fields)


class TrackRange(Shape):
    """The vehicles on a stretch of a track, whatever their lap.

    The stretch is `distances` or `alongs`, from then to, and may wrap over the line. `cross` is low
    then high. If Anchored, the stretch is measured from the anchor, and `track` may be left out.
    """

    def __init__(
        self,
        track: str | None = None,
        *,
        distances: Integers | None = None,
        alongs: Reals | None = None,
        cross: Reals | None = None,
        whole_family: bool = False,
    ) -> None:
        fields = Fields().text(Key.TRACK, "track", track)
        fields.parameter(Key.TRACK_DISTANCE, "distances", distances, 2, dtype=np.int32)
        fields.parameter(Key.ALONG, "alongs", alongs, 2).parameter(Key.CROSS, "cross", cross, 2)
        fields.flag(Key.WHOLE_FAMILY, "whole_family", whole_family)
        super().__init__(RegionKind.TRACK_RANGE, fields)


def _operand(shape: Shape) -> Fields:
    _arrays.instance("shape", shape, Shape)
    return add_regions(Fields(), Key.OPERAND, "shape", shape)


class Anchored(Shape):
    """The same shape, with its points measured from each question's anchor."""

    def __init__(self, shape: Shape) -> None:
        super().__init__(RegionKind.ANCHORED, _operand(shape))


class Turned(Shape):
    """Anchored, and it turns with the anchor too. A shape on the ground stays level."""

    def __init__(self, shape: Shape) -> None:
        super().__init__(RegionKind.TURNED, _operand(shape))


class Center(Shape):
    """The entities whose centre is in the shape."""

    def __init__(self, shape: Shape) -> None:
        super().__init__(RegionKind.CENTER, _operand(shape))


class Inside(Shape):
    """The entities that lie wholly in the shape."""

    def __init__(self, shape: Shape) -> None:
        super().__init__(RegionKind.INSIDE, _operand(shape))
