"""What watches report."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ambit import _arrays
from ambit._fields import Reader
from ambit._schema import Change, Key


class Event(NamedTuple):
    key: int
    """The watch's."""
    id: int
    change: Change
    band: int
    """The member's band now; 0 for a leave."""


@dataclass(frozen=True, eq=False)
class Events:
    """Every change of members since the reply or update before, as columns.

    Applying the rows in order keeps a copy of each watch's members exact. Iterate for an Event a
    row.
    """

    keys: NDArray[np.uint64]
    """The watches that have rows. A key may be listed again."""
    counts: NDArray[np.uint32]
    """How many rows each of those has."""
    ids: NDArray[np.uint64]
    changes: NDArray[np.uint8]
    """Values of Change."""
    bands: NDArray[np.uint8]
    ended: NDArray[np.uint64]
    """The keys of the watches that have ended. Their members have left, in the rows."""

    @property
    def row_keys(self) -> NDArray[np.uint64]:
        """For each row, its watch's key."""
        return np.repeat(self.keys, self.counts)

    @property
    def entered(self) -> NDArray[np.bool_]:
        """A mask of the rows: `events.ids[events.entered]`."""
        return np.equal(self.changes, Change.ENTERED.value)

    @property
    def left(self) -> NDArray[np.bool_]:
        """A mask of the rows that are leaves, for whatever reason."""
        return self.changes >= Change.LEFT_ENDED.value

    def __len__(self) -> int:
        return len(self.ids)

    def __iter__(self) -> Iterator[Event]:
        changes = map(Change, self.changes.tolist())
        return map(Event, self.row_keys.tolist(), self.ids.tolist(), changes, self.bands.tolist())


_COLUMNS = (
    (Key.KEY, np.uint64),
    (Key.COUNT, np.uint32),
    (Key.ID, np.uint64),
    (Key.CHANGE, np.uint8),
    (Key.BAND, np.uint8),
    (Key.ENDED, np.uint64),
)

NO_EVENTS = Events(*(_arrays.read_only(np.empty(0, dtype)) for _, dtype in _COLUMNS))


def read_events(reader: Reader) -> Events:
    if not reader.size(Key.KEY) and not reader.size(Key.ENDED):
        return NO_EVENTS
    return Events(*(reader.array(key, dtype) for key, dtype in _COLUMNS))


def join_events(parts: Sequence[Events]) -> Events:
    if len(parts) < 2:
        return parts[0] if parts else NO_EVENTS
    columns = {
        column.name: np.concatenate([getattr(part, column.name) for part in parts])
        for column in fields(Events)
    }
    # A watch that has rows after it ended has started again.
    ended = NO_EVENTS.ended
    for part in parts:
        ended = np.union1d(np.setdiff1d(ended, part.keys), part.ended)
    columns["ended"] = ended
    return Events(**{name: _arrays.read_only(values) for name, values in columns.items()})
