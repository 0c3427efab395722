import gc
import threading
import weakref

import numpy as np
import pytest

import ambit
from ambit import Around, Change, Event, Sphere, WatchSpec
from support import ORIGIN, adding, eventually, paused


def test_events_callbacks_and_members_match_brute_force(world):
    random = np.random.default_rng(3)
    heard, copies = [], {key: set() for key in range(8)}
    tick = adding(world, range(200), np.zeros((200, 3)))
    spec = WatchSpec(Around(6), anchor=range(8))
    watches = tick.add_watches(spec, keys=range(8), on_enter=heard.append, on_leave=heard.append)
    for _ in range(10):
        points = random.integers(0, 16, (200, 3))
        tick.move(range(200), points)
        events = world.run(tick).events
        assert heard == list(events)
        assert np.array_equal(events.entered, ~events.left)
        for event in events:
            (copies[event.key].remove if event.change.is_leave else copies[event.key].add)(event.id)
        for key, watch in enumerate(watches):
            near = set(np.flatnonzero(((points - points[key]) ** 2).sum(axis=1) <= 36)) - {key}
            assert copies[key] == set(watch.members) == near
        heard.clear()
        tick.clear()


def test_what_a_callback_adds_to_the_tick_goes_with_the_next(world):
    tick, tickets, heard = adding(world, 1), [], []

    def enter(_):
        tick.upsert(2, (30, 0, 0))
        tick.add_watch(Sphere((30, 0, 0), 1), on_enter=lambda event: heard.append(event.id))
        tickets.append(tick.ask(Sphere((30, 0, 0), 1)))

    tick.add_watch(Sphere(ORIGIN, 1), on_enter=enter)
    tick.ask(ambit.Everything())
    world.run(tick)
    tick.upsert(9, (30, 0, 0))  # No callback made it, so it is cleared.
    tick.clear()
    gc.collect()
    reply = world.run(tick)
    assert heard == reply[tickets[0]].ids.tolist() == [2]
    tick.clear()
    assert world.run(tick).version == reply.version


def test_a_watch_runs_until_it_is_dropped_and_is_then_let_go(world):
    heard = []
    tick = adding(world, 1)
    callbacks = dict.fromkeys(
        ("on_enter", "on_band", "on_replace", "on_leave", "on_end"), heard.append
    )
    spec = WatchSpec(Sphere(ORIGIN, 9), bands=[2], origin=ORIGIN)
    watch = weakref.ref(tick.add_watch(spec, key=7, **callbacks))
    for edit in (
        lambda: None,
        lambda: tick.move(1, (5, 0, 0)),
        lambda: (tick.remove(1), tick.upsert(1, ORIGIN)),
        lambda: tick.drop_watch(watch()),
    ):
        edit()
        world.run(tick)
        tick.clear()
        gc.collect()
    changes = [(Change.ENTERED, 0), (Change.BAND, 1), (Change.REPLACED, 0), (Change.LEFT_ENDED, 0)]
    assert heard == [*(Event(7, 1, *change) for change in changes), 7]
    assert watch() is None


@pytest.mark.parametrize("subscribed", [False, True])
def test_a_key_in_use_passes_to_the_new_watch(client, world, subscribed):
    world.run(adding(world, [1, 2, 3], [ORIGIN] * 3))
    gateway = client.subscribe(world.name)

    def watch(region, body=""):
        heard, tick = [], world.tick()
        tick.update(1, body=body)
        callbacks = dict.fromkeys(("on_enter", "on_leave", "on_end"), heard.append)
        (gateway if subscribed else tick).add_watch(region, key=7, **callbacks)
        _ = gateway.wait() if subscribed else world.run(tick)
        return heard

    old = watch(ambit.OneOf([1, 2]))
    with pytest.raises(ambit.InvalidArgumentError if subscribed else ambit.NotFoundError):
        watch(ambit.Expression("sphere("), body="mistyped")
    new = watch(ambit.OneOf([2, 3]))
    assert old[2:] == [Event(7, 1, Change.LEFT_ENDED, 0), Event(7, 2, Change.LEFT_ENDED, 0), 7]
    assert new == [Event(7, 2, Change.ENTERED, 0), Event(7, 3, Change.ENTERED, 0)]


