"""Includes go one way, in the order that docs/architecture.md gives."""

import re
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
INCLUDE = re.compile(r'^\s*#\s*include\s*[<"](.+?)[>"]', re.MULTILINE)

GRPC = r"grpc(pp|\+\+)?/|.*\.grpc\.pb\.h$|proto/(grpc_|wire/byte_buffer)"
PROTOBUF = r"google/protobuf/|proto/|.*\.pb\.h$"
LOGGING = r"spdlog/|absl/log/|syslog\.h$|iostream$"
FILES = r"(fstream|filesystem|cstdio|(stdio|fcntl|unistd|dirent|sys/stat)\.h)$"
SHARED = r"schema/|base/(checks|dimensions|limits)\.h|track/|world/vehicles/track_"
JUDGES = r"tests/(oracle|generators|cases|harness)/"

# Which files may not include what, and why.
BANS = [
    (r"", r"(.*/)?\.\./", "a path starts at the root"),
    (r"(?!tests/)", r"tests/", "the product uses no tests"),
    (r"(?!client/|tests/)", r"client/|ambit/(?!v1/)", "only clients use a client"),
    (r"core/|proto/", r"server/", "it comes before the server"),
    (r"proto/", f"core/(?!{SHARED})", "the SDKs share it"),
    (r"core/", f"{GRPC}|{PROTOBUF}", "the core has no gRPC or protobuf"),
    (r"core/", f"{LOGGING}|{FILES}", "the core has no logging or files"),
    (r"server/(host|access|limits|codec|session|pipe)/", GRPC, "fuzzers drive it without gRPC"),
    (r"client/(?!cli/)", f"core/(?!{SHARED})|server/", "only the command links the engine"),
    (
        r"core/(schema/|track/(?!follow_usual)|world/vehicles/track_)",
        f"core/(?!{SHARED})",
        "the SDKs share it",
    ),
    # stretch.h reads the error that a kernel states, which the oracle then holds it to.
    (rf"{JUDGES}(?!stretch\.h)", r"core/|server/|client/|ambit/", "the oracle shares no code"),
]


def documented_order(top):
    """The folders of `top`, lowest first. Its own files come last."""
    text = (ROOT / "docs/architecture.md").read_text()
    table = re.search(rf"Each folder of `{top}/`.*?\n\n(.*?)\n\n", text, re.DOTALL)[1]
    return [*(f"{top}/{name}" for name in re.findall(r"^\| `(\w+)`", table, re.MULTILINE)), top]


LAYERS = documented_order("core") + documented_order("server")


def layer_of(path):
    return "/".join(path.split("/")[:-1][:2])


def faults(path, text):
    for header in INCLUDE.findall(text):
        for files, headers, reason in BANS:
            if re.match(files, path) and re.match(headers, header):
                yield f"{path} includes {header}, but {reason}"
        own, used = layer_of(path), layer_of(header)
        if own in LAYERS and used in LAYERS[LAYERS.index(own) + 1 :]:
            yield f"{path} includes {header}, but {used} comes after {own}"


def sources(*tops):
    for top in tops:
        for file in sorted((ROOT / top).rglob("*")):
            if file.suffix in (".h", ".c", ".cc"):
                yield file.relative_to(ROOT).as_posix()


class LayersTest(unittest.TestCase):
    maxDiff = None

    def test_no_include_breaks_a_rule(self):
        paths = sources("proto", "core", "server", "client", "tests")
        found = [fault for path in paths for fault in faults(path, (ROOT / path).read_text())]
        self.assertEqual(found, [])

    def test_the_documented_folders_are_the_real_ones(self):
        real = {layer_of(path) for path in sources("core", "server")}
        self.assertEqual(real - {"core"}, set(LAYERS) - {"core"})

    def test_planted_includes_are_found(self):
        for path, header in [
            ("core/tree/a.cc", "core/world/world.h"),
            ("core/tree/deeper/a.cc", "core/world/world.h"),
            ("core/tree/a.cc", "../world/world.h"),
            ("core/tick/a.h", "server/limits/limits.h"),
            ("core/tick/a.h", "grpcpp/server.h"),
            ("core/tick/a.h", "ambit/v1/tick.pb.h"),
            ("core/tick/a.h", "google/protobuf/message.h"),
            ("core/tick/a.h", "spdlog/spdlog.h"),
            ("core/expression/a.cc", "fstream"),
            ("core/expression/a.cc", "tests/oracle/oracle.h"),
            ("proto/a.h", "core/base/buffer.h"),
            ("server/view/a.cc", "server/monitor/log.h"),
            ("server/http/a.cc", "server/server.h"),
            ("server/session/a.cc", "server/server.h"),
            ("server/session/a.cc", "ambit/v1/ambit.grpc.pb.h"),
            ("server/a.cc", "ambit/client.h"),
            ("client/cpp/src/a.cc", "core/base/buffer.h"),
            ("tests/oracle/oracle.cc", "core/region/selects.h"),
        ]:
            for line in (f'#include "{header}"', f"# include <{header}>"):
                with self.subTest(path=path, line=line):
                    self.assertTrue(list(faults(path, f"#pragma once\n{line}\n")))


if __name__ == "__main__":
    unittest.main()
