"""What watches report."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ambit import _arrays
from ambit._arrays import Array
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


@dataclass(frozen=True, eq=False)
class Due:
    """The members whose turn it is to be sent, in the watches that have a budget, as columns.

    Over several ticks it is the union of theirs, less those that have since left.
    """

    keys: NDArray[np.uint64]
    """The watches that have any."""
    counts: NDArray[np.uint32]
    """How many each of those has."""
    ids: NDArray[np.uint64]
    """Ascending within each watch."""

    @property
    def row_keys(self) -> NDArray[np.uint64]:
        """For each of `ids`, its watch's key."""
        return np.repeat(self.keys, self.counts)

    def __len__(self) -> int:
        return len(self.ids)


_COLUMNS = (
    (Key.KEY, np.uint64),
    (Key.COUNT, np.uint32),
    (Key.ID, np.uint64),
    (Key.CHANGE, np.uint8),
    (Key.BAND, np.uint8),
    (Key.ENDED, np.uint64),
)
_DUE_COLUMNS = ((Key.DUE_KEY, np.uint64), (Key.DUE_COUNT, np.uint32), (Key.DUE_ID, np.uint64))

NO_EVENTS = Events(*(_arrays.read_only(np.empty(0, dtype)) for _, dtype in _COLUMNS))
NONE_DUE = Due(NO_EVENTS.keys, NO_EVENTS.counts, NO_EVENTS.ids)


def read_events(reader: Reader) -> Events:
    if not reader.size(Key.KEY) and not reader.size(Key.ENDED):
        return NO_EVENTS
    return Events(*(reader.array(key, dtype) for key, dtype in _COLUMNS))


def read_due(reader: Reader) -> Due:
    if not reader.size(Key.DUE_KEY):
        return NONE_DUE
    return Due(*(reader.array(key, dtype) for key, dtype in _DUE_COLUMNS))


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


def join_due(parts: Sequence[tuple[Events, Due]]) -> Due:
    """`parts` has what each reply said, oldest first."""
    if not any(due for _, due in parts[:-1]):
        return parts[-1][1] if parts else NONE_DUE
    rows: list[tuple[Array, Array, Array]] = []
    for events, due in parts:
        left = events.left
        rows.append((events.row_keys[left], events.ids[left], np.zeros(left.sum(), np.bool_)))
        rows.append((due.row_keys, due.ids, np.ones(len(due), np.bool_)))
    keys, ids, is_due = (np.concatenate(column) for column in zip(*rows, strict=True))
    # The sort is stable, so the last row of each member says whether it has left since it was due.
    # Sorting each pair as big-endian bytes takes under half the time of np.lexsort().
    pairs = np.column_stack((keys, ids)).astype(">u8").view("S16").ravel()
    order = np.argsort(pairs, kind="stable")
    keys, ids, is_due = keys[order], ids[order], is_due[order]
    is_due[:-1] &= (keys[:-1] != keys[1:]) | (ids[:-1] != ids[1:])
    watches, counts = np.unique(keys[is_due], return_counts=True)
    return Due(*map(_arrays.read_only, (watches, counts.astype(np.uint32), ids[is_due])))
