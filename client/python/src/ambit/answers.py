"""The answers to a query, as read-only arrays. An array keeps its reply's memory alive."""

import operator
from collections.abc import Iterator
from typing import Any, SupportsIndex

import numpy as np
from numpy.typing import NDArray

from ambit import _arrays
from ambit._arrays import Array
from ambit._bases import Column
from ambit._fields import Reader
from ambit._library import Handle, lib
from ambit._schema import Key, Rows
from ambit.errors import AmbitError, error_for

_NAME_INDEXES = {Key.BODY: Key.BODY_INDEX, Key.TRACK: Key.TRACK_INDEX}


class _ReadRows(Rows):
    """Reads each column from the library when it is first used."""

    def __init__(self, reader: Reader, dimensions: int) -> None:
        self._reader = reader
        self._dimensions = dimensions
        self._columns: dict[Key, Array] = {}

    def _column(self, column: Column[Any]) -> Array:
        values = self._columns.get(column.key)
        if values is None:
            values = self._columns[column.key] = self._read(column)
        return values

    def _read(self, column: Column[Any]) -> Array:
        if column.key in _NAME_INDEXES:
            names = np.array(self._reader.texts(column.key), dtype=object)
            indexes = self._reader.array(_NAME_INDEXES[column.key], np.uint32)
            return _arrays.read_only(names[indexes])
        row = (size or self._dimensions for size in column.row)
        return self._reader.array(column.key, column.dtype, *row)


class EntityRows(_ReadRows):
    """A row for each of some entities: `ids`, and the fields that a subscription chose."""

    def __len__(self) -> int:
        return len(self.ids)

    def __repr__(self) -> str:
        return f"EntityRows(ids={self.ids})"


class Answers(_ReadRows):
    """Every question's rows, end to end. Index it, or iterate, for one question's Answer."""

    counts: NDArray[np.uint32]
    """How many entities each question found. If it failed, 0; but 1 for a LineOfSight or a Fit."""

    def __init__(self, reply: Handle, query: int, dimensions: int) -> None:
        super().__init__(Reader(lib.ambit_reply_column, reply, query), dimensions)
        self._query = query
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


_STARTS = Column(Key.START, np.int64)
_FAILED = Column(Key.FAILED, np.uint32)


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

    def _column(self, column: Column[Any]) -> Array:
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
