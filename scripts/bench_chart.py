"""Draws the chart of docs/performance.md, as SVG, from the output of `./dev bench --json`."""

import json
import math
import sys
from collections.abc import Iterable, Iterator
from html import escape

LIBRARIES = ("nanoflann", "boost-rtree", "bullet", "embree")
SERIES = {
    "ambit": ("ambit in process", "#1f6fb5"),
    "ambit-grpc": ("ambit through the SDK", "#e07b00"),
    "grid": ("a grid in process", "#8a8a8a"),
}
LEFT, RIGHT, TOP, ROW = 120, 700, 62, 22

Speedups = dict[str, dict[str, float]]


def read_speedups(lines: Iterable[str]) -> Speedups:
    """By case and contender. A case with no library is left out."""
    medians: dict[str, dict[str, float]] = {}
    for row in map(json.loads, lines):
        if "median_ms" in row:
            medians.setdefault(row["case"], {})[row["contender"]] = row["median_ms"]
    speedups = {}
    for case, times in medians.items():
        if libraries := [times[name] for name in LIBRARIES if name in times]:
            speedups[case] = {
                each: min(libraries) / times[each] for each in SERIES if each in times
            }
    return speedups


def draw(speedups: Speedups) -> Iterator[str]:
    powers = [math.log2(ratio) for case in speedups.values() for ratio in case.values()]
    low, high = math.floor(min(0, *powers)), math.ceil(max(1, *powers))
    bottom = TOP + ROW * len(speedups)

    def x(ratio: float) -> str:
        return f"{LEFT + (RIGHT - LEFT) * (math.log2(ratio) - low) / (high - low):.1f}"

    yield (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {RIGHT + 24} {bottom + 26}" '
        f'width="{RIGHT + 24}" font-family="sans-serif" font-size="12" fill="#333">'
    )
    yield '<rect width="100%" height="100%" fill="white"/>'
    title = "Times as fast as the best library in process"
    yield f'<text x="{LEFT}" y="20" font-size="14" font-weight="bold">{title}</text>'
    for index, (label, color) in enumerate(SERIES.values()):
        key = LEFT + 190 * index
        yield f'<circle cx="{key + 5}" cy="41" r="5" fill="{color}"/>'
        yield f'<text x="{key + 15}" y="45">{label}</text>'
    for ratio in (2.0**power for power in range(low, high + 1)):
        color = "#333" if ratio == 1 else "#ddd"
        yield f'<path d="M{x(ratio)} {TOP}V{bottom}" stroke="{color}"/>'
        yield f'<text x="{x(ratio)}" y="{bottom + 16}" text-anchor="middle">{ratio:g}</text>'
    for index, (case, ratios) in enumerate(speedups.items()):
        y = TOP + ROW * index + ROW // 2
        yield f'<path d="M{LEFT} {y}H{RIGHT}" stroke="#eee"/>'
        yield f'<text x="{LEFT - 10}" y="{y + 4}" text-anchor="end">{escape(case)}</text>'
        for contender, ratio in reversed(ratios.items()):
            yield f'<circle cx="{x(ratio)}" cy="{y}" r="5" fill="{SERIES[contender][1]}"/>'
    yield "</svg>"


if __name__ == "__main__":
    found = read_speedups(sys.stdin)
    if not any(found.values()):
        sys.exit("bench_chart.py: standard input has no case in which a library ran beside ambit")
    print(*draw(found), sep="\n")
