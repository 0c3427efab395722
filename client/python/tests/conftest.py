import itertools

import pytest

import ambit

_numbers = itertools.count()


@pytest.fixture(scope="session")
def server():
    with ambit.LocalServer(threads=1) as running:
        yield running


@pytest.fixture
def client(server):
    with ambit.Client(server.address, timeout=60) as connected:
        yield connected


@pytest.fixture
def name():
    return f"world {next(_numbers)}"


@pytest.fixture
def world(client, name):
    return client.create_world(name)
