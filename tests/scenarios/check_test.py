"""The scenarios leave out no feature, and the checker fails a runner that is wrong."""

import os
import re
import shlex
import subprocess
import sys
import unittest
from pathlib import Path

HERE = Path(__file__).resolve().parent
BIN = Path(os.environ["AMBIT_BINARY"]).parent


class CheckTest(unittest.TestCase):
    def check(self, scenario, edit, *flags, edit_input=""):
        """Checks the C++ runner, with sed scripts applied to what it prints and reads."""
        stages = ["sed", "-u", edit_input], [str(BIN / "ambit_scenarios_cpp")], ["sed", "-uE", edit]
        runner = " | ".join(map(shlex.join, stages))
        command = [sys.executable, HERE / "check.py", "--only", scenario, *flags]
        return subprocess.run([*command, BIN, "sh", "-c", runner], capture_output=True, text=True)

    def assert_fails(self, result, text):
        self.assertEqual(result.returncode, 1, result.stderr)
        self.assertIn(text, result.stdout)

    def test_every_kind_of_the_c_interface_is_in_a_scenario(self):
        headers = (HERE.parents[1] / "client/c/include").rglob("*.h")
        declared = "".join(path.read_text() for path in headers)
        used = "".join(path.read_text(encoding="utf-8") for path in HERE.glob("cases/*.txt"))
        for group, before in {
            "WRITE": "^",
            "REGION": r"\(",
            "ASK": r"^(ask|\?) ",
            "WITH": r" with=(\w+,)*",
            "CHANGE": r" change=(\w+,)*",
        }.items():
            kinds = re.findall(rf"AMBIT_{group}_(\w+) =", declared)
            self.assertTrue(kinds, group)
            unused = [kind for kind in kinds if not re.search(rf"(?mi){before}{kind}\b", used)]
            self.assertEqual(unused, [])

    def test_an_id_that_went_through_a_double(self):
        edit = "s/9007199254740993/9007199254740992/"
        self.assert_fails(self.check("ids", edit, "--alone"), "expected")

    def test_a_missing_column(self):
        self.assert_fails(self.check("writes", r"s/ sight=\S*//", "--alone"), "expected")

    def test_a_runner_that_stops_early(self):
        self.assert_fails(self.check("writes", "", "--alone", edit_input="5q"), "stopped at line")

    def test_a_message_that_differs_only_from_the_cpp_sdks(self):
        self.assert_fails(self.check("errors", "s/^error 6 .*/& too/"), "C++ got")


if __name__ == "__main__":
    unittest.main()
