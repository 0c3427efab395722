"""libambit_c.so: its structs, its handles and its functions. Each call releases the GIL."""

import ctypes
import os
from collections.abc import Callable
from ctypes import POINTER, c_char_p, c_int32, c_int64, c_size_t, c_uint16, c_uint32, c_uint64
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
        if pointer and not self._process.forked:
            self.dispose(pointer)

    def dispose(self, pointer: int) -> None:
        type(self).free(pointer)


class ClientHandle(Handle, kind="client"): ...


class InfoHandle(Handle, kind="info"): ...


class RegionHandle(Handle, kind="region"): ...


class ReplyHandle(Handle, kind="reply"): ...


class SignalHandle(Handle, kind="signal"): ...


class TrackerHandle(Handle, kind="tracker"): ...


class UpdateHandle(Handle, kind="update"): ...


class _Guarded:
    """A handle of one stream, which must not be freed during another thread's call of that."""

    retire: Callable[[Callable[[int], None], int], None]
    free: ClassVar[Callable[[int], None]]

    def dispose(self, pointer: int) -> None:
        self.retire(type(self).free, pointer)


class SubscriptionHandle(_Guarded, Handle, kind="subscription"): ...


class TickHandle(_Guarded, Handle, kind="tick"): ...


class WatchHandle(_Guarded, Handle, kind="watch"): ...


class WorldHandle(_Guarded, Handle, kind="world"): ...


_FIELD = POINTER(Field)
_FIELDS = (_FIELD, c_size_t)

# The parameters of each function that returns an ambit_code, which is raised unless it is 0.
FUNCTIONS: dict[str, tuple[Any, ...]] = {
    "client_new": (c_char_p, *_FIELDS, POINTER(ClientHandle)),
    "client_open_world": (ClientHandle, c_char_p, *_FIELDS, POINTER(WorldHandle)),
    "client_create_world": (ClientHandle, c_char_p, *_FIELDS, POINTER(WorldHandle)),
    "client_delete_world": (ClientHandle, c_char_p),
    "client_subscribe": (ClientHandle, c_char_p, *_FIELDS, POINTER(SubscriptionHandle)),
    "client_describe": (ClientHandle, c_int32, c_char_p, POINTER(InfoHandle), POINTER(c_size_t)),
    "info_get": (InfoHandle, c_size_t, c_int32, _FIELD),
    "region_new": (c_int32, *_FIELDS, POINTER(RegionHandle)),
    "reply_get": (ReplyHandle, c_int32, _FIELD),
    "reply_column": (ReplyHandle, c_uint32, c_int32, _FIELD),
    "signal_new": (POINTER(SignalHandle),),
    "signal_wait": (SignalHandle, c_int64),
    "signal_raise": (SignalHandle,),
    "signal_descriptor": (SignalHandle, POINTER(c_int32)),
    "subscription_get": (SubscriptionHandle, c_int32, _FIELD),
    "subscription_status": (SubscriptionHandle,),
    "subscription_watch": (SubscriptionHandle, c_int32, *_FIELDS, _FIELD),
    "subscription_poll": (SubscriptionHandle, POINTER(UpdateHandle)),
    "subscription_set_signal": (SubscriptionHandle, SignalHandle),
    "subscription_take_callbacks": (SubscriptionHandle, *_FIELDS),
    "subscription_positions": (
        SubscriptionHandle,
        POINTER(c_uint64),
        c_size_t,
        POINTER(ctypes.c_double),
    ),
    "tick_new": (c_int32, POINTER(TickHandle)),
    "tick_clear": (TickHandle,),
    "tick_write": (TickHandle, c_int32, *_FIELDS),
    "tick_ask": (TickHandle, c_int32, *_FIELDS, POINTER(c_uint32)),
    "tick_watch": (TickHandle, c_int32, *_FIELDS, _FIELD),
    "tracker_new": (*_FIELDS, POINTER(TrackerHandle)),
    "tracker_ask": (TrackerHandle, TickHandle, POINTER(c_uint32)),
    "tracker_apply": (TrackerHandle, ReplyHandle, c_uint32),
    "tracker_get": (TrackerHandle, c_int32, _FIELD),
    "update_get": (UpdateHandle, c_int32, _FIELD),
    "watch_get": (WatchHandle, c_int32, _FIELD),
    "watch_band": (WatchHandle, c_uint64, POINTER(c_int32)),
    "watch_listen": (WatchHandle, c_int32),
    "watch_status": (WatchHandle,),
    "world_get": (WorldHandle, c_int32, _FIELD),
    "world_send": (WorldHandle, TickHandle, *_FIELDS),
    "world_poll": (WorldHandle, POINTER(ReplyHandle)),
    "world_take_callbacks": (WorldHandle, *_FIELDS),
    "world_set_signal": (WorldHandle, SignalHandle),
}


def _check(code: Any, _function: Any, _arguments: Any) -> None:
    if code:
        raise error_for(code, lib.ambit_last_error().decode(errors="replace"))


def _declare() -> None:
    for name, parameters in FUNCTIONS.items():
        function = getattr(lib, f"ambit_{name}")
        function.argtypes, function.restype, function.errcheck = parameters, c_int32, _check
    for function in (lib.ambit_last_error, lib.ambit_version):
        function.argtypes, function.restype = (), c_char_p


_declare()
