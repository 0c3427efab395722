"""A real server, for the tests that are written in Python."""

import socket
import subprocess
import tempfile
import time
from pathlib import Path


class Server:
    """Runs `ambit serve` on a Unix socket of its own, within a `with` block."""

    def __init__(self, ambit):
        self._ambit = ambit
        self._directory = tempfile.TemporaryDirectory()
        self._path = Path(self._directory.name, "ambit.sock")
        self.address = f"unix:{self._path}"

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.kill()
        self._directory.cleanup()

    def start(self):
        """Returns once it is listening."""
        log = Path(self._directory.name, "log")
        with log.open("w") as output:
            command = [self._ambit, "serve", "--listen", self.address]
            self._process = subprocess.Popen(command, stdout=output, stderr=output)
        deadline = time.monotonic() + 60
        while self._process.poll() is None and time.monotonic() < deadline:
            with socket.socket(socket.AF_UNIX) as probe:
                if probe.connect_ex(str(self._path)) == 0:
                    return
            time.sleep(0.005)
        self.kill()
        raise RuntimeError(f"the server did not start: {log.read_text()}")

    @property
    def pid(self):
        return self._process.pid

    def kill(self):
        self._process.kill()
        self._process.wait()
