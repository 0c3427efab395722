"""What the tests of access share."""

import os
import subprocess
import tempfile
import time
import unittest
from pathlib import Path

from programs import ROOT, run
from server import Server

AMBIT = Path(os.environ["AMBIT_BINARY"]).absolute()
PATIENCE = 60

# Every token has this in it, so that one search finds any leak.
MARK = "SECRET"
WRITER, READER, WRONG = (f"{MARK}-{name}" for name in ("writer", "reader", "wrong"))

TOKENS = ["--token-file", "tokens"]
TLS = ["--tls-cert", "server.pem", "--tls-key", "server.key"]
MUTUAL = [*TLS, "--tls-client-ca", "ca.pem"]
TRUST = ["--tls-ca", "ca.pem", "--tls-server-name", "ambit.test"]


def identity(name):
    return ["--tls-cert", f"{name}.pem", "--tls-key", f"{name}.key"]


def replace(name, text):
    Path("next").write_bytes(text if isinstance(text, bytes) else text.encode())
    Path("next").replace(name)


class GuardedTest(unittest.TestCase):
    """Runs among certificates and token files, and fails if a command or a log shows a token."""

    @classmethod
    def setUpClass(cls):
        os.chdir(cls.enterClassContext(tempfile.TemporaryDirectory()))
        cls.addClassCleanup(os.chdir, ROOT)
        run(ROOT / "tests/harness/certificates.sh", ".")
        replace("writer", WRITER)
        replace("reader", READER)
        replace("map.csv", "id,x,y\n7,0,0\n")

    def setUp(self):
        replace("tokens", f"{WRITER} read-write\n{READER} read-only\n")

    def serve(self, *flags, **options):
        flags = ["--threads", "1", "--log-level", "debug", *flags]
        server = self.enterContext(Server(AMBIT, flags, **options))
        self.addCleanup(lambda: self.assertNotIn(MARK, server.log))
        self.await_log(server, "listening on")
        return server

    def await_log(self, server, text):
        deadline = time.monotonic() + PATIENCE
        while text not in server.log:
            self.assertLess(time.monotonic(), deadline, f"no {text!r} in {server.log}")
            time.sleep(0.005)

    def ambit(self, *arguments, status=0, **environment):
        """Gives standard output after a success, and standard error after a failure."""
        done = subprocess.run(
            [AMBIT, *arguments],
            env=os.environ | environment,
            capture_output=True,
            text=True,
            timeout=PATIENCE,
        )
        self.assertNotIn(MARK, done.stdout + done.stderr)
        self.assertEqual(done.returncode, status, done.stderr)
        if status != 0:
            self.assertEqual(done.stdout, "")
        return done.stderr if status else done.stdout

    def refused(self, says, *arguments, **environment):
        self.assertIn(says, self.ambit(*arguments, status=1, **environment))
