"""Runs clang-tidy on sources, several to a run.

Most of a run goes on reading the libraries' headers, so sources that have the same flags are
included into one file. That only clears them: one that draws any complaint is checked again alone,
since the complaint may come of its company.

Usage: tidy.py CLANG_TIDY BUILD_DIR JOBS SOURCE...
"""

import json
import re
import shlex
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

MOST_SOURCES = 16
PRIVATE_PART = re.compile(r"^namespace \{$(.*?)^\}  // namespace$", re.MULTILINE | re.DOTALL)
DECLARED_NAME = re.compile(
    r"^(?:(?:class|struct|enum class|enum) (\w+)"
    r"|(?!TEST|INSTANTIATE)\w[^(={\n]*?(\w+)(?:\(| =|\[))",
    re.MULTILINE,
)


@dataclass
class Batch:
    flags: list[str]
    sources: list[str] = field(default_factory=list)
    names: set[str] = field(default_factory=set)


def private_names(text: str) -> set[str]:
    """The names that would clash with another source's."""
    parts = "".join(PRIVATE_PART.findall(text))
    names = {kind or other for kind, other in DECLARED_NAME.findall(parts)}
    return names | set(re.findall(r"^int (main)\(", text, re.MULTILINE))


def make_batches(build: Path, sources: list[str]) -> list[Batch]:
    entries = json.loads((build / "compile_commands.json").read_text())
    commands = {entry["file"]: shlex.split(entry["command"]) for entry in entries}
    batches: list[Batch] = []
    for source in sorted(sources):
        text = Path(source).read_text()
        # A source of Highway's includes itself, and one that defines a macro may change the others.
        if source not in commands or re.search(r"^#define", text, re.MULTILINE):
            batches.append(Batch([], [source]))
            continue
        flags = commands[source][1 : commands[source].index("-o")]
        names = private_names(text)
        for batch in batches:
            if (
                batch.flags == flags
                and len(batch.sources) < MOST_SOURCES
                and batch.names.isdisjoint(names)
                and settings_folder(batch.sources[0]) == settings_folder(source)
            ):
                break
        else:
            batch = Batch(flags)
            batches.append(batch)
        batch.sources.append(source)
        batch.names |= names
    return sorted(batches, key=lambda batch: -len(batch.sources))


def settings_folder(source: str) -> Path:
    return next(folder for folder in Path(source).parents if (folder / ".clang-tidy").exists())


def check(tidy: str, build: Path, flags: list[str], sources: list[str]) -> bool:
    if len(sources) == 1:
        alone = subprocess.run([tidy, "--quiet", "-p", build, *sources], check=False)
        return alone.returncode == 0
    # It lies beside their settings, so that it is checked by the same.
    with tempfile.NamedTemporaryFile("w", suffix=".cc", dir=settings_folder(sources[0])) as file:
        file.writelines(f'#include "{source}"  // NOLINT\n' for source in sources)
        file.flush()
        command = [tidy, "--quiet", file.name, "--", *flags]
        together = subprocess.run(command, capture_output=True, text=True, check=False)
    if together.returncode == 0:
        return True
    blamed = set(re.findall(r"^(.*?):\d+:\d+: error", together.stdout, re.MULTILINE))
    rest = [source for source in sources if source not in blamed]
    if len(rest) == len(sources):
        groups = [sources[: len(sources) // 2], sources[len(sources) // 2 :]]
    else:
        groups = [[source] for source in sources if source in blamed] + [rest]
    passed = [check(tidy, build, flags, group) for group in groups if group]
    return all(passed)


def main(tidy: str, build_dir: str, jobs: str, *sources: str) -> int:
    build = Path(build_dir)
    batches = make_batches(build, list(sources))
    with ThreadPoolExecutor(int(jobs)) as pool:
        passed = list(pool.map(lambda each: check(tidy, build, each.flags, each.sources), batches))
    return 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
