"""Tokens, as a stock gRPC client meets them. Methods and fields come from the proto itself."""

import queue
import unittest
from pathlib import Path

import grpc
from google.protobuf import descriptor_pb2, descriptor_pool, message_factory

from guarded import MARK, PATIENCE, READER, TOKENS, WRITER, WRONG, GuardedTest, replace
from programs import ROOT, run

Code = grpc.StatusCode
NEAR = {"sphere": {"center": [0, 0], "radius": [5]}}
ARENA = {"name": "arena", "dimensions": 2}
WATCH = {"keys": [1], "region": NEAR}

# A request that each method grants to a writer.
REQUESTS = {
    "Tick": {"world": "arena", "queries": [{"region": NEAR}]},
    "TickOnce": {"world": "arena", "queries": [{"region": NEAR}]},
    "Ask": {"world": "arena", "query": {"region": NEAR}},
    "CreateWorld": ARENA,
    "GetWorld": {"name": "arena"},
    "ListWorlds": {},
    "GetServerInfo": {},
    "Subscribe": {"world": "arena", "sequence": 1, "watches": [WATCH]},
    "CloseWriter": {"world": "arena", "writer": 6},
    "Resume": {"world": ARENA, "writer": 5, "attempt": 1},
    "DeleteWorld": {"name": "arena"},
}

ROAD = {"name": "road", "points": [0, 0, 50, 0], "left": [5], "right": [5], "open": True}
WRITES = {
    "removes": [7],
    "upserts": {"ids": [8], "positions": [0, 0]},
    "patches": [{"ids": [7], "radii": [2]}],
    "moves": {"ids": [7], "positions": [9, 9]},
    "bodies": [{"name": "ball", "centers": [0, 0], "radii": [1]}],
    "remove_bodies": ["ball"],
    "teleports": [7],
    "tracks": [ROAD],
    "remove_tracks": ["road"],
    "placings": [{"track": "road", "ids": [7]}],
    "trails": [{"id": 7, "points": [1, 0]}],
    "level": [{"geometry": {"name": "wall", "half_extents": [1, 1]}}],
    "grace": 0,
}
NOT_WRITES = (
    "more world epoch writer sequence frame time queries drop_watches watches recovery narrow_ids"
    " remembered"
)


