"""Each limit, at its value and just past it; and the table that describes them."""

import re
import subprocess
import unittest

from capped import ALL, EVERYWHERE, CappedTest, Code, encode, pile, row, watches

from monitored import AMBIT
from programs import ROOT
from waiting import eventually


def nested(depth):
    region = EVERYWHERE
    for _ in range(depth - 1):
        region = {"negation": region}
    return region


def union(parts):
    return {"any_of": {"operands": [EVERYWHERE] * (parts - 1)}}


class TableTest(unittest.TestCase):
    def flags(self):
        usage = subprocess.check_output([AMBIT, "serve", "--help"], text=True)
        return re.findall(
            r"--max-(\S+) \S+ \(Env:\S+\) (.*?) \(default: (.*?)\)", " ".join(usage.split())
        )

    def test_the_manual_has_each_flag_with_its_words_and_default(self):
        manual = (ROOT / "docs/limits.md").read_text()
        rows = re.findall(r"^\| `--max-(\S+)` \| (.*?) \| (.*?) \|", manual, re.MULTILINE)

        def as_in_usage(default):
            default = re.sub(r"(?<=\d)(,(?=\d)| (?=.iB))", "", default.replace("The ", "the "))
            return re.sub(r", or memory ÷ .*", ", or less with little memory", default)

        self.assertEqual(
            [(name, words, as_in_usage(usual)) for name, words, usual in rows], self.flags()
        )

    def test_each_flag_is_tried_here(self):
        have_own_files = {"memory", "reader-share"}
        tried = {name.removeprefix("test_").replace("_", "-") for name in vars(EachLimitTest)}
        self.assertEqual({name for name, _, _ in self.flags()} - tried, have_own_files)

    def test_a_bad_value_stops_the_server_with_the_reason(self):
        for flag, value, reason in [
            ("--max-memory", "1MiB", "below 64MiB"),
            ("--max-memory", "lots", "not a size"),
            ("--max-memory", "99999999999Ti", "above"),
            ("--max-worlds", "0", "below 1"),
            ("--max-region-depth", "65", "above 64"),
        ]:
            command = [AMBIT, "serve", "--listen", "127.0.0.1:0", flag, value]
            done = subprocess.run(command, capture_output=True, text=True, timeout=60)
            self.assertNotEqual(done.returncode, 0)
            self.assertRegex(done.stderr, f"{flag}.*{reason}")


