"""Regions, written as the question reads: `Sphere(eye, 30) & ~Sphere(smoke, 8)`.

Each value is shared by every question, or has one more axis, with a row for each question:
`Sphere(centers, 30)` with `centers` of shape (n, 3) asks n times. A region copies its values.
"""

from typing import NoReturn

import numpy as np

from ambit import _arrays
from ambit._arrays import Integers, Reals
from ambit._declarations import RegionHandle
from ambit._fields import Fields
from ambit._library import lib
from ambit._schema import Key, RegionKind, Type


class Region:
    """A test on an entity. Immutable. Combine regions with `&`, `|` and `~`."""

    def __init__(self, kind: RegionKind, fields: Fields | None = None) -> None:
        fields = fields or Fields()
        self._dimensions = fields.dimensions
        self._handle = RegionHandle()
        lib.ambit_region_new(kind, *fields.arguments(), self._handle)

    def __and__(self, other: "Region") -> "Region":
        if not isinstance(other, Region):
            return NotImplemented
        return AllOf(self, other)

    def __or__(self, other: "Region") -> "Region":
        if not isinstance(other, Region):
            return NotImplemented
        return AnyOf(self, other)

    def __invert__(self) -> "Region":
        return Region(RegionKind.NOT, _operands("region", self))

    def __bool__(self) -> NoReturn:
        raise TypeError(
            "a region is not true or false: combine regions with &, | and ~, "
            "rather than `and`, `or` and `not`"
        )


def add_regions(fields: Fields, key: Key, name: str, *regions: Region) -> Fields:
    for region in regions:
        _arrays.instance(name, region, Region)
        fields.agree(name, region._dimensions)
    return fields.handles(key, Type.REGION, [region._handle for region in regions])


def _operands(name: str, *regions: Region) -> Fields:
    return add_regions(Fields(), Key.OPERAND, name, *regions)


class AllOf(Region):
    """`a & b & ...`: everything, if there are none."""

    def __init__(self, *regions: Region) -> None:
        super().__init__(RegionKind.AND, _operands("region", *(regions or [Everything()])))


class AnyOf(Region):
    """`a | b | ...`: nothing, if there are none."""

    def __init__(self, *regions: Region) -> None:
        super().__init__(RegionKind.OR, _operands("region", *(regions or [Nothing()])))


class Everything(Region):
    def __init__(self) -> None:
        super().__init__(RegionKind.EVERYTHING)


class Nothing(Region):
    def __init__(self) -> None:
        super().__init__(RegionKind.NOTHING)


class Expression(Region):
    """A region as text, such as "sphere(0,0,0; 30) and not any_tag(4)".

    Only the server parses it, so its query or its watch fails alone if it has a mistake.
    """

    def __init__(self, text: str) -> None:
        super().__init__(RegionKind.EXPRESSION, Fields().text(Key.EXPRESSION, "text", text))


class AnyTag(Region):
    """The entities that have at least one bit of the mask."""

    def __init__(self, mask: Integers) -> None:
        fields = Fields().parameter(Key.TAGS, "mask", mask, dtype=np.uint64)
        super().__init__(RegionKind.ANY_TAG, fields)


class AllTags(Region):
    """The entities that have every bit of the mask."""

    def __init__(self, mask: Integers) -> None:
        fields = Fields().parameter(Key.TAGS, "mask", mask, dtype=np.uint64)
        super().__init__(RegionKind.ALL_TAGS, fields)


class SharesTag(Region):
    """The entities that have one of the anchor's tags within the mask, as its tags are now."""

    def __init__(self, mask: Integers) -> None:
        fields = Fields().parameter(Key.TAGS, "mask", mask, dtype=np.uint64)
        super().__init__(RegionKind.SHARES_TAG, fields)


class InGroup(Region):
    def __init__(self, group: Integers) -> None:
        fields = Fields().parameter(Key.GROUP, "group", group, dtype=np.uint64)
        super().__init__(RegionKind.IN_GROUP, fields)


class SameGroup(Region):
    """The anchor's group. It selects nothing if the anchor has none."""

    def __init__(self) -> None:
        super().__init__(RegionKind.SAME_GROUP)


