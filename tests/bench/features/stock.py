"""A scenario runner that speaks the proto with stock gRPC, for the commands that features use."""

import os
import queue
import sys
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "harness"))
from grpc_client import Client

# The proto's name for a key, where it is another. The first that the message has is taken.
NAMES = {
    "id": "ids",
    "key": "keys",
    "anchor": "anchors",
    "position": "positions point",
    "geometry": "geometries",
    "column": "first_column",
    "row": "first_row",
    "radius": "radii",
    "velocity": "velocities",
    "orientation": "orientations",
    "body": "bodies",
    "group": "groups",
    "phase": "phases",
    "sight": "sights",
    "priority": "priorities",
    "concealment": "concealments",
    "detection": "detections",
    "add_tags": "set_tags",
    "center": "centers",
    "low": "lo",
    "high": "hi",
    "from": "apex",
    "points": "corners",
    "count": "counts",
    "along": "alongs",
    "where": "region",
    "margin": "leave_margin",
    "band_limits": "bands",
    "stay_while": "stay",
    "other_id": "targets others",
    "within": "max_gap max_distance",
    "lead": "ahead",
    "at_frame": "frame",
    "at_time": "time",
    "tags": "mask",
    "keep_positions": "positions",
}
REGIONS = {
    "around": "sphere",
    "one_of": "ids",
    "same_group": "group",
    "same_phase": "phase",
    "everything": "all_of",
    "and": "all_of",
    "or": "any_of",
    "not": "negation",
}
ANCHORED, TURNED, INSIDE = 1, 2, 2


def take_columns(keys, fields):
    for column in filter(None, keys.pop("with", "").split(",")):
        setattr(fields, column, True)


class Call:
    """A stream whose requests are given one at a time."""

    def __init__(self, client, method):
        self.kind, reply = client.types(method)
        self.requests = queue.SimpleQueue()
        stub = client.channel.stream_stream(
            f"/ambit.v1.Ambit/{method}", self.kind.SerializeToString, reply.FromString
        )
        self.replies = stub(iter(self.requests.get, None))

    def exchange(self, request):
        self.requests.put(request)
        parts = [next(self.replies)]
        while parts[-1].more:
            parts.append(next(self.replies))
        return parts


