"""Requests that would take far more memory than the server has. Its peak must stay within that."""

import gzip
import unittest

import grpc
from capped import ALL, EVERYWHERE, MIB, CappedTest, Code, encode, pile, row, watches

EMPTY_QUERY = encode("Tick", queries=[{}])
PLAIN_QUERY = encode("Tick", queries=[{"region": {"all_of": {}}}])


def field(number, contents):
    """A field that has a length, and a number below 16."""
    size, length = len(contents), b""
    while size >= 128:
        size, length = size >> 7, length + bytes([size & 127 | 128])
    return bytes([number << 3 | 2]) + length + bytes([size]) + contents


class SwellingRequestTest(CappedTest):
    def setUp(self):
        self.serve()
        self.stream = self.connect().stream()

    def test_messages_that_are_tiny_on_the_wire(self):
        for name, raw in {
            "queries": EMPTY_QUERY * 900_000,
            "patches": encode("Tick", patches=[{}]) * 900_000,
            "operands": field(12, field(1, field(1, field(1, b"") * 3_000_000))),
            "names": field(14, b"") * 3_000_000,
            "varints": field(9, field(6, b"\1" * 12_000_000)),
            "expressions": encode(
                "Tick", queries=[{"region": {"expression": "all or " * 4000 + "all"}}]
            )
            * 300,
        }.items():
            with self.subTest(name):
                self.assert_refused(self.stream, "memory", raw=raw)

    def test_unknown_fields_take_no_memory(self):
        self.assertEqual(self.stream.run(raw=b"\xf8\x07\x00" * 3_000_000).error.message, "")

    def test_sizes_on_either_side_of_the_refusal(self):
        for one in (
            PLAIN_QUERY,
            encode("Tick", watches=[{}]),
            encode("Tick", patches=[{"ids": [1]}]),
        ):
            count = 8000
            while "--max-" not in (error := self.stream.run(raw=one * count).error).message:
                count = count * 3 // 2
            self.assertGreater(count, 8000)
            self.assert_names(error, "memory")

    def test_a_tick_of_endless_parts(self):
        part = encode("Tick", more=True, raw=PLAIN_QUERY * 5000)
        for _ in range(150):
            self.stream.send(raw=part, sequence=77)
        self.assert_refused(self.stream, "memory")

    def test_a_message_that_is_larger_than_memory(self):
        code, _ = self.failure(self.stream.run, raw=field(8, bytes(160 * MIB)))
        self.assertEqual(code, Code.RESOURCE_EXHAUSTED.value[0])
        # gRPC makes room by ending a call of each connection in turn.
        self.start_bystander(key=1)

    def test_compressed_requests_work_but_do_not_swell(self):
        for compression in grpc.Compression.Gzip, grpc.Compression.Deflate:
            stream = self.connect(compression=compression).stream()
            reply = stream.run(upserts=row(5000), queries=[ALL])
            self.assertEqual(sorted(reply.answers[0].ids), list(range(5000)))
        bomb = gzip.compress(field(8, bytes(130 * MIB)), 1)
        self.assert_names(self.failure(next, self.link.start("Tick", iter([bomb]))), "memory")
        self.assertIn(
            "not valid gzip", self.failure(next, self.link.start("Tick", iter([bomb[:99]])))[1]
        )

    def test_tracks_of_few_points_and_many_segments(self):
        road = {"points": [0, 0, 1e6, 0], "left": [1], "right": [1], "open": True, "spacing": 1}
        self.assert_refused(
            self.stream, "memory", tracks=[road | {"name": name} for name in "abcdefg"]
        )


class SwellingAnswerTest(CappedTest):
    def setUp(self):
        self.serve()
        self.stream = self.connect().stream()
        self.assertEqual(self.stream.run(upserts=pile(20_000)).error.message, "")

    def test_questions_that_each_select_everything(self):
        for more in {}, {"fields": {"positions": True, "bodies": True}}, {"order": "ORDER_ID"}:
            query = {"questions": 10_000, "region": EVERYWHERE} | more
            heavy, light = self.stream.run(queries=[query, ALL | {"count_only": True}]).answers
            self.assertRegex(heavy.error.message, r"\(--max-(result-bytes|memory)\)")
            self.assertEqual(list(light.counts), [20_000])

    def test_millions_of_questions(self):
        self.assert_refused(
            self.stream, "memory", queries=[ALL | {"questions": 9_000_000, "limit": 0}]
        )

    def test_all_pairs_of_a_pile(self):
        for pairs in {}, {"standing": 1}, {"seconds": 1}:
            (answers,) = self.stream.run(queries=[{"pairs": pairs}]).answers
            self.assert_names(answers.failures[0].error, "pairs")

    def test_watches_that_each_select_everything(self):
        for stream in self.stream, self.connect().stream(method="Subscribe"):
            events = stream.run(watches=watches(10_000)).events
            self.assertGreater(len(events.ended), 9900)
            self.assertRegex(events.overrun.message, r"\(--max-(watch-members|memory)\)")

    def test_many_readers_that_stall_on_large_answers(self):
        streams = [self.link.stream() for _ in range(12)]
        for stream in streams:
            stream.send(queries=[{"questions": 100, "region": EVERYWHERE}])
        errors = [next(stream.call).answers[0].error for stream in streams]
        self.assertIn("", [error.message for error in errors])
        self.assert_names(next(error for error in errors if error.code), "memory")


