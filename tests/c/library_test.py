"""libambit_c.so, as programs in C meet it."""

import os
import re
import subprocess
import tempfile
import unittest
from pathlib import Path

from programs import ROOT, doc_start, run, run_with_server

AMBIT = Path(os.environ["AMBIT_BINARY"])
LIBRARY = Path(os.environ["AMBIT_LIBRARY"])
INCLUDE = ROOT / "client/c/include"


def symbols(library, which):
    return {line.split()[-1] for line in run("nm", "-D", which, library).splitlines()}


class LibraryTest(unittest.TestCase):
    def setUp(self):
        self.home = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def build_start(self, *more):
        source, program = self.home / "start.c", self.home / "start"
        source.write_text(doc_start("c-sdk.md", "c"))
        strict = ["-std=c99", "-pedantic", "-Wall", "-Wextra", "-Werror", f"-I{INCLUDE}"]
        run("cc", *strict, source, *more, LIBRARY, f"-Wl,-rpath,{LIBRARY.parent}", "-o", program)
        return program

    def test_the_start_in_the_docs(self):
        self.assertEqual(run_with_server(AMBIT, self.build_start()), "7\n")

    def test_it_exports_what_the_headers_declare_and_no_more(self):
        text = "".join(header.read_text() for header in INCLUDE.rglob("*.h"))
        declared = set(re.findall(r"^(?!static)\w[\w *]* (ambit_\w+)\(", text, re.MULTILINE))
        self.assertIn("ambit_world_run", declared)
        self.assertEqual(symbols(LIBRARY, "--defined-only"), declared)

    def test_it_imports_nothing_of_protobuf(self):
        self.assertEqual([s for s in symbols(LIBRARY, "--undefined-only") if "protobuf" in s], [])
        self.assertNotIn("protobuf", run("ldd", LIBRARY))

    def test_beside_an_incompatible_protobuf(self):
        # It has every name that the real one has, and using any is fatal.
        real = symbols(os.environ["AMBIT_PROTOBUF"], "--defined-only")
        names = sorted(name for name in real if "protobuf" in name)
        source = self.home / "impostor.s"
        labels = "".join(f".globl {name}\n{name}:\n" for name in names)
        source.write_text(f'.section .note.GNU-stack,"",%progbits\n.data\n{labels}.zero 64\n')
        program = self.build_start("-rdynamic", source)
        self.assertLessEqual(set(names), symbols(program, "--defined-only"))
        self.assertEqual(run_with_server(AMBIT, program), "7\n")

        # A program that does share the process's protobuf cannot bear it.
        impostor = self.home / "impostor.so"
        run("cc", "-shared", source, "-o", impostor)
        command = ["sh", "-c", 'ulimit -c 0; LD_PRELOAD=$1 exec "$0" --version', AMBIT, impostor]
        self.assertLess(subprocess.run(command, capture_output=True, timeout=60).returncode, 0)

    def test_beside_another_copy_of_the_messages(self):
        output = run_with_server(AMBIT, AMBIT.with_name("ambit_c_own_messages"))
        self.assertEqual(output, 'name: "arena"\n')


if __name__ == "__main__":
    unittest.main()
