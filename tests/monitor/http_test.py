"""The HTTP ports: their routes, their guards, and peers that are slow or wrong."""

import contextlib
import re
import socket
import ssl
import subprocess
import tempfile
import time
import unittest
from pathlib import Path

from monitored import AMBIT, Monitored, fetch, unix_connection
from waiting import TIMEOUT, eventually

READER, WRITER = "reader+0123456789abcdef/=", "writer-0123456789abcdef"
DATA_PATHS = ["/metrics", "/view/worlds"]


def dial(server):
    return socket.create_connection(("127.0.0.1", server.port()), TIMEOUT)


def statuses(server, request):
    """Those of the replies that come before the server closes the connection."""
    with dial(server) as peer:
        peer.sendall(request)
        return [int(code) for code in re.findall(rb"HTTP/1.1 (\d+)", peer.makefile("rb").read())]


def threads(server):
    return len(list(Path(f"/proc/{server.pid}/task").iterdir()))


def wakeups(server):
    """How often its threads have left a CPU."""
    total = 0
    for status in Path(f"/proc/{server.pid}/task").glob("*/status"):
        with contextlib.suppress(OSError):  # The thread has ended.
            total += sum(map(int, re.findall(r"ctxt_switches:\s*(\d+)", status.read_text())))
    return total


