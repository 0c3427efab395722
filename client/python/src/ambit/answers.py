"""The answers to a query, as read-only arrays. An array keeps its reply's memory alive."""

import operator
from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import Any, Generic, SupportsIndex, TypeVar

import numpy as np
from numpy.typing import NDArray

from ambit import _arrays
from ambit._arrays import Array
from ambit._constants import Key
from ambit._fields import Reader
from ambit._library import Handle, lib
from ambit.errors import AmbitError, error_for

_Scalar = TypeVar("_Scalar", bound=np.generic)

_POINT = -1  # In a row's shape: the world's dimensions.
_NAME_INDEXES = {Key.BODY: Key.BODY_INDEX, Key.TRACK: Key.TRACK_INDEX}


class _Column(Generic[_Scalar]):
    def __init__(self, key: Key, dtype: type[_Scalar], *row: int) -> None:
        self.key, self.dtype, self.row = key, dtype, row

    def __get__(self, rows: "Rows | None", owner: type) -> NDArray[_Scalar]:
        if rows is None:
            return self  # type: ignore[return-value]
        return rows._column(self)


class Rows(ABC):
    """Columns with a row for each entity found. One that was not asked for has no rows."""

    ids = _Column(Key.ID, np.uint64)
    positions = _Column(Key.POSITION, np.float64, _POINT)
    radii = _Column(Key.RADIUS, np.float64)
    tags = _Column(Key.TAGS, np.uint64)
    distances = _Column(Key.DISTANCE, np.float64)
    velocities = _Column(Key.VELOCITY, np.float64, _POINT)
    orientations = _Column(Key.ORIENTATION, np.float64, 4)
    bodies = _Column(Key.BODY, np.object_)
    """Names. An empty one is no body."""
    groups = _Column(Key.GROUP, np.uint64)
    phases = _Column(Key.PHASE, np.uint32)
    sights = _Column(Key.SIGHT, np.float64)
    visible_ranges = _Column(Key.VISIBLE_RANGE, np.float64)

    fractions = _Column(Key.FRACTION, np.float64)
    """Of a Cast or a LineOfSight: how far along the way each is first touched."""
    times = _Column(Key.TIME, np.float64)
    """Of a Course, or of Pairs that look ahead."""
    other_ids = _Column(Key.OTHER_ID, np.uint64)
    """Of Pairs."""
    begun = _Column(Key.BEGUN, np.bool_)
    """Of a ContactTracker: whether the pair has begun to touch, or has ended."""

    # With.CONTACTS. The first party is what is cast, the anchor, or a pair's lower id.
    first_spheres = _Column(Key.FIRST_SPHERE, np.uint32)
    second_spheres = _Column(Key.SECOND_SPHERE, np.uint32)
    contact_points = _Column(Key.CONTACT_POINT, np.float64, _POINT)
    normals = _Column(Key.NORMAL, np.float64, _POINT)
    depths = _Column(Key.DEPTH, np.float64)

    tracks = _Column(Key.TRACK, np.object_)
    """Names. An empty one is no track."""
    # With.PLACES, or a Project.
    track_distances = _Column(Key.TRACK_DISTANCE, np.int32)
    crosses = _Column(Key.CROSS, np.float64)
    alongs = _Column(Key.ALONG, np.float64)
    offsets = _Column(Key.OFFSET, np.float64)
    surfaces = _Column(Key.SURFACE, np.uint8)
    """Values of Surface."""
    line_offsets = _Column(Key.LINE_OFFSET, np.float64)

    gaps = _Column(Key.GAP, np.float64)
    gap_distances = _Column(Key.GAP_DISTANCE, np.int32)
    free_widths = _Column(Key.FREE_WIDTHS, np.float64, 2)
    """Of an Overtake: left, then right."""
    steering_points = _Column(Key.STEERING_POINTS, np.float64, 2, 2)
    """Of an Overtake: a point to the left, then one to the right."""
    ground_points = _Column(Key.GROUND_POINT, np.float64, 2)
    """Of a Locate or a Steer."""

    @abstractmethod
    def _column(self, column: _Column[Any]) -> Array: ...


