"""These hold for the wheel, once it is installed."""

import importlib.metadata
import re
import subprocess
from pathlib import Path

import ambit
from support import ROOT, run_script

PACKAGE = Path(ambit.__file__).parent
SYSTEM = r"ld-linux.*|lib(c|m|z|dl|rt|pthread|resolv|atomic|gcc_s|stdc\+\+)\.so.*|linux-vdso.*"


def test_the_start_in_the_docs_runs():
    command = [ROOT / "tests/doc_snippet.sh", ROOT / "docs/python-sdk.md", "python"]
    start = subprocess.check_output(command, text=True)
    assert len([line for line in start.splitlines() if line]) <= 10
    assert run_script(start).strip() == start.rsplit("# ", 1)[1].strip()


def test_it_is_typed_and_has_the_librarys_version():
    assert (PACKAGE / "py.typed").exists()
    assert importlib.metadata.version("ambit") == ambit.__version__


def test_it_carries_all_but_the_systems_own_libraries():
    linked = subprocess.check_output(["ldd", PACKAGE / "libambit_c.so"], text=True)
    outside = [line.split()[0] for line in linked.splitlines() if "/ambit.libs/" not in line]
    assert [name for name in outside if not re.fullmatch(SYSTEM, Path(name).name)] == []