class HttpTest(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.tokens = self.folder / "tokens"
        self.tokens.write_text(f"{READER} read-only\n{WRITER} read-write\n")

    def refusal(self, *flags):
        command = [AMBIT, "serve", "--listen", f"unix:{self.folder}/grpc", *flags]
        done = subprocess.run(command, capture_output=True, text=True, timeout=TIMEOUT, check=False)
        self.assertEqual(done.returncode, 1)
        return done.stderr

    def test_routes_and_headers_on_one_connection(self):
        with Monitored("--view") as server, contextlib.closing(server.connect()) as connection:
            expected = {"/healthz": 200, "/metrics": 200, "/view/": 200, "/view/worlds": 200}
            expected |= {"/": 302, "/view": 302, "/view/../metrics": 404, "/<script>": 404}
            for path, status in expected.items():
                reply = fetch(connection, path, Range="bytes=0-0,0-0", **{"Accept-Encoding": "br"})
                self.assertEqual((reply.status, reply.will_close), (status, False), path)
                self.assertIn("default-src 'none'", reply.headers["Content-Security-Policy"])
                self.assertEqual(reply.headers["X-Content-Type-Options"], "nosniff")
                self.assertIsNone(reply.headers["Content-Encoding"])
            self.assertEqual(fetch(connection, "/healthz", Range="bytes=0-0").body, b"ok\n")
            self.assertEqual(fetch(connection, "/view").headers["Location"], "view/")
            self.assertEqual(fetch(connection, "/healthz", "HEAD").status, 200)
            self.assertEqual(fetch(connection, "/healthz").body, b"ok\n")
            self.assertIn("HTTP listening on 127.0.0.1:", server.log)
            for method in ("POST", "PUT", "DELETE", "OPTIONS"):
                self.assertEqual(server.get("/metrics", method=method).status, 405)

    def test_the_view_is_off_unless_asked_for(self):
        with Monitored() as server:
            for path in ("/view", "/view/", "/view/worlds"):
                reply = server.get(path)
                self.assertEqual(reply.status, 404)
                self.assertIn(b"--view", reply.body)
        self.assertIn("add --http", self.refusal("--view"))

    def test_data_needs_a_token_in_the_header(self):
        with Monitored("--view", "--token-file", self.tokens, "--log-level", "debug") as server:
            for path in DATA_PATHS:
                for header in ("", "Bearer", f"Bearer {READER}x", f"Basic {READER}"):
                    reply = server.get(f"{path}?access_token={WRITER}", Authorization=header)
                    self.assertEqual(reply.status, 401, (path, header))
                    self.assertIn("Bearer", reply.headers["WWW-Authenticate"])
                for token in (READER, WRITER):
                    reply = server.get(path, Authorization=f"Bearer {token}", Host="game.example")
                    self.assertEqual(reply.status, 200)
            for path in (
                "/%6detrics",
                "/view/%77orlds",
                "/view/./worlds",
                "/view/worlds%00.js",
                "/x",
            ):
                self.assertEqual(server.get(path).status, 401, path)
            self.assertEqual(server.get("/view/", method="POST").status, 401)
            for path in ("/healthz", "/view/"):
                self.assertEqual(server.get(path).status, 200)
            server.stop()
            self.assertNotIn("0123456789abcdef", server.log)

    def test_an_open_loopback_port_answers_only_to_its_own_names(self):
        with Monitored("--view") as server:
            for path in DATA_PATHS:
                for host in ("localhost", "LocalHost:1", "127.0.0.1:80", "[::1]:80"):
                    self.assertEqual(server.get(path, Host=host).status, 200, host)
                for host in ("game.example", "localhost.example:80", "127.0.0.1.example"):
                    self.assertEqual(server.get(path, Host=host).status, 403, host)
            self.assertEqual(server.get("/healthz", Host="game.example").status, 200)

    def test_beyond_loopback_takes_guards_or_the_flag(self):
        for guards in ([], ["--token-file", self.tokens]):
            message = self.refusal("--http", "0.0.0.0:0", *guards)
            self.assertRegex(message, "--http: cannot listen on 0.0.0.0:0: .*--allow-insecure")
        with Monitored("--allow-insecure", http="0.0.0.0:0") as server:
            self.assertEqual(server.get("/metrics", Host="game.example").status, 200)

    def certificate(self, name):
        cert, key = self.folder / f"{name}.pem", self.folder / f"{name}.key"
        make = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2"
        names = ["-subj", f"/CN={name}", "-addext", "subjectAltName=DNS:localhost"]
        subprocess.run(
            [*make.split(), *names, "-out", cert, "-keyout", key], capture_output=True, check=True
        )
        return cert, key

    def test_mutual_tls_guards_all_but_the_health_port(self):
        (cert, key), friend, stranger = map(self.certificate, ("server", "friend", "stranger"))

        def as_client(identity):
            context = ssl.create_default_context(cafile=cert)
            if identity:
                context.load_cert_chain(*identity)
            return context

        flags = ["--tls-cert", cert, "--tls-key", key, "--tls-client-ca", friend[0]]
        with Monitored(*flags, "--view", "--http-health", "0.0.0.0:0") as server:
            for tls in (None, as_client(None), as_client(stranger)):
                self.assertRaises(OSError, server.get, "/metrics", tls=tls)
            self.assertIn(b"ambit_worlds 0", server.get("/metrics", tls=as_client(friend)).body)
            with as_client(friend).wrap_socket(dial(server), server_hostname="localhost") as peer:
                head = b"HEAD /healthz HTTP/1.1\r\n"
                peer.sendall(head + b"\r\n" + head + b"Connection: close\r\n\r\n")
                replies = peer.makefile("rb").read()
                self.assertEqual(replies.count(b"Content-Length: 3\r\n"), 2)
                self.assertNotIn(b"ok\n", replies)
            self.assertEqual(server.get("/healthz", "health check").body, b"ok\n")
            for path in (*DATA_PATHS, "/view/", "/"):
                self.assertEqual(server.get(path, "health check").status, 404)

    def test_a_bad_address_is_a_clear_error(self):
        with Monitored() as server:
            taken = f"127.0.0.1:{server.port()}"
            for flag in ("--http", "--http-health"):
                message = f"{flag}: cannot listen on {taken}: the address is already in use"
                self.assertIn(message, self.refusal(flag, taken))
        self.assertIn("host:port", self.refusal("--http", "70000"))

    def test_a_unix_socket_left_by_a_crash_is_replaced(self):
        path = self.folder / "http"
        with Monitored("--socket-mode", "660", http=f"unix:{path}") as server:
            eventually(path.exists)
            server.kill()
            server.start()
            eventually(lambda: "HTTP listening" in server.log)
            self.assertEqual(path.stat().st_mode & 0o777, 0o660)
            with unix_connection(str(path)) as connection:
                self.assertEqual(fetch(connection, "/metrics").status, 200)

    def test_requests_that_are_wrong_or_large_end_their_connection(self):
        get = b"GET /healthz HTTP/1.1\r\n"
        last = get + b"Connection: close\r\n\r\n"
        with Monitored() as server:
            for request, expected in [
                (get + b"\r\n" + last, [200, 200]),
                (b"GET /healthz HTTP/1.0\r\n\r\n", [200]),
                (b"\x00\xff nonsense\r\n\r\n" + last, [400]),
                (b"GET /" + b"a" * 9000 + b" HTTP/1.1\r\n\r\n" + last, [414]),
                (get + b"A: b\r\n" * 20000, [400]),
                (get + b"A: " + b"b" * 100000, [400]),
                (get + b"A: " + b"b" * 9000 + b"\r\n\r\n", [400]),
                (get + (b"A: " + b"b" * 8000 + b"\r\n") * 4 + b"\r\n" + last, [200, 200]),
                (get + (b"A: " + b"b" * 7000 + b"\r\n") * 5 + b"\r\n" + last, [400]),
                (get + b"Range: bytes=" + b"-," * 4000 + b"x\r\n\r\n", [416]),
                (get + b"Content-Length: 99999999999\r\n\r\n" + last, [200]),
                (b"POST / HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n" + last, [405]),
            ]:
                self.assertEqual(statuses(server, request), expected, request[:60])

    def test_no_thread_wakes_while_connections_are_idle(self):
        with Monitored("--view", "--http-health", "0") as server:

            def sleeps_through():
                with contextlib.closing(server.connect()) as kept, dial(server):
                    fetch(kept, "/metrics")
                    time.sleep(0.05)
                    before = wakeups(server)
                    time.sleep(0.3)
                    return wakeups(server) == before

            eventually(sleeps_through)

    def test_tls_for_http_alone_needs_that_port(self):
        cert, key = self.certificate("server")
        flags = ["--tls-http-only", "--tls-cert", cert, "--tls-key", key]
        self.assertRegex(self.refusal(*flags), "--tls-http-only: .*add --http")

    def test_stalled_peers_shut_out_neither_a_probe_nor_the_exit(self):
        with Monitored() as server, contextlib.ExitStack() as peers:
            eventually(lambda: "threads:" in server.log)
            before = threads(server)
            starts = [b"", b"GET /hea", b"GET /metrics HTTP/1.1\r\n\r\n" * 400]
            for number in range(150):
                peer = peers.enter_context(dial(server))
                peer.sendall(starts[number % 2 if number % 50 else 2])
            self.assertEqual(server.get("/healthz").status, 200)
            self.assertLess(threads(server), before + 32 + 16)  # gRPC may have started a few.
            # The probe did not wait for the others' time to run out: the last is still served.
            peer.sendall(b"lthz HTTP/1.1\r\n\r\n")
            self.assertIn(b"200 OK", peer.recv(4096))
            peers.enter_context(dial(server)).sendall(starts[2])
            self.assertEqual(server.stop(timeout=25), 0)  # A reply may otherwise take 30 s.


if __name__ == "__main__":
    unittest.main()
