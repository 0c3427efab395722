"""A read-only token can change nothing."""

import tempfile
import unittest

from capped import ALL, CappedTest, Code, row, watches

from grpc_client import SERVICE

WRITER, READER = "w" * 32, "r" * 32
DENIED = Code.PERMISSION_DENIED.value[0]
BODY = {"name": "body", "centers": [0, 0], "radii": [1]}
ROAD = {"name": "road", "points": [0, 0, 100, 0], "left": [1], "right": [1], "open": True}
WRITES = {
    "removes": [0],
    "upserts": row(1, 50),
    "patches": [{"ids": [0], "tags": [1]}],
    "moves": {"ids": [0], "positions": [9, 9]},
    "bodies": [BODY | {"name": "other"}],
    "remove_bodies": ["body"],
    "teleports": [0],
    "tracks": [ROAD | {"name": "other"}],
    "remove_tracks": ["road"],
    "placings": [{"track": "road", "ids": [0]}],
    "trails": [{"id": 0, "points": [1, 1]}],
    "level": [{"geometry": {"name": "wall", "half_extents": [1, 1]}}],
    "grace": 0,
}
HARMLESS = {
    *("more", "world", "epoch", "writer", "sequence", "frame", "time", "recovery"),
    *("queries", "watches", "drop_watches", "narrow_ids", "remembered"),
}


class ReaderTest(CappedTest):
    def setUp(self):
        tokens = self.enterContext(tempfile.NamedTemporaryFile("w"))
        print(f"{WRITER} read-write\n{READER} read-only", file=tokens, flush=True)
        self.serve("--token-file", tokens.name, token=WRITER, cap=1024)
        self.link.call("DeleteWorld", name="w")
        self.instance = self.link.create("w", history=4).instance
        self.writer = self.link.stream()
        self.write(1, upserts=row(3), bodies=[BODY], tracks=[ROAD], watches=watches(1))
        self.reader = self.connect(token=READER)
        self.before = self.state()

    def write(self, sequence, **fields):
        recovery = {"instance": self.instance}
        reply = self.writer.run(
            writer=5, sequence=sequence, recovery=recovery, frame=sequence, **fields
        )
        self.assertEqual(
            (reply.error.message, reply.duplicate, reply.restoring), ("", False, False)
        )
        return reply

    def state(self):
        worlds = [world.name for world in self.link.call("ListWorlds").worlds]
        info = self.link.call("GetWorld", name="w", bodies=True, tracks=True)
        info.ClearField("watches")
        everything = ALL | {
            "order": "ORDER_ID",
            "fields": {"positions": True, "tags": True, "tracks": True},
        }
        return worlds, info, self.link.call("TickOnce", world="w", queries=[everything])

    def tearDown(self):
        self.assertEqual(self.state(), self.before)
        self.assertIn(0, self.write(2, upserts=row(1, 3)).events.keys)

    def test_each_write_is_denied(self):
        fields = SERVICE.methods_by_name["Tick"].input_type.fields_by_name
        self.assertEqual(set(fields), set(WRITES) | HARMLESS)
        stream = self.reader.stream()
        for name, value in WRITES.items():
            with self.subTest(name):
                tick = {"writer": 6, "sequence": 1, name: value}
                self.assertEqual(stream.run(**tick).error.code, DENIED)
                self.assertEqual(
                    self.failure(self.reader.call, "TickOnce", world="w", **tick)[0], DENIED
                )
                if name != "grace":
                    stream.send(more=True)
                    self.assertEqual(stream.run(**tick).error.code, DENIED)
        self.assertEqual(list(stream.run(queries=[ALL]).answers[0].counts), [3])

    def test_worlds_are_neither_made_nor_deleted(self):
        self.assertEqual(self.failure(self.reader.create, "new")[0], DENIED)
        self.assertEqual(self.failure(self.reader.call, "DeleteWorld", name="w")[0], DENIED)
        self.failure(
            self.reader.call, "Resume", world={"name": "new", "dimensions": 2}, writer=6, attempt=1
        )
        self.assertEqual(self.reader.create("w", history=4).entities, 3)

    def test_a_clock_makes_no_version(self):
        self.assertEqual(
            self.reader.stream().run(frame=99, time=99).version, self.before[1].version
        )

    def test_a_writer_cannot_be_spoken_for_or_waited_for(self):
        awaited = {"instance": 1, "writers": [8], "patience": 600}
        world = {"name": "w", "dimensions": 2, "history": 4}
        self.reader.call("Resume", world=world, writer=5, attempt=9, **awaited)
        self.reader.stream(method="Subscribe").run(rejoin=awaited | {"dimensions": 2})
        recovery = {"instance": self.instance, "attempt": 9, "kind": "KIND_RESTORE"}
        self.reader.stream().run(writer=5, sequence=99, recovery=recovery)

    def test_a_writer_keeps_its_watches_and_may_have_any_key(self):
        stream = self.reader.stream()
        taking = stream.run(writer=5, sequence=99, watches=watches(1))
        self.assertEqual(taking.error.code, Code.ALREADY_EXISTS.value[0])
        self.assertEqual(len(stream.run(drop_watches=[0], watches=watches(1, 7)).events.ids), 3)
        self.assertEqual(list(self.writer.run(watches=watches(1, 7)).events.counts), [3])
        self.assertEqual(list(stream.run().events.ended), [7])


if __name__ == "__main__":
    unittest.main()