class Runner:
    def __init__(self):
        self.client = Client(os.environ["AMBIT_SERVER"])
        self.ticks = Call(self.client, "Tick")
        self.tick = self.ticks.kind()
        self.regions = {}
        self.world = self.subscription = self.updates = None

    def fill(self, keys, *messages):
        """Gives each key to the first of the messages that has a field for it."""
        for key, text in keys.items():
            [(message, field), *_] = [
                (message, message.DESCRIPTOR.fields_by_name[name])
                for message in messages
                for name in [*NAMES.get(key, "").split(), key]
                if name in message.DESCRIPTOR.fields_by_name
            ]
            if field.message_type:
                getattr(message, field.name).CopyFrom(self.regions[text])
                continue
            reals = (field.TYPE_DOUBLE, field.TYPE_FLOAT)
            read = str if field.type == field.TYPE_STRING else float if field.type in reals else int
            if field.label == field.LABEL_REPEATED:
                getattr(message, field.name).extend(map(read, text.split(",")))
            else:
                setattr(message, field.name, read(text))

    def create(self, _handle, name, **keys):
        self.world = name
        self.client.call("CreateWorld", name=name, **{key: int(keys[key]) for key in keys})

    def region(self, name, kind, *operands, unblocked=False, **keys):
        if unblocked:
            self.region(name, kind, *operands)
            self.region(name, "unblocked", region=name, **keys)
            return
        if kind == "seen_by" and keys:
            self.region(name, "viewers", region=operands[0], **keys)
            self.region(name, kind, name)
            return
        region = self.ticks.kind().queries.add().region
        given = [self.regions[operand] for operand in operands]
        if kind in ("anchored", "turned", "inside"):
            region.CopyFrom(given[0])
            shape = getattr(region, region.WhichOneof("kind"))
            if kind == "inside":
                shape.test = INSIDE
            else:
                shape.placement = ANCHORED if kind == "anchored" else TURNED
        else:
            part = getattr(region, REGIONS.get(kind, kind))
            part.SetInParent()
            if kind in ("and", "or"):
                part.operands.extend(given)
            elif given:
                part.CopyFrom(given[0])
            self.fill(keys | ({"placement": ANCHORED} if kind == "around" else {}), part)
        self.regions[name] = region

    def ask(self, kind, **keys):
        query = self.tick.queries.add()
        take_columns(keys, query.fields)
        if "order" in keys:
            keys["order"] = ["id", "distance"].index(keys["order"]) + 1
        own = query if kind == "select" else getattr(query, kind)
        own.SetInParent()
        self.fill(keys, own, query, own.places if kind == "locate" else query.moment)
        points = query.cast.to or query.region.sphere.center or query.fit.shape.sphere.center
        points = points or query.ground.point
        if not query.anchors and points:
            query.questions = len(points) // 3

    def upsert(self, **keys):
        self.fill(keys, self.tick.upserts)

    def set(self, f32=False, **keys):
        if f32:
            keys["positions_f32"] = keys.pop("position")
        self.fill(keys, self.tick.moves if f32 or "position" in keys else self.tick.patches.add())

    def teleport(self, **keys):
        self.set(**keys)
        self.fill({"teleports": keys["id"]}, self.tick)

    def remove(self, id):
        self.fill({"removes": id}, self.tick)

    def define_body(self, **keys):
        self.fill(keys, self.tick.bodies.add())

    def define_geometry(self, **keys):
        self.fill(keys, self.tick.level.add().geometry)

    def set_heights(self, **keys):
        self.fill(keys, self.tick.level.add().heights)

    def upsert_obstacle(self, **keys):
        self.fill(keys, self.tick.level.add().upserts)

    def set_obstacle(self, **keys):
        self.fill(keys, self.tick.level.add().patch)

    def remove_obstacle(self, id):
        self.fill({"removes": id}, self.tick.level.add())

    def define_track(self, **keys):
        self.fill(keys, self.tick.tracks.add())

    def put_on_track(self, **keys):
        placings = self.tick.placings.add()
        self.fill(keys, placings, placings.places)

    move_on_track = put_on_track

    def clock(self, **keys):
        self.fill(keys, self.tick)

    def watch(self, always=None, always_count=None, **keys):
        watches = self.tick.watches.add()
        self.fill(keys, watches)
        if always:
            self.fill({"id": always, "count": always_count}, watches.always)

    def drop(self, key):
        self.fill({"drop_watches": key}, self.tick)

    def subscribe(self, _handle, name, **keys):
        self.updates = Call(self.client, "Subscribe")
        self.subscription = self.updates.kind(world=name)
        take_columns(keys, self.subscription.fields)
        self.fill(keys, self.subscription)

    def follow(self, key):
        self.fill({"follows": key}, self.subscription)

    def wait(self):
        self.updates.exchange(self.subscription)

    def use(self, _handle):
        pass

    def close(self, _handle):
        self.updates.replies.cancel()

    def time(self):
        tick, self.tick = self.tick, self.ticks.kind()
        tick.world = self.world
        start = time.perf_counter()
        parts = self.ticks.exchange(tick)
        seconds = time.perf_counter() - start
        answers = [each for part in parts for each in part.answers]
        for failed in (each for each in parts + answers if each.error.code):
            print("error", failed.error.code, failed.error.message)
        rows = sum(sum(each.counts) for each in answers)
        rows += sum(len(part.events.ids) + len(part.events.due.ids) for part in parts)
        print(f"timed seconds={seconds} rows={rows}")


def main():
    runner = Runner()
    for line in sys.stdin:
        verb, *tokens = line.rstrip("\n").split("\t")
        pairs = (token.split("=", 1) for token in tokens if "=" in token)
        keys = {key.rstrip("*"): text for key, text in pairs}
        getattr(runner, verb)(*(token for token in tokens if "=" not in token), **keys)
        print(".", flush=True)
    runner.client.channel.close()


if __name__ == "__main__":
    main()