class CrowdTest(CappedTest):
    """Each stream takes little, but together they would take half as much again as there is."""

    STREAMS = 900

    def setUp(self):
        self.serve(cap=256)

    def assert_some_refused(self, errors):
        refusals = {error for error in errors if error != (0, "")}
        self.assertTrue(refusals)
        for refusal in refusals:
            self.assert_names(refusal, "memory")

    def test_small_ticks_that_are_left_unfinished(self):
        pacer, *streams = [self.link.stream() for _ in range(self.STREAMS)]
        sizes = 15_000, 8000, 4000, 2000  # Each is small work, with those before it.
        parts = [encode("Tick", more=True, removes=range(ids)) for ids in sizes]
        for stream in streams:
            stream.run()
        for stream in streams:
            for part in parts:
                stream.send(raw=part)
            pacer.run()  # Which keeps messages from piling up on the way.
        errors = [stream.run().error for stream in streams]
        self.assert_some_refused((error.code, error.message) for error in errors)

    def test_small_answers_that_are_not_read(self):
        def first_error(call):
            try:
                error = next(call).answers[0].error
            except grpc.RpcError:
                return call.code().value[0], call.details()
            return error.code, error.message

        self.link.stream().run(upserts=pile(12_000))
        link, asking = self.connect(), [encode("Tick", world="w", queries=[ALL])] * 8
        calls = []
        errors = []
        for _ in range(self.STREAMS):
            calls.append(link.start("Tick", iter(asking)))
            errors.append(first_error(calls[-1]))
        self.assert_some_refused(errors)


class FillingTest(CappedTest):
    def setUp(self):
        self.serve()

    def test_entities_until_refused_which_can_all_still_move_and_go(self):
        stream = self.link.stream()
        count = 0
        while not (error := stream.run(upserts=row(10_000, count)).error).code:
            count += 10_000
        self.assert_names(error, "memory")
        self.assertGreater(count, 150_000)
        self.assertEqual(self.info().entities, count)
        for first in range(0, count, 10_000):
            stream.send(
                moves=row(10_000, first) | {"ids": range(count - first - 10_000, count - first)},
                more=True,
            )
        self.assertEqual(stream.run().error.message, "")
        self.assertEqual(stream.run(removes=range(20_000)).error.message, "")
        self.assertEqual(stream.run(upserts=row(10_000, count)).error.message, "")

    def test_history_is_paid_for_before_it_fills(self):
        self.link.create("long", history=256)
        stream = self.link.stream("long")
        count = 0
        while not (error := stream.run(upserts=row(500, count)).error).code:
            count += 500
        self.assert_names(error, "memory")
        for frame in range(300):
            self.assertEqual(stream.run(frame=frame, moves=row(count)).error.message, "")

    def test_worlds_that_are_empty_but_for_their_history(self):
        def fill():
            for name in map(str, range(100)):
                self.link.create(name, history=1024)
                self.link.call("TickOnce", world=name, upserts=row(1))
                ticks = [encode("Tick", world=name, frame=frame) for frame in range(1030)]
                self.assertEqual(len(list(self.link.start("Tick", iter(ticks)))), 1030)

        self.assert_names(self.failure(fill), "memory")

    def test_the_watches_of_many_worlds_that_grow_together(self):
        streams = []
        for name in map(str, range(16)):
            self.link.create(name)
            streams.append(self.link.stream(name))
            self.assertEqual(
                streams[-1].run(upserts=pile(1000, 2e9), watches=watches(400)).error.message, ""
            )
        overruns = [stream.run(moves=pile(1000)).events.overrun for stream in streams]
        self.assert_names(next(each for each in overruns if each.code), "memory")

    def test_subscribers_that_never_read_are_cut_off(self):
        writer = self.link.stream()
        writer.run(upserts=pile(20_000), watches=watches(1))
        stalled = self.connect()
        gateways = [stalled.stream(method="Subscribe") for _ in range(30)]
        for gateway in gateways:
            gateway.run(follows=[0])
        for tick in range(24):
            reply = writer.run(moves=pile(20_000, 0 if tick % 2 else 2e9))
            self.assertEqual((len(reply.events.ids), reply.error.message), (20_000, ""))
        self.link.call("DeleteWorld", name="w")
        ends = [self.failure(list, gateway.call) for gateway in gateways]
        self.assert_names(max(ends), "memory")

    def test_hundreds_of_subscribers_that_each_get_a_copy(self):
        writer, link = self.link.stream(), self.connect()
        writer.run(upserts=pile(8000, 2e9), watches=watches(1))
        following = [encode("Subscribe", world="w", follows=[0])]
        gateways = [link.start("Subscribe", iter(following)) for _ in range(500)]
        for gateway in gateways:
            next(gateway)
        self.assertEqual(len(writer.run(moves=pile(8000)).events.ids), 8000)
        cut_off = []
        for gateway in gateways:
            try:
                self.assertEqual(len(next(gateway).events.ids), 8000)
            except grpc.RpcError:
                cut_off.append((gateway.code().value[0], gateway.details()))
        self.assertIn(len(cut_off), range(1, 450))
        self.assert_names(cut_off[0], "memory")

    def test_streams_until_refused(self):
        link = self.connect()
        # They finish sending at once, which spares this process a thread for each.
        calls = [
            link.start("Subscribe", iter([encode("Subscribe", world="w")])) for _ in range(1024)
        ]
        self.assert_names(self.failure(lambda: [next(call) for call in calls]), "streams")


if __name__ == "__main__":
    unittest.main()
