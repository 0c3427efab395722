"""Walls, terrain and buildings, in worlds of 2 and 3 dimensions. See docs/levels.md."""

from abc import ABC, abstractmethod
from dataclasses import KW_ONLY, dataclass

import numpy as np
from numpy.typing import NDArray

from ambit import _arrays
from ambit._arrays import Integers, Reals
from ambit._fields import Fields
from ambit._schema import Key


@dataclass(frozen=True, eq=False)
class Geometry(ABC):
    """A shape that any number of obstacles place. In 2 dimensions it is a box or a polygon."""

    name: str

    @abstractmethod
    def _encode(self, fields: Fields, dimensions: int) -> None: ...


@dataclass(frozen=True, eq=False)
class Mesh(Geometry):
    """Triangles, which block from both sides. The normal of a, b, c is (b - a) x (c - a)."""

    vertices: Reals
    """Of shape (n, 3)."""
    triangles: Integers
    """Rows of three indexes into the vertices."""
    _: KW_ONLY
    flipped: bool = False
    """Reverses the normals, and so which faces are ground."""

    def _encode(self, fields: Fields, dimensions: int) -> None:
        fields.reals(Key.VERTICES, "vertices", self.vertices, ("n", 3))
        fields.integers(Key.TRIANGLES, "triangles", self.triangles, np.uint32, ("n", 3))
        fields.flag(Key.FLIPPED, "flipped", self.flipped)


@dataclass(frozen=True, eq=False)
class HeightField(Geometry):
    """Terrain. Each cell is split from its first corner to the opposite one."""

    heights: Reals
    """At least 2 by 2. `heights[j, i]` is at (cell * i, cell * j) on the ground axes."""
    cell: float
    _: KW_ONLY
    flipped: bool = False
    """Makes it face down."""

    def _encode(self, fields: Fields, dimensions: int) -> None:
        add_heights(fields, self.heights).reals(Key.CELL, "cell", self.cell, ())
        fields.flag(Key.FLIPPED, "flipped", self.flipped)


@dataclass(frozen=True, eq=False)
class SolidBox(Geometry):
    """Reaches `half_extents` from its origin along each axis."""

    half_extents: Reals

    def _encode(self, fields: Fields, dimensions: int) -> None:
        fields.reals(Key.HALF_EXTENTS, "half_extents", self.half_extents, (dimensions,))


@dataclass(frozen=True, eq=False)
class SolidPolygon(Geometry):
    """It may be concave, but must not cross or touch itself."""

    corners: Reals
    """Rows of two values, on the ground axes."""
    height: Reals | None = None
    """Low, then high. It needs one in 3 dimensions."""

    def _encode(self, fields: Fields, dimensions: int) -> None:
        fields.reals(Key.POINTS, "corners", self.corners, ("n", 2))
        fields.reals(Key.HEIGHT, "height", self.height, (2,))


@dataclass(frozen=True, eq=False)
class Obstacle:
    """A geometry that is scaled, then turned, then moved. An entity may have the same id."""

    id: int
    geometry: str
    position: NDArray[np.float64]
    orientation: NDArray[np.float64]
    scale: float
    tags: int
    phase: int


@dataclass(frozen=True, eq=False)
class Level:
    """What Client.level() reads back."""

    geometries: list[Geometry]
    """By name."""
    obstacles: list[Obstacle]
    """By id."""


def add_heights(fields: Fields, heights: Reals) -> Fields:
    values = _arrays.shaped("heights", _arrays.reals("heights", heights), ("rows", "columns"))
    return fields.array(Key.HEIGHTS, values).integer(Key.COLUMNS, "columns", values.shape[1])
