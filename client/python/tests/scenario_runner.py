"""Runs the commands of tests/scenarios/README.md through the package's public interface."""

import sys
import time
from functools import partial, reduce
from operator import and_, or_

import numpy as np

import ambit

TEXTS = {"name", "track", "parent", "expression", "body", "geometry"}
FLAGS = {
    *("open", "count_only", "include_anchor", "conservative", "follow", "behind", "whole_family"),
    *("keep_positions", "f32", "flipped", "unblocked", "on_ground", "skip_same_group"),
}
POINTS = {
    "position",
    "velocity",
    "center",
    "low",
    "high",
    "half_extents",
    "from",
    "to",
    "direction",
}
MAY_FAIL = {
    *("create", "open", "subscribe", "delete", "describe"),
    *("run", "time", "wait", "poll", "apply"),
}
LISTS = {"points", "bezier", "racing_line", "layers"}

COLUMNS = """id:ids other_id:other_ids position:positions radius:radii tags:tags distance:distances
velocity:velocities orientation:orientations body:bodies group:groups phase:phases sight:sights
visible_range:visible_ranges fraction:fractions time:times begun:begun first_sphere:first_spheres
second_sphere:second_spheres contact_point:contact_points normal:normals depth:depths track:tracks
track_distance:track_distances cross:crosses along:alongs offset:offsets surface:surfaces
line_offset:line_offsets gap:gaps gap_distance:gap_distances free_widths:free_widths
steering_points:steering_points ground_point:ground_points obstacle:obstacles
ground_height:ground_heights priority:priorities concealment:concealments detection:detections"""

# Each kind's class, and those of its keys that have another name in Python.
REGIONS = {
    "capsule": (ambit.Capsule, {"from": "start", "to": "end"}),
    "cone": (ambit.Cone, {"from": "apex"}),
    "polygon": (ambit.Polygon, {"points": "corners"}),
    "track_range": (ambit.TrackRange, {"track_distance": "distances", "along": "alongs"}),
    "any_tag": (ambit.AnyTag, {"tags": "mask"}),
    "all_tags": (ambit.AllTags, {"tags": "mask"}),
    "shares_tag": (ambit.SharesTag, {"tags": "mask"}),
    "in_exact_phase": (partial(ambit.InPhase, exact=True), {}),
    "same_exact_phase": (partial(ambit.SamePhase, exact=True), {}),
    "one_of": (ambit.OneOf, {"id": "ids", "count": "counts"}),
    "expression": (ambit.Expression, {"expression": "text"}),
    "and": (lambda *regions: reduce(and_, regions), {}),
    "or": (lambda *regions: reduce(or_, regions), {}),
    "not": (lambda region: ~region, {}),
}
QUERIES = {
    "select": (ambit.Query, {"from": "origin"}),
    "cast": (ambit.Cast, {"from": "start", "to": "end"}),
    "line_of_sight": (ambit.LineOfSight, {"other_id": "target"}),
    "touch": (ambit.Touch, {"other_id": "other"}),
    "gap": (ambit.Gap, {"other_id": "other"}),
    "project": (ambit.Project, {"along": "follow_from"}),
}
WATCH_KEYS = {
    "where": "region",
    "margin": "leave_margin",
    "band_limits": "bands",
    "from": "origin",
    "always_count": "always_counts",
}


def show(*words, **columns):
    def spell(value):
        return (value or "-") if isinstance(value, str) else repr(value + 0)

    def spell_all(values):
        return ",".join(map(spell, np.array(values, dtype=object).ravel().tolist()))

    print(*words, *(f"{key}={spell_all(v)}" for key, v in columns.items() if v is not None))


def number(text):
    return int(text) if text.removeprefix("-").isdigit() else float(text)


def rows(values, width):
    """A column of the wrong length is passed on flat, for the SDK to refuse."""
    if len(values) % width:
        return values
    return [values[start : start + width] for start in range(0, len(values), width)]


def build(table, kind, operands, keys):
    make, names = table.get(kind) or (getattr(ambit, kind.title().replace("_", "")), {})
    return make(*operands, **{names.get(key, key): value for key, value in keys.items()})


