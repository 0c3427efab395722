"""The runs without faults, and the order of them all."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

from . import criteria, faults
from .client import Client, Load
from .results import Measurement, Outcome
from .settings import Settings
from .stack import open_stack

_SMALL_WORLD = {"count": 100, "watchers": 10}


def _measure(name: str, settings: Settings, layout: str, load: Load) -> tuple[Measurement, float]:
    """Also gives the most MiB that the load added to an idle server."""
    with open_stack(settings, layout) as stack:
        idle = stack.server_mib()
        measurement = Client(stack, load).measure(name)
    return measurement, max((size - idle for _, size in measurement.memory), default=0)


def _steady(name: str, settings: Settings, layout: str) -> Outcome:
    load = Load(settings.scene, settings.count, settings.watchers, settings.hz, settings.seconds)
    measurement, _ = _measure(name, settings, layout, load)
    measurement.chart_memory = True
    verdicts = [
        *criteria.right(measurement),
        criteria.shares_memory(measurement),
        criteria.on_time(measurement, settings.max_late),
        criteria.flat_memory(measurement, settings.max_growth),
    ]
    return Outcome(name, verdicts, [measurement])


def _worlds(name: str, settings: Settings, layout: str) -> Outcome:
    load = Load(
        settings.scene,
        hz=settings.world_hz,
        seconds=settings.brief_seconds,
        worlds=settings.worlds,
        **_SMALL_WORLD,
    )
    measurement, _ = _measure(name, settings, layout, load)
    verdicts = [
        criteria.all_worlds_tick(measurement),
        *criteria.right(measurement),
        criteria.on_time(measurement, settings.max_late),
    ]
    return Outcome(name, verdicts, [measurement])


def _scale(name: str, settings: Settings, layout: str) -> Outcome:
    # Both tick so slowly that the large one keeps up.
    hz = max(0.1, settings.hz / 15)
    load = Load(settings.scene, settings.count, settings.watchers, hz, settings.brief_seconds)
    usual, usual_mib = _measure(f"{name}, usual load", settings, layout, load)
    large, large_mib = _measure(
        f"{name}, ten times",
        replace(settings, memory=10 * settings.memory),
        layout,
        replace(load, count=10 * load.count, watchers=10 * load.watchers),
    )
    times = usual.report["round_trip_p50_ms"], large.report["round_trip_p50_ms"]
    verdicts = [
        *criteria.of("Usual load", criteria.right(usual)),
        *criteria.of("Ten times", criteria.right(large)),
        criteria.in_proportion("time", "ms", *times, settings.max_ratio),
        criteria.in_proportion("memory", "MiB", usual_mib, large_mib, settings.max_ratio),
    ]
    return Outcome(name, verdicts, [usual, large])


def plan(settings: Settings) -> Iterator[tuple[str, Callable[[], Outcome]]]:
    kinds: dict[str, dict[str, Callable[[str, Settings, str], Outcome]]] = {
        "steady": {"steady": _steady},
        "faults": {
            **{each: partial(faults.server_fault, fault=each) for each in faults.SERVER_FAULTS},
            "client killed": faults.client_killed,
        },
        "worlds": {"small worlds": _worlds},
        "scale": {"scale": _scale},
    }
    for kind in settings.runs:
        for layout in settings.layouts if kind in ("steady", "faults") else settings.layouts[-1:]:
            for title, run in kinds[kind].items():
                name = f"{title} ({layout})"
                yield name, partial(run, name, settings, layout)
