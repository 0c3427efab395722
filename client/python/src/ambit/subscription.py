"""Watching a world that others write, as a gateway or a bot does."""

import asyncio
import ctypes
import logging
from typing import Self, SupportsIndex, Unpack

import numpy as np
from numpy.typing import NDArray

from ambit import _arrays
from ambit._arrays import Integers
from ambit._closing import AsyncClosing, Closing
from ambit._declarations import RowsHandle, SubscriptionHandle, UpdateHandle
from ambit._fields import Fields, Reader
from ambit._guard import Guard
from ambit._library import Field, lib
from ambit._schema import Key, WatchEdit
from ambit._stream import Stream
from ambit.answers import EntityRows
from ambit.errors import AmbitError, ClosedError, UnavailableError
from ambit.reply import Update
from ambit.watch import Callbacks, Watch, WatchEditor

_log = logging.getLogger("ambit")


class _BaseSubscription(Stream[SubscriptionHandle], WatchEditor):
    def __init__(self, handle: SubscriptionHandle, guard: Guard) -> None:
        super().__init__(handle, guard, "subscription")
        # An update is held here until it is returned, so that an interruption does not lose it.
        self._next_handle = UpdateHandle()
        self._next: Update | None = None

    @property
    def in_flight(self) -> int:
        """How many changes of watches have yet to show in an update."""
        return self._read(Key.IN_FLIGHT)

    @property
    def error(self) -> AmbitError | None:
        """Why it is over, if it is."""
        try:
            with self._guard.lock:
                self._check_open()
                lib.ambit_subscription_status(self._handle)
        except AmbitError as error:
            return error
        return None

    def follow(self, key: SupportsIndex, **callbacks: Unpack[Callbacks]) -> Watch:
        """Follows the watch that a writer has under this key, or will have, until it is dropped."""
        return self.follow_all([_arrays.integer("key", key)], **callbacks)[0]

    def follow_all(self, keys: Integers, **callbacks: Unpack[Callbacks]) -> list[Watch]:
        fields = Fields().integers(Key.KEY, "keys", keys, np.uint64, ("n",))
        return self._add(WatchEdit.FOLLOW, fields, callbacks)

    def positions(self, ids: Integers) -> NDArray[np.float64]:
        """Where members are, if positions were asked for. Any other id has NaN."""
        wanted = np.array(_arrays.id_list("ids", ids), order="C")
        points = np.empty((*wanted.shape, self.dimensions))
        with self._guard.lock:
            self._check_open()
            lib.ambit_subscription_positions(
                self._handle,
                wanted.ctypes.data_as(ctypes.POINTER(ctypes.c_uint64)),
                wanted.size,
                points.ctypes.data_as(ctypes.POINTER(ctypes.c_double)),
            )
        return points

    def fields(self, ids: Integers) -> EntityRows:
        """A copy of the chosen fields, as of the last update taken.

        `ids` is one id or many. There is a row for each that is a member, in their order.
        """
        wanted, rows = np.array(_arrays.id_list("ids", ids), order="C"), RowsHandle()
        pointer = wanted.ctypes.data_as(ctypes.POINTER(ctypes.c_uint64))
        with self._guard.lock:
            self._check_open()
            lib.ambit_subscription_fields(self._handle, pointer, wanted.size, rows)
        return EntityRows(Reader(lib.ambit_rows_column, rows), self.dimensions)

    def poll(self) -> Update | None:
        """The next update, if one has come. Never waits.

        After raising a refusal or an UnavailableError it carries on, unless `error` is set.
        """
        failure = None
        with self._guard.lock:
            self._check_open()
            try:
                if self._next is None:
                    self._receive()
            except AmbitError as error:
                failure = error
            self._callbacks.collect()
        self._callbacks.run()
        if failure:
            raise failure
        with self._guard.lock:
            update, self._next = self._next, None
        return update

    def _receive(self) -> None:
        self._guard.sweep()
        if not self._next_handle:
            lib.ambit_subscription_poll(self._handle, self._next_handle)
        if not self._next_handle:
            lib.ambit_subscription_status(self._handle)
            return
        update = Update(self._next_handle, self.dimensions)
        self._next, self._next_handle = update, UpdateHandle()

    def _poll_through_outage(self) -> Update | None:
        while True:
            try:
                return self.poll()
            except UnavailableError as error:
                if self.error:
                    raise
                _log.warning("the subscription is waiting for the server: %s", error)

    def _call_watch(self, edit: WatchEdit, fields: Fields, added: Field) -> None:
        self._check_open()
        lib.ambit_subscription_watch(self._handle, edit, *fields.arguments(), added)

    def _edited(self, watches: list[Watch]) -> None:
        self._callbacks.keep(watches)


def _patience(timeout: float | None) -> float | None:
    return None if timeout is None else _arrays.seconds("timeout", timeout)


class Subscription(_BaseSubscription, Closing):
    """A stream of updates from one world. Each change of its watches is sent at once.

    Iterating waits through outages, and stops when it is closed, as another thread may do.
    """

    def wait(self, timeout: float | None = None) -> Update:
        """Waits for the next update. A DeadlineExceededError loses nothing."""
        return self._signal.wait(self.poll, _patience(timeout))

    def close(self) -> None:
        self._close()

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> Update:
        try:
            return self._signal.wait(self._poll_through_outage, None)
        except ClosedError:
            if self.closed:
                raise StopIteration from None
            raise


class AsyncSubscription(_BaseSubscription, AsyncClosing):
    """A Subscription for asyncio. Cancelling a wait loses nothing."""

    async def wait(self, timeout: float | None = None) -> Update:
        """As Subscription.wait()."""
        await asyncio.sleep(0)  # A busy stream must not starve other tasks.
        return await self._signal.wait_async(self.poll, _patience(timeout))

    def __aiter__(self) -> Self:
        return self

    async def __anext__(self) -> Update:
        await asyncio.sleep(0)
        try:
            return await self._signal.wait_async(self._poll_through_outage, None)
        except ClosedError:
            if self.closed:
                raise StopAsyncIteration from None
            raise
