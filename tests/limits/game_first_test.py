"""Read-only clients have budgets of their own, and give way to the game at any that is shared."""

import tempfile
import unittest

from capped import ALL, CappedTest, Code, pile, row, watches

from waiting import eventually

WRITER, READER = "w" * 32, "r" * 32
ENTITIES = 100_000
FAR = 2e9
# Neighbours have one of these tags each, so a search for both must look everywhere, and finds none.
TAGS = {"tags": [1, 2] * (ENTITIES // 2)}
BOTH_TAGS = {"all_tags": {"mask": [3]}}


class GameFirstTest(CappedTest):
    def start(self, *flags, cap=1024):
        tokens = self.enterContext(tempfile.NamedTemporaryFile("w"))
        print(f"{WRITER} read-write\n{READER} read-only", file=tokens, flush=True)
        self.serve("--token-file", tokens.name, *flags, token=WRITER, cap=cap)
        self.game = self.link.stream()
        self.reader = self.connect(token=READER)

    def tick(self, **fields):
        reply = self.game.run(**fields)
        self.assertEqual((reply.error.message, reply.events.overrun.message), ("", ""))
        self.assertEqual(list(reply.events.ended), [])
        return reply

    def streams(self):
        return [self.reader.stream(method=method) for method in ("Subscribe", "Tick")]

    def ending_of(self, stream):
        """The code and the message that a subscriber's call ends with."""
        return self.failure(lambda: list(stream.call))

    def test_their_members_are_not_the_games(self):
        self.start()
        self.tick(upserts=pile(ENTITIES, FAR), watches=watches(20))
        gateway = self.reader.stream(method="Subscribe")
        self.assertEqual(gateway.run(watches=watches(100)).error.message, "")
        self.assertEqual(sum(self.tick(moves=pile(ENTITIES)).events.counts), 20 * ENTITIES)
        events = gateway.receive().events
        self.assert_names(events.overrun, "reader-share")
        self.assertGreater(len(events.ended), 80)

    def test_their_follows_and_settings_are_not_the_games(self):
        self.start("--max-watches", 400, "--max-watch-bytes", "400KiB")
        gateway, stream = self.streams()
        self.assert_names(gateway.run(follows=range(400)).error, "reader-share")
        self.assertEqual(gateway.run(follows=range(99)).error.message, "")
        listed = {"ids": {"ids": range(20_000)}}
        self.assert_names(stream.run(watches=watches(1, region=listed)).error, "reader-share")
        self.assert_names(stream.run(watches=watches(2, 900)).error, "reader-share")
        self.tick(watches=watches(400, region=listed))

    def test_a_million_follows_leave_the_game_its_watches(self):
        self.start()
        gateway = self.reader.stream(method="Subscribe")
        for first in range(0, 1_000_000, 50_000):
            refusal = gateway.run(follows=range(first, first + 50_000)).error
        self.assert_names(refusal, "reader-share")
        self.tick(watches=watches(1000, 2_000_000))

    def test_watches_that_are_costly_to_add_end(self):
        self.start()
        self.tick(upserts=row(ENTITIES) | TAGS)
        many = watches(20_000, region=BOTH_TAGS)
        # Each tooth crosses the row, so no part of the tree is decided without every polygon.
        teeth = [value for i in range(1000) for value in (100 * i, 9 * (-1) ** i)]
        comb = {"polygon": {"corners": [*teeth, 1e5, 99, 0, 99]}}
        intricate = watches(1, region={"any_of": {"operands": [comb] * 200}})
        for stream in self.streams():
            for costly in (many, intricate):
                events = stream.run(watches=costly).events
                self.assertEqual(sorted(events.ended), list(costly[0]["keys"]))
                self.assertEqual(list(events.ids), [])
                self.assert_names(events.overrun, "reader-share")
        self.assertEqual(self.info().watches, 0)

    def test_watches_that_become_costly_end_and_cheap_ones_go_on(self):
        self.start()
        self.tick(upserts=pile(ENTITIES, FAR), watches=watches(1, cap=[1], distance_from=[0, 0]))
        gateway = self.reader.stream(method="Subscribe")
        self.assertEqual(
            list(gateway.run(watches=watches(10_000, region=BOTH_TAGS)).events.ended), []
        )
        self.tick(upserts=row(ENTITIES) | TAGS)
        events = gateway.receive().events
        self.assertEqual(len(events.ended), 10_000)
        self.assertIn("limit of time", events.overrun.message)

        gateway.run(watches=watches(1, region={"sphere": {"center": [0, 5], "radius": [1]}}))
        for step in range(200):
            self.tick(moves={"ids": [7], "positions": [0, 5 + 5 * (step % 2)]})
            self.assertEqual(list(gateway.receive().events.ids), [7])

    def test_followers_whose_copies_take_too_long_are_cut_off(self):
        self.start("--max-reader-share", 1, cap=8192)
        self.tick(upserts=pile(ENTITIES, FAR), watches=watches(4))
        gateway = self.reader.stream(method="Subscribe")
        gateway.run(follows=range(4))
        self.assertEqual(len(self.tick(moves=pile(ENTITIES)).events.ids), 4 * ENTITIES)
        self.assert_names(self.ending_of(gateway), "reader-share")

    def test_their_streams_are_not_the_games(self):
        self.start("--max-streams", 8)
        held = self.streams()
        for stream in held:
            stream.run()
        self.assert_names(self.failure(self.reader.stream().run), "reader-share")
        for stream in [self.link.stream() for _ in range(6)]:
            self.assertEqual(stream.run().error.message, "")

    def test_their_connections_leave_the_game_some(self):
        self.start("--max-connections", 16)
        for _ in range(11):
            self.connect(token=READER).call("GetServerInfo")
        for _ in range(3):
            refusal = self.failure(self.connect(token=READER).call, "GetServerInfo")
            self.assert_names(refusal, "reader-share")
        # Those that were refused are closed, so the game gets the whole of its quarter.
        eventually(lambda: self.server.scrape().series("ambit_connections") == [({}, 12)])
        for stream in [self.connect(token=WRITER).stream() for _ in range(4)]:
            self.assertEqual(stream.run().error.message, "")

    def test_their_requests_and_answers_have_a_share_of_memory(self):
        self.start(cap=256)
        self.tick(upserts=row(ENTITIES))
        stream = self.reader.stream()
        large = [ALL | {"questions": 40}]
        self.assert_names(stream.run(queries=large).answers[0].error, "reader-share")
        self.assert_names(stream.run(drop_watches=range(2_000_000)).error, "reader-share")
        self.assertEqual(self.tick(queries=large).answers[0].error.message, "")
        self.tick(drop_watches=range(2_000_000))

    def test_their_watches_give_way_when_the_game_runs_short(self):
        self.start(cap=256)
        gateway = self.reader.stream(method="Subscribe")
        self.assertEqual(gateway.run(follows=range(20_000)).error.message, "")
        for first in range(0, 2_000_000, 20_000):
            if self.game.run(upserts=row(20_000, first)).error.code:
                break
        code, message = self.ending_of(gateway)
        self.assertEqual(code, Code.RESOURCE_EXHAUSTED.value[0])
        self.assertIn("short of memory for read-only clients", message)


if __name__ == "__main__":
    unittest.main()
