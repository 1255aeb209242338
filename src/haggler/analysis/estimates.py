"""A figure for each group of negotiations, with its interval and what was left out of it."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import polars as pl

from haggler.analysis import intervals
from haggler.analysis.intervals import Codes, Flags, Floats, Moments
from haggler.analysis.layout import Layout, counted, ended, has
from haggler.analysis.metrics import Metric, metric
from haggler.analysis.observations import limits, observe, unknown_in
from haggler.errors import InputError

Metrics = str | Metric | Sequence[str | Metric]
FIGURES = (
    *("metric", "value", "low", "high", "n", "units"),
    *("errors", "unknown", "least", "most", "low_known", "high_known"),
)
WIDEST_SPAN, FEWEST_PRODUCTS = 5, 20
"""A mean in money over products has an interval only for this many, with prices within this factor of each other."""


def estimate(frame: pl.DataFrame, metrics: Metrics, by: Sequence[str] = ()) -> pl.DataFrame:
    """A row for each metric, or numeric or boolean column, and each group of `by`, from a `negotiations` table.

    `n` counts the negotiations behind `value`, and `units` the products (or else negotiations) among them. `least` and
    `most` are what the value could be if `errors` and `unknown` were known. `low` and `high` bound a 95% interval that
    allows for that, and `low_known` and `high_known` one that takes them to be like the rest.
    """
    return Estimator(counted(frame), by)(metrics)


class Estimator:
    """`estimate` for one grouping, which works out its design, and each metric, only once."""

    def __init__(self, frame: pl.DataFrame, by: Sequence[str]) -> None:
        self._layout = Layout(frame, by)
        self._failed = ended(frame, "error")
        self._known: dict[Metric, dict[str, Any]] = {}

    def __call__(self, metrics: Metrics) -> pl.DataFrame:
        wanted = listed(metrics, self._layout.frame)
        self._known |= {of: self._figures(of) for of in wanted if of not in self._known}
        return tidy(self._layout, [self._known[of] for of in wanted])

    def _figures(self, of: Metric) -> dict[str, Any]:
        layout, seen = self._layout, observe(self._layout.frame, of)
        weights = layout.weights(seen.numbers, of)
        # Between known limits, a mean is a share of the way up, whose interval allows for a rare extreme.
        bottom, top = limits(of, seen.numbers) if of.limits else (0, 1)
        shares = [(numbers - bottom) / (top - bottom) for numbers in (seen.numbers, seen.least, seen.most)]
        known = least = most = layout.moments(shares[0], weights)
        if seen.missing.any():
            everything = layout.weights(seen.least, of, seen.missing)
            least, most = (layout.moments(each, everything) for each in shares[1:])
        scaled = figure(known, least, most, of.bounded or of.limits is not None)
        figures: dict[str, Any] = {"metric": of.name} | scaled
        if of.limits:
            figures |= {name: (bottom + each * (top - bottom)).round(9) for name, each in scaled.items()}
        if of.style == "number" and not (seen.numbers < 0).any():
            figures |= {name: np.maximum(figures[name], 0) for name in ("low", "low_known")}
        figures |= counts(layout, weights.each > 0, self._failed, unknown_in(layout.frame, seen))
        figures = for_money(figures, layout, of, seen.numbers)
        return {name: figures[name] for name in FIGURES}


def figure(known: Moments, least: Moments, most: Moments, bounded: bool) -> dict[str, Floats]:
    """The columns of a mean of the known negotiations, whose interval also holds at both ends of the missing."""
    interval = intervals.rate_interval if bounded else intervals.mean_interval
    low, high = low_known, high_known = interval(known)
    if least is not known:
        low = np.minimum(low, np.fmin(least.mean, interval(least)[0]))
        high = np.maximum(high, np.fmax(most.mean, interval(most)[1]))
    figures = {"value": known.mean, "low": low, "high": high, "least": least.mean, "most": most.mean}
    return figures | {"low_known": low_known, "high_known": high_known}


def listed(metrics: Metrics, frame: pl.DataFrame | None = None) -> list[Metric]:
    """A name that is no metric's may be that of a column of `frame`."""
    return [_named(each, frame) for each in ([metrics] if isinstance(metrics, str | Metric) else metrics)]


def counts(layout: Layout, used: Flags, failed: Flags, unknown: Flags) -> dict[str, Codes]:
    sizes = {"n": layout.count(used), "units": layout.count_units(used)}
    return sizes | {"errors": layout.count(failed), "unknown": layout.count(unknown)}


def for_money(figures: dict[str, Any], layout: Layout, of: Metric, amounts: Floats) -> dict[str, Any]:
    """Drops the intervals that would not cover. Dear products decide a mean in money, and a sample may lack them."""
    if not of.adds_money:
        return figures
    if has(layout.frame, "retail_price"):
        amounts = layout.frame["retail_price"].cast(pl.Float64).to_numpy()
    span = layout.span(np.abs(amounts))
    sound = (span <= WIDEST_SPAN) & (figures["units"] >= FEWEST_PRODUCTS)
    if not layout.by_product:
        sound |= span == 1
    # Even among like prices, the samples that pass are those with fewer dear products.
    dearer = figures["value"] * intervals.unseen_share(np.maximum(figures["units"], 1)) * (1 - 1 / span.clip(1))
    figures = figures | {name: figures[name] + np.minimum(dearer, 0) for name in ("low", "low_known")}
    figures |= {name: figures[name] + np.maximum(dearer, 0) for name in ("high", "high_known")}
    inferred = figures.keys() & {"low", "high", "p", "low_known", "high_known", "p_known"}
    return figures | {name: np.where(sound, figures[name], np.nan) for name in inferred}


def key_name(column: str) -> str:
    """What a grouping column is called beside the figures, whose own names a user's column may share."""
    return f"{column}_" if column in FIGURES else column


def tidy(layout: Layout, parts: Sequence[Mapping[str, Any]]) -> pl.DataFrame:
    """One frame from each metric's arrays, with null for NaN."""
    rows = np.tile(layout.examples, len(parts))
    columns = [layout.frame[name].gather(rows).alias(key_name(name)) for name in layout.by]
    columns.append(pl.Series("metric", [part["metric"] for part in parts for _ in range(layout.size)], pl.String))
    names = [name for name in parts[0] if name != "metric"]
    columns += [pl.Series(name, np.concatenate([part[name] for part in parts]), nan_to_null=True) for name in names]
    return pl.DataFrame(columns)


def _named(name: str | Metric, frame: pl.DataFrame | None) -> Metric:
    try:
        return metric(name)
    except InputError:
        if frame is None or not isinstance(name, str) or name not in frame.columns:
            raise
    kind = frame.schema[name]
    if kind == pl.Boolean:
        return Metric(name, name, type=bool)
    if not kind.is_numeric() and kind != pl.Null:
        raise InputError(f"The column '{name}' holds {kind}, which has no mean. Group by it, or name a number.")
    return Metric(name, name, style="number", bounded=False)
