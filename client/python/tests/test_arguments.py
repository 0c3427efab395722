import numpy as np
import pytest

import ambit
from ambit import Around, Query, Sphere, With
from support import ORIGIN

TWO = np.zeros((2, 3))
WRONG_TYPES = {
    "float ids": ("ids", lambda t: t.remove(np.array([1.0, 2.0]))),
    "float in a list": ("ids", lambda t: t.remove([1, 2.0])),
    "float beside a large id": ("ids", lambda t: t.remove([2**64 - 1, 0.5])),
    "float id": ("ids", lambda t: t.move(1.0, ORIGIN)),
    "mask as ids": ("ids", lambda t: t.remove(np.array([True, False]))),
    "text ids": ("ids", lambda t: t.remove("12")),
    "no ids": ("ids", lambda t: t.remove(None)),
    "no positions": ("position", lambda t: t.move(1, None)),
    "text positions": ("position", lambda t: t.move(1, ["1", "2", "3"])),
    "complex positions": ("position", lambda t: t.move(1, [1j, 0, 0])),
    "float tags": ("tags", lambda t: t.update(1, tags=1.5)),
    "number as a body": ("body", lambda t: t.update([1, 2], body=["a", 3])),
    "unknown property": ("radii", lambda t: t.upsert(1, ORIGIN, radii=1)),
    "float anchors": ("anchor", lambda t: t.ask(Query(Around(1), anchor=[1.5]))),
    "float limit": ("limit", lambda t: t.ask(ambit.Nearest(1.5, origin=ORIGIN))),
    "text flag": ("count_only", lambda t: t.ask(Query(count_only="no"))),
    "text columns": ("columns", lambda t: t.ask(Query(columns="positions"))),
    "text query": ("query", lambda t: t.ask("everything")),
    "text region": ("where", lambda t: t.ask(Query("everything"))),
    "not a shape": ("shape", lambda t: ambit.Inside(ambit.AnyTag(1))),
    "not a place": ("place", lambda t: t.move_on_track(1, "a", 0.5)),
    "float distance": ("distance", lambda t: t.move_on_track(1, "a", ambit.AtDistance(0.5))),
    "not a watch": ("watches", lambda t: t.drop_watch([1])),
    "not callable": ("on_enter", lambda t: t.add_watch(ambit.Everything(), on_enter=1)),
    "unknown callback": ("on_exit", lambda t: t.add_watch(ambit.Everything(), on_exit=print)),
}
WRONG_VALUES = {
    "negative id": ("ids", lambda t: t.remove(-1)),
    "negative ids": ("ids", lambda t: t.remove(np.array([1, -1], np.int8))),
    "negative beside a large id": ("ids", lambda t: t.remove([2**64 - 1, -1])),
    "id too large": ("ids", lambda t: t.remove([1, 2**64])),
    "table of ids": ("ids", lambda t: t.remove([[1, 2]])),
    "phase too large": ("phase", lambda t: t.update(1, phase=2**32)),
    "ragged": ("position", lambda t: t.move([1, 2], [[0, 0, 0], [0, 0]])),
    "flat": ("position", lambda t: t.move([1, 2], np.zeros(6))),
    "transposed": ("position", lambda t: t.move([1, 2], TWO.T)),
    "one position for two": ("position", lambda t: t.upsert([1, 2], ORIGIN)),
    "short column": ("radius", lambda t: t.upsert([1, 2], TWO, radius=[1])),
    "short names": ("body", lambda t: t.upsert([1, 2], TWO, body=["a"])),
    "orientation": ("orientation", lambda t: t.upsert(1, ORIGIN, orientation=ORIGIN)),
    "not finite": ("position", lambda t: t.upsert([1, 2], [ORIGIN, [0, np.nan, 0]])),
    "negative radius": ("radi", lambda t: t.upsert([1, 2], TWO, radius=[1, -1])),
    "flat points in space": ("where", lambda t: t.ask(~Sphere(TWO.T, 1))),
    "mixed dimensions": ("region", lambda t: Sphere(TWO.T, 1) | Sphere(TWO, 1)),
    "box corners": ("high", lambda t: ambit.Box(TWO, TWO.T)),
    "circle in space": ("center", lambda t: ambit.Circle(TWO, 1)),
    "watch in a plane": ("region", lambda t: t.add_watches(Sphere(TWO.T, 1))),
    "tracker in a plane": (
        "where",
        lambda t: t.ask(ambit.ContactTracker(ambit.Pairs(where=Sphere(TWO.T, 1)))),
    ),
    "rows differ": ("", lambda t: t.ask(Sphere(TWO, [1, 2, 3]))),
    "one watch of two rows": ("", lambda t: t.add_watch(Sphere(TWO, 1))),
    "two moments": ("at_", lambda t: t.ask(Query(at_frame=1, at_version=1))),
    "body": ("centers", lambda t: t.define_body(ambit.Body("a", TWO.T, [1, 1]))),
    "track": (
        "points",
        lambda t: t.define_track(ambit.Track(name="a", points=TWO, left=1, right=1)),
    ),
}


