"""Holds what the package writes by hand to the C library."""

import ctypes
import subprocess

import numpy as np
import pytest

import ambit
from ambit import _library
from support import ROOT

INCLUDE = ROOT / "client/c/include"
LAPS = [
    *("lap_of", "fraction_of", "advance_by", "in_lap", "in_nearest_lap", "race_gap", "forward_gap"),
    *("wrapped_gap", "on_stretch", "to_laps", "from_laps"),
]


@pytest.mark.parametrize("wanted", [True, False])
def test_shared_memory_is_used_unless_it_is_turned_off(server, name, wanted):
    with ambit.Client(server.address, timeout=60, shared_memory=wanted) as client:
        world = client.create_world(name)
        assert not world.shares_memory
        world.run(world.tick())
        gateway = client.subscribe(name)
        watch = gateway.add_watch(ambit.Sphere((0, 0, 0), 1))
        next(iter(gateway))
        assert (watch.active, world.shares_memory, gateway.shares_memory) == (True, wanted, wanted)


def test_structs_match():
    checks = []
    for name, struct in (("ambit_field", _library.Field), ("ambit_text", _library.Text)):
        checks.append(f"sizeof({name}) == {ctypes.sizeof(struct)}")
        for member, _ in struct._fields_:
            ours, theirs = getattr(struct, member), "as" if member == "value" else member
            checks.append(f"offsetof({name}, {theirs}) == {ours.offset}")
            checks.append(f"sizeof((({name}*)0)->{theirs}) == {ours.size}")
    source = "#include <ambit/ambit.h>\n" + "".join(f'_Static_assert({c}, "");' for c in checks)
    command = ["cc", "-fsyntax-only", f"-I{INCLUDE}", "-xc", "-"]
    subprocess.run(command, input=source, text=True, check=True)


@pytest.mark.parametrize("name", LAPS)
def test_lap_arithmetic_matches(name):
    theirs = getattr(_library.lib, f"ambit_{name}")
    random = np.random.default_rng(1)
    edges = [0, 1, -1, 0x7FFF, 0x8000, -0x8000, 0xFFFF, 0x10000, 0x1C000, 2**31 - 1, -(2**31)]
    pool = [*edges, *random.integers(-(2**31), 2**31, 10)]
    if name == "from_laps":
        pool = [0.0, -1e-9, 1.75, -0.25, 32768.5, 1e14, 2e14, np.nan, -np.inf]
    columns = random.choice(pool, (len(theirs.argtypes), 500))
    ours = getattr(ambit.laps, name)
    expected = list(map(theirs, *columns.tolist()))
    assert ours(*columns).tolist() == expected
    assert [ours(*row) for row in columns.T.tolist()[:50]] == expected[:50]
