import asyncio
import signal
import stat
import tempfile
from pathlib import Path

import pytest

import ambit
from support import eventually, run_script


def directory_of(address):
    return Path(address.removeprefix("unix:")).parent


def running(pid):
    try:
        return "(zombie)" not in Path(f"/proc/{pid}/status").read_text()
    except OSError:
        return False


def test_it_is_private_and_goes_when_its_block_ends(monkeypatch, tmp_path):
    too_long_for_a_socket = tmp_path / ("x" * 120)
    too_long_for_a_socket.mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(too_long_for_a_socket))
    with ambit.LocalServer(threads=2, distance="sorted") as server:
        directory, pid = directory_of(server.address), server.pid
        assert stat.S_IMODE(directory.stat().st_mode) == 0o700
        monkeypatch.setenv("AMBIT_SERVER", server.address)
        info = ambit.Client().server_info()
        assert (info.threads, info.distance_kernel) == (2, "sorted")
    assert not directory.exists()
    assert not running(pid)


def test_it_goes_when_its_owner_is_killed():
    script = """
        import os, signal, ambit
        with ambit.LocalServer(threads=1) as server:
            print(server.address, server.pid, flush=True)
            os.kill(os.getpid(), signal.SIGKILL)
    """
    address, pid = run_script(script, status=-signal.SIGKILL).split()
    eventually(lambda: not running(pid) and not directory_of(address).exists())


def test_it_serves_asyncio():
    async def main():
        async with (
            ambit.LocalServer(threads=1) as server,
            ambit.AsyncClient(server.address) as client,
        ):
            assert await client.list_worlds() == []
            return server.pid

    assert not running(asyncio.run(main()))


def test_a_failure_to_start_says_why_and_leaves_nothing(monkeypatch, tmp_path_factory):
    temporary = tmp_path_factory.mktemp("t")
    monkeypatch.setattr(tempfile, "tempdir", str(temporary))
    with pytest.raises(ambit.UnavailableError, match="--distance"):
        ambit.LocalServer(distance="cubed").start()
    assert not list(temporary.iterdir())
    with pytest.raises(FileNotFoundError, match="by-argument"):
        ambit.LocalServer(temporary / "by-argument")
    monkeypatch.setenv("AMBIT_EXECUTABLE", "by-variable")
    with pytest.raises(FileNotFoundError, match="by-variable"):
        ambit.LocalServer()
