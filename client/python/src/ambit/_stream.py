import ctypes
from typing import Generic, SupportsIndex, TypeVar

import numpy as np
from numpy.typing import NDArray

from ambit import _arrays
from ambit._callbacks import CallbackQueue
from ambit._declarations import SubscriptionHandle, WorldHandle
from ambit._fields import Reader
from ambit._guard import Guard
from ambit._library import Field, Process, lib
from ambit._schema import Key
from ambit._waiting import Signal
from ambit.errors import ClosedError

_Handle = TypeVar("_Handle", WorldHandle, SubscriptionHandle)


class Stream(Generic[_Handle]):
    """What a world and a subscription have in common."""

    dimensions: int

    def __init__(self, handle: _Handle, guard: Guard, kind: str) -> None:
        """The library's functions for both have the same names, but for the `kind` in them."""
        get, set_signal, take_callbacks, watches_holding = (
            getattr(lib, f"ambit_{kind}_{name}")
            for name in ("get", "set_signal", "take_callbacks", "watches_holding")
        )
        self._handle: _Handle = handle
        self._guard = guard
        self._reader = Reader(get, handle)
        self._callbacks = CallbackQueue(take_callbacks, handle)
        self._watches_holding = watches_holding
        self._signal = Signal()
        set_signal(handle, self._signal.handle)
        self.dimensions = self._reader.integer(Key.DIMENSIONS)

    @property
    def closed(self) -> bool:
        return not self._handle

    def _check_open(self) -> None:
        Process.check()
        if self.closed:
            raise ClosedError(f"this {type(self).__name__} is closed")

    @property
    def shares_memory(self) -> bool:
        """Whether its messages go through shared memory now. They may from the first reply on."""
        return self._read(Key.SHARED_MEMORY) != 0

    def watches_holding(self, id: SupportsIndex) -> NDArray[np.uint64]:
        """Who sees an entity? The keys of the watches that have it as a member, ascending."""
        number, keys = _arrays.integer("id", id), Field()
        with self._guard.lock:
            self._check_open()
            self._watches_holding(self._handle, number, keys)
            return np.frombuffer(ctypes.string_at(keys.value, 8 * keys.size), np.uint64)

    def _read(self, key: Key) -> int:
        with self._guard.lock:
            self._check_open()
            return self._reader.integer(key)

    def _close(self) -> None:
        if Process.forked:
            return
        with self._guard.lock:
            self._handle.close()
            self._callbacks.clear()
        self._signal.wake()
