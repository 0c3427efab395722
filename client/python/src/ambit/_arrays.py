"""Turns what callers pass into arrays. A wrong type is a TypeError, a wrong value a ValueError."""

import array
import math
from collections.abc import Iterable, Iterator, Sequence, Set, ValuesView
from typing import Any, SupportsIndex, TypeAlias, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ambit.errors import InvalidArgumentError

Array: TypeAlias = NDArray[Any]
Reals: TypeAlias = ArrayLike
Integers: TypeAlias = (
    SupportsIndex
    | Iterable[SupportsIndex]
    | Sequence[Sequence[SupportsIndex]]
    | NDArray[np.integer[Any]]
)
Names: TypeAlias = str | Sequence[str] | NDArray[np.str_] | NDArray[np.object_]

_Integer = TypeVar("_Integer", bound=np.integer[Any])

_LONGEST_WAIT = 1e9


def _as_array(name: str, value: object) -> Array:
    try:
        return np.asarray(value)
    except ValueError:
        raise InvalidArgumentError(f"{name}: its rows differ in length") from None


def reals(name: str, value: object) -> Array:
    """Gives float64, but leaves float32 as it is."""
    values = _as_array(name, value)
    if values.dtype.kind not in "iuf":
        raise TypeError(f"{name}: must be real numbers, not {_type_name(value, values)}")
    return values if values.dtype == np.float32 else values.astype(np.float64, copy=False)


def integers(name: str, value: object, dtype: type[_Integer]) -> NDArray[_Integer]:
    if not isinstance(value, np.ndarray) and isinstance(value, Set | ValuesView | Iterator):
        value = list(value)
    values = _as_array(name, value)
    if values.dtype == dtype or values.size == 0:
        return values.astype(dtype, copy=False)
    limits = np.iinfo(dtype)
    try:
        # NumPy reads a list of small and very large integers as floats, which loses bits.
        if values.dtype.kind == "O" or (values.dtype.kind == "f" and isinstance(value, Sequence)):
            items = np.array(value, dtype=object).ravel().tolist()
            exact = array.array("q" if limits.min else "Q", items)
            values = np.asarray(exact).reshape(values.shape)
        if values.dtype.kind not in "iu":
            raise TypeError
        held = np.iinfo(values.dtype)
        if (held.min < limits.min and int(values.min()) < limits.min) or (
            held.max > limits.max and int(values.max()) > limits.max
        ):
            raise OverflowError
    except TypeError:
        raise TypeError(f"{name}: must be integers, not {_type_name(value, values)}") from None
    except OverflowError:
        raise InvalidArgumentError(f"{name}: must be from {limits.min} to {limits.max}") from None
    if values.dtype.isnative and values.itemsize * 8 == limits.bits:
        return values.view(dtype)
    return values.astype(dtype)


def _type_name(value: object, values: Array) -> str:
    return type(value).__name__ if values.ndim == 0 else str(values.dtype)


def shaped(name: str, values: Array, *shapes: tuple[int | str, ...]) -> Array:
    """Checks for one of the shapes, in which a text stands for any length."""
    if values.shape in shapes:
        return values
    for shape in shapes:
        if len(shape) == values.ndim and all(
            isinstance(want, str) or want == got
            for want, got in zip(shape, values.shape, strict=True)
        ):
            return values
    # An empty list has no rows to show their width.
    if values.shape == (0,):
        for shape in shapes:
            if len(shape) == 2 and shape[0] in ("n", 0) and isinstance(shape[1], int):
                return values.reshape(0, shape[1])
    wanted = " or ".join(dict.fromkeys(str(shape).replace("'", "") for shape in shapes))
    raise InvalidArgumentError(f"{name}: must have shape {wanted}, not {values.shape}")


def id_list(name: str, value: object) -> NDArray[np.uint64]:
    """One id, or a row of them."""
    return shaped(name, integers(name, value, np.uint64), (), ("n",))


def integer(name: str, value: object) -> int:
    if isinstance(value, int) and not isinstance(value, bool) and 0 <= value < 2**64:
        return int(value)
    return int(shaped(name, integers(name, value, np.uint64), ()))


def seconds(name: str, value: object) -> float:
    number = float(shaped(name, reals(name, value), ()))
    if not number >= 0:
        raise InvalidArgumentError(f"{name}: must be 0 seconds or more, not {number}")
    return min(number, _LONGEST_WAIT)


def milliseconds(name: str, value: object) -> int:
    return math.ceil(round(seconds(name, value) * 1000, 6))


def utf8(name: str, value: object) -> bytes:
    if not isinstance(value, str):
        raise TypeError(f"{name}: must be a str, not {type(value).__name__}")
    return value.encode()


def c_string(name: str, value: object) -> bytes:
    text = utf8(name, value)
    if b"\0" in text:
        raise InvalidArgumentError(f"{name}: must not hold a null character")
    return text


def instance(name: str, value: object, kind: type) -> None:
    if not isinstance(value, kind):
        raise TypeError(f"{name}: must be a {kind.__name__}, not {type(value).__name__}")


def read_only(values: Array) -> Array:
    values.flags.writeable = False
    return values
