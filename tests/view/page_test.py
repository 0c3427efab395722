"""The live view's page, as a person with a browser uses it."""

import importlib.util
import math
import random
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

from crowd import Crowd
from viewed import Viewed

from monitored import AMBIT
from waiting import eventually

if not (
    importlib.util.find_spec("selenium") and all(map(shutil.which, ("chromium", "chromedriver")))
):
    print("SKIPPED: it needs chromium, chromium-driver and python3-selenium")
    sys.exit(77)

from browser import Browser
from selenium.webdriver.support.select import Select

ENTITIES = "#entities + output"
CORNERS = [(-100, -100), (100, 100)]


class PageTest(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.server = cls.enterClassContext(Viewed())
        cls.page = cls.enterClassContext(Browser())

    def setUp(self):
        self.world = self.id()

    def tearDown(self):
        self.assertEqual(self.page.faults(), [])

    def show(self, count):
        self.page.open(self.server, self.world)
        self.page.await_text(ENTITIES, f"{count:,}")

    def pixel_of(self, x, y, **parameters):
        """Where a point is while the world is fitted."""
        left, bottom, right, top = self.server.json("window", world=self.world, **parameters)
        width, height = self.page.map_size()
        scale = min(width / (right - left), height / (top - bottom))
        x, y = x - (left + right) / 2, y - (bottom + top) / 2
        return width / 2 + x * scale, height / 2 - y * scale

    def await_selected_at(self, *pixels):
        """Waits until there is a selected dot at each, and none elsewhere."""

        def each_is_near(these, those):
            return all(any(math.dist(a, b) < 6 for b in those) for a in these)

        def drawn():
            ink = self.page.ink("selected")
            return each_is_near(ink, pixels) and each_is_near(pixels, ink)

        eventually(drawn)

    def test_pans_zooms_and_follows_moves_far_from_the_origin(self):
        far = 10**9
        self.server.fill(
            self.world, [(far + x / 100, y / 100 - far) for x, y in [*CORNERS, (0, 0)]]
        )
        self.show(3)
        self.page.type("#expr", "ids(2)")
        self.await_selected_at(self.pixel_of(far, -far))
        self.server.tick(self.world, moves={"ids": [2], "positions": [far + 0.25, 0.125 - far]})
        x, y = self.pixel_of(far + 0.25, 0.125 - far)
        self.await_selected_at((x, y))

        self.page.point_at((400, 300)).click_and_hold().move_by_offset(60, 40).release().perform()
        self.await_selected_at((x + 60, y + 40))
        self.page.scroll((x, y), -math.ceil(500 * math.log(2)))
        self.await_selected_at((x + 120, y + 80))
        self.page.actions().send_keys("f").perform()
        self.await_selected_at((x, y))

    def test_draws_what_an_expression_selects_in_any_dimensions(self):
        for dimensions in (1, 2, 3, 16):
            self.world = f"{dimensions} dimensions"
            crowd = Crowd(random.Random(dimensions), 300, dimensions)
            crowd.put_in(self.server, self.world)
            self.show(300)
            self.assertEqual(self.page.find("#axes").is_displayed(), dimensions > 2)
            text, chosen = crowd.expression()
            self.page.type("#expr", text)
            self.page.await_text("#selected", f"{len(chosen)} selected")
            index, entity = next(each for each in enumerate(crowd.entities) if each[1].radius == 0)
            self.page.type("#expr", f"ids({index})")
            self.await_selected_at(self.pixel_of(*(*entity.point, 0)[:2]))
        Select(self.page.find("#up")).select_by_visible_text("x11")
        self.await_selected_at(self.pixel_of(entity.point[0], entity.point[11], axes=(0, 11)))

    def test_looks_down_on_an_engine_whose_second_ground_axis_is_to_the_right(self):
        self.server.fill(self.world, [*CORNERS, (20, 50)], axes="AXES_UNREAL")
        self.show(3)
        self.page.type("#expr", "ids(2)")
        self.await_selected_at(self.pixel_of(20, -50))

    def test_a_bad_expression_shows_its_error_and_the_picture_goes_on(self):
        self.server.fill(self.world, CORNERS)
        self.show(2)
        self.page.type("#expr", "sphere(0,0; -3)")
        self.page.await_text("#cause", "column 13: radius: -3 is negative")
        self.assertEqual((self.page.text("#at"), self.page.text("#selected")), ("-", ""))
        self.server.tick(self.world, removes=[0])
        self.page.await_text(ENTITIES, "1")
        self.page.type("#expr", "(" * 5000)
        self.page.await_text("#cause", "it is too long to send")
        self.page.type("#expr", "all")
        self.page.await_text("#selected", "1 selected")
        self.assertEqual(self.page.text("#cause"), "")

    def test_each_layer_can_be_switched(self):
        self.server.fill(self.world, CORNERS)
        road = {"name": "road", "points": [-90, 0, 90, 0], "left": [9], "right": [9], "open": True}
        self.server.tick(self.world, tracks=[road])
        self.server.watch(self.world, {"keys": [1], "region": {"expression": "sphere(0,50; 30)"}})
        self.show(2)
        center, rim = self.pixel_of(0, 50), self.pixel_of(30, 50)
        for pixel in eventually(lambda: self.page.ink("watches")):
            self.assertAlmostEqual(math.dist(pixel, center), rim[0] - center[0], delta=2)
        self.assertEqual(self.page.ink("cells"), [])
        self.page.find("#cells").click()
        eventually(lambda: self.page.ink("cells"))

        def near_edge():
            return [pixel for pixel in self.page.ink("tracks") if math.dist(pixel, edge) < 3]

        edge = self.pixel_of(40, -9)
        self.assertTrue(near_edge())
        for layer in ("#cells", "#watches", "#tracks"):
            self.page.find(layer).click()
        eventually(lambda: not (self.page.ink("cells") or self.page.ink("watches") or near_edge()))

    def test_shows_a_level_with_no_entities_and_a_door_that_opens(self):
        self.server.client.call("CreateWorld", name=self.world, dimensions=2)
        for obstacle, position in enumerate([*CORNERS, (0, 50)]):
            self.server.place(self.world, obstacle, position, half_extents=(10, 10))
        self.show(0)
        self.page.await_text("#level + output", "3")
        self.assertEqual(self.page.text("#notice"), "")

        def await_solids(*wanted):
            pixels = [self.pixel_of(0, y) for y in (50, -50)]
            eventually(lambda: tuple(self.page.has_ink("solid", at) for at in pixels) == wanted)

        await_solids(True, False)
        self.server.tick(self.world, level=[{"patch": {"ids": [2], "positions": (0, -50)}}])
        await_solids(False, True)
        self.page.find("#level").click()
        await_solids(False, False)

    def test_a_click_pins_an_entity(self):
        self.server.fill(self.world, [*CORNERS, (5, 6)], ids=[1, 2, 2**64 - 1], tags=[0, 0, 2**63])
        self.show(3)
        self.page.point_at(self.pixel_of(5, 6)).click().perform()
        self.page.await_text("#entity-id", "18446744073709551615")
        self.assertEqual(self.page.text("#entity-tags"), "0x8000000000000000")
        self.server.tick(self.world, moves={"ids": [2**64 - 1], "positions": [-50.5, 0.1]})
        self.page.await_text("#entity-position", "x -50.5\ny 0.1")

    def test_names_stay_text(self):
        names = {"<script>": "<script>", '"\n': '"\\n', "<img src=x>&a=+%41": "<img src=x>&a=+%41"}
        with Viewed() as server:
            for count, name in enumerate(names, 1):
                server.fill(name, [(i, i) for i in range(count)])
            self.page.open(server)
            eventually(lambda: self.page.text(ENTITIES))
            for count, shown in enumerate(names.values(), 1):
                options = Select(self.page.find("#world")).options
                next(option for option in options if option.text == shown).click()
                self.page.await_text(ENTITIES, str(count))
                self.assertEqual(self.page.driver.title, f"{shown} · ambit")
            server.client.call("DeleteWorld", name=name)
            self.page.await_text("#notice", f"There is no world “{shown}” now.")
            self.assertEqual(
                self.page.run("return document.querySelectorAll('script, img').length"), 2
            )
            loaded = self.page.run(
                "return performance.getEntriesByType('resource').map(e => e.name)"
            )
            self.assertEqual({url[: len(server.url)] for url in loaded}, {server.url})

    def test_carries_on_as_worlds_and_the_server_come_and_go(self):
        with Viewed() as server:
            self.page.open(server)
            self.page.await_text("#notice", "There are no worlds yet.")
            server.client.create("arena")
            self.page.await_text("#notice", "This world is empty.")
            server.add("arena", [(5000, 5000), (6000, 6000)])
            self.page.await_text(ENTITIES, "2")  # Both, so it was fitted again.
            self.page.type("#expr", "all")
            self.page.await_text("#selected", "2 selected")

            server.kill()
            self.page.await_text("#notice", "The server is not answering. Trying again…")
            self.assertEqual((self.page.text(ENTITIES), self.page.text("#selected")), ("", ""))
            server.flags.remove("--view")
            server.start()
            eventually(lambda: "--view" in self.page.text("#notice"))
            server.flags.append("--view")
            server.restart()
            self.page.await_text("#notice", "There is no world “arena” now.")
            server.fill("arena", [(0, 0, 0), (1, 1, 1), (2, 2, 2)])
            self.page.await_text(ENTITIES, "3")
            self.page.await_text("#selected", "3 selected")
            self.assertEqual(self.page.text("#notice"), "")

    def test_logs_in_with_a_token(self):
        writer, reader = "w" * 32, "r" * 32
        folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        (folder / "tokens").write_text(f"{writer} read-write\n{reader} read-only\n")
        (folder / "token").write_text(writer)
        (folder / "world.csv").write_text("id,x,y\n1,2,3\n")
        with Viewed("--token-file", folder / "tokens") as server:
            load = [AMBIT, "load", "--server", server.address, "--world", "secret"]
            load += ["--token-file", folder / "token", folder / "world.csv"]
            subprocess.run(load, check=True, capture_output=True)
            for route in ("worlds", "window", "frame"):
                self.assertEqual(server.ask(route, world="secret", window="0,0,9,9").status, 401)

            self.page.open(server)
            self.page.await_text("#login-reason", "This server needs a token.")
            self.page.find("#token").send_keys("x" * 32 + "\n")
            self.page.await_text("#login-reason", "That token was refused. Try another.")
            self.assertNotIn("secret", self.page.driver.page_source)
            self.page.find("#token").send_keys(reader + "\n")
            self.page.await_text(ENTITIES, "1")
            self.page.driver.refresh()
            self.page.await_text(ENTITIES, "1")
            self.assertNotIn(reader, self.page.driver.current_url + server.log)


if __name__ == "__main__":
    unittest.main()