class Answers(Rows):
    """Every question's rows, end to end. Index it, or iterate, for one question's Answer."""

    counts: NDArray[np.uint32]
    """How many entities each question found. If it failed, 0; but 1 for a LineOfSight or a Fit."""

    def __init__(self, reply: Handle, query: int, dimensions: int) -> None:
        self._reader = Reader(lib.ambit_reply_column, reply, query)
        self._query = query
        self._dimensions = dimensions
        self._columns: dict[Key, Array] = {}
        self._errors: dict[int, AmbitError] | None = None
        self.counts = self._reader.array(Key.COUNT, np.uint32)

    @property
    def starts(self) -> NDArray[np.int64]:
        """Offsets into the columns: question q has the rows from starts[q] up to starts[q + 1]."""
        return self._column(_STARTS)

    @property
    def questions(self) -> NDArray[np.intp]:
        """For each row, the question that it answers."""
        return np.repeat(np.arange(len(self)), np.diff(self.starts))

    @property
    def report(self) -> int:
        """Numbers the reports to a ContactTracker; otherwise 0."""
        return self._reader.integer(Key.REPORT)

    @property
    def failed(self) -> NDArray[np.uint32]:
        """The questions that failed alone, ascending.

        They have no rows, but for a LineOfSight or a Fit, which has a blank one whose id is
        2**64 - 1, so that it never reads as clear.
        """
        return self._column(_FAILED)

    @property
    def clear(self) -> NDArray[np.bool_]:
        """For each question, whether it was answered and nothing is in the way."""
        clear: NDArray[np.bool_] = self.counts == 0
        clear[self.failed] = False
        return clear

    @property
    def errors(self) -> dict[int, AmbitError]:
        """Why each of those failed."""
        if self._errors is None:
            codes = self._reader.array(Key.FAILED_CODE, np.int32).tolist()
            errors = map(error_for, codes, self._reader.texts(Key.FAILED_MESSAGE))
            self._errors = dict(zip(self.failed.tolist(), errors, strict=True))
        return self._errors

    def __len__(self) -> int:
        return len(self.counts)

    def __getitem__(self, question: SupportsIndex) -> "Answer":
        return Answer(self, position_in("question", question, len(self)))

    def __iter__(self) -> Iterator["Answer"]:
        return (Answer(self, question) for question in range(len(self)))

    def __repr__(self) -> str:
        return f"Answers(counts={self.counts}, ids={self.ids})"

    def _column(self, column: _Column[Any]) -> Array:
        values = self._columns.get(column.key)
        if values is None:
            values = self._columns[column.key] = self._read(column)
        return values

    def _read(self, column: _Column[Any]) -> Array:
        if column.key in _NAME_INDEXES:
            names = np.array(self._reader.texts(column.key), dtype=object)
            indexes = self._reader.array(_NAME_INDEXES[column.key], np.uint32)
            return _arrays.read_only(names[indexes])
        row = (self._dimensions if size == _POINT else size for size in column.row)
        return self._reader.array(column.key, column.dtype, *row)


_STARTS = _Column(Key.START, np.int64)
_FAILED = _Column(Key.FAILED, np.uint32)


class Answer(Rows):
    """One question's rows. If it failed, reading `count` or a column raises its `error`."""

    def __init__(self, answers: Answers, question: int) -> None:
        self._answers = answers
        self._question = question

    @property
    def error(self) -> AmbitError | None:
        return self._answers.errors.get(self._question)

    @property
    def count(self) -> int:
        self._raise_error()
        return int(self._answers.counts[self._question])

    @property
    def clear(self) -> bool:
        """Whether it was answered, and nothing is in the way."""
        return self.error is None and self.count == 0

    def __bool__(self) -> bool:
        """Whether it found anything."""
        return self.count > 0

    def __repr__(self) -> str:
        if self.error:
            return f"Answer(error={self.error!r})"
        return f"Answer(count={self.count}, ids={self.ids})"

    def _column(self, column: _Column[Any]) -> Array:
        self._raise_error()
        starts = self._answers.starts
        return self._answers._column(column)[starts[self._question] : starts[self._question + 1]]

    def _raise_error(self) -> None:
        if error := self.error:
            raise error_for(error.code, error.message)


def position_in(name: str, index: SupportsIndex, size: int) -> int:
    position = operator.index(index)
    if not -size <= position < size:
        raise IndexError(f"there is no {name} {position}, of {size}")
    return position % size
