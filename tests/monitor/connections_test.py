"""A server that is short of descriptors, and what its health checks then say."""

import contextlib
import resource
import socket
import subprocess
import tempfile
import unittest
from pathlib import Path
from unittest import mock

import grpc

from monitored import AMBIT, Monitored, fetch
from waiting import TIMEOUT, eventually

SERVING, NOT_SERVING = b"\x08\x01", b"\x08\x02"


class ConnectionsTest(unittest.TestCase):
    def limited(self, soft, hard):
        """A program that runs ambit with those limits on descriptors."""
        program = Path(self.enterContext(tempfile.TemporaryDirectory()), "limited")
        limits = f"ulimit -Sn {soft} && ulimit -Hn {hard}"
        program.write_text(f'#!/bin/sh\n{limits} && exec "{AMBIT}" "$@"\n')
        program.chmod(0o755)
        return program

    def serve(self, soft=1024, hard=1024):
        with mock.patch("monitored.AMBIT", self.limited(soft, hard)):
            return self.enterContext(Monitored("--threads", 1))

    @contextlib.contextmanager
    def crowd(self, server, count):
        hard = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
        if hard < count + 100:
            self.skipTest("this process may not open enough sockets")
        resource.setrlimit(resource.RLIMIT_NOFILE, (hard, hard))
        with contextlib.ExitStack() as peers:
            for _ in range(count):
                peer = peers.enter_context(socket.socket(socket.AF_UNIX))
                peer.connect(server.address.removeprefix("unix:"))
            yield

    def watch_health(self, server):
        watch = server.client.channel.unary_stream("/grpc.health.v1.Health/Watch")
        statuses = watch(b"", timeout=5 * TIMEOUT, wait_for_ready=True)
        self.addCleanup(statuses.cancel)
        self.assertEqual(next(statuses), SERVING)
        return statuses

    def healthy(self, server):
        command = [AMBIT, "health", "--server", server.address, "--timeout", str(TIMEOUT)]
        return subprocess.run(command, capture_output=True, check=False).returncode == 0

    def test_it_accepts_again_after_more_clients_than_it_has_descriptors(self):
        server = self.serve()
        statuses = self.watch_health(server)
        with self.crowd(server, 1030):
            eventually(lambda: server.get("/healthz").status == 503)
            self.assertIn(b"(--max-connections)", server.get("/healthz").body)
            self.assertEqual(next(statuses), NOT_SERVING)
            self.assertFalse(self.healthy(server))
            server.client.create("those that are connected carry on")
        eventually(lambda: self.healthy(server))
        self.assertEqual(server.get("/healthz").status, 200)
        self.assertEqual(next(statuses), SERVING)
        eventually(lambda: server.scrape().series("ambit_connections") == [({}, 1)])

    def test_it_raises_its_limit(self):
        server = self.serve(soft=256)
        with self.crowd(server, 500):
            self.assertTrue(self.healthy(server))

    def test_it_accepts_again_after_the_host_had_no_descriptor_to_give(self):
        server = self.serve()
        statuses = self.watch_health(server)
        probe = self.enterContext(contextlib.closing(server.connect()))
        self.assertEqual(fetch(probe, "/healthz").status, 200)
        in_use = len(list(Path(f"/proc/{server.pid}/fd").iterdir()))
        resource.prlimit(server.pid, resource.RLIMIT_NOFILE, (in_use, 1024))
        with self.crowd(server, 20):
            eventually(lambda: b"Too many open files" in fetch(probe, "/healthz").body)
            self.assertEqual(next(statuses), NOT_SERVING)
            late = self.enterContext(contextlib.closing(server.connect()))
            late.request("GET", "/metrics")
            fetch(probe, "/healthz")  # The HTTP port has now tried to accept it.
            resource.prlimit(server.pid, resource.RLIMIT_NOFILE, (1024, 1024))
            self.assertEqual(late.getresponse().status, 200)
            self.assertEqual(next(statuses), SERVING)
            self.assertTrue(self.healthy(server))

    def test_a_limit_that_does_not_fit_stops_the_server(self):
        flags = ["--listen", "127.0.0.1:0", "--max-connections", "1000"]
        done = subprocess.run(
            [self.limited(1024, 1024), "serve", *flags],
            capture_output=True,
            text=True,
            timeout=TIMEOUT,
            check=False,
        )
        self.assertEqual(done.returncode, 1)
        self.assertRegex(done.stderr, "--max-connections: 1000 is above .* 1024 descriptors")

    def test_a_watch_hears_that_the_server_is_stopping(self):
        server = self.serve()
        statuses = self.watch_health(server)
        self.assertEqual(server.stop(), 0)
        self.assertEqual(next(statuses), NOT_SERVING)
        self.assertRaises(grpc.RpcError, next, statuses)


if __name__ == "__main__":
    unittest.main()
