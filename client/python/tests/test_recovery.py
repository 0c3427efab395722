import itertools
import math
import subprocess
import sys
import textwrap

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


def test_an_outage_leaves_out_only_what_is_bad_and_counts_laps(server, world):
    def on_ring(turns):
        return (50 * math.cos(math.tau * turns), 50 * math.sin(math.tau * turns), 0)

    tick = world.tick()
    tick.define_body(ambit.Body("hull", [ORIGIN], [1]))
    tick.define_track(
        ambit.Track(name="ring", points=[on_ring(i / 64)[:2] for i in range(64)], left=5, right=5)
    )
    tick.upsert(1, on_ring(0), body="hull")
    tick.put_on_track(1, "ring")
    world.run(tick)

    server.kill()
    tick.clear()
    tick.update(1, body="hul")
    bad = tick.add_watch(ambit.Expression("nonsense"))
    for step in range(1, 403):
        tick.move(1, on_ring(step / 20))
        with pytest.raises(ambit.UnavailableError):
            world.run(tick)
        tick.clear()
    server.start()

    [message] = next_reply(world).left_out
    assert "hul" in message
    assert world.run(tick).left_out == []
    assert bad.ended
    car = world.ask(ambit.Query(ambit.Everything(), columns=ambit.With.BODIES | ambit.With.PLACES))
    assert list(car.bodies) == ["hull"]
    assert car.track_distances[0] / 0x10000 == pytest.approx(20.1, abs=1e-3)


@pytest.mark.parametrize("helper", ["sys.stdin.read()", "os.execvp('cat', ['cat'])"])
def test_a_forked_helper_does_not_keep_a_killed_game_alive(server, client, helper):
    game = f"""
        import os, signal, sys, ambit
        world = ambit.Client(sys.argv[1]).create_world("w", grace=0.1)
        tick = world.tick()
        tick.upsert(1, (0, 0, 0))
        tick.add_watch(ambit.Everything(), key=7)
        world.run(tick)
        if os.fork() == 0:
            {helper}
            os._exit(0)
        os.kill(os.getpid(), signal.SIGKILL)
    """
    command = [sys.executable, "-c", textwrap.dedent(game), server.address]
    # The helper lives until its input is closed.
    with subprocess.Popen(command, stdin=subprocess.PIPE) as process:
        assert process.wait() < 0
        eventually(lambda: client.world_info("w").entities == 0)
        successor = client.open_world("w")
        tick = successor.tick()
        tick.add_watch(ambit.Everything(), key=7)
        successor.run(tick)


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


def test_a_level_survives_a_restart(server, client, world):
    tick = world.tick()
    tick.define_geometry(ambit.HeightField("land", [[0, 0], [0, 0]], cell=10))
    tick.upsert_obstacles([1, 2], "land")
    tick.set_heights("land", [[3, 3], [3, 3]])
    world.run(tick)

    server.kill()
    tick.clear()
    tick.move_obstacles(2, (50, 0, 1))
    with pytest.raises(ConnectionError):
        world.run(tick)
    server.start()

    assert next_reply(world).recovered
    ground = world.ask(ambit.Ground([(5, 2, 9), (55, 2, 9)]))
    assert (ground.ids.tolist(), ground.ground_heights.tolist()) == ([1, 2], [3, 4])
    assert client.world_info(world.name).obstacles == 2
