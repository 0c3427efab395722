"""Waiting that Ctrl-C or a cancellation can cut short, with nothing lost."""

import asyncio
import contextlib
import ctypes
import math
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from typing import TypeVar

from ambit._declarations import SignalHandle
from ambit._library import lib
from ambit.errors import DeadlineExceededError

_T = TypeVar("_T")

# Python's signal handlers run only between calls of the library.
_SLICE_SECONDS = 0.05


def in_thread(call: Callable[[], _T]) -> "Future[_T]":
    """Starts a call that the library cannot interrupt. Nothing has to wait for it, even to exit."""
    future: Future[_T] = Future()
    future.set_running_or_notify_cancel()

    def run() -> None:
        try:
            future.set_result(call())
        except BaseException as error:
            future.set_exception(error)

    threading.Thread(target=run, name="ambit", daemon=True).start()
    return future


def _deadline(timeout: float | None) -> float:
    return math.inf if timeout is None else time.monotonic() + timeout


def _time_left(deadline: float) -> float:
    left = deadline - time.monotonic()
    if left <= 0:
        raise DeadlineExceededError("nothing came before the deadline")
    return left


class Signal:
    """The library raises it when there may be something new to poll."""

    def __init__(self) -> None:
        self.handle = SignalHandle()
        lib.ambit_signal_new(self.handle)
        self._threads: set[object] = set()
        self._tasks: dict[asyncio.AbstractEventLoop, set[asyncio.Event]] = {}

    def wake(self) -> None:
        lib.ambit_signal_raise(self.handle)

    def wait(self, attempt: Callable[[], _T | None], timeout: float | None) -> _T:
        """Repeats the attempt until it gives something."""
        deadline, me = _deadline(timeout), object()
        try:
            self._threads.add(me)
            while (result := attempt()) is None:
                self._lower(min(_time_left(deadline), _SLICE_SECONDS))
            return result
        finally:
            self._threads.discard(me)
            # This thread may have taken a wake-up that was another's too.
            if self._threads:
                self.wake()

    async def wait_async(self, attempt: Callable[[], _T | None], timeout: float | None) -> _T:
        """The same. It is never suspended while it holds a result."""
        deadline = _deadline(timeout)
        while (result := attempt()) is None:
            await self._sleep(_time_left(deadline))
        return result

    async def _sleep(self, seconds: float) -> None:
        loop, woken, descriptor = asyncio.get_running_loop(), asyncio.Event(), ctypes.c_int32()
        lib.ambit_signal_descriptor(self.handle, descriptor)
        # A loop takes one reader for a descriptor, so its tasks share it.
        sleepers = self._tasks.setdefault(loop, set())
        if not sleepers:
            loop.add_reader(descriptor.value, self._wake_tasks, sleepers)
        sleepers.add(woken)
        timer = loop.call_later(seconds, woken.set) if seconds < math.inf else None
        try:
            await woken.wait()
        finally:
            if timer:
                timer.cancel()
            sleepers.remove(woken)
            if not sleepers:
                del self._tasks[loop]
                loop.remove_reader(descriptor.value)

    def _wake_tasks(self, sleepers: set[asyncio.Event]) -> None:
        self._lower(0)
        for woken in sleepers:
            woken.set()

    def _lower(self, seconds: float) -> None:
        with contextlib.suppress(DeadlineExceededError):
            lib.ambit_signal_wait(self.handle, math.ceil(seconds * 1000))
