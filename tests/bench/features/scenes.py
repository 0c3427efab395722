"""The worlds that features are timed on, and the values that their commands name."""

import math
import random
from functools import cached_property

PARTY = 5
INSTANCE = 40
CAR_SPACING = 12
HISTORY = 16
CELL = 14


def join(values):
    return ",".join(f"{value:.2f}" if isinstance(value, float) else str(value) for value in values)


def flat(points):
    return join(value for point in points for value in point)


class Scene:
    """Parties of five on a square, at the zone's density. One entity in ten asks.

    `scene[name]` is the text of the attribute `name`, for a command's {name}.
    """

    set_up = ("create w name={world} dimensions=3", "upsert {entities}")

    def __init__(self, size, seed):
        self.size = size
        self.random = random.Random(seed)
        self.side = 14 * math.sqrt(size)
        self.all = [2 << 48 | serial for serial in range(size)]
        self.points = self.place()
        self.asking = self.random.sample(range(size), size // 10)
        self._texts = {"world": type(self).__name__.lower()}

    def __getitem__(self, name):
        if name not in self._texts:
            self._texts[name] = getattr(self, name)()
        return self._texts[name]

    def place(self):
        real = self.random.uniform
        homes = [(real(0, self.side), real(0, self.side)) for _ in range(0, self.size, PARTY)]
        return [
            (x + real(-60, 60), y + real(-60, 60), real(0, 10))
            for x, y in (homes[i // PARTY] for i in range(self.size))
        ]

    def step(self, point):
        return tuple(value + self.random.uniform(-0.3, 0.3) for value in point)

    def reals(self, low, high, width=1):
        return join(self.random.uniform(low, high) for _ in range(width * self.size))

    @cached_property
    def few(self):
        return self.random.sample(range(self.size), 10)

    def entities(self):
        names = "position radius tags group sight velocity orientation".split()
        return "\t".join([f"id={self['ids']}", *(f"{name}={self[name]}" for name in names)])

    # A value for each entity.

    def ids(self):
        return join(self.all)

    def position(self):
        return flat(self.points)

    def moved(self):
        return flat(map(self.step, self.points))

    def radius(self):
        return self.reals(0.25, 2)

    def tags(self):
        """Bit 1 is on one in twelve, and bit 2 on half."""
        return join((i % 12 == 0) + 2 * (i % 2) for i in range(self.size))

    def group(self):
        return join(1 + i // PARTY for i in range(self.size))

    def sight(self):
        return self.reals(29, 31)

    def velocity(self):
        return self.reals(-3, 3, 3)

    def other_velocity(self):
        return self.velocity()

    def orientation(self):
        halves = (self.random.uniform(0, math.pi) for _ in range(self.size))
        return flat((math.cos(half), 0.0, 0.0, math.sin(half)) for half in halves)

    # A value for each question.

    def askers(self):
        return join(self.all[i] for i in self.asking)

    def partners(self):
        return join(
            self.all[i - 1 if i % PARTY else min(i + 1, self.size - 1)] for i in self.asking
        )

    def keys(self):
        return join(range(1, len(self.asking) + 1))

    def ones(self):
        return join(1 for _ in self.asking)

    def centers(self):
        return flat(self.points[i] for i in self.asking)

    def ends(self):
        return flat((x + 30, y + 10, z) for x, y, z in (self.points[i] for i in self.asking))

    def ground_centers(self):
        return flat(self.points[i][:2] for i in self.asking)

    # For ten entities.

    def few_ids(self):
        return join(self.all[i] for i in self.few)

    def few_position(self):
        return flat(self.points[i] for i in self.few)

    def few_moved(self):
        return flat(self.step(self.points[i]) for i in self.few)

    def asker(self):
        return self.all[self.asking[0]]

    def center(self):
        return join(self.points[self.asking[0]])


class Stealth(Scene):
    """One entity in four is concealed, and one in fifty has a high priority."""

    fields = ("priority", "concealment", "detection")
    set_up = (*Scene.set_up, *(f"set id={{ids}} {key}={{{key}}}" for key in fields))

    def priority(self):
        return join(1 if i % 50 else 10 for i in range(self.size))

    def concealment(self):
        return join(0 if i % 4 else 20 for i in range(self.size))

    def detection(self):
        return self.reals(0, 10)


class Phases(Scene):
    """Each party has a phase of its own."""

    set_up = (*Scene.set_up, "set id={ids} phase={phase}")

    def phase(self):
        return self["group"]


class Instances(Phases):
    """Instances of 40, stacked on one spot."""

    def place(self):
        real = self.random.uniform
        return [(real(0, 90), real(0, 90), real(0, 10)) for _ in range(self.size)]

    def phase(self):
        return join(1 + i // INSTANCE for i in range(self.size))


class Pile(Scene):
    """Each entity holds the centre of every other."""

    def place(self):
        return [tuple(self.random.uniform(0, 0.14) for _ in range(3)) for _ in range(self.size)]


class Bodies(Scene):
    """One entity in ten has a body."""

    set_up = (
        *Scene.set_up,
        "define_body name=car center=-1.5,0,0,0,0,0,1.5,0,0 radius=1,1,1",
        "set id={cars} body={names}",
    )

    def cars(self):
        return join(self.all[::10])

    def names(self):
        return join("car" for _ in self.all[::10])


class OneBody(Bodies):
    """One entity has a body."""

    def cars(self):
        return self.all[0]

    def names(self):
        return "car"


class History(Scene):
    """One entity in ten moves in each of the frames 1 to 8, whose times are their numbers."""

    set_up = (
        f"create w name={{world}} dimensions=3 history={HISTORY}",
        "upsert {entities}",
        *(
            line
            for frame in range(1, 9)
            for line in (
                "time",
                f"clock frame={frame} time={frame}",
                f"set id={{askers}} position={{{'ends' if frame % 2 else 'centers'}}}",
            )
        ),
    )


class Level(Scene):
    """Rolling terrain with a sample for each entity, and a wall for every ten."""

    set_up = (
        *Scene.set_up,
        "define_geometry name=land {land}",
        "define_geometry name=wall half_extents=8,0.3,6",
        "upsert_obstacle id=0 geometry=land",
        "upsert_obstacle {walls}",
    )

    def columns(self):
        return math.isqrt(self.size)

    def samples(self, lift):
        cells = range(self["columns"])
        return [
            (CELL * i, CELL * j, lift + 2 * math.sin(0.9 * i) * math.cos(0.7 * j))
            for j in cells
            for i in cells
        ]

    def land(self, lift=0):
        heights = join(z for _, _, z in self.samples(lift))
        return f"heights={heights}\tcolumns={self['columns']}\tcell={CELL}"

    def lifted_land(self):
        return self.land(0.5)

    def walls(self):
        names = join("wall" for _ in self.asking)
        turns = join(self["orientation"].split(",")[: 4 * len(self.asking)])
        return f"id={self['keys']}\tgeometry={names}\tposition={self['sites']}\torientation={turns}"

    @cached_property
    def wall_points(self):
        real = self.random.uniform
        return [(real(0, self.side), real(0, self.side), 4.0) for _ in self.asking]

    def sites(self):
        return flat(self.wall_points)

    def moved_sites(self):
        return flat(map(self.step, self.wall_points))

    def few_sites(self):
        return flat(self.wall_points[:10])

    def few_moved_sites(self):
        return flat(map(self.step, self.wall_points[:10]))


class MeshLevel(Level):
    """A Level whose terrain is a mesh."""

    def land(self, lift=0):
        width = self["columns"]
        corners = (width * j + i for j in range(width - 1) for i in range(width - 1))
        cells = ((a, a + 1, a + width + 1, a, a + width + 1, a + width) for a in corners)
        return f"vertices={flat(self.samples(lift))}\ttriangles={flat(cells)}"


class Race(Scene):
    """Cars on a round circuit."""

    set_up = (
        "create w name={world} dimensions=3",
        "define_track name=ring points={ring} left=8 right=8",
        "upsert id={ids} position={position} radius={radius}",
        "put_on_track id={ids} track=ring",
    )

    def on_ring(self, share, offset=0):
        radius = CAR_SPACING * self.size / math.tau + offset
        return radius * math.cos(math.tau * share), radius * math.sin(math.tau * share), 0.0

    def place(self):
        real = self.random.uniform
        return [self.on_ring((i + real(0, 0.5)) / self.size, real(-4, 4)) for i in range(self.size)]

    def ring(self):
        return flat(self.on_ring(i / 1000)[:2] for i in range(1000))

    def alongs(self):
        return join(CAR_SPACING * i for i in self.asking)
