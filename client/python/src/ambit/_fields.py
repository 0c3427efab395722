"""Fields, which carry every value into the library and out of it."""

import ctypes
import struct
from collections.abc import Callable, Sequence
from typing import Any, Self

import numpy as np

from ambit import _arrays
from ambit._arrays import Array
from ambit._library import Field, Handle, Text, Uncopyable
from ambit._schema import Flag, Key, Type
from ambit.errors import InvalidArgumentError

_TYPES: dict[np.dtype[Any], Type] = {
    np.dtype(np.uint8): Type.U8,
    np.dtype(np.int32): Type.I32,
    np.dtype(np.uint32): Type.U32,
    np.dtype(np.int64): Type.I64,
    np.dtype(np.uint64): Type.U64,
    np.dtype(np.float32): Type.F32,
    np.dtype(np.float64): Type.F64,
}
_DTYPES = {int(code): dtype for dtype, code in _TYPES.items()}


class Fields:
    """The arguments of one call, which must not outlive this. A value of None is left out.

    `name` is always the caller's own name for the value, for errors.
    """

    def __init__(self, dimensions: int | None = None) -> None:
        self.dimensions = dimensions  # None until a point shows it.
        self._fields: list[Any] = []  # Each is a tuple of a Field's members.
        self._kept: list[object] = []

    def arguments(self) -> tuple["ctypes.Array[Field]", int]:
        count = len(self._fields)
        return (Field * count)(*self._fields), count

    def array(self, key: Key, values: Array, *, each: bool = False) -> Self:
        # A view of its own, whose size no other thread can change.
        flat = values.ravel()
        if not flat.flags.aligned:
            flat = flat.copy()
        self._kept.append(flat)
        flags = Flag.EACH if each else 0
        self._fields.append((key, _TYPES[flat.dtype], flags, flat.size, flat.ctypes.data))
        return self

    def integer(self, key: Key, name: str, value: object) -> Self:
        if value is not None:
            self._fields.append((key, Type.U64, Flag.INLINE, 1, _arrays.integer(name, value)))
        return self

    def flag(self, key: Key, name: str, value: object) -> Self:
        if not isinstance(value, (bool, np.bool_)):
            raise TypeError(f"{name}: must be a bool, not {type(value).__name__}")
        self._fields.append((key, Type.U64, Flag.INLINE, 1, int(value)))
        return self

    def duration(self, key: Key, name: str, seconds: object) -> Self:
        if seconds is not None:
            self.integer(key, name, _arrays.milliseconds(name, seconds))
        return self

    def reals(self, key: Key, name: str, value: object, *shapes: tuple[int | str, ...]) -> Self:
        if value is not None:
            self.array(key, _arrays.shaped(name, _arrays.reals(name, value), *shapes))
        return self

    def integers(
        self, key: Key, name: str, value: object, dtype: Any, *shapes: tuple[int | str, ...]
    ) -> Self:
        if value is not None:
            self.array(key, _arrays.shaped(name, _arrays.integers(name, value, dtype), *shapes))
        return self

    def text(self, key: Key, name: str, value: object) -> Self:
        if value is not None:
            text = _arrays.utf8(name, value)
            self._fields.append((key, Type.CHAR, 0, len(text), self._keep_bytes(text)))
        return self

    def texts(self, key: Key, name: str, values: Sequence[object]) -> Self:
        encoded = [_arrays.utf8(name, value) for value in values]
        texts = (Text * len(encoded))(
            *(Text(self._keep_bytes(text), len(text)) for text in encoded)
        )
        self._kept.append(texts)
        self._fields.append((key, Type.TEXT, 0, len(encoded), ctypes.addressof(texts)))
        return self

    def handles(self, key: Key, kind: Type, handles: Sequence[Handle]) -> Self:
        pointers = (ctypes.c_void_p * len(handles))(*(handle.value for handle in handles))
        self._kept += (handles, pointers)
        self._fields.append((key, kind, 0, len(handles), ctypes.addressof(pointers)))
        return self

    def _keep_bytes(self, text: bytes) -> int:
        buffer = ctypes.create_string_buffer(text)
        self._kept.append(buffer)
        return ctypes.addressof(buffer)

    # A parameter of a region, query or watch is shared, or has one more axis: a row per question.

    def parameter(
        self, key: Key, name: str, value: object, *row: int | str, dtype: Any = None
    ) -> Self:
        """`row` is the shape of one value. They are reals, unless an integer `dtype` is given."""
        if value is None:
            return self
        values = _arrays.integers(name, value, dtype) if dtype else _arrays.reals(name, value)
        values = _arrays.shaped(name, values, row, ("n", *row))
        return self.array(key, values, each=values.ndim > len(row))

    def point(self, key: Key, name: str, value: object) -> Self:
        if value is None:
            return self
        values = _arrays.reals(name, value)
        if self.dimensions is None:
            self.dimensions = _arrays.shaped(name, values, ("D",), ("n", "D")).shape[-1]
        return self.parameter(key, name, values, self.dimensions)

    def agree(self, name: str, dimensions: int | None) -> None:
        """Points travel flat, so the library cannot tell three of 2 values from two of 3."""
        if self.dimensions is None:
            self.dimensions = dimensions
        elif dimensions not in (None, self.dimensions):
            raise InvalidArgumentError(
                f"{name}: has points of {dimensions} dimensions, not {self.dimensions}"
            )

    def id_lists(self, keys: tuple[Key, Key], name: str, ids: object, counts: object) -> Self:
        """One list for all; or one for each, as the rows of `ids` or as split by `counts`."""
        if ids is None:
            return self
        values = _arrays.integers(name, ids, np.uint64)
        if counts is None and values.ndim == 2:
            counts, values = np.full(len(values), values.shape[1]), values.ravel()
        self.array(keys[0], _arrays.shaped(name, values, (), ("n",)))
        return self.integers(keys[1], f"{name} counts", counts, np.uint32, ("n",))