class EachLimitTest(CappedTest):
    def limited(self, limit, value, entities=0):
        self.serve(f"--max-{limit}", value)
        self.stream = self.link.stream()
        self.accept(upserts=row(entities))

    def accept(self, **fields):
        reply = self.stream.run(**fields)
        self.assertEqual(reply.error.message, "")
        return reply

    def assert_invalid(self, limit, region, expression):
        """The region refuses its tick, and the expression fails only its query."""
        self.assert_refused(self.stream, limit, Code.INVALID_ARGUMENT, queries=[{"region": region}])
        (answers,) = self.accept(queries=[{"region": {"expression": expression}}]).answers
        self.assert_names(answers.error, limit, Code.INVALID_ARGUMENT)

    def test_request_bytes(self):
        self.limited("request-bytes", "64KiB")
        self.accept(upserts=row(2700))
        self.assert_refused(self.stream, "request-bytes", upserts=row(2800))
        self.stream.send(upserts=row(1, 5000), more=True, sequence=77)
        self.stream.send(upserts=row(2800), more=True)
        self.assert_refused(self.stream, "request-bytes")
        once = self.failure(self.link.call, "TickOnce", world="w", upserts=row(2800))
        self.assert_names(once, "request-bytes")
        gateway = self.link.stream(method="Subscribe")
        gateway.run()
        self.assert_names(gateway.run(follows=range(9000)).error, "request-bytes")
        self.assertEqual(len(gateway.run(watches=watches(1)).events.ids), 2700)

    def test_tick_bytes(self):
        self.limited("tick-bytes", "64KiB")
        self.stream.send(upserts=row(1350), more=True)
        self.accept(upserts=row(1350, 1350))
        self.stream.send(upserts=row(1400), more=True, sequence=77)
        self.assert_refused(self.stream, "tick-bytes", upserts=row(1400, 1400))

    def test_obstacles(self):
        def place(*ids):
            return {"upserts": {"ids": ids, "geometries": ["wall"] * len(ids)}}

        self.limited("obstacles", 2)
        self.accept(level=[{"geometry": {"name": "wall", "half_extents": [1, 1]}}, place(1, 2)])
        self.assert_refused(self.stream, "obstacles", level=[place(3)])
        self.accept(level=[place(3) | {"removes": [1]}])

    def test_triangles(self):
        def define(name):
            return {"geometry": {"name": name, "half_extents": [1, 1]}}

        self.limited("triangles", 12)
        self.accept(level=[define("wall")])
        self.assert_refused(self.stream, "triangles", level=[define("door")])
        self.accept(level=[{"remove_geometries": ["wall"]}, define("door")])

    def test_messages(self):
        self.limited("messages", 4)
        self.accept(queries=[ALL] * 4)
        self.assert_refused(self.stream, "messages", queries=[ALL] * 5)
        self.stream.send(queries=[ALL] * 3, more=True, sequence=77)
        self.assert_refused(self.stream, "messages", queries=[ALL] * 2)

    def test_connections(self):
        self.limited("connections", 2)
        second = self.connect()
        eventually(lambda: self.server.scrape().series("ambit_connections") == [({}, 1)])
        second.create("w")
        self.assert_names(self.failure(self.connect().create, "w"), "connections")
        second.channel.close()
        eventually(lambda: self.server.get("/healthz").status == 200)
        self.connect().create("w")

    def test_streams(self):
        self.limited("streams", 2)
        for method in ("Tick", "Subscribe"):
            self.assert_names(self.failure(self.link.stream(method=method).run), "streams")
        self.stream.finish_sending()
        self.assertEqual(list(self.stream.call), [])
        self.assertEqual(self.link.stream().run().error.message, "")

    def test_calls(self):
        self.limited("calls", 1)
        # Whichever comes first keeps the seat while it waits for its request.
        calls = [self.link.stream(method="TickOnce") for _ in range(2)]
        refused = eventually(lambda: [each for each in calls if each.call.done()])[0]
        self.assert_names(self.failure(refused.receive), "calls")
        calls.remove(refused)
        calls[0].send()
        self.assertEqual(len(list(calls[0].call)), 1)
        self.assertEqual(self.info().name, "w")

    def test_worlds(self):
        self.limited("worlds", 2)
        self.assert_names(self.failure(self.link.create, "third"), "worlds")
        resume = {"world": {"name": "third", "dimensions": 2}, "writer": 1, "attempt": 1}
        self.assert_names(self.failure(self.link.call, "Resume", **resume), "worlds")
        self.link.create("w")
        self.link.call("DeleteWorld", name="w")
        self.link.create("third")

    def test_entities(self):
        self.limited("entities", 10, entities=10)
        self.assert_refused(self.stream, "entities", upserts=row(2, 9))
        self.accept(removes=[0], upserts=row(2, 9))

    def test_history(self):
        self.limited("history", 8)
        self.link.create("short", history=8)
        self.assert_names(self.failure(self.link.create, "long", history=9), "history")
        endless = self.failure(self.link.create, "long", history=1025)
        self.assert_names(endless, "history", Code.INVALID_ARGUMENT)

    def test_owners(self):
        self.limited("owners", 1)
        self.accept(writer=1, sequence=1, grace=60, upserts=row(1))
        self.assert_refused(self.stream, "owners", writer=2, grace=60, upserts=row(1, 1))

    def test_watches(self):
        self.limited("watches", 3)
        self.accept(watches=watches(3))
        self.assert_refused(self.stream, "watches", watches=watches(2, 2))
        self.assert_names(self.link.stream(method="Subscribe").run(follows=[0]).error, "watches")
        self.accept(drop_watches=[0], watches=watches(2, 2))

    def test_watch_bytes(self):
        self.limited("watch-bytes", "64KiB")
        self.accept(watches=watches(1, always={"ids": range(1000)}))
        self.assert_refused(
            self.stream, "watch-bytes", watches=watches(1, 1, always={"ids": range(9000)})
        )

    def test_watch_members(self):
        self.limited("watch-members", 101, entities=100)
        small = {"keys": [9], "region": {"sphere": {"center": [0, 0], "radius": [0.5]}}}
        self.assertEqual(len(self.accept(watches=[*watches(1), small]).events.ids), 101)
        gateway = self.link.stream(method="Subscribe")
        gateway.run(follows=[0])
        for events in self.accept(upserts=row(1, 100)).events, gateway.receive().events:
            self.assertEqual(list(events.ended), [0])
            self.assert_names(events.overrun, "watch-members")
        self.assertFalse(self.accept(drop_watches=[9]).events.HasField("overrun"))

    def test_watch_candidates(self):
        self.limited("watch-candidates", 1000, entities=100)
        nearest = {"cap": [1], "distance_from": [0, 0]}
        self.assertEqual(list(self.accept(watches=watches(10, **nearest)).events.ended), [])
        events = self.accept(watches=watches(1000, 10, **nearest)).events
        self.assertGreater(len(events.ended), 500)
        self.assert_names(events.overrun, "watch-candidates")

    def test_queued_updates(self):
        self.limited("queued-updates", 1, entities=5000)
        gateway = self.connect().stream(method="Subscribe")
        members = set(gateway.run(watches=watches(1)).events.ids)
        versions = [self.accept(moves=pile(5000 - i, 2e9 * (1 - i % 2))).version for i in range(15)]
        heard = []
        while versions[-1] not in heard:
            update = gateway.receive()
            heard.append(update.version)
            members ^= set(update.events.ids)
        # With the default of 16, none would have been merged.
        self.assertLess(len(heard), len(versions))
        self.assertEqual(members, set(self.accept(queries=[ALL]).answers[0].ids))

    def test_region_depth(self):
        self.limited("region-depth", 3)
        self.accept(queries=[{"region": nested(3)}])
        self.assert_refused(self.stream, "region-depth", queries=[{"region": nested(4)}])
        self.assert_refused(self.stream, "region-depth", watches=watches(1, stay=nested(4)))
        self.assert_invalid("region-depth", nested(65), "not " * 100_000 + "all")

    def test_region_parts(self):
        self.limited("region-parts", 5)
        self.accept(queries=[{"region": union(5)}])
        self.assert_refused(self.stream, "region-parts", queries=[{"region": union(6)}])
        self.assert_invalid("region-parts", union(4097), "all or " * 5000 + "all")

    def test_listed_ids(self):
        self.limited("listed-ids", 5)
        self.accept(queries=[{"region": {"ids": {"ids": range(5)}}}])
        self.assert_refused(
            self.stream, "listed-ids", queries=[{"region": {"ids": {"ids": range(6)}}}]
        )

    def test_questions(self):
        self.limited("questions", 10)
        self.accept(queries=[ALL | {"questions": 5}] * 2)
        self.assert_refused(self.stream, "questions", queries=[ALL | {"questions": 5}] * 2 + [ALL])

    def test_answer_rows(self):
        self.limited("answer-rows", 5, entities=10)
        spheres = {"sphere": {"center": [0, 0], "radius": [4, 5]}}
        (answers,) = self.accept(queries=[{"questions": 2, "region": spheres}]).answers
        self.assertEqual(list(answers.counts), [5, 0])
        self.assert_names(answers.failures[0].error, "answer-rows")

    def check_second_query_fails_alone(self, limit):
        first, second, third = self.accept(queries=[ALL, ALL, ALL | {"limit": 28}]).answers
        self.assertEqual((len(first.ids), len(third.ids)), (100, 28))
        self.assert_names(second.error, limit)

    def test_result_rows(self):
        self.limited("result-rows", 128, entities=100)
        self.check_second_query_fails_alone("result-rows")

    def test_result_bytes(self):
        self.limited("result-bytes", "1KiB", entities=100)
        self.check_second_query_fails_alone("result-bytes")

    def test_pairs(self):
        self.limited("pairs", 10)
        self.assertEqual(
            len(self.accept(upserts=pile(5), queries=[{"pairs": {}}]).answers[0].ids), 10
        )
        (answers,) = self.accept(upserts=pile(6), queries=[{"pairs": {}}]).answers
        self.assert_names(answers.failures[0].error, "pairs")


