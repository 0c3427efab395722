"""Headless Chromium on the view's page. It can reach nothing but 127.0.0.1."""

import shutil
from urllib.parse import urlencode

from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.actions.wheel_input import ScrollOrigin

from waiting import eventually

FLAGS = [
    "--headless=new",
    "--no-sandbox",  # It does not start as root otherwise.
    "--disable-gpu",
    "--disable-dev-shm-usage",
    "--disable-extensions",
    "--disable-background-networking",
    "--disable-component-update",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]

# Pixels that are more like the given colour of the style sheet than like the ground.
FIND_INK = """
const rgb = (name) => getComputedStyle(document.body).getPropertyValue(name).match(/\\w\\w/g)
    .map((digits) => parseInt(digits, 16));
const ground = rgb("--ground");
const ink = rgb(arguments[0]).map((value, i) => value - ground[i]);
const {width, height} = map;
const {data} = map.getContext("2d").getImageData(0, 0, width, height);
const found = [];
for (let i = 0; i < width * height; ++i) {
  const share = (data[4 * i + 1] - ground[1]) / ink[1];
  if (share > 0.25 && ink.every((v, k) => Math.abs(ground[k] + share * v - data[4 * i + k]) < 6)) {
    found.push([i % width, Math.floor(i / width)]);
  }
}
return found;
"""

HAS_INK = """
const rgb = map.getContext("2d").getImageData(...arguments[1], 1, 1).data.slice(0, 3);
const css = "#" + [...rgb].map((value) => value.toString(16).padStart(2, "0")).join("");
return css === getComputedStyle(document.body).getPropertyValue(arguments[0]).trim();
"""


class Browser:
    def __init__(self, size=(900, 640)):
        options = webdriver.ChromeOptions()
        options.binary_location = shutil.which("chromium")
        options.ignore_local_proxy_environment_variables()
        options.set_capability("goog:loggingPrefs", {"browser": "SEVERE"})
        for flag in (*FLAGS, f"--window-size={size[0]},{size[1]}"):
            options.add_argument(flag)
        self.driver = webdriver.Chrome(
            service=Service(shutil.which("chromedriver")), options=options
        )
        self.run = self.driver.execute_script

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.driver.quit()

    def open(self, server, world=None):
        self.driver.get("about:blank")
        self.driver.get(server.url + ("#" + urlencode({"world": world}) if world else ""))

    def find(self, selector):
        return self.driver.find_element("css selector", selector)

    def text(self, selector):
        """Empty if it is hidden."""
        script = "const e = document.querySelector(arguments[0]);"
        return self.run(script + "return e.checkVisibility() ? e.textContent : ''", selector)

    def await_text(self, selector, wanted):
        try:
            eventually(lambda: self.text(selector) == wanted)
        except AssertionError:
            raise AssertionError(f"{selector}: {self.text(selector)!r}, not {wanted!r}") from None

    def type(self, selector, text):
        """Replaces what is there, all at once."""
        self.run("const e = document.querySelector(arguments[0]); e.focus(); e.select()", selector)
        self.driver.execute_cdp_cmd("Input.insertText", {"text": text})

    def ink(self, color):
        return self.run(FIND_INK, f"--{color}")

    def has_ink(self, color, pixel):
        """Whether it or the one beside it, which is off any line of the grid, is of just that."""
        x, y = pixel
        return any(self.run(HAS_INK, f"--{color}", (x + d, y + d)) for d in (0, 3))

    def map_size(self):
        return self.run("return [map.clientWidth, map.clientHeight]")

    def actions(self):
        return webdriver.ActionChains(self.driver, duration=0)

    def point_at(self, pixel):
        """Returns actions that start by moving there."""
        return self.actions().move_to_element_with_offset(self.find("#map"), *self._offset(pixel))

    def scroll(self, pixel, amount):
        origin = ScrollOrigin.from_element(self.find("#map"), *self._offset(pixel))
        self.actions().scroll_from_origin(origin, 0, amount).perform()

    def faults(self):
        """Exceptions and breaches of the security policy since the last call."""
        return [line for line in self.driver.get_log("browser") if line["source"] != "network"]

    def _offset(self, pixel):
        return [round(at - side / 2) for at, side in zip(pixel, self.map_size(), strict=True)]
