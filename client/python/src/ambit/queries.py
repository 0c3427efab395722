"""Queries. One asks a single question, or one for each anchor or each row of its values.

A query's values are read and checked each time that it is asked.
"""

from abc import ABC, abstractmethod
from dataclasses import KW_ONLY, dataclass, field

import numpy as np

from ambit import _arrays
from ambit._arrays import Integers, Reals
from ambit._fields import Fields
from ambit._schema import Ask, Key, Order, With
from ambit.regions import Region, add_regions


@dataclass(frozen=True, eq=False, kw_only=True)
class BaseQuery(ABC):
    """What every kind of query takes."""

    where: Region | None = None
    """Only the entities in this region count."""
    anchor: Integers | None = None
    """Who asks: one id, or one for each question. It is left out of its own answer."""
    limit: int | None = None
    """Keeps the first so many of each answer: by id, unless the query has another order."""
    count_only: bool = False
    columns: With = With.NOTHING
    at_version: int | None = None
    """Rewinds a world that keeps history, as `at_frame` and `at_time` do. Give at most one."""
    at_frame: int | None = None
    at_time: float | None = None
    ahead: float | None = None
    """Then moves every entity on by this many seconds of its velocity."""

    def _encode(self, fields: Fields) -> Ask:
        if self.where is not None:
            add_regions(fields, Key.WHERE, "where", self.where)
        fields.parameter(Key.ANCHOR, "anchor", self.anchor, dtype=np.uint64)
        fields.integer(Key.LIMIT, "limit", self.limit)
        fields.flag(Key.COUNT_ONLY, "count_only", self.count_only)
        _arrays.instance("columns", self.columns, With)
        fields.integer(Key.WITH, "columns", self.columns.value or None)
        fields.integer(Key.AT_VERSION, "at_version", self.at_version)
        fields.integer(Key.AT_FRAME, "at_frame", self.at_frame)
        fields.reals(Key.AT_TIME, "at_time", self.at_time, ())
        fields.reals(Key.AHEAD, "ahead", self.ahead, ())
        return self._encode_own(fields)

    @abstractmethod
    def _encode_own(self, fields: Fields) -> Ask: ...


@dataclass(frozen=True, eq=False, kw_only=True)
class _Selection(BaseQuery):
    include_anchor: bool = False
    conservative: bool = False
    """Accepts a superset of the exact answer, within the distance kernel's error."""
    order: Order = Order.ANY
    origin: Reals | None = None
    """What distances are measured from, if not the anchor's centre."""
    within: Reals | None = None
    """Keeps only the entities at most this far away."""

    def _encode_own(self, fields: Fields) -> Ask:
        fields.flag(Key.INCLUDE_ANCHOR, "include_anchor", self.include_anchor)
        fields.flag(Key.CONSERVATIVE, "conservative", self.conservative)
        fields.integer(Key.ORDER, "order", self.order)
        fields.point(Key.FROM, "origin", self.origin).parameter(Key.WITHIN, "within", self.within)
        return Ask.SELECT


@dataclass(frozen=True, eq=False)
class Query(_Selection):
    """Who is in a region? `Query(Around(30) & AnyTag(ENEMY), anchor=players)`"""

    where: Region | None = None


@dataclass(frozen=True, eq=False)
class Nearest(_Selection):
    """The nearest so many, nearest first. `Nearest(1, where=AnyTag(ENEMY), anchor=units)`"""

    limit: int = field()
    _: KW_ONLY
    order: Order = Order.DISTANCE