def show_geometry(geometry):
    keys = {"points" if key == "corners" else key: value for key, value in vars(geometry).items()}
    columns = keys["heights"].shape[1] if "heights" in keys else None
    show("geometry", **{**keys, "flipped": keys.get("flipped") or None}, columns=columns)


def take_place(keys):
    if "track_distance" in keys:
        return ambit.AtDistance(keys.pop("track_distance"), keys.pop("cross", 0))
    if "along" in keys:
        return ambit.AtAlong(keys.pop("along"), keys.pop("offset", 0))
    return None


class Runner:
    def __init__(self):
        self.client = ambit.Client()
        self.streams, self.ticks, self.watches = {}, {}, {}
        self.regions, self.trackers = {}, {}
        self.current = self.reply = None

    @property
    def stream(self):
        return self.streams[self.current]

    @property
    def tick(self):
        """What takes the changes of watches, too."""
        return self.ticks.get(self.current, self.stream)

    def execute(self, verb, *tokens):
        words = [token for token in tokens if "=" not in token]
        texts = dict(token.split("=", 1) for token in tokens if "=" in token)
        kind = words[-1] if verb == "region" and len(words) == 2 else verb
        if texts.pop("headings", None):
            [key] = (key for key in texts if key.startswith("orientation"))
            turns = ambit.orientations.from_heading(list(map(float, texts[key].split(","))))
            texts[key] = ",".join(map(repr, turns.ravel().tolist()))
        keys = {key.rstrip("*"): self.parse(kind, key, text) for key, text in texts.items()}
        try:
            getattr(self, verb)(*words, **keys)
        except ambit.AmbitError as error:
            if verb in MAY_FAIL:
                show("error", int(error.code), error.message)
            else:
                show("refused")

    def parse(self, kind, key, text):
        each, key = key.endswith("*"), key.rstrip("*")
        items = text.split(",") if text else []
        if key in FLAGS:
            return text == "1"
        if key in ("body", "geometry") and len(items) > 1:
            return ["" if name == "-" else name for name in items]
        if key in TEXTS or key == "axes":
            return "" if text == "-" else text
        if key in ("where", "shape", "stay_while"):
            return reduce(and_, (self.regions[name] for name in items))
        if key == "with":
            return reduce(or_, (ambit.With[name.upper()] for name in items))
        if key in ("order", "placement"):
            return getattr(ambit, key.title())[text.upper()]

        values = [number(item) for item in items]
        if key in ("key", "count", "always", "always_count", "band_limits", "heights"):
            return values
        if key in ("vertices", "triangles"):
            return rows(values, 3)
        if key in LISTS:
            return rows(values, 2)
        if key == "orientation":
            width = 4
        elif key in POINTS:
            width = 2 if kind in ("circle", "sector") else self.stream.dimensions
        elif key == "height" or kind == "track_range":
            width = 2
        else:
            return values[0] if len(values) == 1 and not each else values
        return values if len(values) == width and not each else rows(values, width)

    # Handles.

    def create(self, handle, name, grace_ms=None, open=None, **settings):
        grace = None if grace_ms is None else grace_ms / 1000
        world = (open or self.client.create_world)(name, grace=grace, **settings)
        self.streams[handle], self.ticks[handle], self.current = world, world.tick(), handle

    def open(self, handle, **keys):
        self.create(handle, open=self.client.open_world, **keys)

    def subscribe(self, handle, name, keep_positions=False, **keys):
        fields = keys.get("with", ambit.With.NOTHING)
        self.streams[handle] = self.client.subscribe(name, positions=keep_positions, fields=fields)
        self.ticks.pop(handle, None)
        self.current = handle

    def use(self, handle):
        self.current = handle

    def close(self, handle):
        self.streams.pop(handle).close()

    def delete(self, name):
        self.client.delete_world(name)

    def describe(self, kind, name=None):
        if kind == "bodies":
            for body in self.client.bodies(name):
                show("body", name=body.name, center=body.centers, radius=body.radii)
        elif kind == "level":
            level = self.client.level(name)
            for geometry in level.geometries:
                show_geometry(geometry)
            for obstacle in level.obstacles:
                show("obstacle", **vars(obstacle))
        elif kind == "tracks":
            for info in self.client.tracks(name):
                show(
                    "track",
                    **{**vars(info.track), "parent": info.track.parent or ""},
                    length=info.length,
                )
        else:
            for info in [self.client.world_info(name)] if name else self.client.list_worlds():
                show("world", **{**vars(info), "epoch": None, "instance": None, "axes": None})

    # Writes.

    def upsert(self, id, **keys):
        self.tick.upsert(id, **keys)

    def set(self, id, f32=False, **keys):
        if f32:
            keys = {key: np.array(values, np.float32) for key, values in keys.items()}
        (self.tick.move if "position" in keys else self.tick.update)(id, **keys)

    def remove(self, id):
        self.tick.remove(id)

    def teleport(self, id, **keys):
        self.tick.teleport(id, place=take_place(keys), **keys)

    def put_on_track(self, id, **keys):
        self.tick.put_on_track(id, **keys)

    def move_on_track(self, id, track, **keys):
        self.tick.move_on_track(id, track, take_place(keys))

    def take_off_track(self, id):
        self.tick.take_off_track(id)

    def define_body(self, name, center, radius):
        self.tick.define_body(ambit.Body(name, np.atleast_2d(center), np.atleast_1d(radius)))

    def remove_body(self, name):
        self.tick.remove_body(name)

    def define_track(self, **keys):
        self.tick.define_track(ambit.Track(**keys))

    def remove_track(self, name):
        self.tick.remove_track(name)

    def define_geometry(self, name, **keys):
        if "vertices" in keys:
            geometry = ambit.Mesh(name, **keys)
        elif "heights" in keys:
            heights = rows(keys.pop("heights"), keys.pop("columns"))
            geometry = ambit.HeightField(name, heights, **keys)
        elif "points" in keys:
            geometry = ambit.SolidPolygon(name, keys.pop("points"), **keys)
        else:
            geometry = ambit.SolidBox(name, **keys)
        self.tick.define_geometry(geometry)

    def remove_geometry(self, name):
        self.tick.remove_geometry(name)

    def set_heights(self, heights, columns, **keys):
        self.tick.set_heights(heights=rows(heights, columns), **keys)

    def upsert_obstacle(self, id, **keys):
        self.tick.upsert_obstacles(id, **keys)

    def set_obstacle(self, id, **keys):
        (self.tick.move_obstacles if "position" in keys else self.tick.update_obstacles)(id, **keys)

    def remove_obstacle(self, id):
        self.tick.remove_obstacles(id)

    def clock(self, **keys):
        self.tick.set_clock(**keys)

    # Questions.

    def region(self, name, kind, *operands, **keys):
        if keys.pop("unblocked", False):
            rules = {key: keys.pop(key) for key in ("on_ground", "shares_tag") if key in keys}
            keys = {"lines": ambit.Unblocked(**keys), **rules}
        self.regions[name] = build(REGIONS, kind, [self.regions[r] for r in operands], keys)

    def query(self, kind, keys):
        keys["columns"] = keys.pop("with", ambit.With.NOTHING)
        if kind == "locate":
            keys["places"] = take_place(keys)
        return build(QUERIES, kind, [], keys)

    def ask(self, kind, **keys):
        self.tick.ask(self.query(kind, keys))

    def tracker(self, name, **keys):
        self.trackers[name] = ambit.ContactTracker(self.query("pairs", keys))

    def ask_tracker(self, name):
        self.tick.ask(self.trackers[name])

    def apply(self, name, query):
        tracker = self.trackers[name]
        changes = tracker.apply(self.reply[query])
        pairs = {"touching": tracker.touching, "begun": changes.begun, "ended": changes.ended}
        show("tracker", **pairs, begun_row=changes.begun_rows)

    # Watches.

    def watch(self, key, **keys):
        spec = ambit.WatchSpec(**{WATCH_KEYS.get(name, name): v for name, v in keys.items()})
        self.keep(self.tick.add_watches(spec, keys=key))

    def change(self, key, **keys):
        spec = ambit.WatchSpec(**{WATCH_KEYS.get(name, name): v for name, v in keys.items()})
        self.tick.change_watch(self.kept(key), spec)

    def follow(self, key):
        self.keep(self.stream.follow_all(key))

    def drop(self, key):
        self.tick.drop_watch(self.kept(key))

    def free(self, key):
        self.drop(key)  # In Python, letting go of a watch does not end it.

    def members(self, key):
        [watch] = self.kept(key)
        show("members", active=watch.active, ended=watch.ended, id=watch.members, band=watch.bands)

    def position(self, id):
        point = self.stream.positions(id)
        show("position", position=point[~np.isnan(point)])

    def fields(self, id):
        show("fields", **columns_of(self.stream.fields(id)))

    def holding(self, id):
        show("holding", key=self.stream.watches_holding(id))

    def keep(self, watches):
        self.watches.update({(self.current, watch.key): watch for watch in watches})

    def kept(self, keys):
        return [self.watches[self.current, key] for key in keys]

    # Ticks.

    def run(self):
        try:
            self.show_result(self.stream.run(self.tick))
        finally:
            self.tick.clear()

    def time(self):
        try:
            start = time.perf_counter()
            reply = self.stream.run(self.tick)
            seconds = time.perf_counter() - start
        finally:
            self.tick.clear()
        rows = sum(int(reply[query].counts.sum()) for query in range(reply.queries))
        show("timed", seconds=seconds, rows=rows + len(reply.events) + len(reply.due))

    def send(self):
        self.stream.send(self.tick)
        self.tick.clear()

    def wait(self):
        self.show_result(self.stream.wait())

    def poll(self):
        while (result := self.stream.poll()) is None:
            time.sleep(0.001)
        self.show_result(result)

    def show_result(self, result):
        clock = {"version": result.version, "frame": result.frame, "time": result.time}
        if isinstance(result, ambit.Update):
            show("update", **clock)
            show_watches(result.events, result.due)
            for id, point in zip(result.moved, result.positions, strict=True):
                show("moved", id, position=point)
            for id in result.teleported:
                show("teleported", id)
            show("changed", **columns_of(result.changed))
            return
        self.reply = result
        writes = "removes", "patches", "moves", "placings", "obstacles"
        names = [f"unknown_{write}" for write in writes]
        unknown = {name: getattr(result, name) for name in names}
        begun = result.ownership_begun or None
        show("reply", sequence=result.sequence, **clock, **unknown, ownership_begun=begun)
        for query in range(result.queries):
            show_answers(result, query)
        show_watches(result.events, result.due)


