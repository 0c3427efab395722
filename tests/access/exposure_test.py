"""The rule for listening beyond loopback, in a network namespace that nothing else can reach."""

import fcntl
import os
import shutil
import socket
import struct
import subprocess
import sys
import unittest
from contextlib import contextmanager

from guarded import AMBIT, MUTUAL, TLS, TOKENS, TRUST, WRITER, GuardedTest

ISOLATE = ["unshare", "--map-root-user", "--net"]
SKIPPED = 77
OPEN = "0.0.0.0:7420"


def raise_loopback():
    set_flags, up = 0x8914, 1  # SIOCSIFFLAGS, IFF_UP
    with socket.socket() as handle:
        fcntl.ioctl(handle, set_flags, struct.pack("16sH22x", b"lo", up))


def add_own_address(address):
    set_address = 0x8916  # SIOCSIFADDR
    request = struct.pack("16sH2x4s16x", b"lo:1", socket.AF_INET, socket.inet_aton(address))
    with socket.socket() as handle:
        fcntl.ioctl(handle, set_address, request)


class ExposureTest(GuardedTest):
    @classmethod
    def setUpClass(cls):
        if not os.environ.get("ISOLATED"):
            raise unittest.SkipTest("run this file as a program, so that it isolates itself")
        raise_loopback()
        super().setUpClass()

    @contextmanager
    def listening(self, *flags, **variables):
        """Gives the log up to the line that says where the server listens."""
        with subprocess.Popen(
            [AMBIT, "serve", *flags], env=os.environ | variables, stderr=subprocess.PIPE, text=True
        ) as server:
            try:
                log = ""
                while "TLS: " not in log and (line := server.stderr.readline()):
                    log += line
                self.assertIn("listening on", log)
                yield log
            finally:
                server.kill()

    def test_the_default_is_loopback(self):
        with self.listening() as log:
            self.assertIn("listening on 127.0.0.1:7420", log)
            self.ambit("health", "--timeout", "60")

    def test_loopback_needs_nothing(self):
        for address in ("127.8.9.1:0", "localhost:0", "unix:socket"):
            with self.subTest(address), self.listening("--listen", address) as log:
                self.assertNotIn("--allow-insecure", log)

    def test_every_other_address_is_refused(self):
        for host in ("0.0.0.0", "0", "[::]", "192.0.2.1", "[::ffff:192.0.2.1]", "[2001:db8::1]"):
            with self.subTest(host):
                self.refused("other machines could reach it", "serve", "--listen", f"{host}:7420")
        self.refused("--allow-insecure", "serve", AMBIT_LISTEN=OPEN, AMBIT_ALLOW_INSECURE="false")

    def test_half_a_guard_is_refused_with_what_it_lacks(self):
        serve = ["serve", "--listen", OPEN]
        self.refused("Add --tls-cert and --tls-key;", *serve, *TOKENS)
        self.refused("Add --token-file or --tls-client-ca;", *serve, *TLS)
        self.refused("could reach it", *serve, *MUTUAL, "--tls-http-only", "--http", "unix:http")

    def test_a_whole_guard_will_do(self):
        for flags in ([*TLS, *TOKENS], MUTUAL):
            with self.subTest(flags), self.listening("--listen", OPEN, *flags) as log:
                self.assertNotIn("--allow-insecure", log)

    def test_so_will_the_flag_but_with_a_warning(self):
        with self.listening("--allow-insecure", AMBIT_LISTEN=OPEN) as log:
            self.assertIn("--allow-insecure", log)
            self.ambit("health", "--timeout", "60", AMBIT_LISTEN=OPEN)

    def test_a_token_leaves_loopback_only_with_tls_or_the_flag(self):
        add_own_address("192.0.2.7")
        load = ["load", "map.csv", "--token-file", "writer", "--server"]
        with self.listening("--listen", OPEN, "--allow-insecure", *TOKENS):
            for host in ("192.0.2.7", "[::ffff:192.0.2.7]", "127.0.0.1.test", "localhost.test"):
                self.refused("pass --allow-insecure", *load, f"{host}:7420")
            dump = ["dump", "--server", "192.0.2.7:7420"]
            self.refused("without TLS", *dump, AMBIT_CLIENT_TOKEN=WRITER)
            self.refused("none was sent", *dump)
            self.ambit(*load, "192.0.2.7:7420", "--allow-insecure")
            self.ambit(*load, "192.0.2.7:7420", AMBIT_CLIENT_ALLOW_INSECURE="1")
            for host in ("127.8.9.1", "localhost", "[::ffff:127.0.0.1]", "0.0.0.0"):
                self.ambit(*load, f"{host}:7420")
        with self.listening("--listen", OPEN, *TLS, *TOKENS):
            self.ambit(*load, "192.0.2.7:7420", *TRUST)


if __name__ == "__main__":
    if os.environ.get("ISOLATED"):
        unittest.main()
    if not shutil.which(ISOLATE[0]) or subprocess.run([*ISOLATE, "true"]).returncode != 0:
        print("skipped: this machine gives no network namespace")
        sys.exit(SKIPPED)
    command = [*ISOLATE, sys.executable, "-B", *sys.argv]
    os.execvpe(command[0], command, os.environ | {"ISOLATED": "1"})
