import gc
import sys

import numpy as np
import pytest

import ambit
from ambit import AnyTag, Around, Order, Query, Sphere, With
from support import ORIGIN, adding


def test_answers_match_brute_force(world):
    random = np.random.default_rng(2)
    points, tags = random.integers(0, 20, (500, 3)), random.integers(0, 4, 500)
    eyes, ranges = random.integers(0, 20, (40, 3)), random.integers(0, 9, 40)
    tick = world.tick()
    tick.upsert(range(500), points, tags=tags)
    region = Sphere(eyes, ranges) & ~AnyTag(1) | ambit.OneOf(np.arange(40)[:, None])
    tick.ask(Query(region, order=Order.ID, columns=With.POSITIONS))
    tick.ask(Query(region, count_only=True))
    tick.ask(ambit.Nearest(3, origin=eyes))
    found, counted, nearest = world.run(tick)

    squares = ((eyes[:, None] - points) ** 2).sum(axis=2)
    expected = (squares <= ranges[:, None] ** 2) & (tags & 1 == 0) | np.eye(40, 500, dtype=bool)
    questions, ids = np.nonzero(expected)
    assert found.ids.tolist() == ids.tolist()
    assert found.questions.tolist() == questions.tolist()
    assert found.counts.tolist() == counted.counts.tolist() == expected.sum(axis=1).tolist()
    assert found.starts.tolist() == [0, *expected.sum(axis=1).cumsum()]
    assert [a.positions.tolist() for a in found] == [points[row].tolist() for row in expected]
    assert (counted[-1].count, counted[-1].ids.size) == (expected[-1].sum(), 0)
    assert nearest.ids.tolist() == squares.argsort(kind="stable")[:, :3].ravel().tolist()


def test_many_queries_of_one_form_each_have_their_own_columns(world):
    tick = world.tick()
    tick.define_body(ambit.Body("crate", [ORIGIN], [0.1]))
    tick.upsert(range(60), [[i, 0, 0] for i in range(60)], body=["crate", ""] * 30)
    for anchor in range(1, 62):
        columns = With.POSITIONS | With.BODIES
        tick.ask(Query(Around(1.5), anchor=anchor, order=Order.ID, columns=columns))
    for anchor, answers in enumerate(world.run(tick), 1):
        ids = [i for i in (anchor - 1, anchor + 1) if i < 60 and anchor < 60]
        assert answers.ids.tolist() == ids
        assert answers.starts.tolist() == [0, len(ids)]
        assert answers.positions.tolist() == [[i, 0, 0] for i in ids]
        assert list(answers.bodies) == ["" if i % 2 else "crate" for i in ids]
        assert list(answers.errors) == ([0] if anchor >= 60 else [])


def test_arrays_are_read_only_and_outlive_everything(client, name):
    with client.create_world(name) as world:
        world.run(adding(world, range(50_000), np.ones((50_000, 3))))
        query = Query(order=Order.ID, columns=With.POSITIONS)
        ids = world.ask(query)[0].ids[10:]
        gc.collect()
        world.ask(query)
    with pytest.raises(ValueError, match="WRITEABLE"):
        ids.flags.writeable = True
    assert np.array_equal(ids, np.arange(10, 50_000))


def test_no_python_runs_for_each_entity_or_question(client, name):
    def lines_run(count):
        world = client.create_world(f"{name} of {count}")
        ids, lines = list(range(count)), []
        points = np.arange(count * 3).reshape(count, 3)

        def trace(frame, *_):
            # How often it polls depends on the server's speed.
            if frame.f_code.co_name == "wait":
                sys.settrace(None)
            lines.append(frame)
            return trace

        sys.settrace(trace)
        try:
            tick = world.tick()
            tick.upsert(ids, points, body=[""] * count)
            tick.ask(Query(Around(9), anchor=ids, columns=With.BODIES))
            sys.settrace(None)
            reply = world.run(tick)
            sys.settrace(trace)
            assert len(reply[0].bodies) == len(reply[0].questions) == 2 * count - 2
        finally:
            sys.settrace(None)
        return len(lines)

    lines_run(10)
    assert lines_run(5000) < lines_run(11) + 1000


def test_a_question_or_a_query_fails_alone(world):
    tick = adding(world, [1, 2], [ORIGIN, ORIGIN])
    partly = tick.ask(Query(Around(1), anchor=[1, 99, 2]))
    wholly = tick.ask(ambit.Standings("nowhere"))
    reply = world.run(tick)
    answers = reply[partly]
    assert (answers.ids.tolist(), answers.failed.tolist()) == ([2, 1], [1])
    assert answers[0].error is None
    assert isinstance(answers.errors[1], ambit.NotFoundError)
    with pytest.raises(ambit.NotFoundError, match="anchor"):
        _ = answers[1].ids
    with pytest.raises(ambit.NotFoundError, match="nowhere"):
        reply[wholly]
    for outside in (lambda: reply[2], lambda: reply[-3], lambda: answers[3]):
        with pytest.raises(IndexError):
            outside()


def test_what_failed_is_never_clear(world):
    world.run(adding(world, [1, 2], [ORIGIN, [5, 0, 0]]))
    lines = world.ask(ambit.LineOfSight(1, [2, 99]))
    assert (lines.clear.tolist(), lines.counts.tolist()) == ([True, False], [0, 1])
    assert [line.clear for line in lines] == [True, False]
    near = world.ask(Query(Around(1), anchor=[1, 99]))
    assert (near.clear.tolist(), near.counts.tolist()) == ([True, False], [0, 0])


def test_errors_are_pythons_own_with_the_servers_message(client, world):
    with pytest.raises(LookupError, match="absent") as caught:
        client.open_world("absent")
    assert caught.value.code is ambit.Code.NOT_FOUND
    with pytest.raises(ambit.AlreadyExistsError):
        client.create_world(world.name, dimensions=2)
    with pytest.raises(ValueError, match="expression"):
        world.ask(ambit.Expression("sphere("))
    assert {type(ambit.errors.error_for(code, "")).code for code in ambit.Code} == set(ambit.Code)


def test_results_of_send_come_in_order_around_a_run(world):
    world.send(world.tick(frame=1))
    refused = world.tick()
    refused.upsert(1, ORIGIN, body="unknown")
    world.send(refused)
    world.send(world.tick(frame=3, time=0.5))
    assert world.run(world.tick(frame=4)).frame == 4
    assert (world.in_flight, world.poll().frame) == (3, 1)
    with pytest.raises(ambit.AmbitError, match="unknown"):
        world.wait()
    assert world.wait().time == 0.5
    assert world.poll() is None
    with pytest.raises(ambit.FailedPreconditionError):
        world.wait()


def test_the_server_describes_itself(client, world):
    info = client.server_info()
    assert (info.version, info.threads) == (ambit.__version__, 1)
    assert client.world_info(world.name) in client.list_worlds()
    assert client.world_info(world.name).epoch == world.epoch
