import ctypes
import threading
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ambit import _arrays
from ambit._declarations import TickHandle, TrackerHandle
from ambit._fields import Fields, Reader
from ambit._library import lib
from ambit._schema import Key
from ambit.answers import Answers
from ambit.collisions import Pairs


@dataclass(frozen=True, eq=False)
class ContactChanges:
    """Pairs are rows of two ids, the lower first, ascending."""

    begun: NDArray[np.uint64]
    ended: NDArray[np.uint64]
    begun_rows: NDArray[np.uint32]
    """Each begun pair's row in the answers, where its time and contact are."""


class ContactTracker:
    """Follows which pairs touch, while only the changes travel. Use it with one World.

    Give it to Tick.ask() in each tick that should report, and apply() the answers in order.
    """

    def __init__(self, pairs: Pairs | None = None) -> None:
        pairs = Pairs() if pairs is None else pairs
        _arrays.instance("pairs", pairs, Pairs)
        fields = Fields()
        pairs._encode(fields)
        self._dimensions = fields.dimensions
        self._lock = threading.RLock()
        self._handle = TrackerHandle()
        lib.ambit_tracker_new(*fields.arguments(), self._handle)
        self._reader = Reader(lib.ambit_tracker_get, self._handle)

    @property
    def touching(self) -> NDArray[np.uint64]:
        """The pairs that touch, as of the last apply()."""
        with self._lock:
            return self._reader.copy(Key.TOUCHING, np.uint64, 2)

    def apply(self, answers: Answers) -> ContactChanges:
        """Raises AbortedError if these follow answers that were lost. The next then catch up."""
        _arrays.instance("answers", answers, Answers)
        with self._lock:
            lib.ambit_tracker_apply(self._handle, answers._reader.handle, answers._query)
            return ContactChanges(
                self._reader.copy(Key.BEGUN, np.uint64, 2),
                self._reader.copy(Key.ENDED, np.uint64, 2),
                self._reader.copy(Key.BEGUN_ROW, np.uint32),
            )

    def _ask(self, tick: TickHandle, ticket: ctypes.c_uint32) -> None:
        with self._lock:
            lib.ambit_tracker_ask(self._handle, tick, ticket)
