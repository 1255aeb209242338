"""A small fair part of a study, which the run reuses, and the forecast that it gives."""

import random
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

import msgspec
lazy import numpy as np
lazy import polars as pl

from haggler.analysis.forecast import Bracket, first_wave
from haggler.analysis.metrics import metric, run_metrics
from haggler.errors import InputError, RunStopped
from haggler.runner.forecast import Forecast, forecast, planned_range, rough
from haggler.store import lookups
from haggler.study.plan import Job, Plan
lazy from haggler.analysis.intervals import Floats
lazy from haggler.analysis.projection import Aim, total_of, units_to_precision
lazy from haggler.store.results import load_results

_LIMIT = 0.03
_FIRST_SHARE = 0.02
"""Of the fewest negotiations that the run could take. It is under 3% because the pilot's may be the dearer ones."""
_GROWN_SHARE = 0.026
"""Of the low end of the run's forecast cost. It is under 3% because a run may cost less than that."""
_FEWEST, _MOST = 2, 500
_LEAST_GROWTH, _MOST_GROWTH = 1.1, 3
_FIRST_LOOK = 20
"""Up to this size a pilot grows by its likely forecast, since so few negotiations can rule out no low end."""


@dataclass(frozen=True)
class PilotForecast:
    """Its spans are for the whole run, the pilot included. Dollars are None where a price is not known."""

    played: int
    spent: float | None
    negotiations: Bracket
    calls: Bracket
    dollars: Bracket | None
    problem: str | None = None
    """Why the pilot is incomplete."""

    def __str__(self) -> str:
        spent = "" if self.spent is None else f" for ${self.spent:,.2f}"
        lines = [f"The pilot played {self.played:,} negotiations{spent}, which the run will reuse. The whole run:"]
        for name, span in (("negotiations", self.negotiations), ("model calls", self.calls), ("cost", self.dollars)):
            if span is None:
                lines.append(f"  {name:<14} unknown; give every model's price under `prices`")
                continue
            low, likely, high = map("${:,.2f}".format if name == "cost" else rough, span)
            lines.append(f"  {name:<14} about {likely}" + (f" ({low} to {high})" if low != high else ""))
        return "\n".join(lines)


def pilot_cells(conditions: int, size: int, units: int) -> list[tuple[int, int]]:
    """The condition and unit of each negotiation of a pilot. A larger pilot starts with the smaller one.

    The conditions take turns in a seeded order, over the first `units`, which every run plays.
    """
    order = random.Random(0).sample(range(conditions), conditions)
    turns = (divmod(number, conditions) for number in range(size))
    return [(order[place], turn - turn % units + (place + turn) % units) for turn, place in turns]


def in_stages(fewest: int, most: int, piloted: Callable[[int], PilotForecast]) -> PilotForecast:
    """Grows a pilot for as long as its own forecast allows, for a run of `fewest` to `most` negotiations.

    `piloted` plays a pilot of the given size, and forecasts from it.
    """
    if _LIMIT * fewest < _FEWEST:
        raise InputError(
            f"A pilot takes under {_LIMIT:.0%} of a study, and this one may have only {fewest:,} negotiations. "
            "Use --dry-run, or run it with --max-cost."
        )
    size = min(max(int(_FIRST_SHARE * fewest), _FEWEST), _MOST)
    while True:
        found = piloted(size)
        larger = min(_affordable(found), _MOST_GROWTH * size, _MOST)
        if fewest == most or found.problem or larger < _LEAST_GROWTH * size:
            return found
        size = larger


def _affordable(found: PilotForecast) -> int:
    """The negotiations that a pilot can play. The run's may cost less each, as it favours some conditions."""
    each = 1.0
    if found.dollars and found.spent:
        each = (found.dollars.likely / found.negotiations.likely) / (found.spent / found.played)
    low, likely, _ = (int(_GROWN_SHARE * count * each) for count in found.negotiations)
    return max(low, min(likely, _FIRST_LOOK))


def play_pilot(plan: Plan, folder: Path, play: Callable[[Plan, Forecast], str | None]) -> PilotForecast:
    """`play` plays the jobs that a plan lists into `folder`, and returns why it could not finish them."""

    def piloted(size: int) -> PilotForecast:
        part = _part_of(plan, size)
        about = msgspec.structs.replace(part.about, planned=part.units)
        problem = play(part, forecast(replace(part, about=about), lookups.Progress()))
        return _project(plan, part, folder, problem)

    fewest, most = planned_range(plan)
    return in_stages(fewest, most, piloted)


def _part_of(plan: Plan, size: int) -> Plan:
    aim, count = plan.study.precision, len(plan.items)
    cells = pilot_cells(len(plan.conditions), size, first_wave(plan.units, aim.minimum) if aim else plan.units)
    jobs = [Job(plan.conditions[place], plan.items[unit % count], unit // count) for place, unit in cells]
    return replace(plan, study=plan.study.model_copy(update={"precision": None}), listed=jobs)


def _project(plan: Plan, pilot: Plan, folder: Path, problem: str | None) -> PilotForecast:
    """From those of the pilot's negotiations that ended without an error."""
    with lookups.snapshot(folder) as db:
        rows, items = lookups.read_conditions(db), lookups.read_items(db)
        wanted = {(job.condition.row.play, job.item.digest, job.repeat) for job in pilot.listed or ()}
        stored = lookups.read_negotiations(db)
        ids = [
            each.id for each in stored if (rows[each.condition].play, items[each.item].digest, each.repeat) in wanted
        ]
    results = load_results(folder)
    frame = results.negotiations.filter(pl.col("id").is_in(ids), pl.col("outcome") != "error")
    if frame.height < _FEWEST:
        raise RunStopped(f"The pilot finished too few negotiations to forecast from. {problem or ''}".strip())
    axes = {name: [str(row.columns.get(name)) for row in rows.values()] for name in plan.about.axes}
    design = pl.DataFrame({"condition": list(rows), **axes})
    units = np.full((1, design.height), float(plan.units))
    if aim := plan.study.precision:
        metrics = [metric(name, run_metrics(plan.about)) for name in aim.metrics]
        goal = Aim(aim.width, metrics, aim.by, aim.minimum)
        units = units_to_precision(replace(results, negotiations=frame), design, len(plan.items), plan.units, goal)
    return replace(forecast_from(frame, design, units), problem=problem)


def forecast_from(frame: pl.DataFrame, design: pl.DataFrame, units: Floats) -> PilotForecast:
    """From a pilot's negotiations. The other arguments are those of `total_of`."""
    priced = not frame["cost_usd"].has_nulls()
    return PilotForecast(
        frame.height,
        float(frame["cost_usd"].sum()) if priced else None,
        total_of(frame.with_columns(one=1), design, "one", units),
        total_of(frame, design, "calls", units),
        total_of(frame, design, "cost_usd", units) if priced else None,
    )
