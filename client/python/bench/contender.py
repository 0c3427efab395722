"""Does the benchmark's work through the Python SDK. tests/bench/README.md has the protocol."""

import struct
import sys
import time

import numpy as np

import ambit

HEADER = struct.Struct("<QQdd")


def main() -> None:
    source, sink = sys.stdin.buffer, sys.stdout.buffer
    entities, questions, radius, reach = HEADER.unpack(source.read(HEADER.size))
    askers = np.frombuffer(source.read(8 * questions), np.uint64)
    ids = np.arange(entities, dtype=np.uint64)
    positions = np.empty((entities, 3), np.float32)

    def read_positions() -> bool:
        return bool(source.readinto(positions.data) == positions.nbytes)  # type: ignore[union-attr]

    with ambit.Client(wait_for_server=True, timeout=60) as client:
        world = client.create_world("bench")
        tick = world.tick()
        read_positions()
        tick.upsert(ids, positions, radius=radius)
        world.run(tick)

        results: list[memoryview] = []
        while read_positions():
            cpu_start, start = time.process_time(), time.perf_counter()
            results.clear()
            tick.clear()
            tick.move(ids, positions)
            tick.ask(ambit.Query(ambit.Around(reach), anchor=askers, include_anchor=True))
            [answers] = world.run(tick)
            results += (answers.counts.data, answers.ids.data)
            answers.ids.sum()
            del answers
            elapsed, cpu = time.perf_counter() - start, time.process_time() - cpu_start
            sink.write(struct.pack("<dd", elapsed * 1000, cpu * 1000))
            sink.writelines(results)
            sink.flush()


if __name__ == "__main__":
    main()
