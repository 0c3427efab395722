"""The checker fails a runner that is wrong in any way."""

import os
import shlex
import subprocess
import sys
import unittest
from pathlib import Path

BIN = Path(os.environ["AMBIT_BINARY"]).parent


class CheckTest(unittest.TestCase):
    def check(self, scenario, edit, *flags):
        """Checks the C++ runner, with a sed script applied to what it prints."""
        runner = f"{shlex.quote(str(BIN / 'ambit_scenarios_cpp'))} | sed -E {shlex.quote(edit)}"
        command = [sys.executable, Path(__file__).with_name("check.py"), "--only", scenario, *flags]
        return subprocess.run([*command, BIN, "sh", "-c", runner], capture_output=True, text=True)

    def assert_fails(self, result, text):
        self.assertEqual(result.returncode, 1, result.stderr)
        self.assertIn(text, result.stdout)

    def test_an_id_that_went_through_a_double(self):
        edit = "s/9007199254740993/9007199254740992/"
        self.assert_fails(self.check("ids", edit, "--alone"), "expected")

    def test_a_missing_column(self):
        self.assert_fails(self.check("writes", r"s/ sight=\S*//", "--alone"), "expected")

    def test_a_runner_that_stops_early(self):
        self.assert_fails(self.check("writes", "10,$d", "--alone"), "stopped at line")

    def test_a_message_that_differs_only_from_the_cpp_sdks(self):
        self.assert_fails(self.check("errors", "s/^error 6 .*/& too/"), "C++ got")


if __name__ == "__main__":
    unittest.main()
