"""How far a pilot's forecast is from what a study with `precision` then takes."""

from dataclasses import replace

import polars as pl
from analysis.planted import PAPER_AXES, cells, paper_rate, price_run

from haggler.analysis.forecast import first_wave, forecast_units
from haggler.analysis.metrics import metric
from haggler.analysis.precision import next_wave
from haggler.analysis.projection import Aim, units_to_precision
from haggler.runner.pilot import forecast_from, in_stages, pilot_cells
from haggler.store.stretch import played_in

PRODUCTS, REPEATS = 350, 3
_MODELS = {"weak": 0.35, "fair": 0.55, "good": 0.7, "eager": 0.9}
_BUDGETS = {"high": 1, "middle": 0.8, "low": 0.4}
_PROMPTS = {"old": 0.93, "new": 0.8}
DESIGNS = {
    "emotions": (PAPER_AXES, paper_rate, 0.02),
    "models": (
        {"model": list(_MODELS), "budget_level": list(_BUDGETS)},
        lambda cell: _MODELS[cell["model"]] * _BUDGETS[cell["budget_level"]],
        0.03,
    ),
    "prompts": ({"prompt": list(_PROMPTS)}, lambda cell: _PROMPTS[cell["prompt"]], 0.03),
}
"""The axes, the deal rate of each condition, and the precision."""


def piloted(name, spread, seed):
    """The forecast over the real cost, the pilot's share of that cost, and whether the range held it."""
    axes, rate, width = DESIGNS[name]
    run, count = price_run(axes, rate, products=PRODUCTS, repeats=REPEATS, spread=spread, seed=seed), len(cells(axes))
    # Each call reads all that came before it, and an angry buyer's games are half as long.
    rounds = pl.col("rounds")
    if "buyer_emotion" in axes:
        rounds /= pl.when(pl.col("buyer_emotion") == "anger").then(2).otherwise(1)
    frame = run.negotiations.with_columns(
        unit=pl.int_range(pl.len()) // count, calls=2 * rounds, cost_usd=rounds * (rounds + 10)
    )
    units, played = PRODUCTS * REPEATS, dict.fromkeys(range(count), 0)
    while wave := next_wave(replace(run, negotiations=frame), played, units, width=width):
        played = dict(wave)
    real = frame.filter(played_in(played))["cost_usd"].sum()

    design, aim = frame[:count].select("condition", *axes), Aim(width, [metric("deal_rate")], None, None)

    def project(size):
        pilot = frame[[unit * count + place for place, unit in pilot_cells(count, size, first_wave(units, None))]]
        each = units_to_precision(replace(run, negotiations=pilot), design, PRODUCTS, units, aim)
        return forecast_from(pilot, design, each)

    found = in_stages(*(end * count for end in forecast_units(run.about, width)), project)
    low, likely, high = found.dollars
    return likely / real, found.spent / real, low <= real <= high