def test_a_refused_watch_is_let_go_but_runs_if_its_tick_is_sent_again(world):
    heard, tick = [], adding(world, 1)
    tick.update(1, body="ball")
    watch = weakref.ref(tick.add_watch(ambit.Everything(), key=7, on_enter=heard.append))
    with pytest.raises(ambit.NotFoundError):
        world.run(tick)
    abandoned = world.tick()
    abandoned.upsert(2, ORIGIN, body="ball")
    forgotten = weakref.ref(abandoned.add_watch(ambit.Everything()))
    with pytest.raises(ambit.NotFoundError):
        world.run(abandoned)
    abandoned.clear()

    tick.define_body(ambit.Body("ball", [ORIGIN], [1]))
    world.send(tick)
    tick.clear()
    gc.collect()
    world.wait()
    assert heard == [Event(7, 1, Change.ENTERED, 0)]
    assert (watch().active, forgotten()) == (True, None)


def test_a_mistyped_watch_ends_alone_and_says_why(world):
    tick = adding(world, [1], [ORIGIN])
    bad, good = (tick.add_watch(ambit.Expression(text)) for text in ("sphere(", "all"))
    world.run(tick)
    assert isinstance(bad.error, ambit.InvalidArgumentError)
    assert "column 8" in str(bad.error)
    assert (good.error, good.members.tolist()) == (None, [1])


def test_a_callback_that_raises_loses_nothing(world):
    heard = []

    def on_enter(event):
        heard.append(event.id)
        if event.id == 1:
            raise ZeroDivisionError

    tick = adding(world, [1, 2], [ORIGIN, ORIGIN])
    watch = tick.add_watch(ambit.Everything(), on_enter=on_enter)
    with pytest.raises(ZeroDivisionError):
        world.run(tick)
    assert world.run(adding(world, 3)).events.ids.tolist() == heard == [1, 2, 3]
    assert (3 in watch, 4 in watch) == (True, False)


def test_a_callback_may_tick_or_close(world):
    versions = []
    tick = adding(world, 1)
    tick.add_watch(
        ambit.OneOf(1), on_enter=lambda _: versions.append(world.run(adding(world, 2)).version)
    )
    tick.add_watch(ambit.OneOf(3), on_enter=lambda _: world.close())
    assert (world.run(tick).version, versions) == (1, [2])
    assert world.run(adding(world, 3)).events.ids.tolist() == [3]
    assert world.closed


def test_events_of_a_late_reply_or_an_ask_come_with_the_next(server, world):
    tick = adding(world, 1)
    tick.add_watch(ambit.Everything())
    with paused(server), pytest.raises(TimeoutError):
        world.run(tick, timeout=0.01)
    assert world.ask(ambit.Everything()).ids.tolist() == [1]
    assert world.run(adding(world, 2)).events.ids.tolist() == [1, 2]


def test_a_watch_or_a_tick_stays_with_its_world(client, world):
    other = client.open_world(world.name)
    tick = world.tick()
    with pytest.raises(ValueError, match="another World"):
        other.tick().drop_watch(tick.add_watch(ambit.Everything()))
    with pytest.raises(ValueError, match="another World"):
        other.run(tick)


def test_a_subscription_iterates_until_it_is_closed(client, world):
    heard = []
    gateway = client.subscribe(world.name, positions=True)
    view = gateway.follow(7, on_enter=heard.append)
    gateway.wait()
    with pytest.raises(TimeoutError):
        gateway.wait(0.01)
    tick = adding(world, 1, (1, 2, 3))
    tick.add_watch(ambit.Everything(), key=7)
    world.run(tick)
    updates = []
    for update in gateway:
        updates.append(update)
        assert np.array_equal(gateway.positions([1, 2]), [[1, 2, 3], [np.nan] * 3], equal_nan=True)
        threading.Timer(0.01, gateway.close).start()
    [update] = updates
    assert (update.moved.tolist(), update.positions.tolist()) == ([1], [[1, 2, 3]])
    assert heard == list(update.events) == [Event(7, 1, Change.ENTERED, 0)]
    assert view.members.tolist() == [1]