def columns_of(found):
    names = (pair.split(":") for pair in COLUMNS.split())
    return {key: getattr(found, name) for key, name in names}


def show_answers(reply, query):
    try:
        answers = reply[query]
    except ambit.AmbitError as error:
        show("failed", query, "all", int(error.code), error.message)
        return
    for question, answer in enumerate(answers):
        if answer.error:
            show("failed", query, question, int(answer.error.code), answer.error.message)
            if count := answers.counts[question]:
                rows_of = slice(*answers.starts[question : question + 2])
                show("blocked", query, question, count=int(count), id=answers.ids[rows_of])
            continue
        columns = columns_of(answer)
        show(
            "answer", query, question, count=answer.count, report=answers.report or None, **columns
        )


def show_watches(events, due):
    end = 0
    for key, count in zip(events.keys, events.counts.tolist(), strict=True):
        own = slice(end, end := end + count)
        show("event", key, id=events.ids[own], change=events.changes[own], band=events.bands[own])
    for key in events.ended:
        show("ended", key)
    for key in due.keys:
        show("due", key, id=due.ids[due.row_keys == key])


def main():
    sys.stdin.reconfigure(encoding="utf-8")
    sys.stdout.reconfigure(encoding="utf-8")
    runner = Runner()
    for line in sys.stdin:
        runner.execute(*line.rstrip("\n").split("\t"))
        print(".", flush=True)


if __name__ == "__main__":
    main()
