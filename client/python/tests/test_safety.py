"""No use of the package may crash the interpreter, or hang it."""

import copy
import itertools
import pickle
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import ambit
from support import ORIGIN, adding, eventually, paused, run_script


def test_what_is_closed_says_so(client, world):
    gateway, tick = client.subscribe(world.name), adding(world, 1)
    watch = tick.add_watch(ambit.Everything())
    world.run(tick)
    client.close()
    client.close()
    for call in (
        client.list_worlds,
        world.tick,
        world.poll,
        world.wait,
        lambda: world.run(tick),
        lambda: world.epoch,
        gateway.poll,
        gateway.wait,
        lambda: gateway.follow(1),
        lambda: gateway.positions(1),
    ):
        with pytest.raises(ambit.ClosedError):
            call()
    tick.drop_watch(watch)
    assert watch.members.tolist() == [1]


def test_objects_may_go_in_any_order(server, name):
    for order in itertools.permutations(["client", "world", "tick", "watch"]):
        held = {"client": ambit.Client(server.address, timeout=60)}
        held["world"] = held["client"].create_world(name)
        held["tick"] = adding(held["world"], 1)
        held["watch"] = held["tick"].add_watch(ambit.Everything())
        events = held["world"].run(held["tick"]).events
        held["world"].send(held["tick"])
        for gone in order:
            del held[gone]
            assert "watch" not in held or held["watch"].members.tolist() == [1]
        assert events.ids.tolist() == [1]


def test_letting_go_of_a_world_ends_its_watches(client, name):
    world = client.create_world(name)
    tick = world.tick()
    watch = tick.add_watch(ambit.Everything(), on_enter=print)
    world.run(tick)
    assert client.world_info(name).watches == 1
    del world
    eventually(lambda: client.world_info(name).watches == 0)
    assert not watch.active


def test_handles_are_never_duplicated(world):
    region = ambit.Everything()
    for thing in (world, region, world.tick(), world.run(world.tick())):
        for duplicate in (copy.deepcopy, pickle.dumps):
            with pytest.raises(TypeError):
                duplicate(thing)
    assert world.ask(copy.copy(region)).counts.tolist() == world.ask(region).counts.tolist()


def test_a_region_too_deep_is_refused(world):
    region = ambit.Around(1)
    for _ in range(5000):
        region = ~region | region
    with pytest.raises(ambit.AmbitError):
        world.ask(region)


def test_threads_share_a_world_a_tick_and_watches(world):
    shared = world.tick()

    def work(worker):
        for step in range(40):
            tick = adding(world, worker)
            tick.set_clock(frame=worker * 100 + step)
            watch = tick.add_watch(ambit.OneOf(worker), key=worker)
            assert world.run(tick).frame == worker * 100 + step
            assert watch.members.tolist() == [worker]
            shared.upsert(range(10, 500), np.zeros((490, 3)))
            world.run(shared)
            shared.clear()

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(work, range(4)))


def test_closing_wakes_a_thread_that_waits(server, world):
    with paused(server), ThreadPoolExecutor(1) as pool:
        world.send(world.tick())
        waiting = pool.submit(world.wait)
        threading.Event().wait(0.02)
        world.close()
        assert isinstance(waiting.exception(60), ambit.ClosedError)


def test_an_interruption_after_any_call_of_the_library_loses_nothing(world):
    tick = world.tick()
    tick.add_watch(ambit.Everything())
    world.run(tick)
    seen, sent = [], 0
    for sent in itertools.count(1):
        countdown = itertools.count(sent - 1, -1)

        def interrupt(frame, *_, countdown=countdown):
            if frame.f_code.co_name == "_check" and next(countdown) == 0:
                raise KeyboardInterrupt

        tick = adding(world, sent, ORIGIN)
        sys.settrace(interrupt)
        try:
            seen += world.run(tick).events.ids.tolist()
            break
        except KeyboardInterrupt:
            pass
        finally:
            sys.settrace(None)
        reply = world.run(world.tick(frame=sent))
        assert reply.frame == sent
        seen += reply.events.ids.tolist()
    assert sent > 10
    assert seen == list(range(1, sent + 1))


def test_ctrl_c_ends_every_wait_and_exit_waits_for_nothing():
    script = """
        import logging, os, signal, threading, ambit
        logging.disable()
        signal.signal(signal.SIGINT, signal.default_int_handler)
        server = ambit.LocalServer(threads=1)
        server.start()
        client = ambit.Client(server.address, timeout=600)
        world = client.create_world("w")
        gateway = client.subscribe("w")
        os.kill(server.pid, signal.SIGSTOP)
        os.waitid(os.P_PID, server.pid, os.WSTOPPED)
        world.send(world.tick())
        for wait in (lambda: world.run(world.tick()), world.wait, gateway.wait, client.list_worlds):
            try:
                threading.Timer(0.02, os.kill, (os.getpid(), signal.SIGINT)).start()
                wait()
            except KeyboardInterrupt:
                print("interrupted")
        threading.Thread(target=lambda: list(gateway), daemon=True).start()
        server.kill()
    """
    assert run_script(script).split() == ["interrupted"] * 4


def test_a_forked_child_is_refused_and_leaves_its_parent_alone():
    script = """
        import os, sys, warnings, ambit
        for expected in (DeprecationWarning, ResourceWarning):
            warnings.simplefilter("ignore", expected)
        with ambit.LocalServer(threads=1) as server, ambit.Client(server.address) as client:
            world = client.create_world("w")
            world.run(world.tick())
            if os.fork() == 0:
                for call in (world.poll, client.list_worlds, ambit.Client):
                    try:
                        call()
                    except ambit.FailedPreconditionError:
                        print("refused")
                sys.exit()
            print(os.wait()[1], world.run(world.tick()).sequence)
    """
    assert run_script(script).split() == ["refused"] * 3 + ["0", "2"]
