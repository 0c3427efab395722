"""The log's two formats, its slow ticks, and a reader that has stalled."""

import fcntl
import json
import os
import re
import subprocess
import tempfile
import unittest
from datetime import UTC, datetime, timedelta
from pathlib import Path

import grpc

from exposition import Scrape
from grpc_client import Client
from monitored import AMBIT, HEAVY, ODD_NAMES, Monitored, fetch, unix_connection
from waiting import TIMEOUT, eventually


def send_a_name_that_is_not_utf8(client):
    """Protobuf logs each of these itself."""
    try:
        client.channel.unary_unary("/grpc.health.v1.Health/Check")(b"\n\x01\xff", TIMEOUT)
    except grpc.RpcError as error:
        assert error.code() != grpc.StatusCode.DEADLINE_EXCEEDED


def slow_lines(server):
    return [line for line in server.log.split("\n")[:-1] if "slow tick" in line]


class LogTest(unittest.TestCase):
    def test_every_line_is_json_whoever_wrote_it(self):
        flags = ["--log-format", "json", "--log-level", "debug"]
        with Monitored(*flags, env={"GRPC_VERBOSITY": "debug"}) as server:
            server.client.create("arena")
            send_a_name_that_is_not_utf8(server.client)
            self.assertEqual(server.stop(), 0)
            lines = [json.loads(line) for line in server.log.splitlines()]
        for line in lines:
            self.assertEqual(list(line)[:3], ["time", "level", "message"])
            age = datetime.now(UTC) - datetime.fromisoformat(line["time"])
            self.assertLess(abs(age), timedelta(minutes=10))
        self.assertEqual({line.get("source") for line in lines}, {None, "grpc", "protobuf"})
        self.assertIn(("info", "stopped"), [(line["level"], line["message"]) for line in lines])

    def test_a_failure_to_start_is_json_too(self):
        command = [AMBIT, "serve", "--log-format", "json", "--listen", 'no"where\n']
        done = subprocess.run(command, capture_output=True, timeout=TIMEOUT, check=False)
        line = json.loads(done.stderr)
        self.assertEqual((done.returncode, line["level"]), (1, "error"))
        self.assertIn("cannot listen on no", line["message"])

    def test_a_slow_tick_names_the_world_and_the_query_in_either_format(self):
        name = "".join(ODD_NAMES)
        for style in ("text", "json"):
            with (
                self.subTest(style),
                Monitored("--slow-tick-ms", 1, "--log-format", style) as server,
            ):
                server.client.create(name)

                def blame_the_heavy_query(server=server):
                    server.client.call("TickOnce", world=name, **HEAVY)
                    return [line for line in slow_lines(server) if "was query 1" in line]

                line = eventually(blame_the_heavy_query)[0]
                self.assertTrue(line.isprintable(), line)
                if style == "json":
                    fields = json.loads(line)
                else:
                    pairs = re.findall(r' (\w+)=("(?:[^"\\]|\\.)*"|\S+)', line)
                    fields = {key: json.loads(value) for key, value in pairs}
                expected = {"world": name, "cause": "queries", "query": 1, "query_kind": "nearest"}
                expected |= {"query_questions": 300, "query_region": "sphere(0,0; 1000)"}
                expected |= {"entities": 3000, "rows_written": 3000, "questions": 301}
                self.assertEqual({key: fields[key] for key in expected}, expected)

    def test_slow_ticks_that_get_no_line_are_counted_in_the_next(self):
        with Monitored("--slow-tick-ms", 1, "--log-format", "json") as server:
            server.client.create("arena")

            def skip_some():
                server.client.call("TickOnce", world="arena", **HEAVY)
                return any(json.loads(line)["unlogged"] for line in slow_lines(server))

            eventually(skip_some)
            self.assertGreater(
                server.scrape().value("ambit_slow_ticks_total"), len(slow_lines(server))
            )

    def test_a_stalled_reader_holds_up_neither_ticks_nor_the_exit(self):
        reader, writer = os.pipe()
        self.addCleanup(os.close, reader)
        os.write(writer, bytes(fcntl.fcntl(writer, fcntl.F_GETPIPE_SZ)))
        folder = self.enterContext(tempfile.TemporaryDirectory())
        flags = ["--listen", f"unix:{folder}/grpc", "--http", f"unix:{folder}/http"]
        process = subprocess.Popen([AMBIT, "serve", *flags, "--slow-tick-ms", "1"], stderr=writer)
        os.close(writer)
        self.addCleanup(process.wait)
        self.addCleanup(process.kill)
        eventually(lambda: Path(folder, "http").exists())
        client = Client(f"unix:{folder}/grpc")
        self.addCleanup(client.channel.close)
        client.create("arena")
        for _ in range(1100):
            send_a_name_that_is_not_utf8(client)
        for _ in range(2):
            self.assertTrue(client.call("TickOnce", world="arena", **HEAVY).answers)
        with unix_connection(f"{folder}/http") as connection:
            scrape = Scrape(fetch(connection, "/metrics").body)
        self.assertGreater(scrape.value("ambit_log_lines_dropped_total"), 0)
        process.terminate()
        self.assertEqual(process.wait(TIMEOUT), 0)
        self.assertEqual(list(Path(folder).iterdir()), [])


if __name__ == "__main__":
    unittest.main()
