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
        self._heirs: list[Watch] = []  # Added under keys in use, and not yet answered.
        self._ending: set[int] = set()
        self._calls: deque[tuple[Callable[[Any], object], Event | int]] = deque()

    def note(self, edit: WatchEdit, watches: Iterable[Watch]) -> None:
        for watch in watches:
            watch._follows = edit == WatchEdit.FOLLOW
            if edit == WatchEdit.DROP:
                self._ending.add(watch.key)
            elif self._watches.get(watch.key, watch) is watch:
                self._hold(watch)
            else:
                self._heirs.append(watch)

    def absorb(self, events: Events) -> None:
        handed_over = self._hand_over(events) if self._heirs else set()
        if self._listeners:
            self._queue_events(events, handed_over)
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
        for held in (self._watches, self._listeners, self._heirs, self._calls):
            held.clear()

    def _hold(self, watch: Watch) -> None:
        self._watches[watch.key] = watch
        self._listeners.pop(watch.key, None)
        if watch._callbacks:
            self._listeners[watch.key] = watch

    def _hand_over(self, events: Events) -> set[int]:
        """The rows are only the difference, but callbacks must hear of every member."""
        answered = [watch for watch in self._heirs if watch.active or watch.ended]
        heirs = {watch.key: watch for watch in answered if not watch.error}
        self._heirs = [watch for watch in self._heirs if not (watch.active or watch.ended)]
        members = {key: set(watch.members.tolist()) for key, watch in heirs.items()}
        for event in reversed(list(events)) if self._listeners.keys() & heirs.keys() else ():
            if event.key in heirs and event.change.is_leave:
                members[event.key].add(event.id)
            elif event.key in heirs and event.change == Change.ENTERED:
                members[event.key].discard(event.id)
        for key, heir in heirs.items():
            if old := self._listeners.get(key):
                self._queue(old, ((id, Change.LEFT_ENDED, 0) for id in sorted(members[key])))
                self._queue_end(old)
            self._hold(heir)
            if heir._callbacks:
                now = zip(heir.members.tolist(), heir.bands.tolist(), strict=True)
                self._queue(heir, ((id, Change.ENTERED, band) for id, band in now))
        return set(heirs)

    def _queue_events(self, events: Events, skipped: set[int]) -> None:
        end = 0
        for key, count in zip(events.keys.tolist(), events.counts.tolist(), strict=True):
            end += count
            if (watch := self._listeners.get(key)) and key not in skipped:
                columns = (events.ids, events.changes, events.bands)
                lists = (column[end - count : end].tolist() for column in columns)
                self._queue(watch, zip(*lists, strict=True))
        for key in events.ended.tolist():
            if watch := self._listeners.get(key):
                self._queue_end(watch)

    def _queue(self, watch: Watch, rows: Iterable[tuple[int, int, int]]) -> None:
        for id, change, band in rows:
            if callback := watch._callbacks.get(_CALLBACKS.get(change, "on_leave")):
                self._calls.append((callback, Event(watch.key, id, Change(change), band)))

    def _queue_end(self, watch: Watch) -> None:
        if callback := watch._callbacks.get("on_end"):
            self._calls.append((callback, watch.key))