def test_a_deleted_worlds_watches_end_in_order_of_key(client, world):
    gateway, ended = client.subscribe(world.name), []
    gateway.add_watches(ambit.Everything(), keys=range(20, 0, -1), on_end=ended.append)
    gateway.wait()
    client.delete_world(world.name)
    with pytest.raises(ambit.NotFoundError):
        list(gateway)
    assert ended == list(range(1, 21))


def test_a_subscription_outlives_a_refusal_but_not_its_world(client, world):
    gateway = client.subscribe(world.name)
    ended = []
    refused = gateway.add_watch(ambit.Expression("sphere("), on_end=ended.append)
    with pytest.raises(ambit.InvalidArgumentError):
        gateway.wait()
    assert ended == [refused.key]
    assert (refused.error.code, gateway.error) == (ambit.Code.INVALID_ARGUMENT, None)
    watch = gateway.add_watch(ambit.Everything())
    eventually(gateway.poll)
    assert watch.active
    client.delete_world(world.name)
    with pytest.raises(ambit.NotFoundError):
        list(gateway)
    with pytest.raises(ambit.NotFoundError):
        gateway.wait()
    assert watch.ended


def test_who_was_due_in_an_ask_comes_with_the_next_reply_unless_it_has_left(world):
    tick = adding(world, [1, 2, 3, 4], [(x, 0, 0) for x in (1, 2, 3, 4)])
    tick.add_watches(WatchSpec(Sphere(ORIGIN, 9), origin=ORIGIN, budget=[1, 2]), keys=[256, 7])
    assert sorted(world.run(tick).due.ids) == [1, 1, 2]
    world.ask(ambit.Nothing())  # Watch 256 has 2, and watch 7 has 3 and 4.
    world.ask(ambit.Nothing())  # They have 3, and 1 and 2.
    tick.clear()
    tick.remove(3)
    due = world.run(tick).due  # They have 4, and 1 and 4.
    assert (due.keys.tolist(), due.counts.tolist()) == ([7, 256], [3, 2])
    assert due.ids.tolist() == [1, 2, 4, 2, 4]


def test_what_many_asks_make_due_does_not_pile_up(world):
    tick = adding(world, [1, 2, 3, 4], [(x, 0, 0) for x in (1, 2, 3, 4)])
    tick.add_watch(WatchSpec(Sphere(ORIGIN, 9), origin=ORIGIN, budget=1))
    world.run(tick)
    for _ in range(100):
        world.ask(ambit.Nothing())
    assert sum(len(news.due) for news in world._news) < 15
    assert world.run(world.tick()).due.ids.tolist() == [1, 2, 3, 4]


def test_the_fields_of_many_members_are_a_copy_in_the_order_asked(client, world):
    tick = adding(world, [1, 2, 3], np.zeros((3, 3)))
    tick.update([1, 2, 3], tags=[10, 20, 30])
    world.run(tick)
    with client.subscribe(world.name, fields=ambit.With.TAGS | ambit.With.VELOCITIES) as gateway:
        gateway.add_watch(ambit.OneOf([1, 2]), key=5)
        changed = gateway.wait().changed
        rows, holding = gateway.fields([2, 3, 1, 2]), gateway.watches_holding(1)
        assert len(gateway.fields([])) == len(gateway.watches_holding(3)) == 0
        tick.update(2, tags=21)
        world.run(tick)
        gateway.wait()
        assert gateway.fields(2).tags.tolist() == [21]
    assert (rows.ids.tolist(), rows.tags.tolist()) == ([2, 1, 2], [20, 10, 20])
    assert (rows.velocities.shape, holding.tolist()) == ((3, 3), [5])
    assert sorted(changed.tags) == [10, 20]
    with pytest.raises(ambit.ClosedError):
        gateway.fields(1)
    with pytest.raises(ambit.ClosedError):
        gateway.watches_holding(1)
    with pytest.raises(TypeError, match="fields: must be a With"):
        client.subscribe(world.name, fields=["tags"])
