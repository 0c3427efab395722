import itertools

import pytest

import ambit
from ambit import Change, Event
from support import ORIGIN, adding, eventually, run_script


@pytest.fixture
def server():
    with ambit.LocalServer(threads=1) as running:
        yield running


def next_reply(world):
    def attempt():
        try:
            return world.run(world.tick())
        except ambit.UnavailableError:
            return None

    return eventually(attempt)


def test_a_world_and_a_subscription_survive_a_restart(server, client, world):
    heard = []
    tick = adding(world, [1, 2], [ORIGIN, ORIGIN])
    watch = tick.add_watch(
        ambit.Sphere(ORIGIN, 5), key=7, on_enter=heard.append, on_leave=heard.append
    )
    assert not world.run(tick).recovered
    gateway = client.subscribe(world.name)
    view = gateway.follow(7)
    assert not gateway.wait().reset
    before = client.world_info(world.name)
    heard.clear()

    server.kill()
    tick = adding(world, 3)
    tick.move(2, (50, 0, 0))
    with pytest.raises(ConnectionError):
        world.run(tick)
    server.start()

    reply = next_reply(world)
    difference = [Event(7, 2, Change.LEFT_UNMATCHED, 0), Event(7, 3, Change.ENTERED, 0)]
    assert (reply.recovered, reply.restoring) == (True, False)
    assert heard == list(reply.events) == difference
    assert world.epoch == reply.epoch != before.epoch
    assert client.world_info(world.name).instance != before.instance
    assert sorted(world.ask(ambit.Everything()).ids) == [1, 2, 3]
    assert not world.run(world.tick()).recovered

    [update] = itertools.islice(gateway, 1)
    assert (update.reset, list(update.events)) == (True, difference)
    assert watch.members.tolist() == view.members.tolist() == [1, 3]


def test_a_world_may_start_before_its_server(server, client):
    server.kill()
    world = client.create_world("early", start_offline=True)
    with pytest.raises(ambit.UnavailableError):
        world.run(adding(world, 1))
    server.start()
    next_reply(world)
    assert world.ask(ambit.Everything()).ids.tolist() == [1]


def test_recovery_can_be_turned_off(server, client):
    world = client.create_world("mortal", recover=False)
    world.run(adding(world, 1))
    server.kill()
    server.start()
    with pytest.raises(ambit.NotFoundError):
        next_reply(world)


@pytest.mark.parametrize(("ending", "status", "left"), [("pass", 0, 1), ("os._exit(3)", 3, 0)])
def test_a_successor_finds_only_what_a_normal_exit_left(server, client, name, ending, status, left):
    script = f"""
        import ctypes, os, sys, ambit
        world = ambit.Client(sys.argv[1]).create_world(sys.argv[2])
        tick = world.tick()
        tick.upsert(1, (0, 0, 0))
        world.run(tick)
        ctypes.pythonapi.Py_IncRef(ctypes.py_object(world))  # It is never destroyed.
        {ending}
    """
    run_script(script, server.address, name, status=status)
    client.create_world(name)
    assert client.world_info(name).entities == left
