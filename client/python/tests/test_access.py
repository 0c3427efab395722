import asyncio
import dataclasses
import itertools
import os
import shutil
import socket
import subprocess
import tempfile

import pytest

import ambit
from support import ORIGIN, ROOT, adding, eventually

WRITER, READER, NEW = "SECRET-writer", "SECRET-reader", "SECRET-new"


@pytest.fixture(scope="module")
def certificates(tmp_path_factory):
    folder = tmp_path_factory.mktemp("certificates")
    subprocess.run([ROOT / "tests/harness/certificates.sh", folder], check=True)
    return folder


@pytest.fixture
def tls(certificates):
    return ambit.Tls(
        ca_file=certificates / "ca.pem",
        cert_file=certificates / "client.pem",
        key_file=str(certificates / "client.key"),
        server_name="ambit.test",
    )


def replace(path, text):
    path.with_name("next").write_text(text)
    path.with_name("next").replace(path)


def show_certificate(name, certificates, folder):
    for kind in ("pem", "key"):
        shutil.copy(certificates / f"{name}.{kind}", folder / kind)


@pytest.fixture
def server(certificates, tmp_path):
    """It has mutual TLS and tokens, from the files `pem`, `key` and `tokens` in `tmp_path`."""
    show_certificate("server", certificates, tmp_path)
    replace(tmp_path / "tokens", f"{WRITER} read-write\n{READER} read-only\n")
    program = tmp_path / "guarded"
    program.write_text(
        f'#!/bin/sh\ncd "{tmp_path}" && exec "{os.environ.get("AMBIT_EXECUTABLE", "ambit")}" "$@" '
        f'--tls-cert pem --tls-key key --tls-client-ca "{certificates}/ca.pem" --token-file tokens'
    )
    program.chmod(0o755)
    with ambit.LocalServer(program, threads=1, log_level="debug") as running:
        yield running
        assert "SECRET" not in running.log


@pytest.fixture
def connect(server, tls):
    clients = []

    def make(**options):
        clients.append(ambit.Client(server.address, **{"timeout": 60, "tls": tls, **options}))
        return clients[-1]

    yield make
    for client in clients:
        client.close()


def outcome(call, *meanwhile):
    """The first result or error of `call` that is not of an outage."""

    def attempt():
        try:
            return [call()]
        except (ambit.UnavailableError, *meanwhile):
            return None
        except ambit.AmbitError as error:
            return [error]

    return eventually(attempt)[0]


def ids(world):
    return sorted(world.ask(ambit.Everything()).ids)


def next_members(gateway, view, members):
    while view.members.tolist() != members:
        assert isinstance(outcome(lambda: gateway.wait(60)), ambit.Update)


def test_a_writer_a_reader_and_a_gateway_survive_a_restart(server, connect):
    world = connect(token=WRITER).create_world("arena")
    world.run(adding(world, 1))
    reader = connect(token=READER).open_world("arena")
    tick = reader.tick()
    watch = tick.add_watch(ambit.Sphere(ORIGIN, 5))
    reader.run(tick)
    gateway = connect(token=READER).subscribe("arena")
    view = gateway.add_watch(ambit.Sphere(ORIGIN, 5))
    next_members(gateway, view, [1])

    server.kill()
    with pytest.raises(ambit.UnavailableError):
        world.run(adding(world, 2))
    server.start()
    assert outcome(lambda: ids(world)) == [1, 2]
    next_members(gateway, view, [1, 2])
    eventually(lambda: outcome(lambda: ids(reader)) == watch.members.tolist() == [1, 2])


def test_a_reader_is_refused_its_writes_and_carries_on(server, connect):
    world = connect(token=WRITER).create_world("arena")
    world.run(adding(world, 1))
    client = connect(token=READER)
    reader = client.create_world("arena")
    for write in (lambda: reader.run(adding(reader, 2)), lambda: client.delete_world("arena")):
        with pytest.raises(ambit.PermissionDeniedError, match="token: is read-only"):
            write()
    assert ids(reader) == [1]
    server.kill()
    server.start()
    assert outcome(lambda: ids(world)) == outcome(lambda: ids(reader)) == [1]


@pytest.mark.parametrize("patient", [{}, {"wait_for_server": True}])
def test_what_waiting_cannot_mend_fails_at_once(connect, tls, certificates, patient):
    for options, says in [
        ({}, "token: the server requires one"),
        ({"token": "SECRET-wrong"}, "token: the server does not accept it"),
        ({"tls": dataclasses.replace(tls, ca_file=certificates / "other-ca.pem")}, "not trust"),
        ({"tls": dataclasses.replace(tls, server_name="other.test")}, "for another name"),
    ]:
        for offline in (False, True):
            client = connect(**options, **patient)
            with pytest.raises(ambit.UnauthenticatedError, match=says) as caught:
                client.create_world("arena", start_offline=offline)
            assert "SECRET" not in f"{caught.value!r} {client!r} {vars(client)}"


