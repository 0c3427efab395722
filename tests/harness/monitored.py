"""A real server with its HTTP port, and clients of both ports."""

import contextlib
import http.client
import os
import re
import socket

from exposition import Scrape
from grpc_client import Client
from server import Server
from waiting import TIMEOUT, eventually

AMBIT = os.environ["AMBIT_BINARY"]
ODD_NAMES = [
    *("<script>", '"\n', "\\", "\\n", "\n", "\\\\", 'a"} 1\nfake{b="', "{} %s", "é€😀", " ", "?"),
    *("\r", "\\r", "\t", "\0", "\\000", "a\0b", "a\0c", "\x1b[2J", "\x7f", "\x85", "\u2028"),
]


def row_of_entities(count):
    return {"ids": range(count), "positions": [x for i in range(count) for x in (i, 0)]}


# Takes many times a threshold of 1 ms on any machine.
HEAVY = {"upserts": row_of_entities(3000)}
HEAVY["queries"] = [
    {"region": {"expression": "ids(1)"}},
    {
        "region": {"sphere": {"center": [0, 0], "radius": [1000 + i for i in range(300)]}},
        "questions": 300,
        "distance_from": [0, 0],
        "order": "ORDER_DISTANCE",
        "limit": 900,
    },
]


def fetch(connection, path, method="GET", **headers):
    """The response, with its `body` read."""
    connection.request(method, path, headers=headers)
    response = connection.getresponse()
    response.body = response.read()
    return response


def unix_connection(path):
    connection = http.client.HTTPConnection("any-name", timeout=TIMEOUT)
    connection.sock = socket.socket(socket.AF_UNIX)
    connection.sock.settimeout(TIMEOUT)
    connection.sock.connect(path)
    return contextlib.closing(connection)


class Monitored(Server):
    def __init__(self, *flags, http="0", env=None, token=None):
        self.token = token
        super().__init__(AMBIT, ["--http", http, *map(str, flags)], env)

    def __enter__(self):
        super().__enter__()
        self.client = Client(self.address, self.token)
        return self

    def __exit__(self, *details):
        self.client.channel.close()
        super().__exit__(*details)

    def port(self, what="HTTP"):
        return int(eventually(lambda: re.search(rf"{what} listening on \S+:(\d+)", self.log))[1])

    def connect(self, what="HTTP", tls=None):
        if tls:
            return http.client.HTTPSConnection(
                "localhost", self.port(), timeout=TIMEOUT, context=tls
            )
        return http.client.HTTPConnection("127.0.0.1", self.port(what), timeout=TIMEOUT)

    def get(self, path, what="HTTP", tls=None, **details):
        connection = self.connect(what, tls)
        try:
            return fetch(connection, path, **details)
        finally:
            connection.close()

    def scrape(self):
        headers = {"Authorization": f"Bearer {self.token}"} if self.token else {}
        return Scrape(self.get("/metrics", **headers).body)

    def stop(self, timeout=TIMEOUT):
        """Returns its exit code."""
        self._process.terminate()
        return self._process.wait(timeout)