class WholeReplyTest(CappedTest):
    """A stock client, as here, takes no message of 4 MiB."""

    def test_unknown_ids_that_would_not_fit_refuse_the_tick(self):
        self.serve(cap=512)
        fits = self.link.call("TickOnce", world="w", removes=range(520_000))
        self.assertEqual(len(fits.unknown_removes), 520_000)
        tick = {"world": "w", "upserts": row(1), "removes": range(530_000)}
        self.assertIn("use Tick", self.failure(self.link.call, "TickOnce", **tick)[1])
        self.assertEqual(self.info().entities, 0)

    def test_the_errors_of_many_queries_fit(self):
        self.serve(cap=1024)
        tick = {"world": "w", "upserts": row(20), "queries": [{"region": {"all_of": {}}}] * 60_000}
        answers = self.link.call("TickOnce", **tick).answers
        self.assertEqual(len(answers), 60_000)
        self.assertEqual(len(answers[0].ids), 20)
        self.assertEqual(answers[-1].error.code, Code.RESOURCE_EXHAUSTED.value[0])

    def test_worlds_that_would_not_fit_are_listed_in_pages(self):
        self.serve(cap=1024)
        names = [f"{i:05}".ljust(256, "a") for i in range(15_200)]
        create = self.link.channel.unary_unary("/ambit.v1.Ambit/CreateWorld")
        for name in names:
            create(encode("CreateWorld", name=name, dimensions=2))
        self.assertEqual(
            self.failure(self.link.call, "ListWorlds")[0], Code.RESOURCE_EXHAUSTED.value[0]
        )
        for size in (4000, 2**32 - 1):
            pages = [self.link.call("ListWorlds", page_size=size)]
            while token := pages[-1].next_page_token:
                pages.append(self.link.call("ListWorlds", page_size=size, page_token=token))
            self.assertLessEqual(max(len(page.worlds) for page in pages), size)
            listed = [world.name for page in pages for world in page.worlds]
            self.assertEqual(listed, [*names, "bystander", "w"])

    def test_a_page_follows_one_whose_last_world_has_gone(self):
        self.serve()
        self.link.create("a")
        token = self.link.call("ListWorlds", page_size=1).next_page_token
        self.link.call("DeleteWorld", name="a")
        last = self.link.call("ListWorlds", page_size=2, page_token=token)
        self.assertEqual([world.name for world in last.worlds], ["bystander", "w"])
        self.assertEqual(last.next_page_token, "")


if __name__ == "__main__":
    unittest.main()
