import threading
from collections import deque
from collections.abc import Callable, Iterable
from typing import Any

from ambit._fields import elements
from ambit._library import Field, Handle, lib
from ambit._schema import Callback, Change, Key
from ambit.events import Event
from ambit.watch import Watch

_COLUMNS = (Key.WATCH, Key.CHANGE, Key.ID, Key.BAND)
_NAMES: dict[int, str] = {
    Change.ENTERED: "on_enter",
    Change.REPLACED: "on_replace",
    Change.BAND: "on_band",
    Callback.END: "on_end",
}


class _Thread(threading.local):
    in_callback = False


this_thread = _Thread()


class CallbackQueue:
    """Keeps a stream's watches alive until the library releases them, and runs their callbacks.

    All but run() need the stream's lock.
    """

    def __init__(self, take: Callable[..., None], stream: Handle) -> None:
        self._take, self._stream = take, stream
        self._watches: dict[int | None, Watch] = {}  # By their handles.
        self._columns = (Field * len(_COLUMNS))(*map(Field, _COLUMNS))
        self._calls: deque[tuple[Any, Event | int]] = deque()

    def keep(self, watches: Iterable[Watch]) -> None:
        """Call it for the watches of each edit that is sent."""
        self._queue()  # An older release must not undo this.
        self._watches.update((watch._handle.value, watch) for watch in watches)

    def collect(self) -> None:
        """Queues the callbacks that are due."""
        self._queue()  # Ctrl-C may have come between taking the last ones and queueing them.
        if self._watches:
            self._take(self._stream, self._columns, len(_COLUMNS))
            self._queue()

    def run(self) -> None:
        """If a callback raises, those after it are left for the next call."""
        if not self._calls or this_thread.in_callback:
            self._run_each()
            return
        try:
            this_thread.in_callback = True
            lib.ambit_callbacks_begin()
            self._run_each()
        finally:
            this_thread.in_callback = False
            lib.ambit_callbacks_end()

    def clear(self) -> None:
        self._columns[0].size = 0
        self._watches.clear()
        self._calls.clear()

    def _run_each(self) -> None:
        while self._calls:
            try:
                callback, argument = self._calls.popleft()
            except IndexError:  # Another thread took the last.
                return
            callback(argument)

    def _queue(self) -> None:
        if not self._columns[0].size:
            return
        calls: list[tuple[Any, Event | int]] = []
        released = []
        for handle, kind, id, band in zip(*map(elements, self._columns), strict=True):
            watch = self._watches.get(handle)
            if kind == Callback.RELEASE:
                released.append(handle)
            elif watch and (callback := watch._callbacks.get(_NAMES.get(kind, "on_leave"))):
                ends = kind == Callback.END
                calls.append(
                    (callback, watch.key if ends else Event(watch.key, id, Change(kind), band))
                )
        self._columns[0].size = 0
        self._calls.extend(calls)
        for handle in released:
            self._watches.pop(handle, None)
