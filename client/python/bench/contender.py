"""Does the benchmark's work through the Python SDK. tests/bench/README.md has the protocol."""

import struct
import sys
import time
from typing import Any

import numpy as np
from numpy.typing import NDArray

import ambit

HEADER = struct.Struct("<5Q2d")


def read(dtype: type[np.generic], *shape: int) -> NDArray[Any]:
    values = np.empty(shape, dtype)
    sys.stdin.buffer.readinto(values.reshape(-1).data)  # type: ignore[union-attr]
    return values


def play(world: ambit.World) -> None:
    tick = world.tick()
    watches: dict[int, ambit.Watch] = {}
    columns: list[NDArray[Any]] = []
    while header := sys.stdin.buffer.read(HEADER.size):
        removes, upserts, moves, askers, adds, reach, margin = HEADER.unpack(header)
        sizes = removes, upserts, upserts, moves, askers, adds
        removed, upserted, tags, moved, anchors, keys = (read(np.uint64, size) for size in sizes)
        positions, radii = read(np.float32, upserts, 3), read(np.float32, upserts)
        moved_positions = read(np.float32, moves, 3)

        cpu_start, start = time.process_time(), time.perf_counter()
        columns.clear()
        tick.clear()
        if removes:
            tick.remove(removed)
        if upserts:
            tick.upsert(upserted, positions, radius=radii, tags=tags)
        tick.move(moved, moved_positions)
        if adds:
            spec = ambit.WatchSpec(
                ambit.Around(reach), anchor=anchors, include_anchor=True, leave_margin=margin
            )
            watches.update(zip(keys.tolist(), tick.add_watches(spec, keys=keys), strict=True))
        elif askers:
            tick.ask(ambit.Query(ambit.Around(reach), anchor=anchors, include_anchor=True))
        reply = world.run(tick)
        if askers > adds:
            columns += reply[0].counts, reply[0].ids
        else:
            columns += (
                reply.events.counts,
                reply.events.ids,
                reply.events.keys,
                reply.events.changes,
            )
            for key in reply.events.ended.tolist():
                del watches[key]
        columns[1].sum()
        del reply
        times = 1000 * (time.perf_counter() - start), 1000 * (time.process_time() - cpu_start)

        sys.stdout.buffer.write(struct.pack("<2d2Q", *times, len(columns[0]), len(columns[1])))
        sys.stdout.buffer.writelines(column.data for column in columns)
        sys.stdout.buffer.flush()


if __name__ == "__main__":
    with ambit.Client(wait_for_server=True, timeout=60) as client:
        play(client.create_world("bench"))
