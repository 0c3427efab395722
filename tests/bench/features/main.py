"""Times every kind of question, watch and write through each interface, on a small world and a
large one. Fails if two interfaces get different numbers of rows."""

import argparse
import json
import os
import random
import re
import shlex
import signal
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

sys.path.insert(1, str(Path(__file__).resolve().parents[2] / "harness"))
sys.path.insert(1, str(Path(__file__).resolve().parents[2] / "scenarios"))
from check import expand
from features import FEATURES
from server import Server

# A stock client sends a tick as one message, and the server has one thread, as in the other cases.
SERVER_FLAGS = ("--threads", "1", "--max-request-bytes", str(1 << 28))
COMMAND_LINE = "command"
PATIENCE_SECONDS = 60


@dataclass
class Timing:
    seconds: float
    rows: int
    units: int = 1

    def micros_each(self):
        return 1e6 * self.seconds / self.units


class Runner:
    """One interface's scenario runner, with a scene of its own."""

    def __init__(self, command, address, scene):
        self.scene = scene
        self.process = subprocess.Popen(
            command,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | {"AMBIT_SERVER": address},
            text=True,
        )

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.communicate()

    def do(self, *lines):
        """Returns the last line that was printed."""
        printed = ""
        for command in (command for line in lines for command in expand(line)):
            signal.alarm(PATIENCE_SECONDS)
            print("\t".join(command).format_map(self.scene), file=self.process.stdin, flush=True)
            while (text := self.process.stdout.readline()) != ".\n":
                if not text or text.startswith(("error", "refused")):
                    raise RuntimeError(f"{' '.join(command)}: {text or 'the runner stopped'}")
                printed = text
        signal.alarm(0)
        return printed

    def time(self, *lines):
        seconds, rows = re.match(r"timed seconds=(.+) rows=(.+)", self.do(*lines, "time")).groups()
        return Timing(float(seconds), int(rows))

    def time_ticks(self, ticks, repeats):
        """The mean of the ticks, each at its quickest after one round that is not timed."""
        rounds = [[self.time(tick) for tick in ticks] for _ in range(1 + repeats)][1:]
        best = [min(each.seconds for each in column) for column in zip(*rounds, strict=True)]
        return Timing(sum(best) / len(ticks), sum(each.rows for each in rounds[0]) // len(ticks))

    def measure(self, feature, repeats, overheads):
        base = feature.ticks if feature.net else ("region none everything",)
        if base not in overheads:
            overheads[base] = self.time_ticks(base, 3 * repeats).seconds
        self.do(*feature.before)
        timing = self.time_ticks(feature.ticks, repeats)
        self.time(*feature.after)
        # A single question is mostly its round trip, which then counts.
        if feature.per != 1:
            timing.seconds = max(timing.seconds - overheads[base], timing.seconds / 20)
        units = {"asker": len(self.scene.asking), "entity": self.scene.size}
        timing.units = units.get(feature.per, feature.per)
        return timing


def time_command(ambit, address, scene, feature, repeats):
    with tempfile.NamedTemporaryFile(suffix=".csv") as dump:
        flags = ["--server", address, "--world", scene["world"]]
        if "{dump}" in feature.command:
            subprocess.run([ambit, "dump", *flags], stdout=dump, check=True)
        words = shlex.split(feature.command.replace("{dump}", dump.name).format_map(scene))
        timings = []
        for _ in range(repeats):
            start = time.perf_counter()
            done = subprocess.run([ambit, *words, *flags], capture_output=True, text=True)
            timings.append(Timing(time.perf_counter() - start, done.stdout.count("\n")))
            if done.returncode != 0:
                raise RuntimeError(f"ambit {feature.command}: {done.stderr}")
    best = min(timings, key=Timing.micros_each)
    best.units = scene.size if feature.per == "entity" else 1
    return best


def time_scene(arguments, runners, scene, features):
    """Gives a Timing for each feature's name and interface."""
    ambit, timings = arguments.bin / "ambit", {}
    for interface, command in runners.items():
        with (
            Server(ambit, SERVER_FLAGS) as server,
            Runner(command, server.address, scene) as runner,
        ):
            runner.time(*scene.set_up)
            overheads = {}
            for feature in features:
                if sys.stderr.isatty():
                    print(f"{interface}: {feature.name}\033[K", end="\r", file=sys.stderr)
                if interface != COMMAND_LINE:
                    timing = runner.measure(feature, arguments.repeats, overheads)
                elif feature.command:
                    timing = time_command(ambit, server.address, scene, feature, arguments.repeats)
                else:
                    continue
                timings[feature.name, interface] = timing
    return timings


def describe(feature, interface, small, large):
    return {
        "feature": feature.name,
        "interface": interface,
        "small_us": small.micros_each(),
        "large_us": large.micros_each(),
        "rows_each": large.rows / large.units,
        "ns_per_row": 1e9 * large.seconds / large.rows if large.rows else 0,
        "growth": large.micros_each() / small.micros_each(),
    }


def print_table(interface, lines):
    print(f"\n{interface:34}small µs  large µs  rows each  ns a row  growth  spheres")
    sphere = next((line["large_us"] for line in lines if line["feature"] == FEATURES[0].name), None)
    for line in lines:
        print(
            "{feature:32}{small_us:10.3f}{large_us:10.3f}{rows_each:11.1f}"
            "{ns_per_row:10.1f}{growth:8.1f}".format_map(line),
            f"{line['large_us'] / sphere:8.1f}" if sphere else "",
        )


def parse_arguments():
    parser = argparse.ArgumentParser(prog="./dev bench features", description=__doc__)
    parser.add_argument("bin", type=Path, help=argparse.SUPPRESS)
    parser.add_argument("--python", default="", help=argparse.SUPPRESS)
    parser.add_argument("--csharp", default="", help=argparse.SUPPRESS)
    add = parser.add_argument
    add("--match", default="", metavar="REGEX", help="time only the features with such names")
    add("--only", metavar="NAMES", help=f"some of cpp,c,csharp,python,stock,{COMMAND_LINE}")
    add("--seed", type=int, default=random.randrange(10**6), help="by default, a new one")
    add("--size", type=int, help="of the small world; by default 1,000 to 1,500, by the seed")
    add("--growth", type=int, default=100, help="how many times as large the large world is")
    add("--repeats", type=int, default=3, help="how many times each tick is timed")
    add("--json", action="store_true", help="print a line of JSON for each feature and interface")
    return parser.parse_args()


def give_up(_signal, _frame):
    raise TimeoutError(f"a command took over {PATIENCE_SECONDS} seconds")


def main():
    signal.signal(signal.SIGALRM, give_up)
    arguments = parse_arguments()
    runners = {
        "cpp": [arguments.bin / "ambit_scenarios_cpp"],
        "c": [arguments.bin / "ambit_scenarios_c"],
        "csharp": shlex.split(arguments.csharp),
        "python": shlex.split(arguments.python),
        "stock": [sys.executable, "-B", Path(__file__).with_name("stock.py")],
        COMMAND_LINE: [arguments.bin / "ambit_scenarios_cpp"],  # Which makes the world.
    }
    wanted = arguments.only.split(",") if arguments.only else list(runners)
    if unknown := set(wanted) - set(runners):
        sys.exit(f"--only: there is no interface named {unknown.pop()}")
    runners = {name: runners[name] for name in wanted if runners[name]}
    features = [feature for feature in FEATURES if re.search(arguments.match, feature.name)]
    if not features:
        sys.exit(f"--match: no feature matches {arguments.match}")
    size = arguments.size or random.Random(arguments.seed).randint(1000, 1500)
    sizes = size, size * arguments.growth
    print(f"seed {arguments.seed}: {sizes[0]} and {sizes[1]} entities", file=sys.stderr)

    small, large = {}, {}
    for kind, same in groupby(features, key=lambda feature: feature.scene):
        own = list(same)
        for entities, timings in zip(sizes, (small, large), strict=True):
            timings |= time_scene(arguments, runners, kind(entities, arguments.seed), own)

    for interface in runners:
        keys = [(each, (each.name, interface)) for each in features]
        lines = [describe(f, interface, small[key], large[key]) for f, key in keys if key in large]
        if arguments.json:
            print(*map(json.dumps, lines), sep="\n")
        else:
            print_table(interface, lines)

    clients = [name for name in runners if name != COMMAND_LINE]
    differing = [
        feature.name
        for feature in features
        if any(
            len({each[feature.name, name].rows for name in clients}) > 1 for each in (small, large)
        )
    ]
    return f"the interfaces differ on: {', '.join(differing)}" if differing else 0


if __name__ == "__main__":
    sys.exit(main())
