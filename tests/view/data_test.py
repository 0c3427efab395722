"""What the live view's routes say of a world, against brute force."""

import json
import math
import random
import unittest
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

from crowd import Crowd
from viewed import SELECTED, Viewed

from monitored import ODD_NAMES
from waiting import eventually

WINDOW = (-150, -150, 150, 150)
NOTHING, SOLID, WALL = 0, 254, 255
SOLID_ACROSS = [NOTHING, WALL, SOLID, SOLID, WALL, NOTHING]
LAST_ID = 2**64 - 1


def spots(marks):
    return Counter((round(x), round(y), int(style)) for x, y, _, style in marks)


def lattice(side):
    return [(x, y) for x in range(side) for y in range(side)]


class DataTest(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.server = cls.enterClassContext(Viewed())

    def setUp(self):
        self.world = self.id()

    def frame(self, window=WINDOW, **parameters):
        return self.server.frame(self.world, window, **parameters)

    def test_shows_and_selects_what_brute_force_does(self):
        cases = [(1, 0, ()), (2, 0, ()), (2, 10**9, ()), (3, 0, (0, 2)), (3, -(10**9), ())]
        for seed, (dimensions, middle, ground) in enumerate([*cases, (5, 0, ()), (16, 0, (9, 3))]):
            self.world = f"crowd {seed}"
            rng = random.Random(seed)
            crowd = Crowd(rng, 400, dimensions, middle)
            crowd.put_in(self.server, self.world, ground)
            for _ in range(4):
                axes = rng.sample(range(dimensions), 2) if dimensions > 1 and seed % 2 else None
                lo, hi = middle - rng.randint(20, 120), middle + rng.randint(20, 120)
                text, chosen = crowd.expression()
                with self.subTest(seed=seed, axes=axes, lo=lo, hi=hi, expr=text):
                    frame = self.frame(
                        (lo, lo, hi, hi), expr=text, **{"axes": axes} if axes else {}
                    )
                    self.assertEqual((frame.entityCount, frame.selectedCount), (400, len(chosen)))
                    self.check_marks(frame, crowd, chosen, axes or ground or (0, 1), lo, hi)

    def check_marks(self, frame, crowd, chosen, axes, lo, hi):
        wanted, radii, touching = [], [], 0
        for i, (point, radius, tags) in enumerate(crowd.entities):
            x, y = ((*point, 0)[axis] for axis in axes)
            squared = sum(max(lo - value, 0, value - hi) ** 2 for value in (x, y))
            touching += squared <= radius**2
            # One whose centre is outside is shown only if it is large.
            if squared <= (radius**2 if radius > 1020 * frame.step else 0):
                style = (tags & -tags).bit_length() + SELECTED * (i in chosen)
                wanted.append((x, y, radius, style))
                radii.append(radius)
        self.assertEqual(frame.entitiesInWindow, touching)
        self.assertEqual(spots(frame.marks), spots(wanted))
        for got, radius in zip(sorted(mark[2] for mark in frame.marks), sorted(radii), strict=True):
            self.assertAlmostEqual(got, radius, delta=2 * frame.step)

    def test_a_bad_expression_fails_alone(self):
        self.server.fill(self.world, [(1, 2)])
        for text, error in {
            "sphere(0,0; -3)": "column 13: radius: -3 is negative",
            "sphere(0,0,0; 3)": "column ",
            "around(3)": "anchor",
            "all" + " or all" * 600: "at most 4096",
            b"\xff\0": "column 1",
        }.items():
            frame = self.frame(expr=text)
            self.assertIn(error, frame.selectionError)
            self.assertEqual((frame.selectedCount, len(frame.marks)), (None, 1))

    def test_thins_a_crowd_steadily_and_keeps_the_few_selected(self):
        self.server.fill(self.world, lattice(100))
        first = self.frame(most=1000, expr="box(0,0; 4,9)")
        self.assertEqual((first.entitiesInWindow, first.selectedCount), (10_000, 50))
        self.assertEqual(sum(mark[3] == SELECTED for mark in first.marks), 50)
        self.assertAlmostEqual(len(first.marks), 1050, delta=50)
        self.server.tick(self.world, moves={"ids": [0], "positions": [0, 0]})
        self.assertEqual(
            spots(self.frame(most=1000, expr="box(0,0; 4,9)").marks), spots(first.marks)
        )

    def test_a_heavy_expression_is_answered_if_it_is_quick_and_else_given_up(self):
        points = lattice(120)  # Enough that they are tested one by one, which can be stopped.
        self.server.fill(self.world, points, tags=[x == 7 and y < 40 for x, y in points])
        cones = " or ".join(["cone(-9,0;-1,0;1;9)"] * 170)
        window = (0, 0, 10, 10)
        frame = self.frame(window, expr=f"any_tag(1) and (box(0,0; 9,19) or {cones})")
        self.assertEqual((frame.selectedCount, frame.selectionError), (20, ""))
        self.server.add(self.world, lattice(450))
        frame = self.frame(window, expr=cones)
        self.assertIn("too costly", frame.selectionError)
        self.assertEqual((frame.selectedCount, len(frame.marks)), (None, 121))

    def test_cells_hold_every_entity(self):
        crowd = Crowd(random.Random(1), 600, 2)
        crowd.put_in(self.server, self.world)
        frame = self.frame()
        leaves = [[round(end) for end in cell[:4]] for cell in frame.cells if cell[4] == 0]
        self.assertGreaterEqual(len(leaves), 600 / 16)
        self.assertLess(sum((r - x) * (t - y) for x, y, r, t in leaves), 2 * 200**2)
        for (a, b), _, _ in crowd.entities:
            self.assertTrue(any(x <= a <= r and y <= b <= t for x, y, r, t in leaves), (a, b))
        frame = self.frame(layers="")
        self.assertEqual((frame.cells, frame.marks), ([], []))

    def test_watches_follow_their_anchors(self):
        self.server.fill(self.world, [(10, 0, 20), (-30, 0, 40), (900, 0, 0)], ground=(0, 2))
        around = {"sphere": {"radius": [5, 6, 7], "placement": "PLACEMENT_ANCHORED"}}
        self.server.watch(
            self.world,
            {"keys": [1, 2, 3], "anchors": [0, 1, 2], "region": around},
            {"keys": [4], "region": {"expression": "box(0,0,0; 8,1,9) and not sphere(1,2,3; 4)"}},
        )
        fixed = [(False, [0, 0, 8, 0, 8, 9, 0, 9]), (True, [1, 3, 4])]
        frame = self.frame()
        self.assertEqual((frame.watchCount, frame.watchesShown), (4, 3))
        self.assertCountEqual(frame.watches, [(False, [10, 20, 5]), (False, [-30, 40, 6]), *fixed])
        self.server.tick(self.world, removes=[0], moves={"ids": [2], "positions": [155, 0, 1]})
        moved = [(False, [155, 1, 7]), (False, [-30, 40, 6])]
        self.assertCountEqual(self.frame().watches, [*moved, *fixed])
        self.assertEqual(self.frame(axes=(0, 1)).watches, [])

    def test_a_track_is_drawn_by_its_edges(self):
        self.server.client.create(self.world)
        turns = [2 * math.pi * i / 90 for i in range(90)]
        points = [100 * along(turn) for turn in turns for along in (math.cos, math.sin)]
        track = {"name": '"\n', "points": points, "left": [4], "right": [7]}
        self.server.tick(self.world, tracks=[track])
        frame = self.frame()
        self.assertEqual(frame.tracks, [{"name": '"\n', "points": len(frame.edges)}])
        self.assertGreater(len(frame.edges), 90)
        for i, edge in enumerate(frame.edges):
            self.assertAlmostEqual(math.hypot(*edge), (96, 107)[i % 2], delta=0.2)
        self.assertEqual(self.frame((500, 500, 600, 600)).tracks, [])
        for end in self.server.json("window", world=self.world):
            self.assertAlmostEqual(abs(end), 115, delta=8)

    def test_describes_an_entity_exactly(self):
        point = [10**9 + 0.1, -0.3, 7]
        self.server.fill(
            self.world, [point, [10**9 + 2, 0, 0]], ids=[LAST_ID, 0], tags=[LAST_ID, 0]
        )
        frame = self.frame((10**9 - 9, -9, 10**9 + 9, 9), pointer=(10**9, 0, 5), pin=0)
        got = [frame.pointed[field] for field in ("id", "tags", "position")]
        self.assertEqual(got, [str(LAST_ID), str(LAST_ID), point])
        self.assertEqual(frame.pinned["position"], [10**9 + 2, 0, 0])
        frame = self.frame(pointer=(0, 0, 5), pin=5)
        self.assertEqual((frame.pointed, frame.pinned), (None, None))

    def test_the_first_window_leaves_out_a_far_outlier(self):
        self.server.fill(self.world, [*lattice(10), (1e12, 0)])
        left, bottom, right, top = self.server.json("window", world=self.world)
        self.assertTrue(-2 < left < 0 and -2 < bottom < 0 and 9 < right < 11 and 9 < top < 11)

    def test_any_name_comes_back_as_it_was(self):
        for name in ODD_NAMES:
            self.server.client.create(name)
        epochs = {world["name"]: world["epoch"] for world in self.server.json("worlds")}
        self.assertLessEqual(set(ODD_NAMES), set(epochs))
        for name in ("<script>", '"\n', "a\0b", " "):
            self.assertEqual(self.server.frame(name, WINDOW).epoch, epochs[name])

    def test_a_bad_parameter_is_named(self):
        self.server.fill(self.world, [(1, 2)])
        for name, values in {
            "world": ["missing", ""],
            "window": ["", "0,0,1", "0,0,0,1", "1,1,0,0", "0,0,nan,1", "0,0,1e16,1"],
            "axes": ["0,0", "0,2", "-1,0"],
            "layers": ["<b>"],
            "most": ["0", "131073"],
            "pointer": ["0,0,-1"],
            "pin": ["-1", str(2**64)],
        }.items():
            for value in values:
                parameters = {"world": self.world, "window": WINDOW, name: value}
                reply = self.server.ask("frame", **parameters)
                self.assertEqual(reply.status, 404 if name == "world" else 400, value)
                self.assertTrue(json.loads(reply.body)["error"].startswith(f"{name}: "), reply.body)

    def test_viewers_never_see_half_a_tick(self):
        self.server.fill(self.world, [(0, 1)] * 200)
        with ThreadPoolExecutor(6) as pool:
            frames = [pool.submit(self.frame, (-9, 0, 9000, 9)) for _ in range(24)]
            for version in range(2, 9000):
                if all(frame.done() for frame in frames):
                    break
                self.server.add(self.world, [(version - 1, 1)] * 200)
        for frame in (frame.result() for frame in frames):
            self.assertEqual(spots(frame.marks), {(frame.version - 1, 1, 0): 200})

    def tile(self):
        """Gives the pixel at a point from (0, 0) to (64, 64)."""

        def at_full_size():
            body = self.server.ask("level", world=self.world, window=(0, 0, 64, 64)).body
            return len(body) == 64 * 64 and body

        pixels = eventually(at_full_size)
        return lambda x, y: pixels[64 * y + x]

    def test_draws_solids_and_thin_walls_in_two_dimensions(self):
        self.server.client.call("CreateWorld", name=self.world, dimensions=2)
        self.server.place(self.world, 1, (20, 40), half_extents=(5, 10))
        self.server.place(self.world, 2, (50, 20), half_extents=(0.001, 10))
        pixel = self.tile()
        self.assertEqual([pixel(x, 40) for x in (13, 14, 15, 23, 24, 25)], SOLID_ACROSS)
        self.assertEqual([pixel(x, 20) for x in (48, 49, 50)], [NOTHING, WALL, NOTHING])
        self.assertEqual(pixel(49, 40), NOTHING)

        left, bottom, right, top = self.server.json("window", world=self.world)
        self.assertTrue(10 < left < 15 and 5 < bottom < 10 and 50 < right < 55 and 50 < top < 55)

    def test_draws_ground_and_the_walls_under_a_roof_whichever_axis_is_up(self):
        for ground in ((0, 1), (0, 2), (2, 1)):
            self.world = f"house on {ground}"

            def point(x, y, height, ground=ground):
                return [dict(zip(ground, (x, y), strict=True)).get(i, height) for i in range(3)]

            self.server.client.call(
                "CreateWorld", name=self.world, dimensions=3, ground_axes=ground
            )
            # Level up to x = 40, and then rising.
            self.server.place(
                self.world, 1, (0, 0, 0), heights=[0, 0, 0, 8] * 3, columns=4, cell=20
            )
            self.server.place(self.world, 2, point(20, 20, 10), half_extents=point(10, 10, 0.1))
            for obstacle, x in ((3, 20), (4, 35)):
                self.server.place(
                    self.world, obstacle, point(x, 20, 2), half_extents=point(0.01, 5, 2)
                )
            pixel = self.tile()
            marks = {x: pixel(x, 20) for x in range(64) if not NOTHING < pixel(x, 20) < SOLID}
            edges = dict.fromkeys((9, 29, 34, 59), WALL)
            self.assertEqual(marks, {**edges, 19: SOLID, **dict.fromkeys(range(60, 64), NOTHING)})
            self.assertGreater(pixel(15, 20), pixel(5, 20))
            self.assertGreater(pixel(42, 20), pixel(38, 20))

    def test_the_level_has_a_new_stamp_only_when_it_changes(self):
        self.server.fill(self.world, [(1, 2, 3)])
        self.assertIsNone(self.frame(layers="level").levelExtent)
        stamps = []
        for x in range(4):
            self.server.place(self.world, 1, (x, 0, 0), half_extents=(1, 1, 1))
            stamps.append(self.frame().levelStamp)
        self.assertEqual(len(set(stamps)), 4)
        self.server.add(self.world, [(4, 5, 6)])
        frame = self.frame(layers="level")
        self.assertEqual((frame.levelStamp, frame.obstacleCount), (stamps[-1], 1))
        self.assertAlmostEqual(frame.levelExtent[2], 4)
        self.assertIsNone(self.frame(layers="level", axes=(0, 2)).levelExtent)
        self.assertEqual(self.server.ask("level", world=self.world, window="0,0,0,0").status, 400)

    def test_a_deleted_world_is_not_found(self):
        self.server.fill(self.world, [(1, 2)])
        self.assertEqual(self.frame().entityCount, 1)
        self.server.client.call("DeleteWorld", name=self.world)
        for route in ("window", "frame", "level"):
            self.assertEqual(self.server.ask(route, world=self.world, window=WINDOW).status, 404)


if __name__ == "__main__":
    unittest.main()
