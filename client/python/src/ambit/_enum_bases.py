"""The methods of the generated enums that have any."""

from enum import IntEnum
from typing import Self


class AxesBase(IntEnum):
    """A name will do for a value: Axes("z-up")."""

    @classmethod
    def _missing_(cls, value: object) -> Self:
        from ambit.errors import InvalidArgumentError  # That module needs the enums first.

        if (axes := cls.__members__.get(str(value).upper().replace("-", "_"))) is None:
            raise InvalidArgumentError(f"axes: {value!r} is not z-up, unity, unreal or godot")
        return axes


class ChangeBase(IntEnum):
    @property
    def is_leave(self) -> bool:
        return self._name_.startswith("LEFT_")
