"""The declarations that proto/generator makes from the C headers."""

import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

from programs import ROOT

HEADERS = "client/c/include/ambit/c"
CSHARP = "client/csharp/Ambit"
PYTHON = "client/python/src/ambit"


def generate(*arguments):
    command = [sys.executable, "-B", ROOT / "proto/generator/generate.py", *arguments]
    done = subprocess.run(command, capture_output=True, text=True, timeout=60)
    return done.returncode, done.stderr


class GeneratedTest(unittest.TestCase):
    def checkout_with(self, declarations):
        root = Path(self.enterContext(tempfile.TemporaryDirectory()))
        for folder in (HEADERS, CSHARP, PYTHON):
            shutil.copytree(ROOT / folder, root / folder)
        (root / HEADERS / "new.h").write_text(declarations)
        return root

    def test_no_file_is_stale(self):
        self.assertEqual(generate("--check"), (0, ""))

    def test_a_new_function_is_stale_until_it_is_generated(self):
        root = self.checkout_with("ambit_code ambit_world_x(ambit_world* world, double* in_m);\n")
        status, message = generate("--root", root, "--check")
        self.assertEqual(status, 1)
        self.assertIn("C.cs is stale", message)
        self.assertIn("_declarations.py is stale", message)

        self.assertEqual(generate("--root", root), (0, ""))
        self.assertEqual(generate("--root", root, "--check"), (0, ""))
        self.assertIn(
            "StatusCode ambit_world_x(IntPtr world, double* inM);",
            (root / CSHARP / "Native/C.cs").read_text(),
        )
        self.assertIn(
            'declare("world_x", CODE, WorldHandle, c.POINTER(c.c_double))',
            (root / PYTHON / "_declarations.py").read_text(),
        )

    def test_what_cannot_be_generated_is_named(self):
        for declarations, cause in (
            ("enum { AMBIT_A = 1, AMBIT_B = 2 };\n", "AMBIT_A is not in ENUM_STYLES"),
            ("enum { AMBIT_A };\n", "AMBIT_A needs a value"),
            ("void ambit_x(short y);\n", "short has no name"),
        ):
            with self.subTest(declarations):
                status, message = generate("--root", self.checkout_with(declarations))
                self.assertEqual(status, 1)
                self.assertIn(cause, message)


if __name__ == "__main__":
    unittest.main()
