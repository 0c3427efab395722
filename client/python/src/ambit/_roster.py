from collections import deque
from collections.abc import Callable, Iterable
from typing import Any, Literal

from ambit._constants import WatchEdit
from ambit.events import Change, Event, Events
from ambit.watch import Watch

_CALLBACKS: dict[int, Literal["on_enter", "on_replace", "on_band", "on_leave"]] = {
    Change.ENTERED: "on_enter",
    Change.REPLACED: "on_replace",
    Change.BAND: "on_band",
}


class Roster:
    """Keeps a stream's watches alive until they end, and runs their callbacks.

    All but notify() need the stream's lock.
    """

    def __init__(self) -> None:
        self._watches: dict[int, Watch] = {}
        self._listeners: dict[int, Watch] = {}  # Those that have callbacks.
        self._ending: set[int] = set()
        self._calls: deque[tuple[Callable[[Any], object], Event | int]] = deque()

    def note(self, edit: WatchEdit, watches: Iterable[Watch]) -> None:
        for watch in watches:
            watch._follows = edit == WatchEdit.FOLLOW
            if edit == WatchEdit.DROP:
                self._ending.add(watch.key)
                continue
            self._watches[watch.key] = watch
            self._listeners.pop(watch.key, None)
            if watch._callbacks:
                self._listeners[watch.key] = watch

    def absorb(self, events: Events) -> None:
        if self._listeners:
            self._queue_calls(events)
        self._ending.update(events.ended.tolist())

    def forget_ended(self) -> None:
        """Call it only when no edit that could start a watch again is still to be answered."""
        while self._ending:
            watch = self._watches.get(self._ending.pop())
            if watch and watch.ended and not watch._follows:
                del self._watches[watch.key]
                self._listeners.pop(watch.key, None)

    def forget_refused(self) -> None:
        for watch in self._watches.values():
            if watch.error:
                watch._follows = False
                self._ending.add(watch.key)

    def notify(self) -> None:
        """If a callback raises, those after it are left for the next call."""
        while self._calls:
            try:
                callback, argument = self._calls.popleft()
            except IndexError:  # Another thread took the last.
                return
            callback(argument)

    def clear(self) -> None:
        self._watches.clear()
        self._listeners.clear()
        self._calls.clear()

    def _queue_calls(self, events: Events) -> None:
        end = 0
        for key, count in zip(events.keys.tolist(), events.counts.tolist(), strict=True):
            end += count
            if watch := self._listeners.get(key):
                rows = slice(end - count, end)
                columns = (events.ids[rows], events.changes[rows], events.bands[rows])
                for id, change, band in zip(*(column.tolist() for column in columns), strict=True):
                    if callback := watch._callbacks.get(_CALLBACKS.get(change, "on_leave")):
                        self._calls.append((callback, Event(key, id, Change(change), band)))
        for key in events.ended.tolist():
            if (watch := self._listeners.get(key)) and "on_end" in watch._callbacks:
                self._calls.append((watch._callbacks["on_end"], key))
