"""Plants each kind of break in a small interface, and expects the check to name it."""

import subprocess
import tempfile
import unittest
from pathlib import Path

import released

PROTO = "proto/ambit/v1/a.proto"
HEADER = "client/c/include/ambit/ambit.h"
SOURCE = "library.c"
FILES = {
    PROTO: """syntax = "proto3"; package ambit.v1;
        message Spare {}
        message Ball {
          repeated double radius = 1; optional uint32 limit = 2; bool hollow = 3;
          oneof kind { string name = 4; string text = 5; }
          enum Size { SMALL = 0; LARGE = 1; }
        }
        service Ambit { rpc Roll(stream Ball) returns (Ball); }""",
    HEADER: """typedef int ambit_code;
        typedef struct ambit_pair { int first; union { int a; } as; int second; } ambit_pair;
        enum { AMBIT_ONE = 1, AMBIT_TWO = 0x2 };
        ambit_code ambit_roll(const char* name, int turns);
        static inline int ambit_twice(int n) { return n + n; }""",
    SOURCE: "void ambit_roll(void) {} void ambit_stop(void) {}",
    "tests/compatibility/proto.txt": "",
    "tests/compatibility/c.txt": "",
}

# The file, what to replace and with what, and the start of the fact that is then lost.
BREAKS = [
    (PROTO, "message Spare {}", "", "ambit.v1.Spare"),
    (PROTO, "bool hollow = 3;", "", "ambit.v1.Ball.hollow"),
    (PROTO, "hollow", "empty", "ambit.v1.Ball.hollow"),
    (PROTO, "hollow = 3", "hollow = 9", "ambit.v1.Ball.hollow"),
    (PROTO, "double", "float", "ambit.v1.Ball.radius"),
    (PROTO, "repeated", "", "ambit.v1.Ball.radius"),
    (PROTO, "optional", "", "ambit.v1.Ball.limit"),
    (PROTO, "string text = 5; }", "} string text = 5;", "ambit.v1.Ball.text"),
    (PROTO, "bool hollow = 3;", "oneof other { bool hollow = 3; }", "ambit.v1.Ball.hollow"),
    (PROTO, "LARGE = 1;", "", "ambit.v1.Ball.Size.LARGE"),
    (PROTO, "LARGE = 1", "LARGE = 2", "ambit.v1.Ball.Size.LARGE"),
    (PROTO, "Roll", "Spin", "ambit.v1.Ambit.Roll"),
    (PROTO, "stream", "", "ambit.v1.Ambit.Roll"),
    (PROTO, "returns (Ball)", "returns (Spare)", "ambit.v1.Ambit.Roll"),
    (SOURCE, "void ambit_roll", "static void ambit_roll", "ambit_roll"),
    (HEADER, "ambit_roll", "ambit_stop", "ambit_roll"),
    (HEADER, "int turns", "long turns", "ambit_roll"),
    (HEADER, "ambit_code ambit_roll", "void ambit_roll", "ambit_roll"),
    (HEADER, "(int n)", "(short n)", "ambit_twice"),
    (HEADER, "0x2", "3", "AMBIT_TWO"),
    (HEADER, "typedef int", "typedef long", "typedef int ambit_code"),
    (HEADER, "int second;", "int second; int third;", "typedef struct ambit_pair"),
]
ADDITIONS = [
    (PROTO, "Spare {}", "Spare { bool flat = 1; }", "ambit.v1.Spare.flat"),
    (HEADER, "enum {", "void ambit_stop(void); enum {", "ambit_stop"),
]


class ReleasedTest(unittest.TestCase):
    def setUp(self):
        directory = tempfile.TemporaryDirectory()
        self.addCleanup(directory.cleanup)
        self.root = Path(directory.name)
        for name in FILES:
            self.write(name)
        self.assertIsNone(self.check("--record"))

    def write(self, name, old="", new=""):
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(FILES[name].replace(old, new))
        if name == SOURCE:
            subprocess.run(["gcc", "-shared", "-o", self.root / "library.so", path], check=True)

    def check(self, *flags):
        return released.main(["--root", str(self.root), str(self.root / "library.so"), *flags])

    def test_a_break_fails_even_when_recording(self):
        for name, old, new, fact in BREAKS:
            with self.subTest(old=old, new=new):
                self.write(name, old, new)
                self.assertIn(f"removed or changed: {fact}", self.check("--record"))
                self.write(name)
        self.assertIsNone(self.check())

    def test_an_addition_fails_until_it_is_recorded(self):
        for name, old, new, fact in ADDITIONS:
            with self.subTest(new=new):
                self.write(name, old, new)
                self.assertIn(f"not recorded: {fact}", self.check())
                self.assertIsNone(self.check("--record"))
                self.assertIsNone(self.check())

    def test_a_parameter_may_be_renamed(self):
        self.write(HEADER, "int turns", "int times")
        self.assertIsNone(self.check())


if __name__ == "__main__":
    unittest.main()
