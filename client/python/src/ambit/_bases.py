"""What the generated enums and columns are built on."""

from abc import ABC, abstractmethod
from enum import IntEnum
from typing import TYPE_CHECKING, Any, Generic, Self, TypeVar

import numpy as np
from numpy.typing import NDArray

from ambit.errors import InvalidArgumentError

if TYPE_CHECKING:
    from ambit._schema import Key

_Scalar = TypeVar("_Scalar", bound=np.generic)


class AxesBase(IntEnum):
    """A name will do for a value: Axes("z-up")."""

    @classmethod
    def _missing_(cls, value: object) -> Self:
        if (axes := cls.__members__.get(str(value).upper().replace("-", "_"))) is None:
            raise InvalidArgumentError(f"axes: {value!r} is not z-up, unity, unreal or godot")
        return axes


class ChangeBase(IntEnum):
    @property
    def is_leave(self) -> bool:
        return self._name_.startswith("LEFT_")


class Column(Generic[_Scalar]):
    """`row` is the shape of one row, in which 0 stands for the world's dimensions."""

    def __init__(self, key: "Key", dtype: type[_Scalar], *row: int) -> None:
        self.key, self.dtype, self.row = key, dtype, row

    def __get__(self, rows: "RowsBase | None", owner: type) -> NDArray[_Scalar]:
        if rows is None:
            return self  # type: ignore[return-value]
        return rows._column(self)


class RowsBase(ABC):
    @abstractmethod
    def _column(self, column: Column[Any]) -> NDArray[Any]: ...
