"""What a measurement must show. Missing evidence fails."""

from dataclasses import replace
from statistics import median

from .results import Measurement, Verdict

WARM_UP_SHARE = 0.2


def right(measurement: Measurement) -> list[Verdict]:
    wrong, checked, errors = (
        measurement.report[name] for name in ("wrong_answers", "checked_answers", "errors")
    )
    return [
        Verdict("No wrong answer", f"{wrong:,} of {checked:,} checked", wrong == 0 < checked),
        Verdict("No error", f"{errors:,}", errors == 0),
    ]


def shares_memory(measurement: Measurement) -> Verdict:
    shared, ticks = measurement.report["shared_memory_ticks"], measurement.report["ticks"]
    answered = ticks - measurement.report["unanswered_ticks"]
    found = f"{shared:,} of {answered:,} answered"
    return Verdict("Ticks go through shared memory", found, shared == answered > 0)


def on_time(measurement: Measurement, max_percent: float) -> Verdict:
    late, ticks = measurement.report["late_ticks"], measurement.report["ticks"]
    percent = 100 * late / max(1, ticks)
    return Verdict(
        f"Under {max_percent:g}% of ticks late",
        f"{percent:.2f}%, {late:,} of {ticks:,}",
        ticks > 0 and percent < max_percent,
    )


def flat_memory(measurement: Measurement, max_percent: float) -> Verdict:
    """Compares the first and last thirds of what follows warm-up."""
    criterion = f"Memory rises at most {max_percent:g}% after warm-up"
    warm = WARM_UP_SHARE * measurement.report["seconds"]
    sizes = [size for time, size in measurement.memory if time >= warm]
    if len(sizes) < 2:
        return Verdict(criterion, "too few samples", False)
    third = max(1, len(sizes) // 3)
    early, late = median(sizes[:third]), median(sizes[-third:])
    percent = 100 * (late / early - 1)
    found = f"{percent:+.1f}%, from {early:.1f} to {late:.1f} MiB"
    return Verdict(criterion, found, percent <= max_percent)


def all_worlds_tick(measurement: Measurement) -> Verdict:
    worlds = measurement.report["worlds"]
    ticked = len({tick.world for tick in measurement.ticks if tick.answered})
    return Verdict("Every world is answered", f"{ticked:,} of {worlds:,}", ticked == worlds)


def recovered(measurement: Measurement) -> Verdict:
    """The client must have felt the fault, or the run proved nothing."""
    outages, checked = measurement.report["outages"], measurement.report["checked_after_outage"]
    return Verdict(
        "Answers are checked after the outage",
        f"{checked:,}; outages: {outages}",
        outages > 0 and checked > 0,
    )


def on_time_again(measurement: Measurement, since: float, span: float, max_late: float) -> Verdict:
    """Looks for `span` seconds of ticks, due after `since`, that hold the rate."""
    criterion = "Ticks are on time again"
    hz = measurement.report["hz"]
    ticks = sorted(tick for tick in measurement.ticks if tick.due >= since)
    late = [not tick.answered or tick.latency_ms > 1000 / hz for tick in ticks]
    size = max(1, int(span * hz))
    for first in range(len(ticks) - size + 1):
        if 100 * sum(late[first : first + size]) / size < max_late:
            return Verdict(criterion, f"{ticks[first].due - since:.1f} s after the fault", True)
    return Verdict(criterion, "not by the end of the run", False)


def in_proportion(what: str, unit: str, usual: float, large: float, most: float) -> Verdict:
    criterion = f"Ten times the load takes at most {most:g} times the {what}"
    if usual <= 0 or large <= 0:
        return Verdict(criterion, "too little to measure", False)
    found = f"{large / usual:.1f} times, from {usual:.1f} to {large:.1f} {unit}"
    return Verdict(criterion, found, large / usual <= most)


def of(whom: str, verdicts: list[Verdict]) -> list[Verdict]:
    return [replace(each, criterion=f"{whom}: {each.criterion.lower()}") for each in verdicts]
