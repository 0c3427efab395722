"""A real server, for the tests that are written in Python."""

import os
import socket
import subprocess
import tempfile
import time
from pathlib import Path


class Server:
    """Runs `ambit serve` on a Unix socket of its own, within a `with` block.

    With `tcp`, it is on a free loopback port instead, which it keeps when it is started again.
    """

    def __init__(self, ambit, flags=(), env=None, tcp=False):
        self._ambit = ambit
        self.flags = list(flags)
        self._env = os.environ | (env or {})
        self._directory = tempfile.TemporaryDirectory()
        self._path = Path(self._directory.name, "ambit.sock")
        self._log = Path(self._directory.name, "log")
        self._family, self._place = socket.AF_UNIX, str(self._path)
        self.address = f"unix:{self._path}"
        if tcp:
            # Bound but not listening, which keeps others off the port and lets the server have it.
            self._reservation = socket.socket()
            self._reservation.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
            self._reservation.bind(("127.0.0.1", 0))
            self._family, self._place = socket.AF_INET, self._reservation.getsockname()
            self.address = f"127.0.0.1:{self._place[1]}"

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.kill()
        self._directory.cleanup()
        if self._family == socket.AF_INET:
            self._reservation.close()

    def start(self):
        """Returns once it is listening."""
        with self._log.open("w") as output:
            command = [self._ambit, "serve", "--listen", self.address, *self.flags]
            self._process = subprocess.Popen(command, env=self._env, stdout=output, stderr=output)
        deadline = time.monotonic() + 60
        while self._process.poll() is None and time.monotonic() < deadline:
            with socket.socket(self._family) as probe:
                if probe.connect_ex(self._place) == 0:
                    return
            time.sleep(0.005)
        self.kill()
        raise RuntimeError(f"the server did not start: {self.log}")

    @property
    def log(self):
        """What it has logged since it last started."""
        return self._log.read_text(errors="replace")

    @property
    def pid(self):
        return self._process.pid

    def kill(self):
        self._process.kill()
        self._process.wait()
