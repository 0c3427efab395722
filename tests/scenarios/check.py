#!/usr/bin/python3
"""Runs the shared scenarios through one SDK's runner. README.md has their format."""

import argparse
import os
import re
import shlex
import subprocess
import sys
import threading
import time
from dataclasses import dataclass, field
from itertools import groupby
from pathlib import Path

sys.dont_write_bytecode = True
sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "harness"))
from server import Server  # noqa: E402
from waiting import TIMEOUT, eventually  # noqa: E402

CODES = """ok cancelled unknown invalid_argument deadline_exceeded not_found already_exists
permission_denied resource_exhausted failed_precondition aborted out_of_range unimplemented internal
unavailable data_loss unauthenticated""".split()
NAMES = {
    "change": "entered replaced band left_ended left_removed left_capped left_unmatched".split(),
    "surface": ["no_track", "on_track", "off_track"],
}
WORDS_BEFORE_CODE = {"error": 1, "failed": 3}
UNORDERED = ("event", "ended", "due", "moved", "teleported")
PATIENCE_SECONDS = 120


@dataclass
class Step:
    """A line of a scenario: the commands that it stands for, and the lines that they must print."""

    line: int
    commands: list
    hides_reply: bool
    expected: list = field(default_factory=list)


def decimal(text):
    return re.sub(r"\b0x[0-9A-F]+\b", lambda number: str(int(number[0], 16)), text)


def expand(text):
    """Gives a line's commands, each a list of tokens, with its regions first."""
    lexer = shlex.shlex(decimal(text), posix=True, punctuation_chars="()")
    lexer.whitespace_split = True
    commands, open_commands = [], [[]]
    for token in lexer:
        for piece in [token] if token.strip("()") else token:
            if piece == "(":
                open_commands.append([])
            elif piece == ")":
                name = f"r{len(commands)}"
                commands.append(["region", name, *open_commands.pop()])
                outer = open_commands[-1]
                outer.append(outer.pop() + name if outer[-1].endswith("=") else name)
            else:
                open_commands[-1].append(piece)
    [last] = open_commands
    return commands + ([["ask", *last[1:]], ["run"]] if last[0] == "?" else [last])


def read_scenario(path):
    steps = []
    for number, text in enumerate(path.read_text(encoding="utf-8").splitlines(), 1):
        if text.startswith(">"):
            steps[-1].expected.append(parse(decimal(text[1:])))
        elif text and not text.startswith("#"):
            steps.append(Step(number, expand(text), hides_reply=text.startswith("?")))
    return steps


def parse(text):
    """Gives a printed line's words and columns, the same however a runner spelled them."""
    tokens = text.split()
    if tokens[0] in WORDS_BEFORE_CODE:
        *words, code, message = text.split(maxsplit=WORDS_BEFORE_CODE[tokens[0]] + 1)
        return [*words, CODES[int(code)] if code.isdigit() else code, message], {}
    columns = {}
    for key, _, values in (token.partition("=") for token in tokens if "=" in token):
        if values:
            columns[key] = [value_of(key, value) for value in values.split(",")]
    if columns.get("count") == [len(columns.get("id", []))]:
        del columns["count"]
    if not any(columns.get("obstacle", [])):
        columns.pop("obstacle", None)
    return [token for token in tokens if "=" not in token], columns


def value_of(key, text):
    if re.fullmatch(r"-?\d+", text):
        return NAMES[key][int(text)] if key in NAMES else int(text)
    try:
        return float(text)
    except ValueError:
        return text


def matches(expected, got):
    """Compares two parsed lines, or parts of them, allowing for ~ and ... in the first."""
    if isinstance(expected, dict):
        return expected.keys() == got.keys() and all(matches(expected[k], got[k]) for k in got)
    if isinstance(expected, (list, tuple)):
        return len(expected) == len(got) and all(map(matches, expected, got))
    if isinstance(expected, str) and expected.startswith("~"):
        return not isinstance(got, str) and abs(float(expected[1:]) - got) <= 1e-6
    if isinstance(expected, str) and expected.endswith("..."):
        return str(got).startswith(expected[:-3])
    return expected == got


def in_order(lines):
    """Sorts what may come in any order, and leaves out a `changed` that has no rows."""
    ordered = []
    for kind, run in groupby(lines, key=lambda line: line[0][0]):
        group = list(run)
        if kind in UNORDERED:
            group.sort(key=lambda line: int(line[0][1]))
        elif kind == "changed":
            group = [(words, by_id(columns)) for words, columns in group if columns]
        ordered += group
    return ordered