class _Memory:
    """Lends NumPy a handle's memory, read-only, and keeps the handle alive."""

    __slots__ = ("__array_interface__", "owner")

    def __init__(self, owner: Handle, field: Field) -> None:
        self.owner = owner
        self.__array_interface__ = {
            "version": 3,
            "data": (field.value, True),
            "shape": (field.size,),
            "typestr": _DTYPES[field.type].str,
        }


class Reader(Uncopyable):
    """Reads the fields that `function(handle, *arguments, key, field)` gives."""

    __slots__ = ("_arguments", "_function", "handle")

    def __init__(self, function: Callable[..., None], handle: Handle, *arguments: int) -> None:
        self.handle = handle
        self._function = function
        self._arguments = arguments

    def _get(self, key: Key) -> Field:
        field = Field()
        self._function(self.handle, *self._arguments, key, field)
        return field

    def size(self, key: Key) -> int:
        return int(self._get(key).size)

    def integer(self, key: Key) -> int:
        return self.optional_integer(key) or 0

    def optional_integer(self, key: Key) -> int | None:
        field = self._get(key)
        return int(field.value) if field.size else None

    def flag(self, key: Key) -> bool:
        return self.integer(key) != 0

    def real(self, key: Key) -> float | None:
        bits = self.optional_integer(key)
        return None if bits is None else float(struct.unpack("d", struct.pack("Q", bits))[0])

    def text(self, key: Key) -> str:
        field = self._get(key)
        return _decode(field.value, field.size)

    def texts(self, key: Key) -> list[str]:
        field = self._get(key)
        texts = (Text * field.size).from_address(field.value) if field.size else ()
        return [_decode(text.data, text.size) for text in texts]

    def array(self, key: Key, dtype: Any, *row: int) -> Array:
        """A read-only view, whose rows have the shape `row`."""
        field = self._get(key)
        if not field.size:
            return _arrays.read_only(np.empty((0, *row), dtype))
        values: Array = np.asarray(_Memory(self.handle, field)).view(dtype)
        return values.reshape(-1, *row) if row else values

    def copy(self, key: Key, dtype: Any, *row: int) -> Array:
        """The same, for memory that a later call may change."""
        return _arrays.read_only(self.array(key, dtype, *row).copy())


def elements(field: Field) -> list[int]:
    """A copy of a field of whole numbers or of handles."""
    dtype = np.dtype(np.uintp) if field.type == Type.WATCH else _DTYPES[field.type]
    values: list[int] = np.frombuffer(
        ctypes.string_at(field.value, field.size * dtype.itemsize), dtype
    ).tolist()
    return values


def _decode(address: int, size: int) -> str:
    return ctypes.string_at(address, size).decode(errors="replace") if size else ""
