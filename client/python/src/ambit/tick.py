import ctypes
from typing import Unpack

import numpy as np

from ambit import _arrays
from ambit._arrays import Integers, Names, Reals
from ambit._callbacks import this_thread
from ambit._declarations import TickHandle
from ambit._fields import Fields
from ambit._guard import Guard
from ambit._library import Field, lib
from ambit._schema import PROPERTIES, Key, Properties, WatchEdit, Write
from ambit.bodies import Body
from ambit.contacts import ContactTracker
from ambit.levels import Geometry, add_heights
from ambit.queries import BaseQuery, Query
from ambit.regions import Region
from ambit.tracks import Place, Track, add_places
from ambit.watch import Watch, WatchEditor


class _Entities(Fields):
    """The columns of a write. `rows` is the shape of its ids: () for one, or (n,)."""

    def __init__(self, ids: Integers, dimensions: int) -> None:
        super().__init__(dimensions)
        values = _arrays.id_list("ids", ids)
        self.array(Key.ID, values)
        self.rows: tuple[int, ...] = values.shape
        self._point = dimensions

    def positions(self, value: Reals | None) -> "_Entities":
        return self.reals(Key.POSITION, "position", value, (*self.rows, self._point))

    def properties(self, properties: Properties) -> "_Entities":
        for name, value in properties.items():
            if name not in PROPERTIES:
                raise TypeError(f"{name}: is not one of {', '.join(PROPERTIES)}")
            if value is None:
                continue
            column = PROPERTIES[name]
            if column.row:
                self._vectors(column.key, name, value, column.row[0] or self._point)
            elif column.dtype is np.float64:
                self.reals(column.key, name, value, (), self.rows)
            elif column.dtype is np.object_:
                self._bodies(value)
            else:
                self.integers(column.key, name, value, column.dtype, (), self.rows)
        return self

    def obstacles(
        self,
        geometry: Names | None,
        position: Reals | None,
        orientation: Reals | None,
        scale: Reals | None,
        tags: Integers | None,
        phase: Integers | None,
    ) -> "_Entities":
        if geometry is not None:
            names = _arrays.shaped("geometry", np.asarray(geometry, dtype=object), (), self.rows)
            self.texts(Key.GEOMETRY, "geometry", names.ravel().tolist())
        if orientation is not None:
            self._vectors(Key.ORIENTATION, "orientation", orientation, 4)
        self.positions(position).reals(Key.SCALE, "scale", scale, (), self.rows)
        self.integers(Key.TAGS, "tags", tags, np.uint64, (), self.rows)
        return self.integers(Key.PHASE, "phase", phase, np.uint32, (), self.rows)

    def _vectors(self, key: Key, name: str, value: object, width: int) -> None:
        shape = (*self.rows, width)
        values = _arrays.shaped(name, _arrays.reals(name, value), (width,), shape)
        self.array(key, np.broadcast_to(values, shape))

    def _bodies(self, value: object) -> None:
        if isinstance(value, str):
            self.text(Key.BODY, "body", value)
            return
        names = _arrays.shaped("body", np.asarray(value, dtype=object), self.rows).ravel().tolist()
        distinct = {name: index for index, name in enumerate(dict.fromkeys(names))}
        self.texts(Key.BODY, "body", list(distinct))
        self.array(Key.BODY_INDEX, np.fromiter(map(distinct.__getitem__, names), np.uint32))


