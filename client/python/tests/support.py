import os
import signal
import subprocess
import sys
import textwrap
import time
from contextlib import contextmanager
from pathlib import Path

ROOT = Path(__file__).resolve().parents[3]
ORIGIN = (0, 0, 0)


@contextmanager
def paused(server):
    """The server answers nothing during the block."""
    os.kill(server.pid, signal.SIGSTOP)
    os.waitid(os.P_PID, server.pid, os.WSTOPPED)
    try:
        yield
    finally:
        os.kill(server.pid, signal.SIGCONT)


def eventually(condition):
    deadline = time.monotonic() + 60
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.005)
    return result


def run_script(source, *arguments, status=0):
    """Runs it in an interpreter of its own, which must not complain, and gives what it printed."""
    command = [sys.executable, "-W", "error", "-c", textwrap.dedent(source), *arguments]
    done = subprocess.run(command, capture_output=True, text=True, timeout=90, check=False)
    assert (done.returncode, done.stderr) == (status, ""), done.stderr
    return done.stdout


def adding(world, id, position=ORIGIN):
    tick = world.tick()
    tick.upsert(id, position)
    return tick