@pytest.mark.parametrize("case", [*WRONG_TYPES, *WRONG_VALUES])
def test_a_bad_call_names_its_argument_and_adds_nothing(world, case):
    argument, call = (WRONG_TYPES | WRONG_VALUES)[case]
    tick = world.tick()
    with pytest.raises(TypeError if case in WRONG_TYPES else ValueError, match=argument or None):
        call(tick)
    reply = world.run(tick)
    assert (reply.version, reply.queries) == (0, 0)


LARGE = [0, 5, 2**53 + 1, 2**63, 2**64 - 1]


@pytest.mark.parametrize(
    "make",
    [
        list,
        tuple,
        set,
        iter,
        lambda ids: dict.fromkeys(ids).keys(),
        lambda ids: np.array(ids, np.uint64),
        lambda ids: np.array(ids, ">u8"),
        lambda ids: np.array(ids, object),
        lambda ids: [np.int64(ids[0]), *map(np.uint64, ids[1:])],
    ],
)
def test_large_ids_survive(world, make):
    tick = world.tick(frame=2**64 - 1)
    tick.upsert(make(LARGE), np.zeros((5, 3)), tags=2**64 - 1)
    tick.ask(Query(ambit.OneOf(make(LARGE)), order=ambit.Order.ID, columns=With.TAGS))
    reply = world.run(tick)
    assert reply[0].ids.tolist() == LARGE
    assert {*reply[0].tags.tolist(), reply.frame} == {2**64 - 1}


@pytest.mark.parametrize(
    "arrange",
    [
        np.asfortranarray,
        lambda a: np.repeat(a, 2, axis=0)[::2],
        lambda a: a[::-1].copy()[::-1],
        lambda a: a.astype(a.dtype.newbyteorder()),
        lambda a: np.frombuffer(b"\0" + a.tobytes(), a.dtype, offset=1).reshape(a.shape),
        lambda a: a.astype(np.int16),
        lambda a: a.tolist(),
    ],
)
@pytest.mark.parametrize("real", [np.float16, np.float32, np.float64])
def test_any_layout_is_read_alike(world, arrange, real):
    ids, positions = np.arange(4), np.arange(12, dtype=real).reshape(4, 3)
    tick = world.tick()
    tick.upsert(arrange(ids), arrange(positions), radius=arrange(positions[:, 1]))
    tick.ask(Query(order=ambit.Order.ID, columns=With.POSITIONS | With.RADII))
    [found] = world.run(tick)
    assert found.ids.tolist() == ids.tolist()
    assert found.positions.tolist() == positions.tolist()
    assert found.radii.tolist() == positions[:, 1].tolist()


def test_nothing_is_a_valid_amount(world):
    tick = world.tick()
    tick.upsert([], [], radius=[], body=[], velocity=[])
    tick.move(np.empty(0), np.empty((0, 3)))
    tick.remove([])
    tick.ask(Query(Around(1), anchor=[], columns=With.POSITIONS))
    assert tick.add_watches(ambit.WatchSpec(Around(1), anchor=[])) == []
    tick.drop_watch([])
    [found] = world.run(tick)
    assert (len(found), found.positions.shape, found.starts.tolist()) == (0, (0, 3), [0])


def test_a_region_is_not_a_bool():
    with pytest.raises(TypeError, match=r"&, \| and ~"):
        _ = Around(1) and Around(2)
    with pytest.raises(TypeError, match="unsupported operand"):
        _ = Around(1) & 1


def test_settings_are_checked(client, world):
    with pytest.raises(ValueError, match="null character"):
        client.delete_world(world.name + "\0")
    with pytest.raises(ValueError, match="dimensions"):
        client.create_world("large", dimensions=2**32 + 3)
    for timeout in (-1, float("nan")):
        with pytest.raises(ValueError, match="timeout"):
            world.run(world.tick(), timeout=timeout)
    assert world.run(world.tick(), timeout=float("inf")).sequence == 1
    with pytest.raises(ValueError, match="address"):
        ambit.Client("no port").server_info()


def test_orientations_are_made_from_other_forms():
    assert ambit.orientations.from_xyzw([[1, 2, 3, 4]]).tolist() == [[4, 1, 2, 3]]
    assert ambit.orientations.from_heading([0, np.pi]).round(9).tolist() == [
        [1, 0, 0, 0],
        [0, 0, 0, 1],
    ]