def test_a_missing_client_certificate_is_suggested(connect, tls):
    anonymous = dataclasses.replace(tls, cert_file=None, key_file=None)
    with pytest.raises(ambit.UnavailableError, match="client certificate"):
        connect(tls=anonymous, token=WRITER).server_info()


@pytest.mark.parametrize(
    ("options", "says"),
    [
        ({"token": "SECRET\n"}, "token: a token is"),
        ({"token": WRITER, "token_file": "a"}, "not both"),
        ({"token_file": WRITER}, "token_file: there is no such file"),
        ({"tls": ambit.Tls(ca_file=__file__)}, "tls.ca_file: .* holds no certificate"),
    ],
)
def test_unusable_settings_are_named(tmp_path, options, says):
    with (
        ambit.Client(f"unix:{tmp_path}/none", **options) as client,
        pytest.raises(ambit.InvalidArgumentError, match=says) as caught,
    ):
        client.server_info()
    assert "SECRET" not in str(caught.value)


@pytest.mark.parametrize(
    ("allowed", "error"), [(False, ambit.InvalidArgumentError), (True, ambit.UnavailableError)]
)
def test_a_token_leaves_loopback_without_tls_only_if_allowed(allowed, error):
    with socket.socket() as unanswered:
        unanswered.bind(("127.0.0.1", 0))
        # This reaches only our own port, but is not spelled as loopback.
        address = f"[::ffff:0.0.0.0]:{unanswered.getsockname()[1]}"
        with (
            ambit.Client(address, token=WRITER, allow_insecure=allowed) as client,
            pytest.raises(error, match="no answer" if allowed else "set allow_insecure"),
        ):
            client.server_info()


def test_a_local_server_avoids_a_folder_with_a_comma(monkeypatch):
    with tempfile.TemporaryDirectory(suffix=",b") as folder:
        monkeypatch.setattr(tempfile, "tempdir", folder)
        with ambit.LocalServer(threads=1) as local, ambit.Client(local.address) as client:
            assert client.server_info().threads == 1


@pytest.mark.parametrize("restart", [False, True])
def test_a_token_is_replaced_under_a_running_game(server, connect, tmp_path, restart):
    replace(tmp_path / "own", WRITER)
    client = connect(token_file=tmp_path / "own")
    world = client.create_world("arena")
    world.run(adding(world, 1))
    gateway = client.subscribe("arena")
    view = gateway.add_watch(ambit.Sphere(ORIGIN, 5))
    next_members(gateway, view, [1])
    if restart:
        server.kill()
        with pytest.raises(ambit.UnavailableError):
            gateway.wait(60)
    replace(tmp_path / "own", NEW)
    replace(tmp_path / "tokens", f"{NEW} read-write")
    if restart:
        server.start()
    else:
        with pytest.raises(ambit.UnavailableError):
            gateway.wait(60)
    outcome(lambda: world.run(adding(world, 2)))
    next_members(gateway, view, [1, 2])


@pytest.mark.parametrize("fault", ["token", "tls"])
def test_a_server_that_returns_unacceptable_is_reported_and_loses_no_write(
    server, connect, certificates, tmp_path, fault
):
    client = connect(token=WRITER)
    world = client.create_world("arena")
    world.run(adding(world, 1))
    gateway = client.subscribe("arena")
    next_members(gateway, gateway.add_watch(ambit.Sphere(ORIGIN, 5)), [1])
    server.kill()
    if fault == "token":
        replace(tmp_path / "tokens", f"{NEW} read-write")
    else:
        show_certificate("stranger", certificates, tmp_path)
    server.start()

    error = outcome(lambda: ids(world))
    assert isinstance(error, ambit.UnauthenticatedError)
    assert error.message.startswith(f"{fault}: ")
    with pytest.raises(ambit.UnauthenticatedError):
        world.run(adding(world, 2))
    with pytest.raises(ambit.UnauthenticatedError, match=f"^{fault}: "):
        list(itertools.islice(gateway, 3))

    server.kill()
    replace(tmp_path / "tokens", f"{WRITER} read-write")
    show_certificate("server", certificates, tmp_path)
    server.start()
    assert outcome(lambda: ids(world), ambit.UnauthenticatedError) == [1, 2]


def test_asyncio(server, tls):
    async def main():
        async with ambit.AsyncClient(server.address, tls=tls, token=WRITER, timeout=60) as client:
            world = await client.create_world("arena")
            return await world.run(adding(world, 1))

    assert asyncio.run(main()).version == 1


def test_a_local_server_ignores_the_guard_of_a_real_one(monkeypatch):
    monkeypatch.setenv("AMBIT_TOKEN_FILE", "absent")
    with ambit.LocalServer(threads=1) as local, ambit.Client(local.address, timeout=60) as client:
        assert client.server_info().threads == 1
