"""libambit_c.so: its structs, and how its handles and functions behave."""

import ctypes
import os
from collections.abc import Callable
from ctypes import c_int32, c_size_t, c_uint16, c_uint64
from pathlib import Path
from typing import Any, ClassVar, NoReturn

from ambit.errors import FailedPreconditionError, error_for


def _load() -> ctypes.CDLL:
    path = os.environ.get("AMBIT_LIBRARY") or str(Path(__file__).with_name("libambit_c.so"))
    try:
        return ctypes.CDLL(path)
    except OSError as error:
        advice = "install ambit with pip, or set AMBIT_LIBRARY to the path of libambit_c.so"
        raise ImportError(f"{error}; {advice}") from error


lib = _load()


class Process:
    """gRPC's threads do not survive a fork, so a child must not touch what its parent began."""

    connected = False
    forked = False

    @classmethod
    def note_fork(cls) -> None:
        cls.forked = cls.connected

    @classmethod
    def check(cls) -> None:
        if cls.forked:
            raise FailedPreconditionError(
                "this process was forked from one that had made a Client; "
                'use the "spawn" start method, or fork first'
            )


os.register_at_fork(after_in_child=Process.note_fork)


class Text(ctypes.Structure):
    _fields_ = (("data", ctypes.c_void_p), ("size", c_size_t))


class Field(ctypes.Structure):
    # `value` is the union: an address, or the bits of an inline number.
    _fields_ = (
        ("key", c_int32),
        ("type", c_uint16),
        ("flags", c_uint16),
        ("size", c_size_t),
        ("value", c_uint64),
    )


class Uncopyable:
    __slots__ = ()

    def __reduce__(self) -> NoReturn:
        raise TypeError("ambit's objects cannot be pickled or deeply copied; their arrays can")


class Handle(Uncopyable, ctypes.c_void_p):
    """Owns a pointer. A call holds its arguments, so none is collected while it is in use."""

    free: ClassVar[Callable[[int], None]]
    # Frees a handle of a stream, which must not be done during another thread's call of that.
    retire: Callable[[Callable[[int], None], int], None] | None = None
    _process = Process  # Globals may be gone by the time that the last handles are collected.

    def __init_subclass__(cls, kind: str) -> None:
        free = getattr(lib, f"ambit_{kind}_free")
        free.argtypes, free.restype = (ctypes.c_void_p,), None
        cls.free = free

    def __del__(self) -> None:
        self.close()

    def close(self) -> None:
        """Leaves it null, which the library refuses. No other thread may be using it."""
        pointer, self.value = self.value, None
        if not pointer or self._process.forked:
            return
        if self.retire:
            self.retire(type(self).free, pointer)
        else:
            type(self).free(pointer)


# Stands for the result ambit_code, which is raised unless it is 0.
CODE = object()


def _check(code: Any, _function: Any, _arguments: Any) -> None:
    if code:
        raise error_for(code, lib.ambit_last_error().decode(errors="replace"))


def declare(name: str, result: Any, *parameters: Any) -> None:
    """Gives a function of `lib` its types. Each call of one releases the GIL."""
    function = getattr(lib, f"ambit_{name}")
    function.argtypes, function.restype = parameters, c_int32 if result is CODE else result
    if result is CODE:
        function.errcheck = _check
