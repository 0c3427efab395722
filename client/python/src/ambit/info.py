"""What a server says about itself and its worlds."""

import ctypes
from dataclasses import dataclass, fields

import numpy as np

from ambit import _arrays
from ambit._arrays import Array
from ambit._declarations import ClientHandle, InfoHandle
from ambit._fields import Reader
from ambit._library import lib
from ambit._schema import Axes, Info, Key
from ambit.bodies import Body
from ambit.levels import Geometry, HeightField, Level, Mesh, Obstacle, SolidBox, SolidPolygon
from ambit.tracks import Track


@dataclass(frozen=True)
class ServerInfo:
    version: str
    simd_target: str
    distance_kernel: str
    threads: int


@dataclass(frozen=True)
class WorldInfo:
    name: str
    dimensions: int
    history: int
    ground_axes: tuple[int, int]
    epoch: int
    version: int
    entities: int
    watches: int
    """Those of every stream."""
    instance: int
    """New each time that the server starts."""
    axes: Axes
    obstacles: int


@dataclass(frozen=True, eq=False)
class TrackInfo:
    track: Track
    length: float
    """Of the centre line, in world units."""
    segments: int


def _describe(client: ClientHandle, kind: Info, world: str | None = None) -> list[Reader]:
    info, rows = InfoHandle(), ctypes.c_size_t()
    name = None if kind in (Info.SERVER, Info.WORLDS) else _arrays.c_string("name", world)
    lib.ambit_client_describe(client, kind, name, info, rows)
    return [Reader(lib.ambit_info_get, info, row) for row in range(rows.value)]


def read_server(client: ClientHandle) -> ServerInfo:
    [row] = _describe(client, Info.SERVER)
    version, target = row.text(Key.SERVER_VERSION), row.text(Key.SIMD_TARGET)
    return ServerInfo(version, target, row.text(Key.DISTANCE_KERNEL), row.integer(Key.THREADS))


def read_worlds(client: ClientHandle) -> list[WorldInfo]:
    return [_world(row) for row in _describe(client, Info.WORLDS)]


def read_world(client: ClientHandle, name: str) -> WorldInfo:
    return _world(_describe(client, Info.WORLD, name)[0])


def _world(row: Reader) -> WorldInfo:
    first_axis, second_axis = row.array(Key.GROUND_AXES, np.int32).tolist()
    counts = (field.name for field in fields(WorldInfo) if field.type is int)
    return WorldInfo(
        name=row.text(Key.NAME),
        ground_axes=(first_axis, second_axis),
        axes=Axes(row.integer(Key.AXES)),
        **{name: row.integer(Key[name.upper()]) for name in counts},
    )


def read_bodies(client: ClientHandle, world: str) -> list[Body]:
    return [_body(row) for row in _describe(client, Info.BODIES, world)]


def _body(row: Reader) -> Body:
    radii = row.array(Key.RADIUS, np.float64)
    centers = row.array(Key.CENTER, np.float64).reshape(len(radii), -1)
    return Body(row.text(Key.NAME), centers, radii)


def read_tracks(client: ClientHandle, world: str) -> list[TrackInfo]:
    return [_track(row) for row in _describe(client, Info.TRACKS, world)]


def _track(row: Reader) -> TrackInfo:
    def optional(key: Key, *shape: int) -> Array | None:
        return row.array(key, np.float64, *shape) if row.size(key) else None

    track = Track(
        name=row.text(Key.NAME),
        points=optional(Key.POINTS, 2),
        bezier=optional(Key.BEZIER, 2),
        left=row.array(Key.LEFT, np.float64),
        right=row.array(Key.RIGHT, np.float64),
        open=row.flag(Key.OPEN),
        spacing=row.real(Key.SPACING) or 0,
        racing_line=optional(Key.RACING_LINE, 2),
        parent=row.text(Key.PARENT) or None,
        parent_alongs=optional(Key.PARENT_ALONGS),
    )
    return TrackInfo(track, row.real(Key.LENGTH) or 0, row.integer(Key.SEGMENTS))


def read_level(client: ClientHandle, world: str) -> Level:
    level = Level([], [])
    for row in _describe(client, Info.LEVEL, world):
        if row.flag(Key.OBSTACLE):
            level.obstacles.append(_obstacle(row))
        else:
            level.geometries.append(_geometry(row))
    return level


def _geometry(row: Reader) -> Geometry:
    name, flipped = row.text(Key.NAME), row.flag(Key.FLIPPED)
    if row.size(Key.TRIANGLES):
        vertices = row.array(Key.VERTICES, np.float64, 3)
        return Mesh(name, vertices, row.array(Key.TRIANGLES, np.uint32, 3), flipped=flipped)
    if columns := row.integer(Key.COLUMNS):
        heights = row.array(Key.HEIGHTS, np.float64, columns)
        return HeightField(name, heights, row.real(Key.CELL) or 0, flipped=flipped)
    if row.size(Key.HALF_EXTENTS):
        return SolidBox(name, row.array(Key.HALF_EXTENTS, np.float64))
    height = row.array(Key.HEIGHT, np.float64) if row.size(Key.HEIGHT) else None
    return SolidPolygon(name, row.array(Key.POINTS, np.float64, 2), height)


def _obstacle(row: Reader) -> Obstacle:
    return Obstacle(
        id=row.integer(Key.ID),
        geometry=row.text(Key.GEOMETRY),
        position=row.array(Key.POSITION, np.float64),
        orientation=row.array(Key.ORIENTATION, np.float64),
        scale=row.real(Key.SCALE) or 0,
        tags=row.integer(Key.TAGS),
        phase=row.integer(Key.PHASE),
    )
