"""A figure for each group of negotiations, with its interval and what was left out of it."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import polars as pl

from haggler.analysis import intervals
from haggler.analysis.layout import Layout, values
from haggler.analysis.metrics import Metric, metric

Metrics = str | Metric | Sequence[str | Metric]
FIGURES = ("metric", "value", "low", "high", "n", "units", "errors", "unknown", "least", "most")


def estimate(frame: pl.DataFrame, metrics: Metrics, by: Sequence[str] = ()) -> pl.DataFrame:
    """A row for each metric and each group of `by`, from a `negotiations` table.

    `low` and `high` bound a 95% interval. `n` counts the negotiations behind `value`, and `units` the products (or
    else negotiations) among them. `least` and `most` are what a rate could be if `errors` and `unknown` were known.
    """
    layout = Layout(frame, by)
    left_out = {
        "errors": layout.count((frame["outcome"] == "error").to_numpy()),
        "unknown": layout.count((frame["outcome"] == "unknown").to_numpy()),
    }
    return tidy(layout, by, [_figures(layout, each, left_out) for each in listed(metrics)])


def listed(metrics: Metrics) -> list[Metric]:
    return [metric(each) for each in ([metrics] if isinstance(metrics, str | Metric) else metrics)]


def key_name(column: str) -> str:
    """What a grouping column is called beside the figures, whose own names a user's column may share."""
    return f"{column}_" if column in FIGURES else column


def tidy(layout: Layout, by: Sequence[str], parts: Sequence[Mapping[str, Any]]) -> pl.DataFrame:
    """One frame from each metric's arrays, with null for NaN."""
    rows = np.tile(layout.examples, len(parts))
    columns = [layout.frame[name].gather(rows).alias(key_name(name)) for name in by]
    columns.append(pl.Series("metric", [part["metric"] for part in parts for _ in range(layout.size)], pl.String))
    names = [name for name in parts[0] if name != "metric"]
    columns += [pl.Series(name, np.concatenate([part[name] for part in parts]), nan_to_null=True) for name in names]
    return pl.DataFrame(columns)


def _figures(layout: Layout, of: Metric, left_out: Mapping[str, intervals.Codes]) -> dict[str, Any]:
    numbers = values(layout.frame, of)
    weights = layout.weights(numbers, of)
    moments = layout.moments(numbers, weights)
    low, high = intervals.rate_interval(moments) if of.bounded else intervals.mean_interval(moments)
    if not of.bounded and of.style == "number":
        low = np.maximum(low, 0)
    least = most = np.full(layout.size, np.nan)
    if of.bounded and not of.needs_deal and np.isfinite(numbers[layout.scored]).all():
        everything = layout.balance(np.ones_like(layout.scored))
        least, most = (layout.mean(np.where(layout.scored, numbers, guess), everything) for guess in (0, 1))
    used = weights > 0
    figures = {"metric": of.name, "value": moments.mean, "low": low, "high": high}
    counts = {"n": layout.count(used), "units": layout.count_units(used)}
    return figures | counts | dict(left_out) | {"least": least, "most": most}
