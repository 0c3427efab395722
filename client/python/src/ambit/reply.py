"""What a tick returns, and what a subscription does. Both outlive what gave them."""

from collections.abc import Iterator
from typing import SupportsIndex

import numpy as np
from numpy.typing import NDArray

from ambit._declarations import ReplyHandle, UpdateHandle
from ambit._fields import Reader
from ambit._library import lib
from ambit._schema import Key
from ambit.answers import Answers, EntityRows, position_in
from ambit.events import NO_EVENTS, NONE_DUE, Due, Events, read_due, read_events


class _Versioned:
    events: Events
    """What has changed in the watches since the one taken before."""
    due: Due
    """The members whose turn it is to be sent."""

    def __init__(self, reader: Reader, dimensions: int) -> None:
        self._reader = reader
        self._dimensions = dimensions

    @property
    def epoch(self) -> int:
        """New each time that the world is created."""
        return self._reader.integer(Key.EPOCH)

    @property
    def version(self) -> int:
        """How many ticks with writes the world has had."""
        return self._reader.integer(Key.VERSION)

    @property
    def frame(self) -> int | None:
        """As set on the tick."""
        return self._reader.optional_integer(Key.FRAME)

    @property
    def time(self) -> float | None:
        """As set on the tick."""
        return self._reader.real(Key.TIME)

    def __repr__(self) -> str:
        return f"<{type(self).__name__} of version {self.version}, with {len(self.events)} events>"


class Reply(_Versioned):
    """Index it with what Tick.ask() returned, or unpack it: `near, hit = world.run(tick)`."""

    recovered: bool
    """This World has sent its state again since its last reply."""
    ownership_begun: bool
    """This World has a grace period, and owned nothing until now."""
    writer_lost: bool
    """A writer has not returned in time after a restart, so what only it held is gone."""
    left_out: list[str]
    """A message for each write of an outage that the server would have refused."""

    def __init__(self, handle: ReplyHandle, dimensions: int) -> None:
        super().__init__(Reader(lib.ambit_reply_get, handle), dimensions)
        self._answers: dict[int, Answers] = {}
        self._queries = self._reader.integer(Key.QUERIES)
        # The World fills these in, with what any replies that were not taken had.
        self.events, self.due = NO_EVENTS, NONE_DUE
        self.recovered = self.ownership_begun = self.writer_lost = False
        self.left_out = []

    def __getitem__(self, ticket: SupportsIndex) -> Answers:
        """Raises the error of a query that failed as a whole."""
        query = position_in("query", ticket, self._queries)
        if query not in self._answers:
            self._answers[query] = Answers(self._reader.handle, query, self._dimensions)
        return self._answers[query]

    def __iter__(self) -> Iterator[Answers]:
        return (self[query] for query in range(self._queries))

    @property
    def queries(self) -> int:
        """How many it answers."""
        return self._queries

    @property
    def sequence(self) -> int:
        """Counts up from 1 with each tick sent through one World."""
        return self._reader.integer(Key.SEQUENCE)

    @property
    def restoring(self) -> bool:
        """Other writers have yet to return after a restart, so the world is not whole."""
        return self._reader.flag(Key.RESTORING)

    # Ids that named no entity. These are ordinary races, not errors.

    @property
    def unknown_removes(self) -> NDArray[np.uint64]:
        return self._reader.array(Key.UNKNOWN_REMOVES, np.uint64)

    @property
    def unknown_patches(self) -> NDArray[np.uint64]:
        return self._reader.array(Key.UNKNOWN_PATCHES, np.uint64)

    @property
    def unknown_moves(self) -> NDArray[np.uint64]:
        return self._reader.array(Key.UNKNOWN_MOVES, np.uint64)

    @property
    def unknown_placings(self) -> NDArray[np.uint64]:
        return self._reader.array(Key.UNKNOWN_PLACINGS, np.uint64)

    @property
    def unknown_obstacles(self) -> NDArray[np.uint64]:
        """Ids that named no obstacle."""
        return self._reader.array(Key.UNKNOWN_OBSTACLES, np.uint64)


class Update(_Versioned):
    """What changed in a subscription's watches."""

    changed: EntityRows
    """If fields were chosen: the members that have entered, been replaced or had one change."""

    def __init__(self, handle: UpdateHandle, dimensions: int) -> None:
        super().__init__(Reader(lib.ambit_update_get, handle), dimensions)
        self.events, self.due = read_events(self._reader), read_due(self._reader)
        self.changed = EntityRows(Reader(lib.ambit_update_column, handle), dimensions)

    @property
    def reset(self) -> bool:
        """It is the first after the server restarted."""
        return self._reader.flag(Key.RESET)

    @property
    def moved(self) -> NDArray[np.uint64]:
        """If positions were asked for: the members that have entered, been replaced or moved."""
        return self._reader.array(Key.MOVED, np.uint64)

    @property
    def positions(self) -> NDArray[np.float64]:
        """A row for each of `moved`."""
        return self._reader.array(Key.POSITION, np.float64, self._dimensions)

    @property
    def teleported(self) -> NDArray[np.uint64]:
        """Those of `moved` that were teleported."""
        return self._reader.array(Key.TELEPORTED, np.uint64)
