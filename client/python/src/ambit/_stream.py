from collections.abc import Callable
from typing import Generic, TypeVar

from ambit._callbacks import CallbackQueue
from ambit._declarations import SubscriptionHandle, WorldHandle
from ambit._fields import Reader
from ambit._guard import Guard
from ambit._library import Process
from ambit._schema import Key
from ambit._waiting import Signal
from ambit.errors import ClosedError

_Handle = TypeVar("_Handle", WorldHandle, SubscriptionHandle)


class Stream(Generic[_Handle]):
    """What a world and a subscription have in common."""

    dimensions: int

    def __init__(
        self,
        handle: _Handle,
        guard: Guard,
        get: Callable[..., None],
        set_signal: Callable[..., None],
        take_callbacks: Callable[..., None],
    ) -> None:
        self._handle: _Handle = handle
        self._guard = guard
        self._reader = Reader(get, handle)
        self._callbacks = CallbackQueue(take_callbacks, handle)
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
