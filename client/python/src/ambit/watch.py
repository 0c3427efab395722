"""Watches: standing regions that report who entered and who left."""

import ctypes
import secrets
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from dataclasses import KW_ONLY, dataclass
from typing import SupportsIndex, TypedDict, Unpack

import numpy as np
from numpy.typing import NDArray

from ambit import _arrays
from ambit._arrays import Integers, Reals
from ambit._declarations import WatchHandle
from ambit._fields import Fields, Reader, elements
from ambit._guard import Guard
from ambit._library import Field, lib
from ambit._schema import Key, Type, WatchEdit
from ambit.errors import AmbitError, InvalidArgumentError
from ambit.events import Event
from ambit.regions import Region, add_regions


@dataclass(frozen=True, eq=False)
class WatchSpec:
    """What one watch or many are to watch. A value is shared, or has a row for each watch.

    The members are what the region selects, and earlier members still within the leave margin. The
    cap then keeps some, and then the ids of `always` are added.
    """

    region: Region
    _: KW_ONLY
    anchor: Integers | None = None
    """A watch ends when its anchor does not exist at the end of a tick."""
    include_anchor: bool = False
    leave_margin: Reals | None = None
    """How far a member may stray before it leaves."""
    stay_while: Region | None = None
    """For members, takes the place of the shapes of `region`, whose other tests still apply."""
    cap: Integers | None = None
    """Keeps only those with the least distance / priority; 0 for no cap."""
    budget: Integers | None = None
    """The most members that are `due` in one tick; 0 for none."""
    bands: Reals | None = None
    """Rising distances, for all. A member's band is the number of them that it is beyond."""
    origin: Reals | None = None
    """What the cap, the budget and the bands measure from, if not the anchor's centre."""
    always: Integers | None = None
    """Members wherever they are. With `always_counts`, as the arguments of OneOf."""
    always_counts: Integers | None = None

    def _encode(self, fields: Fields) -> None:
        add_regions(fields, Key.WHERE, "region", self.region)
        if self.stay_while is not None:
            add_regions(fields, Key.STAY_WHILE, "stay_while", self.stay_while)
        fields.parameter(Key.ANCHOR, "anchor", self.anchor, dtype=np.uint64)
        fields.flag(Key.INCLUDE_ANCHOR, "include_anchor", self.include_anchor)
        fields.parameter(Key.MARGIN, "leave_margin", self.leave_margin)
        fields.parameter(Key.CAP, "cap", self.cap, dtype=np.uint32)
        fields.parameter(Key.BUDGET, "budget", self.budget, dtype=np.uint32)
        fields.reals(Key.BAND_LIMITS, "bands", self.bands, ("n",))
        fields.point(Key.FROM, "origin", self.origin)
        fields.id_lists((Key.ALWAYS, Key.ALWAYS_COUNT), "always", self.always, self.always_counts)


class Callbacks(TypedDict, total=False):
    """They run inside run(), poll() and wait(), once the members are up to date."""

    on_enter: Callable[[Event], object]
    on_leave: Callable[[Event], object]
    on_band: Callable[[Event], object]
    on_replace: Callable[[Event], object]
    on_end: Callable[[int], object]
    """Takes the key, after every member has left."""


