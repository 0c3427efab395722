"""Waits on a condition, with a deadline that a loaded machine still meets."""

import time

TIMEOUT = 60


def eventually(attempt, seconds=TIMEOUT):
    """The first true result of `attempt`."""
    deadline = time.monotonic() + seconds
    while not (result := attempt()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
    return result