class CallsTest(GuardedTest):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        protos = sorted((ROOT / "proto/ambit/v1").glob("*.proto"))
        run("protoc", f"-I{ROOT}/proto", "--include_imports", "-o", "descriptors", *protos)
        files = descriptor_pb2.FileDescriptorSet.FromString(Path("descriptors").read_bytes()).file
        pool = descriptor_pool.DescriptorPool()
        for file in files:
            pool.Add(file)
        cls.factory = message_factory.MessageFactory(pool)
        cls.methods = {
            method.name: method
            for file in files
            for service in pool.FindFileByName(file.name).services_by_name.values()
            for method in service.methods
        }

    def setUp(self):
        super().setUp()
        # gRPC's traces would show every header.
        self.server = self.serve(*TOKENS, env={"GRPC_TRACE": "all", "GRPC_VERBOSITY": "debug"})
        self.channel = self.enterContext(grpc.insecure_channel(self.server.address))
        self.call("CreateWorld", WRITER)
        self.call("TickOnce", WRITER, world="arena", upserts={"ids": [7], "positions": [0, 0]})

    def stream(self, path, request, header=None, channel=None):
        """Sends one request, and leaves the call open."""
        requests = queue.SimpleQueue()
        requests.put(request)
        call = (channel or self.channel).stream_stream(path)(
            iter(requests.get, None),
            metadata=[] if header is None else [("authorization", header)],
            timeout=PATIENCE,
        )
        self.addCleanup(requests.put, None)
        self.addCleanup(call.cancel)
        return call

    def open(self, name, header, /, **fields):
        method = self.methods[name]
        request = self.factory.GetPrototype(method.input_type)(**(fields or REQUESTS[name]))
        path = f"/{method.containing_service.full_name}/{name}"
        return self.stream(path, request.SerializeToString(), header)

    def call(self, method, token, /, **fields):
        reply = next(self.open(method, f"Bearer {token}", **fields))
        return self.factory.GetPrototype(self.methods[method].output_type).FromString(reply)

    def assert_ends(self, code, call):
        """It must give no message first."""
        with self.assertRaises(grpc.RpcError):
            next(call)
        self.assertEqual(call.code(), code, call.details())
        self.assertNotIn(MARK, call.details())

    def test_no_method_answers_without_a_valid_token(self):
        self.assertEqual(set(self.methods), set(REQUESTS))
        near_misses = ["", WRONG, WRITER[:-1], WRITER + "x", WRITER * 2, WRITER.lower()]
        headers = [None, "", WRITER, f"Basic {WRITER}", *(f"Bearer {t}" for t in near_misses)]
        for name in REQUESTS:
            with self.subTest(name):
                for header in headers:
                    self.assert_ends(Code.UNAUTHENTICATED, self.open(name, header))
                self.assertNotIn("error", str(self.call(name, WRITER)))

    def test_reflection_is_off_with_tokens(self):
        path = "/grpc.reflection.v1alpha.ServerReflection/ServerReflectionInfo"
        list_services = b"\x3a\x00"
        self.assert_ends(Code.UNIMPLEMENTED, self.stream(path, list_services))
        with grpc.insecure_channel(self.serve().address) as unguarded:
            self.assertIn(b"ambit.v1", next(self.stream(path, list_services, channel=unguarded)))

    def test_health_needs_no_token(self):
        serving = b"\x08\x01"
        check = self.channel.unary_unary("/grpc.health.v1.Health/Check")
        self.assertEqual(check(b"", timeout=PATIENCE), serving)

    def test_a_reader_may_call_all_that_changes_nothing(self):
        before = self.call("ListWorlds", WRITER)
        for name in REQUESTS.keys() - {"DeleteWorld", "Subscribe"}:
            with self.subTest(name):
                self.assertNotIn("error", str(self.call(name, READER)))
        self.assertEqual(self.call("Ask", READER).answers[0].ids, [7])
        self.call("TickOnce", READER, world="arena", frame=9, time=9, writer=5, sequence=1)
        header = f"Bearer {READER}"
        self.assert_ends(Code.PERMISSION_DENIED, self.open("DeleteWorld", header))
        new = {"name": "new", "dimensions": 2}
        self.assert_ends(Code.PERMISSION_DENIED, self.open("CreateWorld", header, **new))
        self.assert_ends(Code.UNAVAILABLE, self.open("Resume", header, world=new, writer=5))
        self.assertEqual(self.call("ListWorlds", WRITER), before)
        self.assertEqual(self.call("Subscribe", READER).events.ids, [7])

    def test_a_reader_may_make_no_kind_of_write(self):
        fields = self.methods["Tick"].input_type.fields_by_name
        self.assertEqual(set(fields), {*WRITES, *NOT_WRITES.split()})
        before = self.call("GetWorld", WRITER)
        for field, value in WRITES.items():
            with self.subTest(field):
                tick = {"world": "arena", "writer": 5, "sequence": 1, field: value}
                error = self.call("Tick", READER, **tick).error
                self.assertEqual(error.code, Code.PERMISSION_DENIED.value[0], error.message)
                once = self.open("TickOnce", f"Bearer {READER}", **tick)
                self.assert_ends(Code.PERMISSION_DENIED, once)
        self.assertEqual(self.call("GetWorld", WRITER), before)

    def test_a_reader_cannot_make_a_writers_tick_look_like_a_resend(self):
        self.call("Tick", READER, world="arena", writer=5, sequence=100)
        self.call("TickOnce", WRITER, world="arena", writer=5, sequence=1, removes=[7])
        self.assertEqual(self.call("GetWorld", WRITER).entities, 0)

    def test_streams_end_when_their_token_is_withdrawn_or_loses_a_right(self):
        both = f"{WRITER} read-write\n{READER} read-only\n"
        replace("tokens", f"{both}{MARK}-kept read-only\n")
        kept = self.open("Subscribe", f"Bearer {MARK}-kept")
        doomed = [self.open("Subscribe", f"Bearer {READER}"), self.open("Tick", f"Bearer {WRITER}")]
        for call in (kept, *doomed):
            next(call)
        replace("tokens", f"{WRITER} read-only\n{MARK}-kept read-only\n{MARK}-new read-write\n")
        for call in doomed:
            self.assert_ends(Code.CANCELLED, call)
        self.assert_ends(Code.UNAUTHENTICATED, self.open("GetWorld", f"Bearer {READER}"))
        self.call("TickOnce", f"{MARK}-new", world="arena", removes=[7])
        self.assertTrue(next(kept))

    def test_a_broken_or_missing_file_leaves_the_tokens_as_they_were(self):
        for spoil in (lambda: replace("tokens", f"{WRONG} admin"), Path("tokens").unlink):
            spoil()
            self.call("GetWorld", READER)
            self.assert_ends(Code.UNAUTHENTICATED, self.open("GetWorld", f"Bearer {WRONG}"))
        for cause in ("tokens: line 1: expected a token", "there is no such file"):
            self.await_log(self.server, f"keeping the tokens as they were: --token-file: {cause}")


if __name__ == "__main__":
    unittest.main()
