"""When a study knows enough. A unit is one product in one repeat, or one repeat, at its place in the seeded order."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from math import ceil, inf
from statistics import harmonic_mean

import polars as pl

from haggler.analysis.dataset import Dataset
from haggler.analysis.estimates import key_name
from haggler.analysis.forecast import first_wave, groupings
from haggler.store.results import Results
from haggler.store.stretch import Wave, played_in

_STEADY_PACE = 0.4
"""The share of the others' games that a condition plays while its rate has never varied, and so adds little noise."""


def next_wave(
    results: Results,
    played: Wave,
    units: int,
    *,
    width: float,
    metrics: Sequence[str] = ("deal_rate",),
    by: Sequence[str] | None = None,
    minimum: int | None = None,
) -> Wave | None:
    """How many of the grid's `units` each condition should have after the next wave. None if the study is over.

    A condition plays on while it is part of a figure whose interval is wider than +-`width`. `played` is the last
    answer, or 0 for every condition at first. Only the negotiations within it are read, so a resumed run makes the
    same waves as an undisturbed one.
    """
    fewest = first_wave(units, minimum)
    wanted = {condition: max(count, fewest) for condition, count in played.items()}
    if wanted != played:
        return wanted
    data = Dataset(
        replace(results, negotiations=results.negotiations.filter(played_in(played)).with_columns(counted=True))
    )
    for half_width, pace in _aims(data, metrics, by):
        unfinished = {each: share for each, share in pace.items() if played[each] < units}
        if half_width > width and unfinished:
            fastest = max(unfinished.values())
            reached = harmonic_mean([played[each] for each, share in unfinished.items() if share == fastest]) / fastest
            enough = _grown(reached, half_width / width)
            wanted |= {each: max(wanted[each], min(ceil(enough * share), units)) for each, share in pace.items()}
    return None if wanted == played else wanted


def _aims(data: Dataset, metrics: Sequence[str], by: Sequence[str] | None) -> Iterator[tuple[float, dict[int, float]]]:
    """Each figure's half-width, and the pace at which each of its conditions should play.

    More games cannot make up for missing ones, so those are left aside.
    """
    half_width = ((pl.col("high_known") - pl.col("low_known")) / 2).fill_null(inf)
    varying = {name: _varying(data, name) for name in metrics}
    for names in groupings(data.about, by):
        members: dict[tuple[object, ...], list[int]] = {}
        for *group, condition in data.frame.select(*names, _condition="condition").unique().rows():
            members.setdefault(tuple(group), []).append(condition)
        for name in metrics:
            for *group, half in data.estimate(name, names).select(*map(key_name, names), half_width).rows():
                conditions = members[tuple(group)]
                leading = varying[name].intersection(conditions) or conditions
                yield half, {each: 1 if each in leading else _STEADY_PACE for each in conditions}


def _varying(data: Dataset, name: str) -> set[int]:
    """The conditions in which a rate has been neither 0 nor 1 throughout. For any other metric, all of them."""
    figures = data.estimate(name, ["condition"])
    steady = figures["value"].is_in([0.0, 1.0]).fill_null(False) & data.metric(name).bounded
    return set(figures.filter(~steady)["condition"])


def _grown(played: float, excess: float) -> int:
    # A half-width falls as the root of the units, but as the units themselves while a rate has barely been seen.
    # Far from the aim, assume the faster fall, so that a wave does not overshoot.
    growth = 2 if excess == inf else min(excess**2, max(excess, 1.5), 4)
    return ceil(played * max(growth, 1.05))
