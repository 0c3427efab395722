"""A real server with its live view, and a reader of the view's frames."""

import json
import queue
import socket
import struct
from types import SimpleNamespace
from urllib.parse import urlencode

from grpc_client import Client
from monitored import Monitored
from waiting import eventually

GRID_STEPS = 65_535
SELECTED = 128
LAYERS = "entities,cells,watches,tracks"


def read_outlines(values):
    """Each is whether it is excluded, and a circle's three values or a polygon's corners."""
    outlines = []
    while values:
        end = 2 + (2 * int(values[1]) or 3)
        outlines.append((bool(values[0]), values[2:end]))
        values = values[end:]
    return outlines


def read_frame(body, window):
    """The header's fields and the sections, with the grid's steps turned into coordinates."""
    start = 4 + int.from_bytes(body[:4], "little")
    frame = SimpleNamespace(**json.loads(body[4:start]))
    sections = {}
    for name, size in frame.sections:
        sections[name] = body[start : start + size]
        start += size
    assert start == len(body)

    def reals(name):
        return [value for (value,) in struct.iter_unpack("<d", sections[name])]

    def place(x, y):
        return window[0] + x * frame.step, window[1] + y * frame.step

    frame.step = max(window[2] - window[0], window[3] - window[1]) / GRID_STEPS
    frame.marks = list(struct.iter_unpack("<4d", sections["blots"])) + [
        (*place(x, y), 4 * radius * frame.step, style)
        for x, y, radius, style in struct.iter_unpack("<HHBB", sections["specks"])
    ]
    frame.cells = [
        (*place(*cell[:2]), *place(*cell[2:4]), cell[4])
        for cell in struct.iter_unpack("<5H", sections["cells"])
    ]
    frame.watches = read_outlines(reals("watches"))
    frame.selection = read_outlines(reals("selection"))
    frame.edges = list(struct.iter_unpack("<2d", sections["tracks"]))
    return frame


class Viewed(Monitored):
    """Its HTTP port stays the same when it is started again."""

    def __init__(self, *flags):
        self._http = socket.socket()
        self._http.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        self._http.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{self._http.getsockname()[1]}"
        self.url = f"http://{address}/view/"
        self._streams = []
        super().__init__("--view", *flags, http=address)

    def __exit__(self, *details):
        for requests, _ in self._streams:
            requests.put(None)
        super().__exit__(*details)
        self._http.close()

    def restart(self):
        self.client.channel.close()
        self.kill()
        self.start()
        self.client = Client(self.address)

    def tick(self, world, **fields):
        reply = self.client.call("TickOnce", world=world, **fields)
        assert not reply.HasField("error"), reply.error

    def fill(self, world, points, ground=(), axes=0, **columns):
        """Creates a world of entities, whose ids count from 0 unless they are given."""
        settings = {"dimensions": len(points[0]), "ground_axes": ground, "axes": axes}
        self.client.call("CreateWorld", name=world, **settings)
        self.add(world, points, **columns)

    def add(self, world, points, **columns):
        positions = [value for point in points for value in point]
        self.tick(world, upserts={"ids": range(len(points)), "positions": positions, **columns})

    def place(self, world, obstacle, position, **geometry):
        """Adds or replaces an obstacle that has a geometry of its own."""
        name = str(obstacle)
        upserts = {"ids": [obstacle], "geometries": [name], "positions": position}
        self.tick(world, level=[{"geometry": {"name": name, **geometry}, "upserts": upserts}])

    def watch(self, world, *watches):
        """They last as long as the server."""
        requests = queue.SimpleQueue()
        requests.put({"world": world, "watches": watches})
        replies = self.client.stream("Tick", iter(requests.get, None))
        self._streams.append((requests, replies))
        reply = next(replies)
        assert not reply.HasField("error"), reply.error

    def ask(self, route, **parameters):
        """Waits for the view to have time for it."""
        texts = {
            name: ",".join(map(repr, value)) if isinstance(value, list | tuple) else value
            for name, value in parameters.items()
        }

        def attempt():
            reply = self.get(f"/view/{route}?{urlencode(texts)}")
            return reply.status != 429 and reply

        return eventually(attempt)

    def json(self, route, **parameters):
        return json.loads(self.ask(route, **parameters).body)

    def frame(self, world, window, layers=LAYERS, **parameters):
        reply = self.ask("frame", world=world, window=window, layers=layers, **parameters)
        assert reply.status == 200, reply.body
        return read_frame(reply.body, window)
