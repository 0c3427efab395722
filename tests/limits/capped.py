"""A real server under a cap on its memory, with a bystander that must carry on whatever happens."""

import queue
import re
import unittest
from pathlib import Path

import grpc

from grpc_client import SERVICE
from monitored import Monitored
from waiting import TIMEOUT, eventually

Code = grpc.StatusCode
MIB = 1 << 20
EVERYWHERE = {"sphere": {"center": [0, 0], "radius": [1e9]}}
ALL = {"region": EVERYWHERE}


def row(count, first=0):
    """Entities one apart, along the first axis."""
    ids = range(first, first + count)
    positions = [0.0] * (2 * count)
    positions[::2] = ids
    return {"ids": ids, "positions": positions}


def pile(count, x=0):
    return {"ids": range(count), "positions": [x, 0] * count}


def watches(count, first=0, **settings):
    return [{"keys": range(first, first + count), "region": EVERYWHERE, **settings}]


class Link:
    """A connection of its own. A request is given as fields, with any `raw` bytes after them."""

    def __init__(self, address, token=None, compression=None):
        options = [("grpc.use_local_subchannel_pool", 1), ("grpc.http2.bdp_probe", 0)]
        self.channel = grpc.insecure_channel(address, options, compression)
        self._metadata = [("authorization", f"Bearer {token}")] if token else []

    def start(self, method, requests):
        reply = SERVICE.methods_by_name[method].output_type._concrete_class
        stub = self.channel.stream_stream(f"/ambit.v1.Ambit/{method}", None, reply.FromString)
        return stub(requests, timeout=5 * TIMEOUT, metadata=self._metadata, wait_for_ready=True)

    def call(self, method, **fields):
        (reply,) = self.start(method, iter([encode(method, **fields)]))
        return reply

    def create(self, name, **settings):
        return self.call("CreateWorld", name=name, dimensions=2, **settings)

    def stream(self, world="w", method="Tick"):
        return Stream(self, method, world)


def encode(method, raw=b"", **fields):
    request = SERVICE.methods_by_name[method].input_type._concrete_class
    return request(**fields).SerializeToString() + raw


class Stream:
    def __init__(self, link, method, world):
        self._method = method
        self._world = world
        self._requests = queue.SimpleQueue()
        self.call = link.start(method, iter(self._requests.get, None))

    def send(self, **fields):
        self._requests.put(encode(self._method, world=self._world, **fields))

    def receive(self):
        """One reply or update, whole."""
        whole = part = next(self.call)
        while part.more:
            part = next(self.call)
            whole.MergeFrom(part)
        return whole

    def run(self, **fields):
        self.send(**fields)
        return self.receive()

    def finish_sending(self):
        self._requests.put(None)

    def close(self):
        self.finish_sending()
        self.call.cancel()


class CappedTest(unittest.TestCase):
    def serve(self, *flags, cap=128, token=None):
        """Starts a server of `cap` MiB with a world "w", and a bystander in a world of its own."""
        self.server = self.enterContext(
            Monitored("--max-memory", f"{cap}MiB", "--threads", 2, *flags, token=token)
        )
        self._token = token
        self.link = self.connect()
        self.link.create("w")
        self.link.create("bystander")
        self.start_bystander()
        self.addCleanup(lambda: self.assertLess(self.peak(), cap * MIB))
        self.addCleanup(self.check_bystander)

    def connect(self, **options):
        link = Link(self.server.address, **{"token": self._token} | options)
        self.addCleanup(link.channel.close)
        return link

    def start_bystander(self, key=0):
        self._bystander = self.link.stream("bystander")
        self._there = True
        self._bystander.run(upserts=pile(1), watches=watches(1, key))

    def check_bystander(self):
        self._there = not self._there
        reply = self._bystander.run(moves=pile(1, 0 if self._there else 2e9), queries=[ALL])
        self.assertEqual(reply.error.message, "")
        self.assertEqual(list(reply.events.ids), [0])
        self.assertEqual(list(reply.answers[0].counts), [int(self._there)])

    def peak(self):
        """The most that the server has had resident, which is what gets a container killed."""
        status = Path(f"/proc/{self.server.pid}/status").read_text()
        return int(re.search(r"VmHWM:\s+(\d+) kB", status)[1]) << 10

    def info(self, world="w"):
        return self.link.call("GetWorld", name=world)

    def failure(self, call, *arguments, **fields):
        """The code and the message of a call that must fail."""
        with self.assertRaises(grpc.RpcError) as raised:
            call(*arguments, **fields)
        return raised.exception.code().value[0], raised.exception.details()

    def assert_names(self, error, limit, code=Code.RESOURCE_EXHAUSTED):
        """`error` is from a reply or from failure(). The metrics must have it too."""
        number, message = error if isinstance(error, tuple) else (error.code, error.message)
        self.assertRegex(message, rf"^\S+: .* \(--max-{limit}\)$")
        self.assertEqual(number, code.value[0])
        eventually(
            lambda: any(
                labels["limit"] == limit and count > 0
                for labels, count in self.server.scrape().series("ambit_refusals_total")
            )
        )
        self.check_bystander()

    def assert_refused(self, stream, limit, code=Code.RESOURCE_EXHAUSTED, **fields):
        """A tick, with a removal added, changes nothing and leaves its stream open."""
        before = self.info()
        reply = stream.run(**{"sequence": 77, "removes": [1 << 60]} | fields)
        self.assert_names(reply.error, limit, code)
        self.assertEqual(reply.sequence, 77)
        self.assertEqual(self.info(), before)
        self.assertEqual(stream.run().version, before.version)