class Tick(WatchEditor):
    """One tick's writes and questions. Get one from World.tick(), and run it on that World.

    The writes take effect together, as if in the order of the calls, and every question sees them
    all. `ids` is one id, or a row of them. A call that raises adds nothing.
    """

    def __init__(self, dimensions: int, guard: Guard) -> None:
        self.dimensions = dimensions
        self._guard = guard
        self._edited_watches: list[Watch] = []
        self._edited_by_callbacks: list[Watch] = []  # Since the tick was last sent.
        self._handle = TickHandle()
        self._handle.retire = guard.retire
        lib.ambit_tick_new(dimensions, self._handle)

    def upsert(self, ids: Integers, position: Reals, **properties: Unpack[Properties]) -> None:
        """Adds entities, or replaces every field of those that exist."""
        self._write(Write.UPSERT, self._entities(ids).positions(position).properties(properties))

    def remove(self, ids: Integers) -> None:
        self._write(Write.REMOVE, self._entities(ids))

    def move(self, ids: Integers, position: Reals) -> None:
        """Fastest with float32, and with ids in the order in which they were added."""
        self.update(ids, position=_arrays.reals("position", position))

    def update(
        self,
        ids: Integers,
        *,
        position: Reals | None = None,
        add_tags: Integers | None = None,
        remove_tags: Integers | None = None,
        **properties: Unpack[Properties],
    ) -> None:
        """Changes the fields that are given. `tags` applies first, and `remove_tags` last."""
        fields = self._entities(ids).positions(position).properties(properties)
        fields.integers(Key.ADD_TAGS, "add_tags", add_tags, np.uint64, (), fields.rows)
        fields.integers(Key.REMOVE_TAGS, "remove_tags", remove_tags, np.uint64, (), fields.rows)
        self._write(Write.SET, fields)

    def teleport(
        self,
        ids: Integers,
        position: Reals | None = None,
        *,
        track: str | None = None,
        lap: Integers | None = None,
        place: Place | None = None,
    ) -> None:
        """A move that rewinding never shows on its way.

        It goes to a position; to a position on a track, in a stated lap; or to a place on a track.
        """
        fields = self._entities(ids).positions(position).text(Key.TRACK, "track", track)
        fields.integers(Key.LAP, "lap", lap, np.int32, (), fields.rows)
        if place is not None:
            add_places(fields, place, fields.rows)
        self._write(Write.TELEPORT, fields)

    def define_body(self, body: Body) -> None:
        """One whose name is in use replaces the old, for every entity that has it."""
        _arrays.instance("body", body, Body)
        self._write(Write.DEFINE_BODY, body._encode(self.dimensions))

    def remove_body(self, name: str) -> None:
        """The tick is refused if an entity would still have the body."""
        self._write(Write.REMOVE_BODY, Fields().text(Key.NAME, "name", name))

    def define_geometry(self, geometry: Geometry) -> None:
        """One whose name is in use replaces the old, for every obstacle that has it."""
        _arrays.instance("geometry", geometry, Geometry)
        fields = Fields().text(Key.NAME, "name", geometry.name)
        geometry._encode(fields, self.dimensions)
        self._write(Write.DEFINE_GEOMETRY, fields)

    def set_heights(self, geometry: str, heights: Reals, *, row: int = 0, column: int = 0) -> None:
        """Rewrites a rectangle of a height field, so that `heights[0, 0]` is at `[row, column]`."""
        fields = add_heights(Fields(), heights).text(Key.GEOMETRY, "geometry", geometry)
        fields.integer(Key.ROW, "row", row).integer(Key.COLUMN, "column", column)
        self._write(Write.SET_HEIGHTS, fields)

    def remove_geometry(self, name: str) -> None:
        """The tick is refused if an obstacle still has the geometry."""
        self._write(Write.REMOVE_GEOMETRY, Fields().text(Key.NAME, "name", name))

    def upsert_obstacles(
        self,
        ids: Integers,
        geometry: Names,
        position: Reals | None = None,
        *,
        orientation: Reals | None = None,
        scale: Reals | None = None,
        tags: Integers | None = None,
        phase: Integers | None = None,
    ) -> None:
        """Adds obstacles, or replaces every field of those that exist.

        Each is its geometry scaled, then turned, then moved. By default it is left as defined.
        """
        fields = self._entities(ids).obstacles(geometry, position, orientation, scale, tags, phase)
        self._write(Write.UPSERT_OBSTACLE, fields)

    def move_obstacles(self, ids: Integers, position: Reals) -> None:
        self.update_obstacles(ids, position=_arrays.reals("position", position))

    def update_obstacles(
        self,
        ids: Integers,
        *,
        geometry: Names | None = None,
        position: Reals | None = None,
        orientation: Reals | None = None,
        scale: Reals | None = None,
        tags: Integers | None = None,
        phase: Integers | None = None,
    ) -> None:
        """Changes the fields that are given."""
        fields = self._entities(ids).obstacles(geometry, position, orientation, scale, tags, phase)
        self._write(Write.SET_OBSTACLE, fields)

    def remove_obstacles(self, ids: Integers) -> None:
        """An entity with the same id stays."""
        self._write(Write.REMOVE_OBSTACLE, self._entities(ids))

    def define_track(self, track: Track) -> None:
        """It holds for the whole tick. Define a parent before its branches."""
        _arrays.instance("track", track, Track)
        self._write(Write.DEFINE_TRACK, track._encode())

    def remove_track(self, name: str) -> None:
        """The tick is refused if the track would still have a vehicle or a branch."""
        self._write(Write.REMOVE_TRACK, Fields().text(Key.NAME, "name", name))

    def put_on_track(self, ids: Integers, track: str, *, lap: Integers | None = None) -> None:
        """Makes vehicles, at the stretch nearest to where this tick leaves them.

        With no `lap`, each is put within half a lap of where it was, or else of distance 0.
        """
        fields = self._entities(ids).text(Key.TRACK, "track", track)
        fields.integers(Key.LAP, "lap", lap, np.int32, (), fields.rows)
        self._write(Write.PUT_ON_TRACK, fields)

    def move_on_track(self, ids: Integers, track: str, place: Place) -> None:
        """Puts each centre at a place, and keeps its height."""
        fields = self._entities(ids).text(Key.TRACK, "track", track)
        self._write(Write.MOVE_ON_TRACK, add_places(fields, place, fields.rows))

    def take_off_track(self, ids: Integers) -> None:
        self._write(Write.TAKE_OFF_TRACK, self._entities(ids))

    def set_clock(self, *, frame: int | None = None, time: float | None = None) -> None:
        """The game's own, which the reply echoes and a world's history records."""
        fields = Fields().integer(Key.FRAME, "frame", frame).reals(Key.TIME, "time", time, ())
        self._write(Write.CLOCK, fields)

    def ask(self, query: BaseQuery | Region | ContactTracker) -> int:
        """Returns the query's index in the reply. A tick's queries are numbered from 0."""
        fields, ticket = Fields(self.dimensions), ctypes.c_uint32()
        if isinstance(query, ContactTracker):
            fields.agree("where", query._dimensions)
            with self._guard.lock:
                query._ask(self._handle, ticket)
            return ticket.value
        if isinstance(query, Region):
            query = Query(query)
        if not isinstance(query, BaseQuery):
            raise TypeError(f"query: must be a query or a region, not {type(query).__name__}")
        kind = query._encode(fields)
        with self._guard.lock:
            lib.ambit_tick_ask(self._handle, kind, *fields.arguments(), ticket)
        return ticket.value

    def clear(self) -> None:
        """Empties the tick, and keeps its memory for the next.

        What watches' callbacks have added since it was last sent stays, to go with the next, and
        their queries keep their indexes. Inside a callback, it leaves nothing.
        """
        with self._guard.lock:
            lib.ambit_tick_clear(self._handle)
            if this_thread.in_callback:
                self._edited_by_callbacks.clear()
            self._edited_watches = self._edited_by_callbacks.copy()

    def _entities(self, ids: Integers) -> _Entities:
        return _Entities(ids, self.dimensions)

    def _write(self, kind: Write, fields: Fields) -> None:
        with self._guard.lock:
            lib.ambit_tick_write(self._handle, kind, *fields.arguments())

    def _call_watch(self, edit: WatchEdit, fields: Fields, added: Field) -> None:
        lib.ambit_tick_watch(self._handle, edit, *fields.arguments(), added)

    def _edited(self, watches: list[Watch]) -> None:
        self._edited_watches.extend(watches)
        if this_thread.in_callback:
            self._edited_by_callbacks.extend(watches)

    def _note_sent(self) -> list[Watch]:
        """Returns the watches that it edits."""
        self._edited_by_callbacks.clear()
        return self._edited_watches