class Watch:
    """A watch and its members. It runs until it is dropped, whether or not this object is kept."""

    key: int

    def __init__(self, handle: WatchHandle, guard: Guard, callbacks: Callbacks) -> None:
        self._handle = handle
        self._guard = guard
        self._callbacks = callbacks
        lib.ambit_watch_listen(handle, any(name != "on_end" for name in callbacks))
        self._reader = Reader(lib.ambit_watch_get, handle)
        self.key = self._reader.integer(Key.KEY)

    @property
    def active(self) -> bool:
        """It is neither active nor ended until the reply that starts it has been taken."""
        with self._guard.lock:
            return self._reader.flag(Key.ACTIVE)

    @property
    def ended(self) -> bool:
        with self._guard.lock:
            return self._reader.flag(Key.ENDED)

    @property
    def error(self) -> AmbitError | None:
        """What ended it, if an error did."""
        try:
            with self._guard.lock:
                lib.ambit_watch_status(self._handle)
        except AmbitError as error:
            return error
        return None

    @property
    def members(self) -> NDArray[np.uint64]:
        """A copy, ascending."""
        with self._guard.lock:
            return self._reader.copy(Key.ID, np.uint64)

    @property
    def bands(self) -> NDArray[np.uint8]:
        """One for each member."""
        with self._guard.lock:
            return self._reader.copy(Key.BAND, np.uint8)

    def band(self, id: SupportsIndex) -> int | None:
        """None unless the entity is a member."""
        number, band = _arrays.integer("id", id), ctypes.c_int32()
        with self._guard.lock:
            lib.ambit_watch_band(self._handle, number, band)
        return band.value if band.value >= 0 else None

    def __contains__(self, id: SupportsIndex) -> bool:
        return self.band(id) is not None

    def __repr__(self) -> str:
        return f"Watch(key={self.key}, members={self.members})"


class WatchEditor(ABC):
    """What a tick and a subscription both offer."""

    dimensions: int
    _guard: Guard

    def add_watch(
        self,
        spec: WatchSpec | Region,
        *,
        key: SupportsIndex | None = None,
        **callbacks: Unpack[Callbacks],
    ) -> Watch:
        """Its key is random unless one is given, as a subscriber needs in order to follow it."""
        number = secrets.randbits(64) if key is None else _arrays.integer("key", key)
        return self.add_watches(spec, keys=[number], **callbacks)[0]

    def add_watches(
        self,
        spec: WatchSpec | Region,
        *,
        keys: Integers | None = None,
        **callbacks: Unpack[Callbacks],
    ) -> list[Watch]:
        """Adds one for each key, anchor or row of the spec's values. They share the callbacks."""
        fields = self._settings(spec).integers(Key.KEY, "keys", keys, np.uint64, ("n",))
        return self._add(WatchEdit.ADD, fields, callbacks)

    def change_watch(self, watches: Watch | Iterable[Watch], spec: WatchSpec | Region) -> None:
        """Replaces every setting but keeps the members, so only the difference is reported."""
        self._edit(WatchEdit.CHANGE, self._settings(spec), watches)

    def drop_watch(self, watches: Watch | Iterable[Watch]) -> None:
        """Their members leave, and they end."""
        self._edit(WatchEdit.DROP, Fields(), watches)

    def _settings(self, spec: WatchSpec | Region) -> Fields:
        settings = WatchSpec(spec) if isinstance(spec, Region) else spec
        _arrays.instance("spec", settings, WatchSpec)
        fields = Fields(self.dimensions)
        settings._encode(fields)
        return fields

    def _add(self, edit: WatchEdit, fields: Fields, callbacks: Callbacks) -> list[Watch]:
        for name, callback in callbacks.items():
            if name not in Callbacks.__annotations__:
                raise TypeError(f"{name}: is not one of {', '.join(Callbacks.__annotations__)}")
            if not callable(callback):
                raise TypeError(f"{name}: must be callable")
        added, watches = Field(), []
        with self._guard.lock:
            self._call_watch(edit, fields, added)
            for pointer in elements(added):
                handle = WatchHandle(pointer)
                handle.retire = self._guard.retire
                watches.append(Watch(handle, self._guard, callbacks))
            self._edited(watches)
        return watches

    def _edit(self, edit: WatchEdit, fields: Fields, given: Watch | Iterable[Watch]) -> None:
        watches = [given] if isinstance(given, Watch) else list(given)
        for watch in watches:
            _arrays.instance("watches", watch, Watch)
            if watch._guard is not self._guard:
                raise InvalidArgumentError("watches: one belongs to another World or Subscription")
        fields.handles(Key.WATCH, Type.WATCH, [watch._handle for watch in watches])
        with self._guard.lock:
            self._call_watch(edit, fields, Field())
            self._edited(watches)

    # _call_watch() and _edited() are called with the lock held.

    @abstractmethod
    def _call_watch(self, edit: WatchEdit, fields: Fields, added: Field) -> None: ...

    @abstractmethod
    def _edited(self, watches: list[Watch]) -> None: ...