def by_id(columns):
    ids = columns["id"]
    order = sorted(range(len(ids)), key=ids.__getitem__)
    widths = {key: len(values) // len(ids) for key, values in columns.items()}
    return {
        key: [value for row in order for value in columns[key][row * width : (row + 1) * width]]
        for key, width in widths.items()
    }


class Session:
    """A runner and its server."""

    def __init__(self, server, process, shared_memory):
        self.server, self.process, self.shared_memory = server, process, shared_memory
        self.restarted = False
        self.choose_transport()

    def choose_transport(self):
        if not self.shared_memory:
            eventually(lambda: "listening" in self.server.log)
            Path(self.server.address.removeprefix("unix:") + ".memory").unlink()

    def do(self, step):
        try:
            match step.commands:
                case [["restart"]]:
                    return self.restart()
                case [["catch_up", frame]]:
                    return self.catch_up(parse(f"update {frame}")[1]["frame"])
            return [line for command in step.commands for line in self.send(command)]
        except (BrokenPipeError, EOFError):
            raise subprocess.SubprocessError(f"the runner stopped at line {step.line}") from None

    def send(self, command):
        os.write(self.process.stdin.fileno(), ("\t".join(command) + "\n").encode())
        lines = []
        while (text := self.process.stdout.readline().decode()) != ".\n":
            if not text:
                raise EOFError
            words, columns = parse(text.rstrip("\n"))
            if self.restarted and words in (["reply"], ["update"]):
                # How many ticks an outage takes is a matter of timing.
                columns.pop("sequence", None)
                del columns["version"]
            lines.append((words, columns))
        return lines

    def restart(self):
        self.server.kill()
        self.server.start()
        self.choose_transport()
        self.restarted = True
        return self.persist("run")

    def catch_up(self, frame):
        lines = []
        while not any(columns.get("frame") == frame for _, columns in lines):
            lines += self.persist("wait")
        return [line for line in lines if line[0][0] not in ("update", "due", "moved", "changed")]

    def persist(self, verb):
        """Repeats a command while the server is unavailable."""
        deadline = time.monotonic() + TIMEOUT
        while (lines := self.send([verb]))[0][0][:2] == ["error", "unavailable"]:
            if time.monotonic() > deadline:
                raise subprocess.SubprocessError(f"after a restart: {lines[0][0][2]}")
            time.sleep(0.02)
        return lines


def transcript(steps, ambit, runner, shared_memory=True):
    """Gives the lines that the runner prints for each step, against a new server."""
    with Server(ambit) as server:
        env = {**os.environ, "AMBIT_SERVER": server.address}
        process = subprocess.Popen(runner, env=env, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        watchdog = threading.Timer(PATIENCE_SECONDS, process.kill)
        watchdog.start()
        try:
            with process:
                session = Session(server, process, shared_memory)
                printed = [in_order(session.do(step)) for step in steps]
        finally:
            watchdog.cancel()
    if process.returncode != 0:
        raise subprocess.CalledProcessError(process.returncode, runner)
    return printed


def describe(title, lines):
    text = f"  {title}:\n"
    for words, columns in lines:
        fields = [f"{key}={','.join(map(str, values))}" for key, values in columns.items()]
        text += f"    {' '.join(words + fields)}\n"
    return text


def differences(path, ambit, runner, reference):
    steps = read_scenario(path)
    printed = transcript(steps, ambit, runner)
    from_cpp = transcript(steps, ambit, reference) if reference else printed
    over_grpc = transcript(steps, ambit, runner, shared_memory=False)
    for step, got, cpp, plain in zip(steps, printed, from_cpp, over_grpc, strict=True):
        shown = [line for line in got if not (step.hides_reply and line[0] == ["reply"])]
        place = f"{path}:{step.line}:\n"
        if not matches(step.expected, shown):
            yield place + describe("expected", step.expected) + describe("got", shown)
        elif got != cpp:
            yield place + describe("C++ got", cpp) + describe("got", got)
        elif got != plain:
            yield place + describe("got", got) + describe("without shared memory, got", plain)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", default="*", metavar="NAME", help="run one scenario")
    parser.add_argument("--alone", action="store_true", help="do not compare with the C++ SDK")
    parser.add_argument("bin", type=Path, help="where ambit and ambit_scenarios_cpp are")
    parser.add_argument("runner", nargs=argparse.REMAINDER, help="the command to check")
    arguments = parser.parse_args()
    paths = sorted(Path(__file__).with_name("cases").glob(f"{arguments.only}.txt"))
    if not paths or not arguments.runner:
        parser.error("no runner was given" if paths else f"no scenario is named {arguments.only}")

    reference = None if arguments.alone else [arguments.bin / "ambit_scenarios_cpp"]
    passed = 0
    for path in paths:
        try:
            found = list(differences(path, arguments.bin / "ambit", arguments.runner, reference))
        except subprocess.SubprocessError as error:
            found = [f"{path}: {error}\n"]
        sys.stdout.writelines(found)
        passed += not found
    print(f"{passed} of {len(paths)} scenarios passed")
    return passed != len(paths)


if __name__ == "__main__":
    sys.exit(main())