class InPhase(Region):
    """The entities whose phase is equal, or, unless `exact`, where either is 0."""

    def __init__(self, phase: Integers, *, exact: bool = False) -> None:
        fields = Fields().parameter(Key.PHASE, "phase", phase, dtype=np.uint32)
        super().__init__(RegionKind.IN_EXACT_PHASE if exact else RegionKind.IN_PHASE, fields)


class SamePhase(Region):
    """As InPhase, with the anchor's phase."""

    def __init__(self, *, exact: bool = False) -> None:
        super().__init__(RegionKind.SAME_EXACT_PHASE if exact else RegionKind.SAME_PHASE)


class AnyPhase(Region):
    """Everything. It lets its branch of an anchored region see beyond the anchor's phase."""

    def __init__(self) -> None:
        super().__init__(RegionKind.ANY_PHASE)


class OneOf(Region):
    """The entities with these ids. Repeats and unknown ids are ignored.

    For a list for each question, give `ids` two axes, or the `counts` that split it.
    """

    def __init__(self, ids: Integers, counts: Integers | None = None) -> None:
        fields = Fields().id_lists((Key.ID, Key.COUNT), "ids", ids, counts)
        super().__init__(RegionKind.ONE_OF, fields)


class Unblocked(Region):
    """The entities that no obstacle hides from the anchor. No margin or `stay_while` relaxes it.

    The heights raise each end of the line above its entity's centre, and need 3 dimensions. With a
    mask, only the obstacles that have a bit of it block.
    """

    def __init__(
        self,
        *,
        eye_height: Reals | None = None,
        target_height: Reals | None = None,
        obstacle_mask: Integers | None = None,
    ) -> None:
        self._eye, self._target = (
            None if value is None else _arrays.reals(name, value).copy()
            for name, value in (("eye_height", eye_height), ("target_height", target_height))
        )
        self._mask = None
        if obstacle_mask is not None:
            self._mask = _arrays.integers("obstacle_mask", obstacle_mask, np.uint64).copy()
        super().__init__(RegionKind.UNBLOCKED, self._encode(Fields()))

    def _encode(self, fields: Fields) -> Fields:
        fields.parameter(Key.EYE_HEIGHT, "eye_height", self._eye)
        fields.parameter(Key.TARGET_HEIGHT, "target_height", self._target)
        return fields.parameter(Key.OBSTACLE_MASK, "obstacle_mask", self._mask, dtype=np.uint64)


def _add_sight_rules(fields: Fields, lines: Unblocked | None, on_ground: bool) -> Fields:
    fields.flag(Key.ON_GROUND, "on_ground", on_ground)
    if lines is None:
        return fields
    _arrays.instance("lines", lines, Unblocked)
    return lines._encode(fields).flag(Key.UNBLOCKED, "lines", True)


class Visible(Region):
    """The entities in the anchor's phase and within its sight, or their own visible range.

    That range shrinks by their concealment less the anchor's detection, if that is above 0. With
    `on_ground` it is measured on the ground axes alone. With `lines`, the anchor also needs its
    line to be unblocked.
    """

    def __init__(self, lines: Unblocked | None = None, *, on_ground: bool = False) -> None:
        super().__init__(RegionKind.VISIBLE, _add_sight_rules(Fields(), lines, on_ground))


class SeenBy(Region):
    """The entities that are visible from any of the viewers, those included: fog of war.

    `lines` and `on_ground` are as for Visible, for each viewer. With `shares_tag`, a viewer sees
    only itself, and those that have one of its own tags within that mask.
    """

    def __init__(
        self,
        viewers: Region,
        lines: Unblocked | None = None,
        *,
        on_ground: bool = False,
        shares_tag: Integers | None = None,
    ) -> None:
        fields = _add_sight_rules(_operands("viewers", viewers), lines, on_ground)
        fields.parameter(Key.SHARES_TAG, "shares_tag", shares_tag, dtype=np.uint64)
        super().__init__(RegionKind.SEEN_BY, fields)


class Margin(Region):
    """The same region, whose shapes have a leave margin of their own in a watch."""

    def __init__(self, region: Region, margin: Reals) -> None:
        fields = _operands("region", region).parameter(Key.MARGIN, "margin", margin)
        super().__init__(RegionKind.MARGIN, fields)
