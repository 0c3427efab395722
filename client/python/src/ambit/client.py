"""A connection to a server, for blocking code and for asyncio. Times are in seconds."""

import asyncio
import os
import weakref
from collections.abc import Callable
from typing import Any, TypeVar, TypeVarTuple

import numpy as np

from ambit import _arrays, info
from ambit._closing import AsyncClosing, Closing
from ambit._declarations import ClientHandle, SubscriptionHandle, WorldHandle
from ambit._fields import Fields
from ambit._guard import Guard
from ambit._library import Process, lib
from ambit._schema import Axes, Key, With
from ambit._stream import Stream
from ambit._waiting import in_thread
from ambit.access import FilePath, Tls, add_access
from ambit.bodies import Body
from ambit.errors import ClosedError
from ambit.info import ServerInfo, TrackInfo, WorldInfo
from ambit.levels import Level
from ambit.subscription import AsyncSubscription, Subscription
from ambit.world import AsyncWorld, World

DEFAULT_ADDRESS = "127.0.0.1:7420"

_Arguments = TypeVarTuple("_Arguments")
_T = TypeVar("_T")
_Stream = TypeVar("_Stream", bound=Stream[Any])
_World = TypeVar("_World", bound=World | AsyncWorld)
_Subscription = TypeVar("_Subscription", bound=Subscription | AsyncSubscription)


def _writing(grace: float | None, recover: bool) -> Fields:
    return Fields().duration(Key.GRACE_MS, "grace", grace).flag(Key.RECOVER, "recover", recover)


def _creating(
    fields: Fields,
    dimensions: int,
    history: int,
    axes: Axes | str,
    ground_axes: tuple[int, int],
    start_offline: bool,
) -> Fields:
    fields.integer(Key.AXES, "axes", Axes(axes))  # type: ignore[arg-type]
    fields.integer(Key.DIMENSIONS, "dimensions", dimensions)
    fields.integer(Key.HISTORY, "history", history)
    fields.integers(Key.GROUND_AXES, "ground_axes", ground_axes, np.int32, (2,))
    return fields.flag(Key.START_OFFLINE, "start_offline", start_offline)


def _delete_world(client: ClientHandle, name: str) -> None:
    lib.ambit_client_delete_world(client, _arrays.c_string("name", name))


class _BaseClient:
    address: str

    def __init__(
        self,
        address: str | None = None,
        *,
        timeout: float = 10,
        wait_for_server: bool = False,
        max_in_flight: int = 64,
        writer_patience: float = 5,
        tls: Tls | None = None,
        token: str | None = None,
        token_file: FilePath | None = None,
        allow_insecure: bool = False,
        shared_memory: bool = True,
    ) -> None:
        """Connects on first use.

        address: "host:port" or "unix:PATH". By default AMBIT_SERVER, or else DEFAULT_ADDRESS.
        timeout: The deadline of each call that does not give its own.
        wait_for_server: If no server is listening, keep trying until the deadline. The ticks of a
            world that recovers do not wait: they raise UnavailableError, and their writes are kept.
        max_in_flight: How many ticks one world may have outstanding.
        writer_patience: After a restart, how long a world waits for its other writers.
        tls: Turns TLS on.
        token, token_file: For a server that requires a token: that, or a file that holds it. The
            file may be replaced while the client runs.
        allow_insecure: Lets a token go without TLS to an address beyond loopback.
        shared_memory: With a server on this machine, use shared memory if it can be had.
        """
        Process.check()
        if address is None:
            address = os.environ.get("AMBIT_SERVER") or DEFAULT_ADDRESS
        self.address = address
        self._timeout = _arrays.seconds("timeout", timeout)
        self._streams: list[weakref.ref[Stream[Any]]] = []
        fields = Fields().duration(Key.TIMEOUT_MS, "timeout", timeout)
        fields.flag(Key.WAIT_FOR_SERVER, "wait_for_server", wait_for_server)
        fields.integer(Key.MAX_IN_FLIGHT, "max_in_flight", max_in_flight)
        fields.duration(Key.WRITER_PATIENCE_MS, "writer_patience", writer_patience)
        add_access(fields, tls, token, token_file)
        fields.flag(Key.ALLOW_INSECURE, "allow_insecure", allow_insecure)
        fields.flag(Key.SHARED_MEMORY, "shared_memory", shared_memory)
        handle = ClientHandle()
        Process.connected = True
        lib.ambit_client_new(_arrays.c_string("address", address), *fields.arguments(), handle)
        self._handle: ClientHandle | None = handle

    def __repr__(self) -> str:
        return f"<{type(self).__name__} of {self.address}>"

    def _open_handle(self) -> ClientHandle:
        Process.check()
        if (handle := self._handle) is None:
            raise ClosedError(f"this {type(self).__name__} is closed")
        return handle

    def _world(
        self,
        client: ClientHandle,
        kind: type[_World],
        open: Callable[..., None],
        name: str,
        fields: Fields,
    ) -> _World:
        guard, handle = Guard(), WorldHandle()
        handle.retire = guard.retire
        open(client, _arrays.c_string("name", name), *fields.arguments(), handle)
        return self._adopt(kind(handle, guard, self._timeout))

    def _subscribe(
        self,
        client: ClientHandle,
        kind: type[_Subscription],
        world: str,
        positions: bool,
        columns: With,
        recover: bool,
    ) -> _Subscription:
        fields = Fields().flag(Key.KEEP_POSITIONS, "positions", positions)
        _arrays.instance("fields", columns, With)
        fields.integer(Key.WITH, "fields", columns.value).flag(Key.RECOVER, "recover", recover)
        guard, handle, name = Guard(), SubscriptionHandle(), _arrays.c_string("world", world)
        handle.retire = guard.retire
        lib.ambit_client_subscribe(client, name, *fields.arguments(), handle)
        return self._adopt(kind(handle, guard))

    def _adopt(self, stream: _Stream) -> _Stream:
        self._streams.append(weakref.ref(stream, self._streams.remove))
        if self._handle is None:  # It was closed meanwhile.
            stream._close()
        return stream

    def _close(self) -> None:
        self._handle = None
        for reference in self._streams.copy():
            if stream := reference():
                stream._close()


