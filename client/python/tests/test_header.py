"""Holds the package's declarations to the C header."""

import ctypes
import re
import subprocess

import numpy as np
import pytest

import ambit
from ambit import _constants, _library
from support import ROOT

INCLUDE = ROOT / "client/c/include"
HEADER = re.sub(r"//.*", "", "".join(path.read_text() for path in INCLUDE.rglob("*.h")))
DECLARED = {
    name: (result.strip(), [] if parameters == "void" else parameters.split(","))
    for result, name, parameters in re.findall(
        r"^(\w[\w *]+) ambit_(\w+)\(([^)]*)\);", HEADER, re.M
    )
}
LAPS = [
    *("lap_of", "fraction_of", "advance_by", "in_lap", "in_nearest_lap", "race_gap", "forward_gap"),
    *("wrapped_gap", "on_stretch", "to_laps", "from_laps"),
]
HANDLES = {kind.free.__name__[:-5]: kind for kind in _library.Handle.__subclasses__()}
TYPES = {
    "char*": ctypes.c_char_p,
    "double": ctypes.c_double,
    "size_t": ctypes.c_size_t,
    "ambit_code": ctypes.c_int32,
    "ambit_key": ctypes.c_int32,
    "ambit_field": _library.Field,
    **{f"{t}_t": getattr(ctypes, f"c_{t}") for t in ("int32", "uint32", "int64", "uint64")},
    **{f"{name}*": kind for name, kind in HANDLES.items()},
}


def ctype(text):
    text = text.replace("const ", "").strip()
    return TYPES.get(text) or ctypes.POINTER(ctype(text.removesuffix("*")))


def signature(name):
    result, parameters = DECLARED[name]
    return ctype(result), tuple(ctype(parameter.rsplit(None, 1)[0]) for parameter in parameters)


def test_every_constant_matches():
    prefixes = {
        "": _constants.Key,
        "ASK_": _constants.Ask,
        "AXES_": ambit.Axes,
        "CALLBACK_": _constants.Callback,
        "CHANGE_": ambit.Change,
        "ERROR_": ambit.Code,
        "INFO_": _constants.Info,
        "ORDER_": ambit.Order,
        "PLACEMENT_": ambit.Placement,
        "REGION_": _constants.RegionKind,
        "SURFACE_": ambit.Surface,
        "TYPE_": _constants.Type,
        "WATCH_": _constants.WatchEdit,
        "WITH_": ambit.With,
        "WRITE_": _constants.Write,
    }
    ours = {prefix + item.name: item.value for prefix, kind in prefixes.items() for item in kind}
    ours |= {flag.name: flag.value for flag in _constants.Flag}
    ours |= {"OK": 0, "ONE_LAP": ambit.laps.ONE_LAP}
    theirs = {name: int(value, 0) for name, value in re.findall(r"AMBIT_(\w+) = (\w+)", HEADER)}
    assert ours == theirs


def test_every_function_matches():
    for name in (*_library.FUNCTIONS, "last_error", "version"):
        function = getattr(_library.lib, f"ambit_{name}")
        assert (function.restype, function.argtypes) == signature(name), name
    for name in HANDLES:
        assert DECLARED[name.removeprefix("ambit_") + "_free"][0] == "void"


def test_only_what_python_does_itself_is_left_unbound():
    frees = {name.removeprefix("ambit_") + "_free" for name in HANDLES}
    unbound = set(DECLARED) - set(_library.FUNCTIONS) - frees - {"last_error", "version"}
    uninterruptible = {"world_run", "world_wait", "subscription_wait"}
    needless = {"heading", "key_name", "reply_status", "world_put_back"}
    assert unbound == {*LAPS, *uninterruptible, *needless}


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
    result, parameters = signature(name)
    theirs = ctypes.CFUNCTYPE(result, *parameters)((f"ambit_{name}", _library.lib))
    random = np.random.default_rng(1)
    edges = [0, 1, -1, 0x7FFF, 0x8000, -0x8000, 0xFFFF, 0x10000, 0x1C000, 2**31 - 1, -(2**31)]
    pool = [*edges, *random.integers(-(2**31), 2**31, 10)]
    if name == "from_laps":
        pool = [0.0, -1e-9, 1.75, -0.25, 32768.5, 1e14, 2e14, np.nan, -np.inf]
    columns = random.choice(pool, (len(parameters), 500))
    ours = getattr(ambit.laps, name)
    expected = list(map(theirs, *columns.tolist()))
    assert ours(*columns).tolist() == expected
    assert [ours(*row) for row in columns.T.tolist()[:50]] == expected[:50]
