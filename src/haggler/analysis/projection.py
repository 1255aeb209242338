"""What a whole study will take, from a pilot.

A rate is modelled in log-odds as the sum of an effect for each level of each axis and one for each product. With
`precision`, whole studies are made up from that model's posterior, and given to the rule that will stop the real one.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import polars as pl
from scipy.special import expit, ndtr, ndtri

from haggler.analysis.forecast import Bracket
from haggler.analysis.intervals import TAIL, Flags, Floats, t_quantile
from haggler.analysis.metrics import Metric
from haggler.analysis.observations import observe
from haggler.analysis.precision import next_wave
from haggler.store.results import Results

_MEAN_SCALE, _AXIS_SCALE, _PRODUCT_SCALE = 1.5, 2.0, 0.6
"""In log-odds: the scales of the normal prior on the mean, and of the half-normal priors on how much the levels of an
axis, and the products, differ."""
_CHAINS, _ROUNDS, _LEAPS = 32, 60, 10
_STUDIES = 15
_MOST_ROWS = 300_000
"""Of a made-up study. One that has not stopped by then is taken to play its whole grid."""
_CLOSE = 0.25
_SMOOTHING = 0.1
"""The deviation, in logs, by which each made-up study is blurred, so that two that agree by luck make no peak."""


class Aim(NamedTuple):
    width: float
    metrics: list[Metric]
    by: list[str] | None
    minimum: int | None


def total_of(pilot: pl.DataFrame, design: pl.DataFrame, column: str, units: Floats) -> Bracket:
    """The sum of `column` over the study. Each row of `units` is how many units each condition may play.

    `design` has a row for each condition, with its `condition` and a column for each axis.
    """
    levels, values = _levels(design), pilot[column].cast(pl.Float64).to_numpy()
    seen, mean = levels[_places(pilot, design)], values.mean()
    if not mean:
        return Bracket(0, 0, 0)
    # Ridge regression, so that a level that was seen once or never is taken to be like the others.
    centre = seen.mean(0)
    seen = seen - centre
    effects = np.linalg.solve(seen.T @ seen + 4 * np.eye(seen.shape[1]), seen.T @ (values - mean))
    totals = units @ np.maximum(mean + (levels - centre) @ effects, 0)
    reach = values.std(ddof=1) / np.sqrt(len(values)) * t_quantile(len(values)) / mean
    return _bracket(totals, float(np.log1p(reach) / ndtri(1 - TAIL)))


def _bracket(totals: Floats, error: float) -> Bracket:
    """Of equally likely `totals`, each of which is off by a factor whose log has the deviation `error`."""
    ends = 0.05, 0.95
    low, high = np.quantile(np.outer(totals, np.exp(error * ndtri(_middles(100)))), ends, method="hazen")
    least, most = np.quantile(totals, ends)
    guesses = np.linspace(least, most, 1000)
    gaps, blur = np.log(guesses[:, None] / totals), np.hypot(error, _SMOOTHING)
    chances = ndtr((np.log(1 + _CLOSE) - gaps) / blur) - ndtr((np.log(1 - _CLOSE) - gaps) / blur)
    return Bracket(float(low), float(guesses[chances.sum(1).argmax()]), float(high))


def units_to_precision(pilot: Results, design: pl.DataFrame, products: int, units: int, aim: Aim) -> Floats:
    """How many of the grid's `units` each condition plays, in a row for each of a few equally likely studies."""
    frame, random = pilot.negotiations, np.random.default_rng(0)
    odds, spreads = _posterior(frame, design, _happened(frame, aim.metrics[0]), products, random)
    # Draws at even steps from the easiest to the hardest stand for the posterior better than as many random ones.
    chosen = np.argsort(_difficulty(design, odds, spreads))[(_middles(_STUDIES) * len(odds)).astype(int)]
    made, conditions = min(units, max(_MOST_ROWS // design.height, 1)), design["condition"].to_list()
    unit, place = np.divmod(np.arange(made * design.height), design.height)
    grid = design[place].with_columns(unit=unit, repeat=unit // products)
    grid = grid.with_columns(product=pl.Series(unit % products).cast(pl.String))
    # Each made-up negotiation is a copy of one of the pilot's with the same result.
    sources = {"outcome", "retail_price", *(of.source for of in aim.metrics), *(aim.by or ())}
    kept = [name for name in frame.columns if name not in grid and any(name.endswith(each) for each in sources)]
    examples = _with_both_results(frame.select(kept), aim.metrics[0])
    happened = _happened(examples, aim.metrics[0])
    kinds = [np.flatnonzero(each) if each.any() else np.arange(examples.height) for each in (happened, ~happened)]
    studies, names = [], [of.name for of in aim.metrics]
    for draw in chosen:
        ease = random.normal(0, spreads[draw], products)[unit % products]
        rows = np.where(
            random.random(len(unit)) < expit(odds[draw, place] + ease), *(random.choice(k, len(unit)) for k in kinds)
        )
        results = replace(pilot, negotiations=grid.hstack(examples[rows]))
        played = dict.fromkeys(conditions, 0)
        while wave := next_wave(results, played, made, width=aim.width, metrics=names, by=aim.by, minimum=aim.minimum):
            played = dict(wave)
        studies.append([units if played[each] == made else played[each] for each in conditions])
    return np.array(studies, dtype=float)


def _happened(frame: pl.DataFrame, of: Metric) -> Flags:
    return observe(frame, of).numbers > (0.5 if of.bounded else np.inf)


def _with_both_results(frame: pl.DataFrame, of: Metric) -> pl.DataFrame:
    """Adds an example of the other result if a yes-or-no has had only one, since the run may well see both."""
    known = frame.filter(np.isfinite(observe(frame, of).numbers))
    if len(set(happened := _happened(known, of))) != 1:
        return frame
    if of.outcome:
        other = pl.lit(("reject" if of.outcome == "deal" else "deal") if happened[0] else of.outcome)
    elif frame.schema[of.source] == pl.Boolean:
        other = ~pl.col(of.source)
    else:
        return frame
    return frame.vstack(known[0].with_columns(other.cast(frame.schema[of.source]).alias(of.source)))


def _difficulty(design: pl.DataFrame, odds: Floats, spreads: Floats) -> Floats:
    """For each draw, the sum over conditions of the variance of the noisiest level that each is part of."""
    levels = _levels(design)
    sizes = levels.sum(0)
    noise = expit(odds) * expit(-odds) @ levels / sizes
    variances = noise / sizes + (noise * spreads[:, None]) ** 2
    return np.asarray(variances[:, levels.nonzero()[1].reshape(design.height, -1)].max(2).sum(1))


def _posterior(
    frame: pl.DataFrame, design: pl.DataFrame, happened: Flags, products: int, random: np.random.Generator
) -> tuple[Floats, Floats]:
    """Draws of each condition's log-odds, and of the deviation between products."""
    levels = _levels(design)
    seen, count = levels[_places(frame, design)], levels.shape[1]
    if products > 1:
        seen = np.column_stack([seen, frame.select("product").to_dummies().to_numpy()])
    axes = [design[name].n_unique() for name in design.columns if name != "condition"]
    scales = np.diag([0, *[_AXIS_SCALE] * len(axes), _PRODUCT_SCALE])
    priors = np.repeat(scales, [1, *axes, seen.shape[1] - count], axis=1)
    effects, deviations = _sample(seen, happened, priors, random)
    return effects[:, :count] @ levels.T, deviations[:, -1] if products > 1 else np.zeros(len(effects))


def _sample(seen: Floats, happened: Flags, priors: Floats, random: np.random.Generator) -> tuple[Floats, Floats]:
    """Draws of a logistic regression's effects, and of each one's deviation, by Hamiltonian Monte Carlo.

    The first effect is the mean. `priors` has a row for each set of effects that share a deviation, with its prior's
    scale in their columns. Effects and deviations are both sampled in units of their scales.
    """
    count = seen.shape[1]

    def unpacked(place: Floats) -> tuple[Floats, Floats]:
        deviations = place[:, count:] @ priors
        deviations[:, 0] = _MEAN_SCALE
        return place[:, :count] * deviations, deviations

    def slope(place: Floats) -> Floats:
        effects, deviations = unpacked(place)
        pull = (happened - expit(effects @ seen.T)) @ seen
        return np.asarray(np.hstack([pull * deviations, pull * place[:, :count] @ priors.T]) - place)

    def energy(place: Floats, speed: Floats) -> Floats:
        odds = unpacked(place)[0] @ seen.T
        return np.asarray((np.logaddexp(0, odds) - happened * odds).sum(1) + (place**2 + speed**2).sum(1) / 2)

    place, step, visited = random.normal(0, 0.3, (_CHAINS, count + len(priors))), 0.05, []
    for _ in range(_ROUNDS):
        moved, speed = place, np.asarray(random.normal(size=place.shape))
        before, steps = energy(place, speed), step * random.uniform(0.3, 1.3, (_CHAINS, 1))
        for _ in range(_LEAPS):
            moved = moved + steps / 2 * speed
            speed = speed + steps * slope(moved)
            moved = moved + steps / 2 * speed
        accepted = energy(moved, speed) - before < random.exponential(size=_CHAINS)
        place = np.where(accepted[:, None], moved, place)
        step *= np.exp(accepted.mean() - 0.75)
        visited.append(place)
    effects, deviations = unpacked(np.vstack(visited[_ROUNDS // 2 :: 3]))
    return effects, np.abs(deviations)


def _middles(count: int) -> Floats:
    """Of `count` equal parts of the span from 0 to 1."""
    return np.linspace(0.5, count - 0.5, count) / count


def _levels(design: pl.DataFrame) -> Floats:
    """A column of 1, and then one of 0 and 1 for each level of each axis."""
    axes = [design[name].to_dummies().to_numpy() for name in design.columns if name != "condition"]
    return np.column_stack([np.ones(design.height), *axes])


def _places(frame: pl.DataFrame, design: pl.DataFrame) -> list[int]:
    place = {condition: index for index, condition in enumerate(design["condition"])}
    return [place[condition] for condition in frame["condition"]]
