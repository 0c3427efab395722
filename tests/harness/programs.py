"""Builds and runs programs, for the tests that are written in Python."""

import os
import subprocess
from pathlib import Path

from server import Server

ROOT = Path(__file__).resolve().parents[2]


def run(*command, **environment):
    """Returns what the command printed, and raises with that if it fails."""
    done = subprocess.run(
        command, env=os.environ | environment, capture_output=True, text=True, timeout=280
    )
    if done.returncode != 0:
        raise AssertionError(f"{command} gave {done.returncode}:\n{done.stdout}{done.stderr}")
    return done.stdout


def run_with_server(ambit, *command, **environment):
    with Server(ambit) as server:
        return run(*command, AMBIT_SERVER=server.address, **environment)


def doc_start(document, language):
    return run(ROOT / "tests/doc_snippet.sh", ROOT / "docs" / document, language)