class Client(_BaseClient, Closing):
    """A connection to a server. Threads may share it."""

    def create_world(
        self,
        name: str,
        *,
        dimensions: int = 3,
        history: int = 0,
        axes: Axes | str = Axes.UNSPECIFIED,
        ground_axes: tuple[int, int] = (0, 1),
        grace: float | None = None,
        recover: bool = True,
        start_offline: bool = False,
    ) -> World:
        """Creates the world, or opens it if it exists with the same settings.

        history: How many ticks before the latest to keep for rewinding.
        axes: "z-up", "unity", "unreal" or "godot". It fixes the ground, up, forward and right.
        ground_axes: Or only what circles, sectors, polygons and tracks lie on.
        grace, recover: As for open_world().
        start_offline: If no server is listening, succeed, and start as in an outage.
        """
        fields = _writing(grace, recover)
        _creating(fields, dimensions, history, axes, ground_axes, start_offline)
        return self._call(self._world, World, lib.ambit_client_create_world, name, fields)

    def open_world(self, name: str, *, grace: float | None = None, recover: bool = True) -> World:
        """Opens a world that exists.

        grace: Makes the World own the entities that it upserts. They are removed once it has been
            closed or cut off for this long.
        recover: Keeps a copy of what the World writes, and sends it again after a restart.
        """
        fields = _writing(grace, recover)
        return self._call(self._world, World, lib.ambit_client_open_world, name, fields)

    def subscribe(
        self,
        world: str,
        *,
        positions: bool = False,
        fields: With = With.NOTHING,
        recover: bool = True,
    ) -> Subscription:
        """Opens a world only to watch it.

        positions: Keeps the position of every member, and says which have moved.
        fields: Keeps those fields of every member, and says whose have changed. Any but DISTANCES
            and CONTACTS.
        recover: Carries on after the server restarts.
        """
        return self._call(self._subscribe, Subscription, world, positions, fields, recover)

    def delete_world(self, name: str) -> None:
        self._call(_delete_world, name)

    def list_worlds(self) -> list[WorldInfo]:
        return self._call(info.read_worlds)

    def world_info(self, name: str) -> WorldInfo:
        return self._call(info.read_world, name)

    def bodies(self, world: str) -> list[Body]:
        return self._call(info.read_bodies, world)

    def tracks(self, world: str) -> list[TrackInfo]:
        return self._call(info.read_tracks, world)

    def level(self, world: str) -> Level:
        return self._call(info.read_level, world)

    def server_info(self) -> ServerInfo:
        return self._call(info.read_server)

    def close(self) -> None:
        """Closes its worlds and subscriptions too."""
        self._close()

    def _call(
        self, function: Callable[[ClientHandle, *_Arguments], _T], *arguments: *_Arguments
    ) -> _T:
        handle = self._open_handle()
        return in_thread(lambda: function(handle, *arguments)).result()


class AsyncClient(_BaseClient, AsyncClosing):
    """A Client for asyncio, with the same methods. A call that is cancelled may still apply."""

    async def create_world(
        self,
        name: str,
        *,
        dimensions: int = 3,
        history: int = 0,
        axes: Axes | str = Axes.UNSPECIFIED,
        ground_axes: tuple[int, int] = (0, 1),
        grace: float | None = None,
        recover: bool = True,
        start_offline: bool = False,
    ) -> AsyncWorld:
        fields = _writing(grace, recover)
        _creating(fields, dimensions, history, axes, ground_axes, start_offline)
        create = lib.ambit_client_create_world
        return await self._call(self._world, AsyncWorld, create, name, fields)

    async def open_world(
        self, name: str, *, grace: float | None = None, recover: bool = True
    ) -> AsyncWorld:
        fields = _writing(grace, recover)
        return await self._call(self._world, AsyncWorld, lib.ambit_client_open_world, name, fields)

    async def subscribe(
        self,
        world: str,
        *,
        positions: bool = False,
        fields: With = With.NOTHING,
        recover: bool = True,
    ) -> AsyncSubscription:
        return await self._call(
            self._subscribe, AsyncSubscription, world, positions, fields, recover
        )

    async def delete_world(self, name: str) -> None:
        await self._call(_delete_world, name)

    async def list_worlds(self) -> list[WorldInfo]:
        return await self._call(info.read_worlds)

    async def world_info(self, name: str) -> WorldInfo:
        return await self._call(info.read_world, name)

    async def bodies(self, world: str) -> list[Body]:
        return await self._call(info.read_bodies, world)

    async def tracks(self, world: str) -> list[TrackInfo]:
        return await self._call(info.read_tracks, world)

    async def level(self, world: str) -> Level:
        return await self._call(info.read_level, world)

    async def server_info(self) -> ServerInfo:
        return await self._call(info.read_server)

    async def _call(
        self, function: Callable[[ClientHandle, *_Arguments], _T], *arguments: *_Arguments
    ) -> _T:
        handle = self._open_handle()
        return await asyncio.wrap_future(in_thread(lambda: function(handle, *arguments)))
