"""A server of a program's own, for tests, tools and notebooks."""

import asyncio
import os
import shutil
import socket
import subprocess
import tempfile
import threading
import time
import weakref
from pathlib import Path
from typing import Literal, Self

from ambit import _arrays
from ambit._waiting import in_thread
from ambit.errors import FailedPreconditionError, UnavailableError

_LONGEST_DIRECTORY = 90  # A socket's whole path has at most 107 bytes.
_STOP_SECONDS = 5

# Its input ends when this process does, however that happens.
_JANITOR = 'read -r _; kill -KILL "$1"; rm -rf -- "$2"'


def _find_executable(given: str | os.PathLike[str] | None) -> str:
    wanted = (
        os.fspath(given) if given is not None else os.environ.get("AMBIT_EXECUTABLE") or "ambit"
    )
    found = shutil.which(wanted)
    if found is None:
        raise FileNotFoundError(
            f"cannot find the program {wanted!r}: put `ambit` on PATH, "
            "or name it with `executable` or AMBIT_EXECUTABLE"
        )
    return str(Path(found).absolute())


def _environment() -> dict[str, str]:
    """Leaves out what is meant for a real server, such as its tokens, limits and HTTP port."""
    kept = ("AMBIT_THREADS", "AMBIT_DISTANCE")
    return {k: v for k, v in os.environ.items() if k in kept or not k.startswith("AMBIT_")}


class _Running:
    """What has to be cleaned up."""

    def __init__(self) -> None:
        parent = os.fsencode(tempfile.gettempdir())
        # A socket's path cannot hold a comma.
        fits = len(parent) + len("/ambit-12345678") < _LONGEST_DIRECTORY and b"," not in parent
        self.directory = Path(tempfile.mkdtemp(prefix="ambit-", dir=None if fits else "/tmp"))
        self.socket = self.directory / "socket"
        self.log = self.directory / "log"
        self.server: subprocess.Popen[bytes] | None = None
        self._janitor: subprocess.Popen[bytes] | None = None
        self._owner = os.getpid()

    def launch(self, command: list[str]) -> "subprocess.Popen[bytes]":
        # In sessions of their own, so that Ctrl-C reaches only the program.
        with self.log.open("ab") as log:
            self.server = subprocess.Popen(
                [*command, "--listen", f"unix:{self.socket}"],
                env=_environment(),
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )
        self._janitor = subprocess.Popen(
            ["/bin/sh", "-c", _JANITOR, "ambit-janitor", str(self.server.pid), self.directory],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )
        return self.server

    def listening(self) -> bool:
        with socket.socket(socket.AF_UNIX) as probe:
            return probe.connect_ex(str(self.socket)) == 0

    def end(self, patience: float) -> None:
        server, self.server = self.server, None
        janitor, self._janitor = self._janitor, None
        try:
            if server and patience:
                server.terminate()
                server.wait(patience)
        except subprocess.TimeoutExpired:
            pass
        finally:
            for process in filter(None, (server, janitor)):
                with process:
                    process.kill()

    def clean_up(self) -> None:
        if os.getpid() == self._owner:
            try:
                self.end(_STOP_SECONDS)
            finally:
                shutil.rmtree(self.directory, ignore_errors=True)


class LocalServer:
    """Runs `ambit serve` on a private Unix socket, for as long as a `with` or `async with` block.

    The server and its files go even if this process is killed.
    """

    def __init__(
        self,
        executable: str | os.PathLike[str] | None = None,
        *,
        threads: int | None = None,
        distance: Literal["squared", "sorted"] | None = None,
        log_level: Literal["debug", "info", "warn", "error", "off"] = "info",
        timeout: float = 30,
    ) -> None:
        """`executable` is by default AMBIT_EXECUTABLE, or else `ambit` on PATH."""
        self._command = [_find_executable(executable), "serve", "--log-level", log_level]
        if threads is not None:
            self._command += ["--threads", str(threads)]
        if distance is not None:
            self._command += ["--distance", distance]
        self._timeout = _arrays.seconds("timeout", timeout)
        self._lock = threading.RLock()
        self._running: _Running | None = None
        self._clean_up: weakref.finalize[[], LocalServer] | None = None

    @property
    def address(self) -> str:
        """For a Client. It stays the same after kill() and start()."""
        return f"unix:{self._started().socket}"

    @property
    def pid(self) -> int | None:
        return self._running.server.pid if self._running and self._running.server else None

    @property
    def log(self) -> str:
        """What the server has logged so far."""
        return self._started().log.read_text(errors="replace")

    def start(self) -> None:
        """Returns once the server is listening."""
        with self._lock:
            if self._running is None:
                self._running = _Running()
                self._clean_up = weakref.finalize(self, self._running.clean_up)
            elif self._running.server:
                raise FailedPreconditionError("the server has already been started")
            try:
                self._launch(self._running)
            except BaseException:
                self.stop()
                raise

    def kill(self) -> None:
        """Ends the server with SIGKILL, as a crash would. start() then brings up another."""
        with self._lock:
            self._started().end(patience=0)

    def stop(self) -> None:
        """Stops the server, and removes its files."""
        with self._lock:
            self._running = None
            if self._clean_up:
                self._clean_up()

    def __enter__(self) -> Self:
        self.start()
        return self

    def __exit__(self, *exception: object) -> None:
        self.stop()

    async def __aenter__(self) -> Self:
        starting = in_thread(self.start)
        try:
            await asyncio.wrap_future(starting)
        except asyncio.CancelledError:
            starting.add_done_callback(lambda _: in_thread(self.stop))
            raise
        return self

    async def __aexit__(self, *exception: object) -> None:
        await asyncio.wrap_future(in_thread(self.stop))

    def _started(self) -> _Running:
        if self._running is None:
            raise FailedPreconditionError("the server has not been started")
        return self._running

    def _launch(self, running: _Running) -> None:
        server, deadline = running.launch(self._command), time.monotonic() + self._timeout
        while not running.listening():
            if server.poll() is not None:
                raise UnavailableError(f"the server exited with {server.returncode}: {self.log}")
            if time.monotonic() > deadline:
                raise UnavailableError(f"the server is not listening in time: {self.log}")
            time.sleep(0.005)
